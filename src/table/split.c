#include "table/split.h"

#include "base/random.h"

void fog_shuffle(uint32_t *items, size_t count, struct fog_random *random)
{
    for (size_t i = count; i > 1; i--) {
        uint32_t other = fog_random_below(random, i), last = items[i - 1];
        items[i - 1] = items[other];
        items[other] = last;
    }
}

uint32_t *fog_permutation(size_t count, struct fog_random *random, struct fog_arena *arena)
{
    uint32_t *order = fog_arena_take(arena, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        order[i] = i;
    }
    fog_shuffle(order, count, random);
    return order;
}

static float place_at(double before, double total)
{
    return fminf((float)(before / total), nextafterf(1, 0));
}

float *fog_split_stratified(const uint8_t *labels, size_t n_rows, uint64_t seed, struct fog_arena *arena)
{
    struct fog_random random = fog_random_start(seed, 0);
    size_t sizes[UINT8_MAX + 1] = {0}, placed[UINT8_MAX + 1] = {0};
    for (size_t row = 0; row < n_rows; row++) {
        sizes[labels[row]]++;
    }
    float *places = fog_arena_take(arena, n_rows, sizeof *places);
    const uint32_t *order = fog_permutation(n_rows, &random, arena);
    for (size_t i = 0; i < n_rows; i++) {
        uint8_t class = labels[order[i]];
        places[order[i]] = place_at((double)placed[class]++ + 0.5, (double)sizes[class]);
    }
    return places;
}

float *fog_split_grouped(const struct fog_column *groups, size_t n_rows, uint64_t seed, struct fog_arena *arena)
{
    struct fog_random random = fog_random_start(seed, 0);
    size_t unnamed = groups->words.count, placed = 0;
    size_t *sizes = fog_arena_alloc(arena, unnamed + 1, sizeof *sizes);
    for (size_t row = 0; row < n_rows; row++) {
        sizes[FOG_MIN(fog_cell_word(groups->cells[row]), unnamed)]++;
    }
    float *group_places = fog_arena_take(arena, unnamed + 1, sizeof *group_places);
    const uint32_t *order = fog_permutation(unnamed + 1, &random, arena);
    for (size_t i = 0; i <= unnamed; i++) {
        group_places[order[i]] = place_at((double)placed + (double)sizes[order[i]] / 2, (double)n_rows);
        placed += sizes[order[i]];
    }
    float *places = fog_arena_take(arena, n_rows, sizeof *places);
    for (size_t row = 0; row < n_rows; row++) {
        places[row] = group_places[FOG_MIN(fog_cell_word(groups->cells[row]), unnamed)];
    }
    return places;
}

struct fog_split fog_split_at(const float *places, size_t n_rows, double from, double to, struct fog_arena *arena)
{
    uint32_t *parts[2] = {fog_arena_take(arena, n_rows, sizeof **parts), fog_arena_take(arena, n_rows, sizeof **parts)};
    size_t counts[2] = {0};
    for (size_t row = 0; row < n_rows; row++) {
        bool test = places[row] >= from && places[row] < to;
        parts[test][counts[test]++] = row;
    }
    return (struct fog_split){{parts[0], counts[0]}, {parts[1], counts[1]}};
}
