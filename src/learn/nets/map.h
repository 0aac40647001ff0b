/* Kohonen's self-organising map: a square grid of units, each a typical row, with like ones side by side.  Rows are
 * dense and of about unit size.  A NaN cell is missing: it adds nothing to a distance, and moves no unit. */
#pragma once

#include "base/random.h"
#include "learn/archive.h"

enum { FOG_MAP_MOST_SIDE = 64 };

struct fog_map {
    size_t side, width;
    float *weights; /* For each cell of a row, its value in every unit. */
};

struct fog_map_match {
    size_t unit;
    float distance; /* Euclidean. */
};

/* How well a map stands for some rows. */
struct fog_map_fit {
    float quantisation_error; /* The mean distance to the best-matching unit. */
    float r_squared;          /* The squared correlation of the cells with those of that unit. */
};

/* Starts each unit as a row drawn at random. */
struct fog_map fog_map_start(size_t side, size_t width, const float *rows, size_t n_rows, struct fog_random *random,
                             struct fog_arena *arena);
/* Trains for the 'round'th of 'rounds', from 0.  The rate and the neighbourhood shrink as they pass. */
void fog_map_train(struct fog_map *map, const float *rows, size_t n_rows, size_t round, size_t rounds,
                   struct fog_random *random);
void fog_map_pass(struct fog_map *map, size_t width, struct fog_archive *archive);

struct fog_map_match fog_map_match(const struct fog_map *map, const float *row);
struct fog_map_fit fog_map_measure(const struct fog_map *map, const float *rows, size_t n_rows);

static inline float fog_map_cell(const struct fog_map *map, size_t unit, size_t cell)
{
    return map->weights[cell * map->side * map->side + unit];
}
