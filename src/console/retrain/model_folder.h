/* A set of models as a folder of *.model files. */
#pragma once

#include <glob.h>

#include "base/error.h"

/* In the order of their names.  Fails if there are none.  Call globfree() either way. */
bool fog_model_folder_list(const char *folder, glob_t *files, struct fog_error *err);
