#include "cli/settings.h"

#include <limits.h>
#include <unistd.h>

#include "base/host.h"

void cli_settings_add(struct cli_settings *settings, const char *option, const char *section, const char *key,
                      const char *value)
{
    if (value) {
        size_t count = settings->origin.n_overrides++;
        settings->origin.overrides = settings->overrides =
            fog_resize(settings->overrides, count + 1, sizeof *settings->overrides);
        settings->overrides[count] = (struct fog_override){option, section, key, value};
    }
}

void cli_settings_add_list(struct cli_settings *settings, const char *option, const char *section, const char *key,
                           const struct cli_list *values)
{
    for (size_t i = 0; i < values->count; i++) {
        cli_settings_add(settings, option, section, key, values->items[i]);
    }
}

int cli_settings_load(struct cli_settings *settings, const struct cli_syntax *syntax, const char *path,
                      bool is_thorough, struct fog_config **config)
{
    struct fog_config_origin *origin = &settings->origin;
    char *folder = fog_arena_alloc(&settings->arena, PATH_MAX, 1);
    /* A cluster's workers have folders of their own, and must ask for a file by the driver's name for it. */
    origin->folder = fog_host_has_files() ? "." : getcwd(folder, PATH_MAX) ? folder : "/";

    /* First the options alone, since a mistake in them is one of usage. */
    struct fog_error err;
    if (!(*config = fog_config_load(origin, is_thorough, &err))) {
        return cli_usage_error(syntax, "%s", err.message);
    }
    if (path || (!settings->skips_usual_file && access(FOG_USUAL_CONFIG, R_OK) == 0)) {
        origin->path = fog_path_from(&settings->arena, origin->folder, path ? path : FOG_USUAL_CONFIG);
        fog_config_free(*config);
        *config = fog_config_load(origin, is_thorough, &err);
    }
    return *config ? CLI_RUN : cli_fail(&err);
}

void cli_settings_free(struct cli_settings *settings)
{
    free(settings->overrides);
    fog_arena_free(&settings->arena);
}
