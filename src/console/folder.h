/* The console's own folder, which holds its database, its signing key and the candidates. */
#pragma once

#include "base/error.h"

/* Makes it if need be, and locks it.  Refuses one that another user owns, since that user could log in.  Returns the
 * descriptor that holds the lock, or -1. */
int fog_folder_claim(const char *path, struct fog_error *err);
/* With all that is in it. */
void fog_folder_remove(const char *path);
