/* Puts what sensors say into the database. */
#pragma once

#include "console/data/db.h"

/* Stores an array of the messages that link.h describes, all or none, as one unit of work. */
bool fog_intake(struct fog_db *db, const json_t *messages, struct fog_error *err);
