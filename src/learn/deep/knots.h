/* Turns each cell into a place in its column's embedding table.  Place 0 is for a missing cell, and a category's values
 * follow it.  A number lies between two knots, which are values from the training rows:
 *
 *     knots   0    1    40   1500
 *     place   1    2    3    4        so 40 is at 3, and 250 about halfway to 4, on a logarithmic scale
 *
 * Thus a net can tell port 53 from port 80 as readily as a tree does, and no outlier throws it. */
#pragma once

#include "learn/method.h"

enum { FOG_MOST_SLOTS = 1024 };

struct fog_knots {
    struct fog_shape shape;
    size_t slots;  /* Places for each column. */
    float *values; /* For each column, slots - 1 logarithms in rising order.  The largest fills any spare room. */
};

struct fog_knots fog_knots_fit(const struct fog_rows *rows, size_t slots, struct fog_arena *arena);
void fog_knots_pass(struct fog_knots *knots, struct fog_shape shape, struct fog_archive *archive);
/* Returns the rows one after another.  Many rows take all threads. */
float *fog_knots_places(const struct fog_knots *knots, struct fog_frame in, struct fog_arena *arena);
