/* The k nearest training rows vote, by Euclidean distance.  The search is exact.
 *
 * A row has one coordinate for each column.  Two values of a category are as far apart as two flags would make them,
 * and "missing" is one more value.
 *
 * The rows are stored in cells of rows that lie close together, each with a box around it.  A query starts at the
 * nearest box, and skips each that is farther than its k'th neighbour so far.  Traffic is clustered tightly enough that
 * this leaves out most of them. */
#include "base/hash.h"
#include "learn/nets/encoder.h"

enum {
    CELL = 64,   /* Rows.  A cell is stored column by column, so that its distances vectorise. */
    SAMPLE = 16, /* Rows that choose the column to split by. */
    AROUND = 9,  /* Cells that a query visits first. */
    QUERIES = 32,
    MOST_NEIGHBOURS = 1000
};

struct knn {
    struct fog_encoder encoder;
    size_t k, width, n_cells;
    float *cells;
    uint32_t *labels;
    float *weights;      /* 0 where a cell is padded. */
    float *lows, *highs; /* The boxes: for each column, a number for each cell. */
};

struct neighbour {
    float distance;
    uint32_t row;
};

/* The most that a column adds to a squared distance. */
FOG_INLINE float cap_of(const struct knn *knn, size_t column)
{
    return knn->encoder.shape.fields[column].levels ? 2 : INFINITY;
}

FOG_INLINE float squared_gap(float a, float b, float cap)
{
    return FOG_MIN((a - b) * (a - b), cap);
}

/* Writes one coordinate of some rows.  A category's codes lie far enough apart to reach the cap. */
static void locate(const struct knn *knn, struct fog_frame frame, size_t column, struct fog_subset rows, float *out)
{
    for (size_t i = 0; i < rows.count; i++) {
        out[i] = frame.columns[column][fog_subset_row(rows, i)];
    }
    if (!knn->encoder.shape.fields[column].levels) {
        fog_encode_numbers(&knn->encoder, column, out, rows.count, out);
        return;
    }
    for (size_t i = 0; i < rows.count; i++) {
        out[i] = isnan(out[i]) ? -2 : 2 * out[i];
    }
}

/* The column in which pairs of the rows differ most. */
static size_t widest_column(const struct knn *knn, struct fog_frame frame, const uint32_t *rows, size_t count)
{
    uint32_t sample[SAMPLE];
    for (size_t i = 0; i < SAMPLE; i++) {
        sample[i] = rows[i * count / SAMPLE];
    }
    size_t widest = 0;
    float most = 0, values[SAMPLE];
    for (size_t c = 0; c < knn->width; c++) {
        locate(knn, frame, c, (struct fog_subset){sample, SAMPLE}, values);
        float spread = 0;
        for (size_t i = 0; i < SAMPLE / 2; i++) {
            spread += squared_gap(values[i], values[i + SAMPLE / 2], cap_of(knn, c));
        }
        widest = spread > most ? c : widest;
        most = FOG_MAX(most, spread);
    }
    return widest;
}

/* Moves the rows whose keys are below 'limit', or at it too, to the front without a branch, and returns their number.
 */
FOG_INLINE size_t put_first(uint32_t *rows, float *keys, size_t count, float limit, bool or_at)
{
    size_t n_below = 0;
    for (size_t i = 0; i < count; i++) {
        float key = keys[i];
        uint32_t row = rows[i];
        keys[i] = keys[n_below];
        rows[i] = rows[n_below];
        keys[n_below] = key;
        rows[n_below] = row;
        n_below += (key < limit) | (or_at & (key == limit));
    }
    return n_below;
}

/* Puts the 'wanted' lowest keys first. */
static void select_lowest(uint32_t *rows, float *keys, size_t count, size_t wanted)
{
    while (wanted > 0 && wanted < count) {
        float pivot = keys[(fog_hash_number(count) >> 32) * count >> 32];
        size_t n_below = put_first(rows, keys, count, pivot, false);
        if (n_below >= wanted) {
            count = n_below;
            continue;
        }
        size_t done = n_below ? n_below : put_first(rows, keys, count, pivot, true);
        rows += done;
        keys += done;
        count -= done;
        wanted -= FOG_MIN(done, wanted);
    }
}

/* Splits at the mean, rounded to whole cells: unlike the median, that tends to fall between clusters.  'keys' is room
 * for the rows. */
static void arrange(const struct knn *knn, struct fog_frame frame, uint32_t *rows, float *keys, size_t count)
{
    if (count <= CELL) {
        return;
    }
    locate(knn, frame, widest_column(knn, frame, rows, count), (struct fog_subset){rows, count}, keys);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += keys[i];
    }
    size_t below = put_first(rows, keys, count, (float)(total / (double)count), false);
    size_t n_cells = (count + CELL - 1) / CELL, margin = 1 + n_cells / 16;
    size_t left = CELL * FOG_MIN(FOG_MAX((below + CELL / 2) / CELL, margin), n_cells - margin);
    if (left < below) {
        select_lowest(rows, keys, below, left);
    } else {
        select_lowest(rows + below, keys + below, count - below, left - below);
    }
#pragma omp task if (count > 1000)
    arrange(knn, frame, rows, keys, left);
    arrange(knn, frame, rows + left, keys + left, count - left);
}

static void make_room_for_boxes(struct knn *knn, struct fog_arena *arena)
{
    knn->lows = fog_arena_take(arena, knn->width * knn->n_cells, sizeof *knn->lows);
    knn->highs = fog_arena_take(arena, knn->width * knn->n_cells, sizeof *knn->highs);
}

static float *values_of(const struct knn *knn, size_t cell, size_t column)
{
    return knn->cells + (cell * knn->width + column) * CELL;
}

FOG_VECTORISED static void draw_box(const struct knn *knn, size_t cell, size_t column)
{
    const float *values = values_of(knn, cell, column);
    float low = values[0], high = values[0];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < CELL; i++) {
        low = FOG_MIN(low, values[i]);
        high = FOG_MAX(high, values[i]);
    }
    knn->lows[column * knn->n_cells + cell] = low;
    knn->highs[column * knn->n_cells + cell] = high;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    const float *weights;
    struct fog_subset distinct = fog_rows_distinct(rows, fitting->scratch, &weights);
    size_t width = rows->shape.count, n_cells = (distinct.count + CELL - 1) / CELL;
    struct knn *knn = stage->state;
    *knn = (struct knn){
        .encoder = fog_encoder_fit(rows, fitting->arena),
        .k = (size_t)recipe->options[0],
        .width = width,
        .n_cells = n_cells,
        .cells = fog_arena_take(fitting->arena, n_cells * CELL * width, sizeof *knn->cells),
        .labels = fog_arena_take(fitting->arena, n_cells * CELL, sizeof *knn->labels),
        .weights = fog_arena_take(fitting->arena, n_cells * CELL, sizeof *knn->weights),
    };
    uint32_t *order = fog_arena_take(fitting->scratch, n_cells * CELL, sizeof *order);
    memcpy(order, distinct.indexes, distinct.count * sizeof *order);
#pragma omp parallel if (n_cells > 16)
#pragma omp single
    arrange(knn, rows->frame, order, knn->weights, distinct.count);

    for (size_t i = 0; i < n_cells * CELL; i++) { /* The last cell is padded with the last row. */
        order[i] = order[FOG_MIN(i, distinct.count - 1)];
        knn->labels[i] = rows->labels[order[i]];
        knn->weights[i] = i < distinct.count ? weights[order[i]] : 0;
    }
    make_room_for_boxes(knn, fitting->arena);
#pragma omp parallel if (n_cells > 16)
    for (size_t c = 0; c < width; c++) {
#pragma omp for schedule(static) nowait
        for (size_t cell = 0; cell < n_cells; cell++) {
            locate(knn, rows->frame, c, (struct fog_subset){order + cell * CELL, CELL}, values_of(knn, cell, c));
            draw_box(knn, cell, c);
        }
    }
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct knn *knn = stage->state;
    fog_encoder_pass(&knn->encoder, stage->in, archive);
    knn->width = stage->in.count;
    fog_archive_count(archive, &knn->k, MOST_NEIGHBOURS);
    fog_archive_length(archive, &knn->n_cells);
    fog_archive_check(archive, knn->k > 0);
    knn->cells = fog_archive_floats(archive, knn->cells, knn->n_cells * CELL * knn->width);
    knn->weights = fog_archive_floats(archive, knn->weights, knn->n_cells * CELL);
    knn->labels = fog_archive_words(archive, knn->labels, knn->n_cells * CELL);
    for (size_t i = 0; i < knn->n_cells * CELL && !archive->damaged; i++) {
        fog_archive_check(archive, knn->labels[i] < stage->n_classes && knn->weights[i] >= 0);
    }
    if (fog_archive_loading(archive) && !archive->damaged) {
        make_room_for_boxes(knn, archive->arena);
        for (size_t i = 0; i < knn->n_cells * knn->width; i++) {
            draw_box(knn, i / knn->width, i % knn->width);
        }
    }
}

/* 'nearest' holds k neighbours, the nearest first. */
FOG_INLINE void visit(const struct knn *knn, size_t cell, const float *query, struct neighbour *nearest)
{
    float distances[CELL] = {0}, limit = nearest[knn->k - 1].distance;
    const float *values = values_of(knn, cell, 0);
    for (size_t j = 0; j < knn->width; j++, values += CELL) {
        float cap = cap_of(knn, j);
        for (size_t i = 0; i < CELL; i++) {
            distances[i] += squared_gap(values[i], query[j], cap);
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
    for (size_t j = 0; j < knn->width; j++) {
        const float *lows = knn->lows + j * n_cells, *highs = knn->highs + j * n_cells;
        float cap = cap_of(knn, j);
        for (size_t cell = 0; cell < n_cells; cell++) {
            gaps[cell] += squared_gap(query[j], fog_clamp(query[j], lows[cell], highs[cell]), cap);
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
    size_t n_cells = knn->n_cells, width = knn->width;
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
    float *queries = fog_arena_take(scratch, in.n_rows * knn->width, sizeof *queries);
    for (size_t c = 0; c < knn->width; c++) {
        float values[FOG_BATCH_ROWS];
        locate(knn, in, c, (struct fog_subset){NULL, in.n_rows}, values);
        for (size_t row = 0; row < in.n_rows; row++) {
            queries[row * knn->width + c] = values[row];
        }
    }
    float *gaps = fog_arena_take(scratch, QUERIES * knn->n_cells, sizeof *gaps);
    struct neighbour *nearest = fog_arena_take(scratch, QUERIES * knn->k, sizeof *nearest);
    memset(probs, 0, in.n_rows * stage->n_classes * sizeof *probs);
    for (size_t first = 0; first < in.n_rows; first += QUERIES) {
        size_t count = FOG_MIN(QUERIES, in.n_rows - first);
        find_nearest(knn, queries + first * knn->width, count, gaps, nearest);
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
    .is_slow = true,
    .fit = fit,
    .pass = pass,
    .score = score,
};
