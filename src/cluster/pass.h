/* What the driver and its workers send each other, beside models.  As in learn/archive.h, one function serves both
 * directions.  Both ends run the same library, so numbers travel as they lie in memory. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "learn/train.h"

void fog_pass_bytes(struct fog_archive *archive, void *bytes, size_t size);
#define FOG_PASS(archive, value) fog_pass_bytes(archive, &(value), sizeof(value))
/* Returns 'items' when saving, and a new array when loading. */
void *fog_pass_array(struct fog_archive *archive, const void *items, size_t count, size_t item_size);
/* A loaded span points into the archive's bytes. */
void fog_pass_span(struct fog_archive *archive, struct fog_span *span);
/* Any text, or NULL. */
void fog_pass_text(struct fog_archive *archive, const char **text);
const char **fog_pass_texts(struct fog_archive *archive, const char **texts, size_t count);
/* Takes over 'value' when saving, and returns a new one when loading.  It may be NULL. */
json_t *fog_pass_json(struct fog_archive *archive, json_t *value);
/* The caller frees a loaded model. */
struct fog_model *fog_pass_model(struct fog_archive *archive, const struct fog_model *model, struct fog_error *err);

/* Its name and columns, and how they are read. */
void fog_pass_columns(struct fog_archive *archive, struct fog_table *table);
/* Some rows of the columns that are read.  Loading appends them to a table with the same columns. */
void fog_pass_rows(struct fog_archive *archive, struct fog_table *table, struct fog_subset subset);
void fog_pass_labelling(struct fog_archive *archive, struct fog_labelling *labelling, struct fog_classes *classes);
/* All but its rows. */
void fog_pass_task(struct fog_archive *archive, struct fog_task *task);
void fog_pass_training(struct fog_archive *archive, struct fog_training *training);
