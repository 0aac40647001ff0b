/* Orders many floats quickly. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct fog_ranked {
    float value;
    uint32_t index;
};

/* Returns the values that are not NaN in rising order, each with its place in 'values'.  Ties keep their order. */
struct fog_ranked *fog_sort_floats(const float *values, size_t count, struct fog_arena *arena, size_t *n_sorted);
