/* A set of models as a folder of *.model files. */
#pragma once

#include <glob.h>

#include "detect/models.h"

/* In the order of their names.  Fails if there are none.  Call globfree() either way. */
bool fog_model_folder_list(const char *folder, glob_t *files, struct fog_error *err);
/* As fog_models_open(). */
bool fog_model_folder_open(struct fog_models *models, const char *folder, struct fog_error *err);
