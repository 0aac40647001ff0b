#include "detect/model_folder.h"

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

bool fog_model_folder_open(struct fog_models *models, const char *folder, struct fog_error *err)
{
    glob_t files;
    *models = (struct fog_models){0};
    bool ok = fog_model_folder_list(folder, &files, err) &&
              fog_models_open(models, (const char *const *)files.gl_pathv, files.gl_pathc, err);
    globfree(&files);
    return ok;
}
