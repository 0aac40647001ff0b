#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "corpus/trial.h"

enum { FILE_NAME, KIND, ATTACKER, VICTIM, USE, COUNTED, SOURCE, N_FIELDS };

bool manifest_read(const char *path, const char *sources, struct capture **captures, size_t *count,
                   struct fog_error *err)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        return fog_fail_at(err, path, 0, "%s", strerror(errno));
    }
    const char *slash = strrchr(path, '/');
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0) {
        char *fields[N_FIELDS], *rest = line;
        for (int i = 0; i < N_FIELDS; i++) {
            fields[i] = strsep(&rest, "\t\n");
        }
        if (!fields[SOURCE] || strcmp(fields[USE], "train") != 0 || strcmp(fields[COUNTED], "yes") != 0 ||
            strcmp(fields[KIND], "beacon") == 0 || (sources && !fog_text_listed(sources, fields[SOURCE]))) {
            continue;
        }
        struct fog_buffer full_path = {0};
        fog_buffer_printf(&full_path, "%.*s%s", slash ? (int)(slash - path + 1) : 0, path, fields[FILE_NAME]);
        *captures = fog_resize(*captures, *count + 1, sizeof **captures);
        (*captures)[(*count)++] =
            (struct capture){full_path.bytes, fog_strdup(fields[KIND]), fog_strdup(fields[ATTACKER]),
                             fog_strdup(fields[VICTIM]), fog_strdup(fields[SOURCE])};
    }
    free(line);
    fclose(file);
    return true;
}

void capture_free(struct capture *capture)
{
    free(capture->path);
    free(capture->kind);
    free(capture->attackers);
    free(capture->victims);
    free(capture->source);
}
