/* How `watch`, `blocks` and `scan` come by the sensor's configuration: from a file, with their options on top. */
#pragma once

#include "cli/cli.h"
#include "sensor/config/config.h"

/* Start from {0}. */
struct cli_settings {
    bool skips_usual_file;
    struct fog_config_origin origin;
    struct fog_override *overrides;
    struct fog_arena arena;
};

/* A 'value' of NULL adds nothing. */
void cli_settings_add(struct cli_settings *settings, const char *option, const char *section, const char *key,
                      const char *value);
void cli_settings_add_list(struct cli_settings *settings, const char *option, const char *section, const char *key,
                           const struct cli_list *values);
/* Without a 'path' it reads the usual file, if that exists.  Returns CLI_RUN, or the exit status after an error. */
int cli_settings_load(struct cli_settings *settings, const struct cli_syntax *syntax, const char *path,
                      bool is_thorough, struct fog_config **config);
void cli_settings_free(struct cli_settings *settings);
