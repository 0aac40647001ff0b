#include "learn/explain/profile.h"

#include "base/random.h"
#include "base/sort.h"

enum { MOST_SAMPLED = 4096, WORTH_THREADS = 1024 };

static const double quantiles[] = {0,   0.002, 0.01, 0.05, 0.1,  0.2,  0.3,   0.4, 0.5,
                                   0.6, 0.7,   0.8,  0.9,  0.95, 0.99, 0.998, 1};

/* The rows of each class, one class after another.  The benign class has changed places with the first. */
struct strata {
    uint32_t *rows;
    size_t start[FOG_MOST_CLASSES + 2];
};

struct picks {
    struct fog_subset all, references; /* 'all' is a sample of the benign rows, and then one of the others. */
    size_t n_benign;
    double benign_share;
};

static size_t stratum_of(const struct fog_rows *rows, size_t row)
{
    size_t class = rows->labels[row], benign = rows->classes->benign;
    return class == benign ? 0 : class == 0 && benign != FOG_NONE ? benign : class;
}

static struct strata strata_of(const struct fog_rows *rows, struct fog_arena *scratch)
{
    struct strata strata = {.rows = fog_arena_take(scratch, rows->frame.n_rows, sizeof *strata.rows)};
    for (size_t row = 0; row < rows->frame.n_rows; row++) {
        strata.start[stratum_of(rows, row) + 2]++;
    }
    for (size_t k = 2; k < FOG_COUNT(strata.start); k++) {
        strata.start[k] += strata.start[k - 1];
    }
    for (size_t row = 0; row < rows->frame.n_rows; row++) {
        strata.rows[strata.start[stratum_of(rows, row) + 1]++] = row;
    }
    return strata;
}

/* The row that stands for the 'part'th of 'n_parts' equal stretches of the classes from 'first' up to 'end'. */
static uint32_t draw(const struct strata *strata, size_t first, size_t end, size_t part, size_t n_parts)
{
    size_t count = strata->start[end] - strata->start[first];
    return strata->rows[strata->start[first] + (part * count + fog_hash_number(part + 1) % count) / n_parts];
}

static size_t draw_some(const struct strata *strata, size_t first, size_t end, uint32_t *rows)
{
    size_t count = FOG_MIN(strata->start[end] - strata->start[first], MOST_SAMPLED);
    for (size_t i = 0; i < count; i++) {
        rows[i] = count < MOST_SAMPLED ? strata->rows[strata->start[first] + i] : draw(strata, first, end, i, count);
    }
    return count;
}

static struct picks pick_rows(const struct fog_rows *rows, struct fog_arena *scratch)
{
    struct strata strata = strata_of(rows, scratch);
    size_t n_classes = rows->classes->count, first_other = rows->classes->benign != FOG_NONE;
    size_t others[FOG_MOST_CLASSES], n_present = 0; /* One machine's share of a table may lack any class. */
    for (size_t k = first_other; k < n_classes; k++) {
        others[n_present] = k;
        n_present += strata.start[k + 1] > strata.start[k];
    }
    size_t n_benign = !n_present ? FOG_REFERENCES : strata.start[first_other] ? FOG_REFERENCES / 2 : 0;
    uint32_t *references = fog_arena_take(scratch, FOG_REFERENCES, sizeof *references);
    for (size_t i = 0; i < n_benign; i++) {
        references[i] = draw(&strata, 0, 1, i, n_benign);
    }
    for (size_t i = 0, n_others = FOG_REFERENCES - n_benign; i < n_others; i++) { /* Each class gets as many. */
        size_t place = i * n_present, class = others[place / n_others];
        references[n_benign + i] = draw(&strata, class, class + 1, place % n_others, n_others);
    }
    uint32_t *all = fog_arena_take(scratch, 2 * MOST_SAMPLED, sizeof *all);
    size_t count = draw_some(&strata, 0, first_other, all);
    return (struct picks){{all, count + draw_some(&strata, first_other, n_classes, all + count)},
                          {references, FOG_REFERENCES},
                          count,
                          (double)strata.start[first_other] / (double)rows->frame.n_rows};
}

/* Those of the rows' values that are not missing. */
static const struct fog_ranked *sort_values(const float *column, struct fog_subset subset, struct fog_arena *scratch,
                                            size_t *count)
{
    float *values = fog_arena_take(scratch, subset.count, sizeof *values);
    for (size_t i = 0; i < subset.count; i++) {
        values[i] = column[subset.indexes[i]];
    }
    return fog_sort_floats(values, subset.count, scratch, count);
}

/* Of the first 'n_rows' that were sampled. */
static float usual_value(const struct fog_ranked *sorted, size_t count, bool category, size_t n_rows)
{
    size_t present = 0;
    float counts[FOG_MOST_LEVELS] = {0};
    for (size_t i = 0; i < count; i++) {
        present += sorted[i].index < n_rows;
        counts[category ? (size_t)sorted[i].value : 0] += (float)(sorted[i].index < n_rows);
    }
    if (2 * present < n_rows) {
        return NAN;
    }
    size_t at = 0;
    for (size_t passed = 0; (passed += sorted[at].index < n_rows) <= present / 2;) {
        at++;
    }
    return category ? (float)fog_argmax(counts, FOG_MOST_LEVELS) : sorted[at].value;
}

static void add_edge(struct fog_column_profile *column, float edge)
{
    if (isfinite(edge) && (!column->n_edges || edge > column->edges[column->n_edges - 1])) {
        column->edges[column->n_edges++] = edge;
    }
}

/* The least value, and any that recurs much, gets a band to itself, so that the gaps around it show as empty. */
static void place_edges(struct fog_column_profile *column, const struct fog_ranked *sorted, size_t count)
{
    for (size_t q = 0; count && q < FOG_COUNT(quantiles); q++) {
        size_t at = (size_t)(quantiles[q] * (double)(count - 1)), reach = 1 + count / 100;
        float value = sorted[at].value;
        if (q == 0 || (at >= reach && sorted[at - reach].value == value) ||
            (at + reach < count && sorted[at + reach].value == value)) {
            add_edge(column, nextafterf(value, -INFINITY));
        }
        add_edge(column, value);
    }
}

static void share_out(struct fog_column_profile *column, const struct fog_ranked *sorted, size_t count,
                      const struct picks *picks)
{
    float totals[2] = {(float)picks->n_benign, (float)(picks->all.count - picks->n_benign)};
    size_t missing = column->n_edges + 1;
    for (int part = FOG_BENIGN_ROWS; part <= FOG_OTHER_ROWS; part++) {
        column->shares[part][missing] = totals[part];
    }
    for (size_t i = 0, band = 0; i < count; i++) {
        while (band < column->n_edges && sorted[i].value > column->edges[band]) {
            band++;
        }
        float *shares = column->shares[sorted[i].index < picks->n_benign ? FOG_BENIGN_ROWS : FOG_OTHER_ROWS];
        shares[band]++;
        shares[missing]--;
    }
    for (int part = FOG_BENIGN_ROWS; part <= FOG_OTHER_ROWS; part++) {
        for (size_t band = 0; band <= missing; band++) {
            column->shares[part][band] /= FOG_MAX(totals[part], 1);
        }
    }
}

/* 'column' comes with its room. */
static void describe(struct fog_column_profile *column, const float *values, size_t levels, const struct picks *picks,
                     struct fog_arena *scratch)
{
    size_t count;
    const struct fog_ranked *sorted = sort_values(values, picks->all, scratch, &count);
    for (size_t code = 0; code < levels; code++) {
        add_edge(column, (float)code);
    }
    place_edges(column, sorted, levels ? 0 : count);
    share_out(column, sorted, count, picks);
    column->usual = usual_value(sorted, count, levels > 0, picks->n_benign ? picks->n_benign : picks->all.count);
    for (size_t r = 0; r < FOG_REFERENCES; r++) {
        float value = values[picks->references.indexes[r]];
        column->references[r] = isnan(value) ? NAN : value;
    }
}

struct fog_model_profile fog_model_profile_of(const struct fog_rows *rows, const size_t *column_of_input,
                                              size_t n_inputs, struct fog_arena *arena)
{
    struct fog_arena shared = {0};
    struct picks picks = pick_rows(rows, &shared);
    double benign = picks.benign_share;
    double variance = benign * benign / (double)FOG_MAX(picks.n_benign, 1) +
                      (1 - benign) * (1 - benign) / (double)FOG_MAX(picks.all.count - picks.n_benign, 1);
    struct fog_model_profile profile = {fog_arena_alloc(arena, n_inputs, sizeof *profile.columns), (float)benign,
                                        (size_t)lround(1 / variance),
                                        fog_arena_take(arena, FOG_REFERENCES, sizeof(uint32_t))};
    for (size_t r = 0; r < FOG_REFERENCES; r++) {
        profile.reference_classes[r] = rows->labels[picks.references.indexes[r]];
    }
    for (size_t i = 0; i < n_inputs; i++) {
        size_t most_edges = FOG_MAX(rows->shape.fields[column_of_input[i]].levels, 2 * FOG_COUNT(quantiles));
        profile.columns[i].edges = fog_arena_take(arena, most_edges, sizeof(float));
        profile.columns[i].shares[FOG_BENIGN_ROWS] = fog_arena_alloc(arena, most_edges + 2, sizeof(float));
        profile.columns[i].shares[FOG_OTHER_ROWS] = fog_arena_alloc(arena, most_edges + 2, sizeof(float));
        profile.columns[i].references = fog_arena_take(arena, FOG_REFERENCES, sizeof(float));
    }
#pragma omp parallel if (picks.all.count > WORTH_THREADS)
    {
        struct fog_arena scratch = {0};
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < n_inputs; i++) {
            size_t c = column_of_input[i];
            describe(&profile.columns[i], rows->frame.columns[c], rows->shape.fields[c].levels, &picks, &scratch);
            fog_arena_rewind(&scratch, (struct fog_arena){0});
        }
        fog_arena_free(&scratch);
    }
    fog_arena_free(&shared);
    return profile;
}

/* Whether a table could have given it. */
static bool is_cell(float value, size_t levels)
{
    return isnan(value) || (levels ? value >= 0 && value < (float)levels && value == floorf(value) : isfinite(value));
}

static void pass_column(struct fog_column_profile *column, size_t levels, struct fog_archive *archive)
{
    fog_archive_count(archive, &column->n_edges, FOG_MOST_BANDS - 2);
    column->edges = fog_archive_floats(archive, column->edges, column->n_edges);
    for (int part = FOG_BENIGN_ROWS; part <= FOG_OTHER_ROWS; part++) {
        const float *shares = column->shares[part] =
            fog_archive_floats(archive, column->shares[part], column->n_edges + 2);
        for (size_t band = 0; shares && band < column->n_edges + 2; band++) {
            fog_archive_check(archive, shares[band] >= 0 && shares[band] <= 1);
        }
    }
    column->references = fog_archive_words(archive, column->references, FOG_REFERENCES);
    const float *usual = fog_archive_words(archive, &column->usual, 1);
    if (archive->damaged) {
        return;
    }
    column->usual = *usual;
    fog_archive_check(archive, is_cell(column->usual, levels));
    for (size_t r = 0; r < FOG_REFERENCES; r++) {
        fog_archive_check(archive, is_cell(column->references[r], levels));
    }
}

void fog_model_profile_pass(struct fog_model_profile *profile, struct fog_shape shape, const size_t *column_of_input,
                            size_t n_inputs, struct fog_archive *archive)
{
    size_t parameters = archive->parameters; /* No prediction depends on these numbers. */
    fog_archive_count(archive, &profile->n_sampled, 2 * MOST_SAMPLED);
    fog_archive_float(archive, &profile->benign_share);
    fog_archive_check(archive, profile->n_sampled > 0 && profile->benign_share >= 0 && profile->benign_share <= 1);
    profile->reference_classes = fog_archive_words(archive, profile->reference_classes, FOG_REFERENCES);
    profile->columns = fog_archive_room(archive, profile->columns, n_inputs, sizeof *profile->columns);
    for (size_t i = 0; i < n_inputs && !archive->damaged; i++) {
        struct fog_column_profile column = profile->columns[i];
        pass_column(fog_archive_loading(archive) ? &profile->columns[i] : &column,
                    shape.fields[column_of_input[i]].levels, archive);
    }
    archive->parameters = parameters;
}

FOG_VECTORISED size_t fog_model_profile_band(const struct fog_column_profile *column, float value)
{
    uint32_t below = 0;
    for (size_t i = 0; i < column->n_edges; i++) {
        below += column->edges[i] < value;
    }
    return isnan(value) ? column->n_edges + 1 : below;
}
