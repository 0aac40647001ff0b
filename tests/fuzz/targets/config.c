/* The sensor's configuration. */
#include "sensor/config/config.h"
#include "fuzz.h"

/* libpcap would look up the names in a filter, and a vertical's models would be opened. */
static bool is_checked_in_memory(const struct fog_config *config)
{
    for (size_t i = 0; i < config->n_verticals; i++) {
        if (config->verticals[i].models.count) {
            return false;
        }
    }
    return !config->filter;
}

void fuzz(struct fog_cursor input)
{
    struct fog_error err;
    struct fog_config_origin origin = {.path = as_file(input, 0)};
    struct fog_config *config = fog_config_load(&origin, false, &err);
    if (config && is_checked_in_memory(config)) {
        fog_config_free(fog_config_load(&origin, true, &err));
    }
    fog_config_free(config);
}
