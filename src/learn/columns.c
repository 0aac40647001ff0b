#include "learn/columns.h"

#include "base/heap.h"
#include "base/sort.h"
#include "base/spelling.h"
#include "learn/stage.h"

static int commonest_first(const void *a, const void *b)
{
    const struct fog_level *first = a, *second = b;
    return first->count != second->count ? (first->count < second->count ? 1 : -1) : strcmp(first->text, second->text);
}

static int spellings_together(const void *a, const void *b)
{
    int order = fog_spelling_compare(((const struct fog_level *)a)->text, ((const struct fog_level *)b)->text);
    return order ? order : commonest_first(a, b);
}

/* A lone letter is a code, and so is each letter in a column of flags. */
static bool case_counts(const struct fog_model_column *column, const char *text)
{
    return strlen(text) < 2 || fog_text_listed("flgs,flags,tcp_flags,history", column->name);
}

float fog_model_code(const struct fog_model_column *column, const char *text)
{
    for (size_t i = 0; i < column->n_categories; i++) {
        if (strcmp(column->categories[i], text) == 0) {
            return (float)i;
        }
    }
    for (size_t i = 0; i < column->n_categories; i++) { /* A spreadsheet turns "true" into "TRUE". */
        if (fog_spelling_compare(column->categories[i], text) == 0 && !case_counts(column, text)) {
            return (float)i;
        }
    }
    return NAN;
}

/* "TCP" and "tcp" become one, in the commoner spelling. */
static size_t merge_spellings(const struct fog_model_column *column, struct fog_level *levels, size_t count)
{
    qsort(levels, count, sizeof *levels, spellings_together);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && fog_spelling_compare(levels[kept - 1].text, levels[i].text) == 0 &&
            !case_counts(column, levels[i].text)) {
            levels[kept - 1].count += levels[i].count;
        } else {
            levels[kept++] = levels[i];
        }
    }
    return kept;
}

static int rarest_first(const struct fog_level *a, const struct fog_level *b)
{
    return commonest_first(b, a);
}

/* Moves up to 'most' of the commonest to the front, and returns how many those are. */
static size_t keep_commonest(struct fog_level *levels, size_t count, size_t most)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (n_kept < most) {
            n_kept++;
            FOG_HEAP_RAISE(levels, n_kept, rarest_first);
        } else if (commonest_first(&levels[i], &levels[0]) < 0) {
            levels[0] = levels[i];
            FOG_HEAP_SINK(levels, n_kept, rarest_first);
        }
    }
    return n_kept;
}

void fog_column_set_categories(struct fog_model_column *column, struct fog_level *levels, size_t n_levels,
                               struct fog_arena *arena)
{
    n_levels = keep_commonest(levels, n_levels, 8 * FOG_MOST_LEVELS); /* Enough for their other spellings too. */
    n_levels = merge_spellings(column, levels, n_levels);
    column->n_categories = keep_commonest(levels, n_levels, FOG_MOST_LEVELS);
    qsort(levels, column->n_categories, sizeof *levels, commonest_first);
    column->categories = fog_arena_take(arena, column->n_categories, sizeof *column->categories);
    for (size_t i = 0; i < column->n_categories; i++) {
        column->categories[i] = fog_arena_text(arena, levels[i].text, strlen(levels[i].text));
    }
}

static size_t add_number_levels(const struct fog_column *column, const float *numbers, size_t count,
                                struct fog_level *levels, struct fog_arena *scratch)
{
    size_t n_levels = 0;
    const struct fog_ranked *sorted = fog_sort_floats(numbers, count, scratch, &count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || sorted[i].value != sorted[i - 1].value) {
            char *room = fog_arena_take(scratch, FOG_CELL_TEXT, 1);
            levels[n_levels++] = (struct fog_level){fog_cell_text(column, sorted[i].value, room), 0};
        }
        levels[n_levels - 1].count++;
    }
    return n_levels;
}

struct fog_model_column fog_column_describe(const struct fog_column *column, struct fog_subset subset,
                                            struct fog_arena *arena)
{
    struct fog_model_column described = {fog_arena_text(arena, column->name, strlen(column->name)), .unfair = ""};
    if (!column->n_text) {
        return described;
    }
    struct fog_arena scratch = {0};
    size_t *counts = fog_arena_alloc(&scratch, column->words.count, sizeof *counts), n_numbers = 0, n_text = 0;
    float *numbers = fog_arena_take(&scratch, subset.count, sizeof *numbers);
    for (size_t i = 0; i < subset.count; i++) {
        float cell = column->cells[fog_subset_row(subset, i)];
        if (!isnan(cell)) {
            numbers[n_numbers++] = cell;
        } else if (fog_cell_word(cell) != FOG_NONE) {
            counts[fog_cell_word(cell)]++;
            n_text++;
        }
    }
    if (fog_is_category(n_text, n_numbers)) {
        struct fog_level *levels = fog_arena_take(&scratch, column->words.count + n_numbers, sizeof *levels);
        size_t n_levels = add_number_levels(column, numbers, n_numbers, levels, &scratch);
        for (size_t word = 0; word < column->words.count; word++) {
            if (counts[word]) {
                levels[n_levels++] = (struct fog_level){column->words.items[word], counts[word]};
            }
        }
        fog_column_set_categories(&described, levels, n_levels, arena);
    }
    fog_arena_free(&scratch);
    return described;
}

enum { MARK_BITS = 15 };

static uint32_t mark_of(const char *text)
{
    return fog_spelling_hash(text) >> (32 - MARK_BITS);
}

static void encode_categories(const struct fog_model_column *as, const struct fog_column *column,
                              struct fog_subset subset, float *codes)
{
    /* Most values of a column of names or paths are too rare to have a code, and this tells so without a search. */
    uint8_t marks[(1 << MARK_BITS) / 8] = {0};
    for (size_t i = 0; i < as->n_categories; i++) {
        uint32_t mark = mark_of(as->categories[i]);
        marks[mark / 8] |= 1 << mark % 8;
    }
    /* Recent cells and their codes.  It starts full of the missing cell, which has none. */
    struct {
        uint32_t cell;
        float code;
    } recent[1024];
    for (size_t i = 0; i < FOG_COUNT(recent); i++) {
        recent[i].cell = fog_float_bits(NAN);
        recent[i].code = NAN;
    }
    for (size_t i = 0; i < subset.count; i++) {
        float cell = column->cells[fog_subset_row(subset, i)];
        size_t slot = fog_float_bits(cell) % (FOG_COUNT(recent) - 3);
        if (recent[slot].cell != fog_float_bits(cell)) {
            char room[FOG_CELL_TEXT];
            const char *text = fog_cell_text(column, cell, room);
            recent[slot].cell = fog_float_bits(cell);
            uint32_t mark = text ? mark_of(text) : 0;
            recent[slot].code = text && marks[mark / 8] >> mark % 8 & 1 ? fog_model_code(as, text) : NAN;
            if (isnan(recent[slot].code) && (cell == 0 || cell == 1)) { /* Tools write truth either way. */
                recent[slot].code = fog_model_code(as, cell == 1 ? "true" : "false");
            }
        }
        codes[i] = recent[slot].code;
    }
}

/* Otherwise the table's own cells serve. */
static bool needs_room(const struct fog_model_column *as, struct fog_subset subset)
{
    return as->n_categories || subset.indexes;
}

static void encode(const struct fog_model_column *as, const struct fog_column *column, struct fog_subset subset,
                   float *values)
{
    if (as->n_categories) {
        encode_categories(as, column, subset, values);
        return;
    }
    for (size_t i = 0; i < subset.count; i++) {
        values[i] = column->cells[subset.indexes[i]];
    }
}

const float *fog_column_encode(const struct fog_model_column *as, const struct fog_column *column,
                               struct fog_subset subset, struct fog_arena *arena)
{
    if (!needs_room(as, subset)) {
        return column->cells;
    }
    float *values = fog_arena_take(arena, subset.count, sizeof *values);
    encode(as, column, subset, values);
    return values;
}

struct fog_frame fog_columns_encode(const struct fog_model_column *as, size_t count, const struct fog_table *table,
                                    const size_t *binding, struct fog_subset subset, struct fog_arena *arena)
{
    float **columns = fog_arena_take(arena, count, sizeof *columns);
    size_t n_cells = 0;
    for (size_t i = 0; i < count; i++) {
        columns[i] = needs_room(&as[i], subset) ? fog_arena_take(arena, subset.count, sizeof **columns)
                                                : table->columns[binding[i]].cells;
        n_cells += needs_room(&as[i], subset) ? subset.count : 0;
    }
#pragma omp parallel for schedule(dynamic) if (n_cells > 20000)
    for (size_t i = 0; i < count; i++) {
        if (needs_room(&as[i], subset)) {
            encode(&as[i], &table->columns[binding[i]], subset, columns[i]);
        }
    }
    return (struct fog_frame){(const float **)columns, subset.count};
}

size_t *fog_model_bind(const struct fog_model *model, const struct fog_table *table, struct fog_arena *arena,
                       struct fog_error *err)
{
    const char **names = fog_arena_take(arena, model->n_inputs, sizeof *names);
    for (size_t i = 0; i < model->n_inputs; i++) {
        names[i] = model->inputs[i].name;
    }
    size_t *binding = fog_table_find_all(table, names, model->n_inputs, arena), n_absent = 0;
    struct fog_buffer absent = {0};
    for (size_t i = 0; i < model->n_inputs; i++) {
        if (binding[i] == FOG_NONE && n_absent++ < 12) {
            fog_buffer_printf(&absent, "%s'%s'", absent.size ? ", " : "", model->inputs[i].name);
        }
    }
    if (n_absent) {
        fog_error_set_at(err, table->name, 0, "it lacks %zu of the %zu columns that the model reads: %s%s", n_absent,
                         model->n_inputs, fog_buffer_text(&absent), n_absent > 12 ? ", ..." : "");
    }
    fog_buffer_free(&absent);
    return n_absent ? NULL : binding;
}

const size_t *fog_model_choose_columns(const struct fog_model *model, struct fog_table *table, struct fog_error *err)
{
    const size_t *binding = fog_model_bind(model, table, &table->arena, err);
    for (size_t c = 0; binding && c < table->n_columns; c++) {
        table->columns[c].reading = FOG_READ_NOTHING;
    }
    for (size_t i = 0; binding && i < model->n_inputs; i++) {
        table->columns[binding[i]].reading = FOG_READ_CELLS;
    }
    return binding;
}

struct fog_frame fog_model_encode(const struct fog_model *model, const struct fog_table *table, const size_t *binding,
                                  struct fog_subset subset, struct fog_arena *arena)
{
    return fog_columns_encode(model->inputs, model->n_inputs, table, binding, subset, arena);
}

float *fog_model_predict(const struct fog_model *model, struct fog_frame inputs, struct fog_arena *arena)
{
    const float **columns = fog_arena_alloc(arena, model->n_columns, sizeof *columns);
    for (size_t i = 0; i < model->n_inputs; i++) {
        columns[model->column_of_input[i]] = inputs.columns[i];
    }
    float *trained = fog_stage_score_all(model->first, (struct fog_frame){columns, inputs.n_rows}, arena);
    if (!model->amendments.count) {
        return trained;
    }
    float *probs = fog_arena_take(arena, inputs.n_rows * model->classes.count, sizeof *probs);
    fog_amendments_apply(model, inputs.columns, inputs.n_rows, trained, probs);
    return probs;
}
