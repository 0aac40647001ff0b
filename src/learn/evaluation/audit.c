#include "learn/evaluation/audit.h"

#include "base/hash.h"
#include "learn/trees/bins.h"

enum {
    GIVEAWAY_BINS = 256,
    LEAST_ERRORS = 10 /* That guessing the commonest class must make, for there to be anything to give away. */
};

/* A giveaway leaves less than this share of the errors of that guess. */
static const double giveaway_errors = 0.02;

static double ceiling(const struct fog_rows *rows, size_t *n_repeated, struct fog_arena *scratch)
{
    size_t n_rows = rows->frame.n_rows, right = 0;
    uint64_t *hashes = fog_frame_hashes(rows->frame, rows->shape.count, scratch);
    const uint32_t *same_cells = fog_first_copies(hashes, n_rows, scratch);
    for (size_t row = 0; row < n_rows; row++) {
        hashes[row] = fog_hash(&rows->labels[row], 1, hashes[row]);
    }
    const uint32_t *same_label = fog_first_copies(hashes, n_rows, scratch);
    uint32_t *votes = fog_arena_alloc(scratch, n_rows, sizeof *votes),
             *most = fog_arena_alloc(scratch, n_rows, sizeof *most);
    for (size_t row = 0; row < n_rows; row++) {
        *n_repeated += same_cells[row] != row;
        if (++votes[same_label[row]] > most[same_cells[row]]) {
            most[same_cells[row]]++;
            right++;
        }
    }
    return (double)right / (double)n_rows;
}

/* Each half of the rows is guessed from the commonest class of its bin in the other half, so that a column of unique
 * values earns nothing.  Returns the errors, and in '*blind' those made without the column. */
static double guessing_errors(const struct fog_feature *feature, const uint8_t *labels, const bool *halves,
                              size_t n_rows, size_t n_classes, double *blind, struct fog_arena *scratch)
{
    float *counts = fog_arena_alloc(scratch, 2 * feature->n_bins * n_classes, sizeof *counts);
    float totals[FOG_MOST_CLASSES] = {0};
    for (size_t row = 0; row < n_rows; row++) {
        counts[(2 * feature->bins[row] + halves[row]) * n_classes + labels[row]]++;
    }
    for (size_t i = 0; i < 2 * feature->n_bins * n_classes; i += n_classes) {
        for (size_t k = 0; k < n_classes; k++) {
            totals[k] += counts[i + k];
        }
    }
    size_t commonest = fog_argmax(totals, n_classes);
    double errors = (double)n_rows;
    for (size_t half = 0; half < 2 * feature->n_bins; half++) {
        const float *other = counts + (half ^ 1) * n_classes;
        size_t guess = fog_argmax(other, n_classes);
        errors -= counts[half * n_classes + (other[guess] > 0 ? guess : commonest)];
    }
    *blind = (double)n_rows - totals[commonest];
    return errors;
}

static json_t *giveaway(const struct fog_rows *rows, size_t column, const uint8_t *attacks, const bool *halves,
                        struct fog_arena *scratch)
{
    size_t n_rows = rows->frame.n_rows;
    struct fog_feature feature = fog_bin_column(rows, column, FOG_MIN(GIVEAWAY_BINS, 4 + n_rows / 10), scratch);
    for (int binary = 0; binary <= (attacks != NULL); binary++) {
        double blind, errors = guessing_errors(&feature, binary ? attacks : rows->labels, halves, n_rows,
                                               binary ? 2 : rows->classes->count, &blind, scratch);
        if (blind >= LEAST_ERRORS && errors < giveaway_errors * blind) {
            return json_pack("{sssssf}", "column", rows->shape.fields[column].name, "of",
                             binary ? "attack versus benign" : "the class", "accuracy", 1 - errors / (double)n_rows);
        }
    }
    return NULL;
}

json_t *fog_audit(const struct fog_rows *rows, const struct fog_model_column *columns)
{
    struct fog_arena arena = {0};
    size_t n_rows = rows->frame.n_rows, n_repeated = 0;
    uint8_t *attacks = rows->classes->benign == FOG_NONE ? NULL : fog_arena_take(&arena, n_rows, 1);
    for (size_t row = 0; attacks && row < n_rows; row++) {
        attacks[row] = rows->labels[row] != rows->classes->benign;
    }
    bool *halves = fog_arena_take(&arena, n_rows, sizeof *halves);
    for (size_t row = 0; row < n_rows; row++) {
        halves[row] = fog_hash_number(row) & 1;
    }
    json_t **found = fog_arena_take(&arena, rows->shape.count, sizeof(json_t *));
    json_t *giveaways = json_array(), *unfair = json_array();
#pragma omp parallel if (n_rows > 5000)
    {
        struct fog_arena scratch = {0};
#pragma omp for schedule(dynamic)
        for (size_t c = 0; c < rows->shape.count; c++) {
            found[c] = giveaway(rows, c, attacks, halves, &scratch);
            fog_arena_rewind(&scratch, (struct fog_arena){0});
        }
        fog_arena_free(&scratch);
    }
    for (size_t c = 0; c < rows->shape.count; c++) {
        if (found[c]) {
            json_array_append_new(giveaways, found[c]);
        }
        if (*columns[c].unfair) {
            json_array_append_new(unfair, json_pack("{ssss}", "column", columns[c].name, "reason", columns[c].unfair));
        }
    }
    double most = ceiling(rows, &n_repeated, &arena);
    fog_arena_free(&arena);
    return json_pack("{sIsfsoso}", "repeated_rows", (json_int_t)n_repeated, "ceiling", most, "giveaways", giveaways,
                     "unfair_columns", unfair);
}

void fog_mark_seen(const uint32_t *first_copies, size_t n_rows, struct fog_subset train, struct fog_subset test,
                   bool *seen)
{
    bool *trained = fog_alloc(n_rows, sizeof *trained);
    for (size_t i = 0; i < train.count; i++) {
        trained[first_copies[fog_subset_row(train, i)]] = true;
    }
    for (size_t i = 0; i < test.count; i++) {
        seen[i] = trained[first_copies[fog_subset_row(test, i)]];
    }
    free(trained);
}
