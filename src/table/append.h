/* Rows that come from another table, and not from a file.  They become what the reader would have made of them. */
#pragma once

#include "table/table.h"

/* Gives an empty table the columns of 'from'.  Before rows are appended, the caller may set how each is read. */
void fog_table_define_like(struct fog_table *table, const struct fog_table *from);
/* 'columns' has the table's own for each column of 'from', or is NULL if they are in the same order.  For messages, the
 * rows are numbered from 'rows_before' + 1. */
bool fog_table_append(struct fog_table *table, struct fog_column *const *columns, const struct fog_table *from,
                      size_t rows_before, struct fog_error *err);
