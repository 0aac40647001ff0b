#include "cluster/spread.h"

#include "base/input.h"
#include "table/layout.h"

enum { HEAD_SIZE = FOG_READER_BATCH + FOG_READER_BATCH / 8 /* Enough also where it is compressed. */ };

static void pass_layout(struct fog_archive *archive, struct fog_layout *layout)
{
    FOG_PASS(archive, layout->dialect);
    fog_pass_span(archive, &layout->header);
    size_t count = layout->names.count;
    FOG_PASS(archive, count);
    for (size_t c = 0; c < count; c++) {
        const char *name = fog_archive_loading(archive) ? NULL : layout->names.items[c];
        fog_pass_text(archive, &name);
        if (fog_archive_loading(archive)) {
            fog_layout_add_name(&layout->names, name);
        }
    }
}

static struct fog_span saved_layout(struct fog_layout *layout, struct fog_arena *arena)
{
    struct fog_buffer bytes = {0};
    struct fog_archive archive = {.out = &bytes};
    pass_layout(&archive, layout);
    FOG_PASS(&archive, layout->skipped_lines); /* Only to compare: later parts skip nothing. */
    struct fog_span saved = {fog_arena_copy(arena, bytes.bytes, bytes.size, 1), bytes.size};
    fog_buffer_free(&bytes);
    return saved;
}

static bool read_head(struct fog_spread_table *spread, struct fog_spread_file *file, bool is_large,
                      struct fog_error *err)
{
    spread->cluster->head_size = HEAD_SIZE;
    struct fog_input *input = fog_input_open(file->name, err);
    spread->cluster->head_size = 0;
    struct fog_layout layout = {0};
    bool ok = input && fog_reader_detect(input, &layout, err) &&
              fog_reader_check_columns(file->name, &layout.names, spread->table, err);
    if (ok && is_large && !fog_input_is_packed(input) && layout.dialect.newline == '\n') {
        file->layout = saved_layout(&layout, &spread->arena);
    }
    fog_words_free(&layout.names);
    fog_input_close(input);
    return ok;
}

static bool add_file(struct fog_spread_table *spread, const json_t *listed, size_t operand, struct fog_error *err)
{
    const char *name = json_string_value(json_object_get(listed, "path"));
    struct fog_spread_file *file = &spread->files[spread->n_files++];
    *file = (struct fog_spread_file){fog_arena_text(&spread->arena, name, strlen(name)), .operand = operand};
    const json_t *columns = json_object_get(listed, "columns");
    if (!json_array_size(columns)) {
        bool is_large = json_integer_value(json_object_get(listed, "size")) > spread->cluster->split_size;
        return (!is_large && spread->table->n_columns) || read_head(spread, file, is_large, err);
    }
    struct fog_layout layout = {0};
    struct fog_buffer room = {0};
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const char *column = json_string_value(json_array_get(columns, c));
        fog_layout_add_name(&layout.names, fog_text_clean(fog_span_trim(fog_span_of(column ? column : "")), &room));
    }
    fog_buffer_free(&room);
    bool ok = fog_reader_check_columns(file->name, &layout.names, spread->table, err);
    fog_words_free(&layout.names);
    return ok;
}

bool fog_spread_open(struct fog_spread_table *spread, const char *const *operands, size_t count,
                     struct fog_table *table, struct fog_error *err)
{
    *spread = (struct fog_spread_table){spread->cluster, table, .target = FOG_NONE, .weight = FOG_NONE};
    bool ok = fog_cluster_learn_limits(spread->cluster, err);
    for (size_t operand = 0; ok && operand < count; operand++) {
        json_t *files = fog_cluster_list(spread->cluster, operands[operand], err);
        ok = files != NULL;
        spread->files = fog_resize(spread->files, spread->n_files + json_array_size(files), sizeof *spread->files);
        for (size_t i = 0; ok && i < json_array_size(files); i++) {
            ok = add_file(spread, json_array_get(files, i), operand, err);
        }
        if (operand == 0 && json_array_size(files) > 1) { /* A folder is known by its own name. */
            table->name = fog_arena_text(&table->arena, *operands, strlen(*operands));
        }
        json_decref(files);
    }
    return ok;
}

void fog_word_counts_free(struct fog_word_counts *counts)
{
    fog_words_free(&counts->words);
    free(counts->items);
    *counts = (struct fog_word_counts){0};
}

void fog_spread_free(struct fog_spread_table *spread)
{
    for (size_t c = 0; c < spread->n_levels; c++) {
        fog_word_counts_free(&spread->levels[c]);
    }
    free(spread->files);
    free(spread->parts);
    free(spread->part_labels);
    fog_arena_free(&spread->arena);
}

static void pass_spread(struct fog_archive *archive, struct fog_spread_table *spread)
{
    fog_pass_columns(archive, spread->table);
    FOG_PASS(archive, spread->target);
    FOG_PASS(archive, spread->weight);
    FOG_PASS(archive, spread->n_files);
    spread->files = fog_archive_room(archive, spread->files, spread->n_files, sizeof *spread->files);
    for (size_t i = 0; i < spread->n_files; i++) {
        fog_pass_text(archive, &spread->files[i].name);
        fog_pass_span(archive, &spread->files[i].layout);
    }
    FOG_PASS(archive, spread->n_parts);
    spread->parts = fog_pass_array(archive, spread->parts, spread->n_parts, sizeof *spread->parts);
    fog_pass_labelling(archive, &spread->labelling, &spread->classes);
    spread->class_starts = fog_pass_array(archive, spread->class_starts, spread->n_parts * spread->classes.count,
                                          sizeof *spread->class_starts);
}

void fog_spread_begin_round(struct fog_spread_table *spread, struct fog_round *round, enum fog_round_kind kind)
{
    fog_round_begin(round, kind);
    pass_spread(&round->orders, spread);
}

json_t *fog_tasks_on_parts(const struct fog_spread_table *spread, size_t keep)
{
    json_t *tasks = json_array();
    for (const struct fog_spread_file *file = spread->files; file < spread->files + spread->n_files; file++) {
        json_array_append_new(tasks, json_pack("{s[s]sb}", "paths", file->name, "split", file->layout.size > 0));
    }
    return fog_tasks_on_files(tasks, keep);
}

void fog_spread_join(struct fog_spread_table *spread, struct fog_work *work, struct fog_table *table)
{
    *spread = (struct fog_spread_table){.table = table};
    pass_spread(&work->orders, spread);
    table->hash = table->repeated_headers = 0;
    work->spread = spread;
}

static const struct fog_table *next_batch(void *task)
{
    const struct fogbell_task *it = task;
    return (const struct fog_table *)it->next_batch(it->context); /* A fogbell_table starts with one. */
}

struct fog_reader *fog_part_open(struct fog_work *work, struct fog_table *table, struct fog_error *err)
{
    const struct fogbell_task *task = work->task;
    if (task->number >= work->spread->n_files || task->n_paths != !task->next_batch) {
        fog_error_set(err, "the task has no part of the table");
        return NULL;
    }
    const struct fog_spread_file *file = &work->spread->files[task->number];
    if (task->next_batch) {
        return fog_reader_over(file->name, (struct fog_batches){next_batch, (void *)task}, table, err);
    }
    work->names = &file->name;
    struct fog_layout layout = {0};
    if (task->offset) {
        pass_layout(
            &(struct fog_archive){.in = fog_cursor_over(file->layout.bytes, file->layout.size), .arena = &work->arena},
            &layout);
    }
    struct fog_reader *reader = fog_reader_open_as(file->name, task->offset ? &layout : NULL, table, err);
    fog_words_free(&layout.names);
    return reader;
}

bool fog_part_starts_oddly(struct fog_work *work)
{
    const struct fogbell_task *task = work->task;
    if (task->number >= work->spread->n_files || !work->spread->files[task->number].layout.size) {
        return false;
    }
    const struct fog_spread_file *file = &work->spread->files[task->number];
    struct fog_error ignored;
    struct fog_layout layout = {0};
    struct fog_input *input = fog_input_open(file->name, &ignored);
    bool is_odd = !input || fog_input_is_packed(input);
    if (!is_odd && task->offset == 0) {
        struct fog_span own =
            fog_reader_detect(input, &layout, &ignored) ? saved_layout(&layout, &work->arena) : fog_span_of("");
        is_odd = own.size != file->layout.size || memcmp(own.bytes, file->layout.bytes, own.size) != 0;
    }
    fog_words_free(&layout.names);
    fog_input_close(input);
    return is_odd;
}

static bool fail_as_changed(const struct fog_work *work, struct fog_error *err)
{
    return fog_fail_at(err, work->spread->table->name, 0, "its rows changed while the job ran");
}

bool fog_part_find(const struct fog_work *work, size_t *index, struct fog_error *err)
{
    for (*index = 0; *index < work->spread->n_parts; ++*index) {
        const struct fog_part *part = &work->spread->parts[*index];
        if (part->file == work->task->number && part->offset == work->task->offset) {
            return true;
        }
    }
    return fail_as_changed(work, err);
}

bool fog_part_read(struct fog_work *work, size_t n_cells, fog_rows_user *use, void *context, struct fog_error *err)
{
    const struct fog_spread_table *spread = work->spread;
    struct fog_table *table = spread->table;
    struct fog_arena scratch = {0};
    size_t index, n_rows = 0;
    struct fog_reader *reader = fog_part_find(work, &index, err) ? fog_part_open(work, table, err) : NULL;
    bool ok = reader != NULL;
    for (bool more = true; ok && more && (ok = fog_reader_next(reader, &more, err));) {
        if (table->n_rows && (!more || table->n_rows * table->n_columns >= n_cells)) {
            struct fog_classes classes = spread->classes;
            const uint8_t *labels = fog_labels_read(table, spread->target, &spread->labelling, &classes, &scratch, err);
            ok = labels && (classes.count == spread->classes.count || fail_as_changed(work, err));
            if (ok) {
                use(context, table, labels, &scratch);
            }
            n_rows += table->n_rows;
            table->n_rows = 0;
            fog_arena_rewind(&scratch, (struct fog_arena){0});
        }
    }
    fog_reader_close(reader);
    fog_arena_free(&scratch);
    return ok && (n_rows == spread->parts[index].n_rows || fail_as_changed(work, err));
}
