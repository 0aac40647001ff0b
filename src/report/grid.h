/* A table for the terminal: cells in aligned columns.  Start from {0}. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

struct fog_grid {
    struct fog_buffer cells; /* Each is its alignment, its text and a NUL; so is a row's end, with '\n' first. */
};

void fog_grid_left(struct fog_grid *grid, const char *format, ...) FOG_PRINTF(2, 3);
void fog_grid_right(struct fog_grid *grid, const char *format, ...) FOG_PRINTF(2, 3);
void fog_grid_end_row(struct fog_grid *grid);
/* With whole lines beneath it, which take no part in the columns. */
void fog_grid_end_row_above(struct fog_grid *grid, const char *lines);

/* Each also frees the grid. */
void fog_grid_write(struct fog_grid *grid, struct fog_buffer *out);
void fog_grid_print(struct fog_grid *grid, FILE *to);
