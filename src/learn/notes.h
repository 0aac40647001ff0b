/* Notes and warnings on a table that has been read: what is left out, and what is amiss. */
#pragma once

#include "learn/model.h"
#include "table/task.h"

void fog_note_task(const struct fog_task *task);
/* A class of one row is often a stray line, such as a row of units. */
void fog_note_lone_row(const struct fog_task *task, size_t row, size_t class);
/* Of skipped lines, and of cells that the model takes as missing. */
void fog_note_inputs(const struct fog_table *table, const struct fog_model *model, const size_t *binding);
