/* The k nearest training rows vote, by Euclidean distance.  The search is exact.
 *
 * The rows are stored in cells of rows that lie close together, each with a box around it.  A query starts
 * at the nearest box, and skips each that is farther than its k'th neighbour so far.  Traffic is clustered tightly
 * enough that this leaves out most of them. */
#include "learn/nets/encoder.h"

enum {
    CELL = 64,  /* Rows.  A cell is stored column by column, so that its distances vectorise. */
    AROUND = 9, /* Cells that a query visits first. */
    QUERIES = 32,
    MOST_NEIGHBOURS = 1000
};

struct knn {
    struct fog_encoder encoder;
    size_t k, n_cells;
    float *cells;
    uint32_t *labels;
    float *weights;      /* 0 where a cell is padded. */
    float *lows, *highs; /* The boxes: for each column, a number for each cell. */
};

struct neighbour {
    float distance;
    uint32_t row;
};

struct point {
    float key;
    uint32_t row;
};

/* The column in which a sample of the rows varies most. */
static size_t widest_column(const float *matrix, size_t width, const struct point *points, size_t count)
{
    float *sums = fog_alloc(2 * width, sizeof *sums), *squares = sums + width, n = 0;
    for (size_t i = 0; i < count; i += 1 + count / 64, n++) {
        for (size_t j = 0; j < width; j++) {
            float value = matrix[points[i].row * width + j];
            sums[j] += value;
            squares[j] += value * value;
        }
    }
    for (size_t j = 0; j < width; j++) {
        squares[j] -= sums[j] * sums[j] / n;
    }
    size_t widest = fog_argmax(squares, width);
    free(sums);
    return widest;
}

/* Puts the 'wanted' lowest keys first: Hoare's selection. */
static void select_lowest(struct point *points, ptrdiff_t count, ptrdiff_t wanted)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        float pivot = points[wanted].key;
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            if (points[i].key < pivot) {
                i++;
            } else if (points[j].key > pivot) {
                j--;
            } else {
                struct point swapped = points[i];
                points[i++] = points[j];
                points[j--] = swapped;
            }
        }
        low = j < wanted ? i : low;
        high = wanted < i ? j : high;
    }
}

/* Splits at the mean, rounded to whole cells: unlike the median, that tends to fall between clusters. */
static void arrange(const float *matrix, size_t width, struct point *points, size_t count)
{
    if (count <= CELL) {
        return;
    }
    size_t column = widest_column(matrix, width, points, count), below = 0, n_cells = (count + CELL - 1) / CELL;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += points[i].key = matrix[points[i].row * width + column];
    }
    for (size_t i = 0; i < count; i++) {
        below += points[i].key * (double)count < total;
    }
    size_t margin = 1 + n_cells / 16,
           left = CELL * FOG_MIN(FOG_MAX((below + CELL / 2) / CELL, margin), n_cells - margin);
    select_lowest(points, (ptrdiff_t)count, (ptrdiff_t)left);
#pragma omp task if (count > 2000)
    arrange(matrix, width, points, left);
    arrange(matrix, width, points + left, count - left);
}

/* In place, a cycle of the permutation at a time, since the rows may be most of the memory in use. */
static void reorder_rows(float *matrix, size_t width, struct point *points, size_t count, struct fog_arena *scratch)
{
    size_t size = width * sizeof *matrix;
    float *held = fog_arena_take(scratch, width, sizeof *held);
    for (size_t start = 0; start < count; start++) {
        memcpy(held, matrix + start * width, size);
        for (size_t to = start, from; (from = points[to].row) != to; to = from) {
            fog_prefetch(matrix + points[from].row * width, size);
            memcpy(matrix + to * width, from == start ? held : matrix + from * width, size);
            points[to].row = to;
        }
    }
}

/* The last cell is padded with the last row. */
static void transpose_cells(const struct knn *knn, size_t n_rows)
{
    size_t width = knn->encoder.width;
#pragma omp parallel
    {
        float *rows = fog_resize(NULL, CELL * width, sizeof *rows);
#pragma omp for
        for (size_t first = 0; first < n_rows; first += CELL) {
            float *cell = knn->cells + first * width;
            memcpy(rows, cell, CELL * width * sizeof *rows);
            for (size_t i = 0; i < CELL; i++) {
                const float *row = rows + FOG_MIN(i, n_rows - first - 1) * width;
                for (size_t j = 0; j < width; j++) {
                    cell[j * CELL + i] = row[j];
                }
            }
        }
        free(rows);
    }
}

FOG_VECTORISED static void draw_boxes(struct knn *knn, struct fog_arena *arena)
{
    size_t width = knn->encoder.width;
    knn->lows = fog_arena_take(arena, width * knn->n_cells, sizeof(float));
    knn->highs = fog_arena_take(arena, width * knn->n_cells, sizeof(float));
    for (size_t cell = 0; cell < knn->n_cells; cell++) {
        for (size_t j = 0; j < width; j++) {
            const float *values = knn->cells + (cell * width + j) * CELL;
            float low = values[0], high = values[0];
#pragma omp simd reduction(min : low) reduction(max : high)
            for (size_t i = 0; i < CELL; i++) {
                low = FOG_MIN(low, values[i]);
                high = FOG_MAX(high, values[i]);
            }
            knn->lows[j * knn->n_cells + cell] = low;
            knn->highs[j * knn->n_cells + cell] = high;
        }
    }
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct knn *knn = stage->state;
    struct fog_rows merged = fog_rows_merge(rows, fitting->scratch);
    knn->encoder = fog_encoder_fit(&merged, fitting->arena);
    knn->k = (size_t)recipe->options[0];
    size_t n_rows = merged.frame.n_rows, width = knn->encoder.width;
    knn->n_cells = (n_rows + CELL - 1) / CELL;
    knn->cells = fog_arena_take(fitting->arena, knn->n_cells * CELL * width, sizeof(float));
    fog_encode_into(&knn->encoder, merged.frame, knn->cells);
    struct point *points = fog_arena_take(fitting->scratch, n_rows, sizeof *points);
    for (size_t row = 0; row < n_rows; row++) {
        points[row].row = row;
    }
#pragma omp parallel
#pragma omp single
    arrange(knn->cells, width, points, n_rows);

    knn->labels = fog_arena_take(fitting->arena, knn->n_cells * CELL, sizeof(uint32_t));
    knn->weights = fog_arena_take(fitting->arena, knn->n_cells * CELL, sizeof(float));
    for (size_t i = 0; i < knn->n_cells * CELL; i++) {
        size_t row = points[FOG_MIN(i, n_rows - 1)].row;
        knn->labels[i] = merged.labels[row];
        knn->weights[i] = i < n_rows ? merged.weights[row] : 0;
    }
    reorder_rows(knn->cells, width, points, n_rows, fitting->scratch);
    transpose_cells(knn, n_rows);
    draw_boxes(knn, fitting->arena);
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct knn *knn = stage->state;
    fog_encoder_pass(&knn->encoder, stage->in, archive);
    fog_archive_count(archive, &knn->k, MOST_NEIGHBOURS);
    fog_archive_length(archive, &knn->n_cells);
    fog_archive_check(archive, knn->k > 0);
    knn->cells = fog_archive_floats(archive, knn->cells, knn->n_cells * CELL * knn->encoder.width);
    knn->weights = fog_archive_floats(archive, knn->weights, knn->n_cells * CELL);
    knn->labels = fog_archive_words(archive, knn->labels, knn->n_cells * CELL);
    for (size_t i = 0; i < knn->n_cells * CELL && !archive->damaged; i++) {
        fog_archive_check(archive, knn->labels[i] < stage->n_classes && knn->weights[i] >= 0);
    }
    if (fog_archive_loading(archive) && !archive->damaged) {
        draw_boxes(knn, archive->arena);
    }
}

/* 'nearest' holds k neighbours, the nearest first. */
FOG_INLINE void visit(const struct knn *knn, size_t cell, const float *query, struct neighbour *nearest)
{
    float distances[CELL] = {0}, limit = nearest[knn->k - 1].distance;
    const float *values = knn->cells + cell * knn->encoder.width * CELL;
    for (size_t j = 0; j < knn->encoder.width; j++, values += CELL) {
        for (size_t i = 0; i < CELL; i++) {
            distances[i] += (values[i] - query[j]) * (values[i] - query[j]);
        }
    }
    int any = 0;
    for (size_t i = 0; i < CELL; i++) {
        any |= distances[i] < limit;
    }
    for (size_t i = 0; any && i < CELL; i++) {
        size_t at = knn->k - 1;
        if (distances[i] < nearest[at].distance && knn->weights[cell * CELL + i] > 0) {
            for (; at > 0 && nearest[at - 1].distance > distances[i]; at--) {
                nearest[at] = nearest[at - 1];
            }
            nearest[at] = (struct neighbour){distances[i], cell * CELL + i};
        }
    }
}

/* Writes the query's distance to each box, and returns the nearest. */
FOG_INLINE size_t measure_gaps(const struct knn *knn, const float *query, float *restrict gaps)
{
    size_t n_cells = knn->n_cells, closest = 0;
    memset(gaps, 0, n_cells * sizeof *gaps);
    for (size_t j = 0; j < knn->encoder.width; j++) {
        const float *lows = knn->lows + j * n_cells, *highs = knn->highs + j * n_cells;
        for (size_t cell = 0; cell < n_cells; cell++) {
            float gap = query[j] - fog_clamp(query[j], lows[cell], highs[cell]);
            gaps[cell] += gap * gap;
        }
    }
    for (size_t cell = 0; cell < n_cells; cell++) {
        closest = gaps[cell] < gaps[closest] ? cell : closest;
    }
    return closest;
}

FOG_INLINE void visit_if_near(const struct knn *knn, size_t cell, const float *query, float *gaps,
                              struct neighbour *nearest)
{
    if (gaps[cell] < nearest[knn->k - 1].distance) {
        visit(knn, cell, query, nearest);
        gaps[cell] = INFINITY;
    }
}

/* Each query first looks around its nearest box.  Then all go through the other cells together, so that where little
 * can be skipped, a cell is loaded once for all of them.  'gaps' and 'nearest' have a part for each query. */
FOG_VECTORISED static void find_nearest(const struct knn *knn, const float *queries, size_t count, float *gaps,
                                        struct neighbour *nearest)
{
    size_t n_cells = knn->n_cells, width = knn->encoder.width;
    for (size_t i = 0; i < count * knn->k; i++) {
        nearest[i] = (struct neighbour){INFINITY, 0};
    }
    for (size_t q = 0; q < count; q++) {
        size_t closest = measure_gaps(knn, queries + q * width, gaps + q * n_cells);
        for (size_t step = 0; step < AROUND; step++) {
            size_t cell = step % 2 ? closest - 1 - step / 2 : closest + step / 2;
            if (cell < n_cells) {
                visit_if_near(knn, cell, queries + q * width, gaps + q * n_cells, nearest + q * knn->k);
            }
        }
    }
    for (size_t cell = 0; cell < n_cells; cell++) {
        for (size_t q = 0; q < count; q++) {
            visit_if_near(knn, cell, queries + q * width, gaps + q * n_cells, nearest + q * knn->k);
        }
    }
}

/* A stored row votes once for each copy that it stands for, until k votes are cast. */
static void vote(const struct knn *knn, const struct neighbour *nearest, float *votes)
{
    float left = (float)knn->k;
    for (size_t i = 0, tied = 0; i < knn->k && left > 0 && nearest[i].distance < INFINITY; i = tied) {
        float weight = 0; /* Equally near rows share the votes that are left. */
        for (; tied < knn->k && nearest[tied].distance == nearest[i].distance; tied++) {
            weight += knn->weights[nearest[tied].row];
        }
        for (; i < tied; i++) {
            votes[knn->labels[nearest[i].row]] += knn->weights[nearest[i].row] * FOG_MIN(left / weight, 1);
        }
        left -= weight;
    }
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct knn *knn = stage->state;
    const float *queries = fog_encode(&knn->encoder, in, scratch);
    float *gaps = fog_arena_take(scratch, QUERIES * knn->n_cells, sizeof *gaps);
    struct neighbour *nearest = fog_arena_take(scratch, QUERIES * knn->k, sizeof *nearest);
    memset(probs, 0, in.n_rows * stage->n_classes * sizeof *probs);
    for (size_t first = 0; first < in.n_rows; first += QUERIES) {
        size_t count = FOG_MIN(QUERIES, in.n_rows - first);
        find_nearest(knn, queries + first * knn->encoder.width, count, gaps, nearest);
        for (size_t q = 0; q < count; q++) {
            vote(knn, nearest + q * knn->k, probs + (first + q) * stage->n_classes);
        }
    }
    fog_normalise(probs, in.n_rows, stage->n_classes);
}

const struct fog_method fog_method_knn = {
    .name = "knn",
    .kind = FOG_LEARNER,
    .summary = "a vote of the k nearest training rows",
    .options = {FOG_WHOLE("k", 5, 1, MOST_NEIGHBOURS)},
    .state_size = sizeof(struct knn),
    .fit = fit,
    .pass = pass,
    .score = score,
};
