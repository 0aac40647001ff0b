/* The sensor's configuration.  Its filter is left to libpcap, which would look up the names in it. */
#include "sensor/config/config.h"
#include "fuzz.h"

void fuzz(struct fog_cursor input)
{
    struct fog_error err;
    struct fog_config *config = fog_config_load(&(struct fog_config_origin){.path = as_file(input, 0)}, false, &err);
    for (size_t i = 0; config && i < config->n_outputs; i++) {
        fog_output_check(&config->outputs[i], &err);
    }
    fog_config_free(config);
}
