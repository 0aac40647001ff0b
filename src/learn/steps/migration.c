#include "learn/steps/migration.h"

#include <math.h>
#include <stdbool.h>

#include "base/simd.h"
#include "base/sort.h"

enum {
    LEADERS = 3,
    REFINEMENT = 10 /* Times as many steps in the last walks. */
};

struct crowd {
    float *points, *costs;
    size_t count;
};

struct search {
    const struct fog_migration *rules;
    struct fog_random *random;
    struct fog_arena *arena;
};

static struct crowd new_crowd(const struct search *search, size_t room)
{
    return (struct crowd){fog_arena_take(search->arena, room * search->rules->dimensions, sizeof(float)),
                          fog_arena_take(search->arena, room, sizeof(float)), 0};
}

static void place(const struct search *search, struct crowd *to, size_t at, const struct crowd *from, size_t index)
{
    size_t n = search->rules->dimensions;
    memcpy(to->points + at * n, from->points + index * n, n * sizeof *to->points);
    to->costs[at] = from->costs[index];
}

/* Makes 'to' the best 'count' of 'from', the best first.  It passes over twins while it can, or the three leaders
 * would soon be one point. */
static void keep_best(const struct search *search, const struct crowd *from, size_t count, struct crowd *to)
{
    size_t n = search->rules->dimensions, n_sorted;
    const struct fog_ranked *sorted = fog_sort_floats(from->costs, from->count, search->arena, &n_sorted);
    to->count = 0;
    for (size_t i = 0; i < n_sorted && to->count < count; i++) {
        bool twin = false;
        for (size_t kept = 0; kept < to->count; kept++) {
            twin |= memcmp(to->points + kept * n, from->points + sorted[i].index * n, n * sizeof(float)) == 0;
        }
        if (!twin || n_sorted - i <= count - to->count) {
            place(search, to, to->count++, from, sorted[i].index);
        }
    }
}

/* Fills the population up with newcomers, and sorts it. */
static void replenish(const struct search *search, struct crowd *population)
{
    const struct fog_migration *rules = search->rules;
    size_t n = rules->dimensions, old = population->count;
    struct crowd all = new_crowd(search, rules->size);
    keep_best(search, population, old, &all);
    for (size_t i = old * n; i < rules->size * n; i++) {
        all.points[i] = (float)fog_random_unit(search->random);
    }
    rules->cost(rules->context, all.points + old * n, rules->size - old, all.costs + old);
    all.count = rules->size;
    keep_best(search, &all, rules->size, population);
}

/* Walks a copy of each of the first 'count' toward a leader, which lies 'to_leader' steps away, and adds the best point
 * of each walk to 'arrived'. */
static void walk(const struct search *search, const struct crowd *population, size_t count, size_t leader,
                 size_t to_leader, size_t steps, struct crowd *arrived)
{
    const struct fog_migration *rules = search->rules;
    size_t n = rules->dimensions;
    struct crowd tried = new_crowd(search, count * steps);
    for (size_t k = 0; k < count; k++) {
        size_t surely = fog_random_below(search->random, n); /* Or in few dimensions most walks would stand still. */
        for (size_t j = 0; j < n; j++) {
            bool moves = fog_random_unit(search->random) < rules->moving || j == surely;
            float from = population->points[k * n + j];
            float stride = moves ? (population->points[leader * n + j] - from) / (float)to_leader : 0;
            for (size_t t = 0; t < steps; t++) {
                tried.points[(k * steps + t) * n + j] = fog_clamp(from + stride * (float)(t + 1), 0, 1);
            }
        }
    }
    rules->cost(rules->context, tried.points, count * steps, tried.costs);
    for (size_t k = 0; k < count; k++, arrived->count++) {
        place(search, arrived, arrived->count, population, k);
        for (size_t i = k * steps; i < (k + 1) * steps; i++) {
            if (tried.costs[i] < arrived->costs[arrived->count]) {
                place(search, arrived, arrived->count, &tried, i);
            }
        }
    }
}

static void report(const struct fog_migration *rules, const struct crowd *crowd)
{
    float total = 0;
    for (size_t i = 0; i < crowd->count; i++) {
        total += crowd->costs[i];
    }
    if (rules->on_round) {
        rules->on_round(rules->context, total / (float)crowd->count);
    }
}

const float *fog_migrate(const struct fog_migration *migration, struct fog_random *random, struct fog_arena *arena)
{
    struct search search = {migration, random, arena};
    size_t size = migration->size, steps = migration->steps;
    struct crowd population = new_crowd(&search, size), arrived = new_crowd(&search, LEADERS * size);
    struct fog_arena before = *arena;
    for (size_t round = 0; round < migration->rounds; round++) {
        replenish(&search, &population);
        arrived.count = 0;
        walk(&search, &population, size, 0, 2 * steps, 4 * steps, &arrived);
        walk(&search, &population, size, 1, steps, 2 * steps, &arrived);
        walk(&search, &population, size, 2, steps / 2, steps, &arrived);
        report(migration, &arrived);
        keep_best(&search, &arrived, 2 * size / 3, &population);
        fog_arena_rewind(arena, before);
        const float *costs = population.costs;
        if (hypotf(costs[1] - costs[0], costs[2] - costs[0]) / sqrtf(2) < migration->spread) {
            break;
        }
    }
    arrived.count = 0;
    walk(&search, &population, LEADERS, 0, 2 * steps * REFINEMENT, steps * REFINEMENT, &arrived);
    report(migration, &arrived);
    keep_best(&search, &arrived, 1, &population);
    return population.points;
}
