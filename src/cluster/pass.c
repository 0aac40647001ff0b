#include "cluster/pass.h"

#include "base/host.h"
#include "learn/recipe.h"
#include "table/append.h"
#include "table/datasets.h"

void fog_pass_bytes(struct fog_archive *archive, void *bytes, size_t size)
{
    if (!size || !bytes) {
        return;
    }
    if (!fog_archive_loading(archive)) {
        fog_buffer_add(archive->out, bytes, size);
    } else if (fog_archive_check(archive, size <= archive->in.left)) {
        memcpy(bytes, fog_cursor_take(&archive->in, size), size);
    } else {
        memset(bytes, 0, size);
    }
}

void *fog_pass_array(struct fog_archive *archive, const void *items, size_t count, size_t item_size)
{
    void *array = fog_archive_loading(archive) ? fog_arena_take(archive->arena, count, item_size) : (void *)items;
    fog_pass_bytes(archive, array, count * item_size);
    return array;
}

void fog_pass_span(struct fog_archive *archive, struct fog_span *span)
{
    FOG_PASS(archive, span->size);
    if (!fog_archive_loading(archive)) {
        fog_pass_bytes(archive, (char *)span->bytes, span->size);
    } else if (fog_archive_check(archive, span->size <= archive->in.left)) {
        span->bytes = (const char *)fog_cursor_take(&archive->in, span->size);
    } else {
        *span = fog_span_of("");
    }
}

void fog_pass_text(struct fog_archive *archive, const char **text)
{
    struct fog_span span = {0};
    if (!fog_archive_loading(archive) && *text) {
        span = (struct fog_span){*text, strlen(*text) + 1};
    }
    fog_pass_span(archive, &span);
    if (fog_archive_loading(archive)) {
        *text = span.size ? fog_arena_text(archive->arena, span.bytes, span.size - 1) : NULL;
    }
}

json_t *fog_pass_json(struct fog_archive *archive, json_t *value)
{
    char *dumped = value ? json_dumps(value, JSON_COMPACT) : NULL;
    const char *text = dumped;
    fog_pass_text(archive, &text);
    json_t *loaded = fog_archive_loading(archive) && text ? json_loads(text, 0, NULL) : NULL;
    free(dumped);
    json_decref(value);
    return loaded;
}

struct fog_model *fog_pass_model(struct fog_archive *archive, const struct fog_model *model, struct fog_error *err)
{
    struct fog_span file = {0};
    if (fog_archive_loading(archive)) {
        fog_pass_span(archive, &file);
        return fog_model_from_bytes(file.bytes, file.size, "the model", err);
    }
    fog_pass_span(archive, &file); /* Its size is filled in afterwards, which saves a copy. */
    size_t start = archive->out->size;
    fog_model_to_bytes(model, archive->out);
    file.size = archive->out->size - start;
    memcpy(archive->out->bytes + start - sizeof file.size, &file.size, sizeof file.size);
    return NULL;
}

void fog_pass_columns(struct fog_archive *archive, struct fog_table *table)
{
    fog_pass_text(archive, &table->name);
    FOG_PASS(archive, table->hash);
    FOG_PASS(archive, table->repeated_headers);
    FOG_PASS(archive, table->n_columns);
    table->columns = fog_archive_room(archive, table->columns, table->n_columns, sizeof *table->columns);
    for (size_t c = 0; c < table->n_columns; c++) {
        fog_pass_text(archive, &table->columns[c].name);
        FOG_PASS(archive, table->columns[c].reading);
    }
    table->dataset = fog_dataset_recognise(table);
}

/* The words that these rows have are numbered anew, so that the others need not travel. */
static void save_cells(struct fog_archive *archive, const struct fog_column *column, struct fog_subset subset)
{
    struct fog_words words = {0};
    uint32_t *numbers = fog_alloc(column->words.count, sizeof *numbers); /* From 1. */
    char *cells = fog_buffer_room(archive->out, subset.count * sizeof(float));
    for (size_t i = 0; i < subset.count; i++) {
        float cell = column->cells[fog_subset_row(subset, i)];
        size_t word = fog_cell_word(cell);
        if (word != FOG_NONE) {
            const char *text = column->words.items[word];
            numbers[word] = numbers[word] ? numbers[word] : 1 + fog_words_add(&words, text, strlen(text));
            cell = fog_cell_of_word(numbers[word] - 1);
        }
        memcpy(cells + i * sizeof cell, &cell, sizeof cell);
    }
    archive->out->size += subset.count * sizeof(float);
    FOG_PASS(archive, words.count);
    for (size_t word = 0; word < words.count; word++) {
        fog_pass_text(archive, &words.items[word]);
    }
    fog_words_free(&words);
    free(numbers);
}

static void load_rows(struct fog_archive *archive, struct fog_table *table, size_t n_rows)
{
    struct fog_arena before = *archive->arena;
    struct fog_table rows = {fog_arena_alloc(archive->arena, table->n_columns, sizeof *rows.columns), table->n_columns,
                             n_rows, .name = table->name};
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &rows.columns[c];
        if ((column->reading = table->columns[c].reading) != FOG_READ_NOTHING) {
            column->cells = fog_pass_array(archive, NULL, n_rows, sizeof *column->cells);
            FOG_PASS(archive, column->words.count);
            column->words.items = fog_arena_take(archive->arena, column->words.count, sizeof *column->words.items);
            for (size_t word = 0; word < column->words.count; word++) {
                fog_pass_text(archive, &column->words.items[word]);
            }
        }
    }
    struct fog_error err;
    if (!archive->damaged && !fog_table_append(table, NULL, &rows, table->n_rows, &err)) {
        fog_out_of_memory();
    }
    fog_arena_rewind(archive->arena, before);
}

void fog_pass_rows(struct fog_archive *archive, struct fog_table *table, struct fog_subset subset)
{
    FOG_PASS(archive, subset.count);
    if (fog_archive_loading(archive)) {
        load_rows(archive, table, subset.count);
        return;
    }
    for (size_t c = 0; c < table->n_columns; c++) {
        if (table->columns[c].reading != FOG_READ_NOTHING) {
            save_cells(archive, &table->columns[c], subset);
        }
    }
}

const char **fog_pass_texts(struct fog_archive *archive, const char **texts, size_t count)
{
    texts = fog_archive_room(archive, texts, count, sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        fog_pass_text(archive, &texts[i]);
    }
    return texts;
}

void fog_pass_labelling(struct fog_archive *archive, struct fog_labelling *labelling, struct fog_classes *classes)
{
    fog_pass_text(archive, &labelling->target);
    fog_pass_text(archive, &labelling->benign);
    FOG_PASS(archive, labelling->binary);
    FOG_PASS(archive, labelling->n_renames);
    labelling->renames = fog_pass_texts(archive, labelling->renames, 2 * labelling->n_renames);
    FOG_PASS(archive, classes->count);
    FOG_PASS(archive, classes->benign);
    for (size_t k = 0; k < classes->count; k++) {
        fog_pass_text(archive, &classes->names[k]);
    }
}

void fog_pass_task(struct fog_archive *archive, struct fog_task *task)
{
    fog_pass_columns(archive, &task->table);
    FOG_PASS(archive, task->target);
    FOG_PASS(archive, task->weight);
    FOG_PASS(archive, task->group);
    task->left_out = fog_pass_texts(archive, task->left_out, task->table.n_columns);
    task->unfair = fog_pass_texts(archive, task->unfair, task->table.n_columns);
    fog_pass_labelling(archive, &task->labelling, &task->classes);
}

void fog_pass_training(struct fog_archive *archive, struct fog_training *training)
{
    struct fog_buffer written = {0};
    if (training->recipe) {
        fog_recipe_write(training->recipe, &written);
    }
    const char *recipe = fog_buffer_text(&written);
    fog_pass_text(archive, &recipe);
    if (fog_archive_loading(archive) && recipe && *recipe) {
        training->recipe = fog_recipe_parse(recipe, FOG_ENDS_IN_LEARNER, archive->arena, &(struct fog_error){""});
    }
    fog_buffer_free(&written);
    fog_pass_text(archive, &training->class_weights);
    FOG_PASS(archive, training->seed);
    FOG_PASS(archive, training->false_alarms);
    FOG_PASS(archive, training->remember_rows);
}
