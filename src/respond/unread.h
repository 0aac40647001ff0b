/* A file of the state folder that cannot be read is never written over. */
#pragma once

#include "base/error.h"

/* Renames it to PATH.unread.TIME, and warns of that with the cause and with what the sensor does 'instead'. */
void fog_set_unread_aside(const char *path, const struct fog_error *cause, const char *instead);
