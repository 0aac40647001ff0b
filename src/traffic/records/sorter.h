/* Puts any number of records in order of time, in fixed memory.  What does not fit goes to a temporary file as sorted
 * runs, which are then merged. */
#pragma once

#include "base/error.h"
#include "traffic/record.h"

struct fog_sorter;

struct fog_sorter *fog_sorter_new(void);
void fog_sorter_free(struct fog_sorter *sorter);

/* A failure to store it shows in fog_sorter_check(). */
void fog_sorter_add(struct fog_sorter *sorter, const struct fog_record *record);
/* Ends the adding. */
void fog_sorter_start(struct fog_sorter *sorter);
/* The earliest record that is left, or NULL.  It is valid until fog_sorter_skip() takes it away. */
const struct fog_record *fog_sorter_peek(const struct fog_sorter *sorter);
void fog_sorter_skip(struct fog_sorter *sorter);

/* Fails if the temporary file has failed. */
bool fog_sorter_check(const struct fog_sorter *sorter, struct fog_error *err);
