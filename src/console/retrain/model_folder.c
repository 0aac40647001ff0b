#include "console/retrain/model_folder.h"

#include "base/buffer.h"

bool fog_model_folder_list(const char *folder, glob_t *files, struct fog_error *err)
{
    struct fog_buffer pattern = {0};
    for (const char *at = folder; *at; at++) {
        fog_buffer_printf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    }
    fog_buffer_add_text(&pattern, "/*.model");
    *files = (glob_t){0};
    bool ok = glob(fog_buffer_text(&pattern), 0, NULL, files) == 0 || fog_fail_at(err, folder, 0, "it holds no models");
    fog_buffer_free(&pattern);
    return ok;
}
