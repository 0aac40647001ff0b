#include "learn/rows.h"

#include "table/split.h"

enum { HASH_BLOCK = 2048 };

const float **fog_row_columns(const float *row, size_t n_columns, struct fog_arena *arena)
{
    const float **columns = fog_arena_take(arena, n_columns, sizeof *columns);
    for (size_t c = 0; c < n_columns; c++) {
        columns[c] = &row[c];
    }
    return columns;
}

struct fog_frame fog_frame_slice(struct fog_frame frame, size_t n_columns, size_t first, size_t count,
                                 struct fog_arena *arena)
{
    const float **columns = fog_arena_take(arena, n_columns, sizeof *columns);
    for (size_t c = 0; c < n_columns; c++) {
        columns[c] = frame.columns[c] ? frame.columns[c] + first : NULL;
    }
    return (struct fog_frame){columns, count};
}

struct fog_frame fog_frame_pick(struct fog_frame frame, size_t n_columns, struct fog_subset subset,
                                struct fog_arena *arena)
{
    size_t n = subset.count;
    const float **columns = fog_arena_take(arena, n_columns, sizeof *columns);
    float *cells = fog_arena_take(arena, n_columns * n, sizeof *cells);
#pragma omp parallel for if (n > 10000)
    for (size_t c = 0; c < n_columns; c++) {
        const float *column = frame.columns[c];
        for (size_t i = 0; column && i < n; i++) {
            cells[c * n + i] = column[subset.indexes[i]];
        }
        columns[c] = column ? cells + c * n : NULL;
    }
    return (struct fog_frame){columns, n};
}

struct fog_rows fog_rows_pick(const struct fog_rows *rows, struct fog_subset subset, struct fog_arena *arena)
{
    size_t n = subset.count;
    uint8_t *labels = fog_arena_take(arena, n, sizeof *labels);
    float *weights = fog_arena_take(arena, n, sizeof *weights);
    for (size_t i = 0; i < n; i++) {
        labels[i] = rows->labels[subset.indexes[i]];
        weights[i] = rows->weights[subset.indexes[i]];
    }
    return (struct fog_rows){rows->shape, fog_frame_pick(rows->frame, rows->shape.count, subset, arena), labels,
                             weights, rows->classes};
}

struct fog_rows fog_rows_sample(const struct fog_rows *rows, size_t most, struct fog_random *random,
                                struct fog_arena *arena)
{
    const uint32_t *order = fog_permutation(rows->frame.n_rows, random, arena);
    return fog_rows_pick(rows, (struct fog_subset){order, FOG_MIN(rows->frame.n_rows, most)}, arena);
}

FOG_INLINE uint64_t stir(uint64_t hash, uint32_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

FOG_VECTORISED static void stir_cells(uint64_t *restrict hashes, const float *restrict cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hashes[i] = stir(stir(hashes[i], isnan(cells[i]) ? UINT32_MAX : fog_float_bits(cells[i])), 1);
    }
}

uint64_t *fog_frame_hashes(struct fog_frame frame, size_t n_columns, struct fog_arena *arena)
{
    uint64_t *hashes = fog_arena_alloc(arena, frame.n_rows, sizeof *hashes);
#pragma omp parallel for if (frame.n_rows > 10000)
    for (size_t first = 0; first < frame.n_rows; first += HASH_BLOCK) {
        for (size_t c = 0; c < n_columns; c++) {
            if (frame.columns[c]) {
                stir_cells(hashes + first, frame.columns[c] + first, FOG_MIN(HASH_BLOCK, frame.n_rows - first));
            }
        }
    }
    return hashes;
}

uint32_t *fog_first_copies(const uint64_t *hashes, size_t n_rows, struct fog_arena *arena)
{
    size_t n_slots = 16;
    while (n_slots < 2 * n_rows) {
        n_slots *= 2;
    }
    uint32_t *slots = fog_alloc(n_slots, sizeof *slots), *firsts = fog_arena_take(arena, n_rows, sizeof *firsts);
    for (size_t row = 0; row < n_rows; row++) {
        size_t at = hashes[row] & (n_slots - 1);
        while (slots[at] && hashes[slots[at] - 1] != hashes[row]) {
            at = (at + 1) & (n_slots - 1);
        }
        slots[at] = slots[at] ? slots[at] : row + 1;
        firsts[row] = slots[at] - 1;
    }
    free(slots);
    return firsts;
}

uint32_t *fog_frame_first_copies(struct fog_frame frame, size_t n_columns, struct fog_arena *arena)
{
    uint32_t *firsts = fog_first_copies(fog_frame_hashes(frame, n_columns, arena), frame.n_rows, arena);
    uint32_t *copies = fog_arena_take(arena, frame.n_rows, sizeof *copies);
    size_t n_copies = 0;
    for (size_t row = 0; row < frame.n_rows; row++) {
        copies[n_copies] = row;
        n_copies += firsts[row] != row;
    }
    for (size_t c = 0; c < n_columns; c++) {
        const float *column = frame.columns[c];
        for (const uint32_t *row = copies; column && row < copies + n_copies; row++) {
            if (!fog_same_value(column[*row], column[firsts[*row]])) {
                firsts[*row] = *row;
            }
        }
    }
    return firsts;
}

struct fog_subset fog_rows_distinct(const struct fog_rows *rows, struct fog_arena *arena, const float **weights)
{
    size_t n_rows = rows->frame.n_rows, n_kept = 0;
    uint64_t *hashes = fog_frame_hashes(rows->frame, rows->shape.count, arena);
    for (size_t row = 0; row < n_rows; row++) {
        hashes[row] = stir(hashes[row], rows->labels[row]);
    }
    const uint32_t *firsts = fog_first_copies(hashes, n_rows, arena);
    uint32_t *kept = fog_arena_take(arena, n_rows, sizeof *kept);
    float *sums = fog_arena_alloc(arena, n_rows, sizeof *sums);
    for (size_t row = 0; row < n_rows; row++) {
        kept[n_kept] = row;
        n_kept += firsts[row] == row;
        sums[firsts[row]] += rows->weights[row];
    }
    *weights = sums;
    return (struct fog_subset){kept, n_kept};
}

struct fog_rows fog_rows_merge(const struct fog_rows *rows, struct fog_arena *arena)
{
    struct fog_rows merged = *rows;
    struct fog_subset distinct = fog_rows_distinct(rows, arena, &merged.weights);
    return distinct.count == rows->frame.n_rows ? merged : fog_rows_pick(&merged, distinct, arena);
}

FOG_VECTORISED void fog_softmax(float *scores, size_t n_rows, size_t width)
{
    for (float *row = scores; row < scores + n_rows * width; row += width) {
        float top = row[0];
        for (size_t k = 1; k < width; k++) {
            top = FOG_MAX(top, row[k]);
        }
        for (size_t k = 0; k < width; k++) {
            row[k] -= top;
        }
    }
    for (size_t i = 0; i < n_rows * width; i++) {
        scores[i] = fog_exp(scores[i]);
    }
    fog_normalise(scores, n_rows, width);
}

void fog_normalise(float *scores, size_t n_rows, size_t width)
{
    for (float *row = scores; row < scores + n_rows * width; row += width) {
        float total = 0;
        for (size_t k = 0; k < width; k++) {
            total += row[k];
        }
        bool sound = total > 0 && isfinite(total);
        for (size_t k = 0; k < width; k++) {
            row[k] = sound ? row[k] / total : 1.0F / (float)width;
        }
    }
}
