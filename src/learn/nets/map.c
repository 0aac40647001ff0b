#include "learn/nets/map.h"

#include "learn/rows.h"

enum {
    MOST_UNITS = FOG_MAP_MOST_SIDE * FOG_MAP_MOST_SIDE,
    STEPS_PER_UNIT = 16 /* In a round. */
};

static const float first_rate = 0.5F, last_rate = 0.005F, last_radius = 0.25F;

struct fog_map fog_map_start(size_t side, size_t width, const float *rows, size_t n_rows, struct fog_random *random,
                             struct fog_arena *arena)
{
    size_t n_units = side * side;
    struct fog_map map = {side, width, fog_arena_take(arena, width * n_units, sizeof(float))};
    for (size_t unit = 0; unit < n_units; unit++) {
        const float *row = rows + fog_random_below(random, n_rows) * width;
        for (size_t c = 0; c < width; c++) {
            map.weights[c * n_units + unit] = isnan(row[c]) ? 0 : row[c];
        }
    }
    return map;
}

FOG_VECTORISED struct fog_map_match fog_map_match(const struct fog_map *map, const float *row)
{
    size_t n_units = map->side * map->side;
    float closeness[MOST_UNITS];
    memset(closeness, 0, n_units * sizeof *closeness);
    for (size_t c = 0; c < map->width; c++) {
        if (!isnan(row[c])) {
            for (size_t unit = 0; unit < n_units; unit++) {
                float gap = row[c] - map->weights[c * n_units + unit];
                closeness[unit] -= gap * gap;
            }
        }
    }
    size_t best = fog_argmax(closeness, n_units);
    return (struct fog_map_match){best, sqrtf(-closeness[best])};
}

/* Moves the best-matching unit toward the row, and its neighbours less, along a bell curve. */
FOG_VECTORISED static void learn(struct fog_map *map, const float *row, float rate, float radius)
{
    size_t side = map->side, n_units = side * side, best = fog_map_match(map, row).unit;
    float bell[FOG_MAP_MOST_SIDE], pulls[MOST_UNITS];
    for (int apart = 0; apart < FOG_MAP_MOST_SIDE; apart++) {
        float spread = (float)(apart * apart) / (2 * radius * radius);
        bell[apart] = spread < 10 ? fog_exp(-spread) : 0;
    }
    for (int y = 0; y < (int)side; y++) {
        for (int x = 0; x < (int)side; x++) {
            pulls[y * side + x] = rate * bell[abs(y - (int)(best / side))] * bell[abs(x - (int)(best % side))];
        }
    }
    for (size_t c = 0; c < map->width; c++) {
        float *weights = map->weights + c * n_units, cell = row[c];
        for (size_t unit = 0; !isnan(cell) && unit < n_units; unit++) {
            float moved = weights[unit] + pulls[unit] * (cell - weights[unit]);
            weights[unit] = fabsf(moved) < 1e-10F ? 0 : moved; /* Subnormal floats are slow. */
        }
    }
}

/* From 'first' to 'last' by equal factors, as 'done' goes from 0 to 1. */
static float decay(float first, float last, float done)
{
    return first * fog_exp(done * fog_log(last / first));
}

void fog_map_train(struct fog_map *map, const float *rows, size_t n_rows, size_t round, size_t rounds,
                   struct fog_random *random)
{
    size_t steps = STEPS_PER_UNIT * map->side * map->side;
    for (size_t step = 0; step < steps; step++) {
        float done = (float)(round * steps + step) / (float)(rounds * steps);
        learn(map, rows + fog_random_below(random, n_rows) * map->width, decay(first_rate, last_rate, done),
              decay((float)map->side / 4, last_radius, done));
    }
}

struct fog_map_fit fog_map_measure(const struct fog_map *map, const float *rows, size_t n_rows)
{
    double distance = 0, n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (const float *row = rows; row < rows + n_rows * map->width; row += map->width) {
        struct fog_map_match match = fog_map_match(map, row);
        distance += match.distance;
        for (size_t c = 0; c < map->width; c++) {
            if (!isnan(row[c])) {
                double seen = row[c], kept = fog_map_cell(map, match.unit, c);
                n++;
                x += seen;
                y += kept;
                xx += seen * seen;
                yy += kept * kept;
                xy += seen * kept;
            }
        }
    }
    double together = n * xy - x * y, spreads = (n * xx - x * x) * (n * yy - y * y);
    return (struct fog_map_fit){(float)(distance / (double)n_rows),
                                spreads > 0 ? (float)(together * together / spreads) : 0};
}

void fog_map_pass(struct fog_map *map, size_t width, struct fog_archive *archive)
{
    map->width = width;
    fog_archive_count(archive, &map->side, FOG_MAP_MOST_SIDE);
    fog_archive_check(archive, map->side > 0);
    map->weights = fog_archive_floats(archive, map->weights, width * map->side * map->side);
}
