/* What consoles have ordered, and what must outlast a restart.  It is one file of JSON in the working directory, with
 * the files of installed models beside it:
 *
 *   {"version": 1,
 *    "last": {console's key: {"serial", "error"?}},       Its last command.  None up to that is taken again.
 *    "suppressions": [{"id", "pattern"}],
 *    "installed": [{"name", "vertical"?, "files": [...]}]}   Oldest first.
 *
 * In these functions 'vertical' is NULL for the models of all other traffic. */
#pragma once

#include <jansson.h>

#include "base/text.h"

/* Whether a file of the state folder is the book or one of its models. */
bool fog_book_owns(const char *name);

/* An empty book if there is no file.  The caller owns it. */
json_t *fog_book_load(struct fog_error *err);
bool fog_book_save(const json_t *book, struct fog_error *err);
/* Deletes the model files that it does not name. */
void fog_book_tidy(const json_t *book);

json_int_t fog_book_last_serial(const json_t *book, const char *key);
/* 'error' is NULL for a success. */
void fog_book_set_last(json_t *book, const char *key, json_int_t serial, const char *error);

bool fog_book_suppress(json_t *book, const char *id, json_t *pattern, struct fog_error *err);
void fog_book_unsuppress(json_t *book, const char *id);

/* Writes the models, which lie end to end in 'bytes' and whose sizes the command gives. */
bool fog_book_install(json_t *book, json_t *command, struct fog_span bytes, struct fog_error *err);
bool fog_book_roll_back(json_t *book, const char *vertical, struct fog_error *err);
/* The array of files that should run, or NULL for the configuration's. */
const json_t *fog_book_models(const json_t *book, const char *vertical);
