/* Keeps the database within its limits. */
#pragma once

#include "console/data/db.h"
#include "respond/store.h"

/* Drops some of what is past 'limits', few enough that others do not wait long.  Marked incidents stay, since models
 * learn from them. */
void fog_retention_apply(struct fog_db *db, const struct fog_retention *limits);
