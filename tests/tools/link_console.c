/* A console with nothing but its link:  link_console OWN_FOLDER (STATE_FOLDER | FILE.conf) <commands >messages.
 * Each line of input is {"sensor", "command"}, and each line of output a message.  While a file named "disk-full"
 * exists, it stores nothing. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "console/link/link.h"
#include "sensor/config/config.h"

static bool take(void *context, const json_t *messages)
{
    (void)context;
    bool has_room = access("disk-full", F_OK) != 0;
    for (size_t i = 0; has_room && i < json_array_size(messages); i++) {
        char *line = json_dumps(json_array_get(messages, i), JSON_COMPACT);
        dprintf(STDOUT_FILENO, "%s\n", line);
        free(line);
    }
    return has_room;
}

static void warn(const char *message)
{
    fprintf(stderr, "%s\n", message);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    fog_on_warning(warn);
    struct fog_error err;
    const char *path = strstr(argv[2], ".conf") ? argv[2] : NULL;
    struct fog_config *config = fog_config_load(&(struct fog_config_origin){.path = path}, true, &err);
    struct fog_link *link =
        config
            ? fog_link_open(&(struct fog_link_setup){argv[1], path ? NULL : argv[2], config->fleet, take, NULL}, &err)
            : NULL;
    if (!link) {
        warn(err.message);
    }
    for (json_t *line; link && (line = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        const char *sensor = json_string_value(json_object_get(line, "sensor"));
        if (!fog_link_send(link, sensor, json_object_get(line, "command"), &err)) {
            warn(err.message);
        }
    }
    fog_link_close(link);
    fog_config_free(config);
    return !link;
}
