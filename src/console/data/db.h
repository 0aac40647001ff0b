/* A connection to the console's database, whose tables are in schema.sql.  It belongs to one thread at a time.
 *
 * Work comes in units.  The first statement that writes begins a transaction, and fog_db_end() commits it.  After a
 * failure further statements do nothing, so a unit is checked once, at its end. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct fog_db;

/* Makes the file if need be.  Fails on one that is not a console's, or is a newer one's, and leaves it as it is. */
struct fog_db *fog_db_open(const char *path, struct fog_error *err);
void fog_db_close(struct fog_db *db);

/* Runs 'sql', a literal with one statement.  'format' and what follows give its parameters, as they would the items of
 * an array in json_pack().  An object or an array is passed as JSON text.
 *
 * Returns an array of objects, which lasts until the unit ends.  The end of a column's name can convert it:
 *   "x:time" from seconds since 1970    "x:bool"    "x:json" parsed    ":merge" parsed, and its members added */
json_t *fog_db_run(struct fog_db *db, const char *sql, const char *format, ...);
/* The first row, or NULL. */
#define fog_db_row(...) json_array_get(fog_db_run(__VA_ARGS__), 0)
/* The first column of the first row, or 0. */
#define fog_db_number(...) json_integer_value(json_object_iter_value(json_object_iter(fog_db_row(__VA_ARGS__))))

/* Takes over 'value', and keeps it until the unit ends. */
json_t *fog_db_hold(struct fog_db *db, json_t *value);
/* For long loops: lets go of the results that came after the unit held 'count'. */
size_t fog_db_count_held(const struct fog_db *db);
void fog_db_let_go(struct fog_db *db, size_t count);

/* Begins the transaction now, for a unit whose writes depend on what it reads first. */
void fog_db_lock(struct fog_db *db);
/* Makes what the unit has written so far last.  Returns false if it has failed. */
bool fog_db_commit(struct fog_db *db);
/* Undoes what the unit has written so far. */
void fog_db_undo(struct fog_db *db);
/* Returns false if the unit failed, and then undoes its writes. */
bool fog_db_end(struct fog_db *db, struct fog_error *err);

/* A member's text, or NULL. */
static inline const char *fog_member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

/* A member's whole number, or 0. */
static inline json_int_t fog_member_integer(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

/* A member's time in seconds since 1970, or 0 if it is none. */
json_int_t fog_member_seconds(const json_t *object, const char *name);
