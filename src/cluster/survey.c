#include "cluster/survey.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/host.h"
#include "learn/columns.h"
#include "learn/notes.h"

enum {
    FIRST_ROWS = 1000, /* Of the first column, which show whether it numbers the rows. */
    FIRST_WORDS = 32,  /* Of each column, which show whether it holds addresses or times. */
    COMMONEST_WORDS = 4 * FOG_MOST_LEVELS
};

/* What a worker says of its part, before its columns. */
struct summary {
    struct fog_part part;
    struct fog_reader_place end;
    uint64_t hash, repeated_headers, bad_weight;
    size_t n_first;
    float first_cells[FIRST_ROWS];
};

static struct fog_word_count *count_of(struct fog_word_counts *counts, size_t word, uint64_t row)
{
    size_t had = counts->capacity;
    counts->items = fog_grow(counts->items, &counts->capacity, word + 1, sizeof *counts->items);
    if (had < counts->capacity) {
        memset(counts->items + had, 0, (counts->capacity - had) * sizeof *counts->items);
    }
    counts->items[word].first_row = counts->items[word].count ? counts->items[word].first_row : row;
    return &counts->items[word];
}

static void count_words(struct fog_word_counts *counts, const struct fog_column *column, size_t n_rows, uint64_t before)
{
    for (size_t row = 0; column->words.count && row < n_rows; row++) {
        size_t word = fog_cell_word(column->cells[row]);
        if (word != FOG_NONE) {
            count_of(counts, word, before + row)->count++;
        }
    }
}

static void count_numbers(struct fog_word_counts *counts, const struct fog_column *column, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++) {
        if (!isnan(column->cells[row])) {
            char room[FOG_CELL_TEXT];
            const char *text = fog_cell_text(column, column->cells[row], room);
            count_of(counts, fog_words_add(&counts->words, text, strlen(text)), 0)->count++;
        }
    }
}

static void survey_rows(const struct fog_spread_table *spread, bool of_numbers, struct summary *summary)
{
    const struct fog_table *table = spread->table;
    for (size_t c = 0; c < table->n_columns; c++) {
        if (table->columns[c].cells && of_numbers) {
            count_numbers(&spread->levels[c], &table->columns[c], table->n_rows);
        } else if (table->columns[c].cells) {
            count_words(&spread->levels[c], &table->columns[c], table->n_rows, summary->part.n_rows);
        }
    }
    for (size_t row = 0; table->columns->cells && row < table->n_rows && summary->n_first < FIRST_ROWS; row++) {
        summary->first_cells[summary->n_first++] = isnan(table->columns->cells[row]) ? NAN : table->columns->cells[row];
    }
    size_t bad = of_numbers ? FOG_NONE : fog_find_bad_weight(table, spread->weight);
    if (bad != FOG_NONE && summary->bad_weight == FOG_NONE) {
        summary->bad_weight = summary->part.n_rows + bad;
    }
    summary->part.n_rows += table->n_rows;
}

/* The least count that leaves no more than COMMONEST_WORDS words above it. */
static uint64_t rarest_kept(const struct fog_word_counts *counts, size_t n_words, size_t *n_above)
{
    for (uint64_t least = 1;; least += 1 + least / 8) {
        *n_above = 0;
        for (size_t word = 0; word < n_words; word++) {
            *n_above += counts->items[word].count > least;
        }
        if (*n_above <= COMMONEST_WORDS) {
            return least;
        }
    }
}

static void save_words(struct fog_archive *out, const struct fog_words *words, struct fog_word_counts *counts, bool all)
{
    size_t n_words = FOG_MIN(words->count, counts->capacity), n_kept;
    uint64_t least = rarest_kept(counts, n_words, &n_kept);
    for (size_t word = 0; word < n_words; word++) {
        uint64_t count = counts->items[word].count;
        if (count && (all || count > least || word < FIRST_WORDS || n_kept++ < COMMONEST_WORDS)) {
            fog_pass_text(out, &words->items[word]);
            FOG_PASS(out, counts->items[word]);
        }
    }
    fog_pass_text(out, &(const char *){NULL});
}

static void pass_cell_counts(struct fog_archive *archive, struct fog_column *column)
{
    FOG_PASS(archive, column->n_missing);
    FOG_PASS(archive, column->n_text);
    fog_pass_text(archive, &column->first_missing);
    fog_pass_text(archive, &column->first_text);
}

/* A fault in the rows is part of the reply, since only the driver knows its line, and whether it is the first. */
bool fog_work_survey(struct fog_work *work, struct fog_error *err)
{
    struct fog_table table = {0};
    struct fog_spread_table spread;
    bool of_numbers;
    fog_spread_join(&spread, work, &table);
    FOG_PASS(&work->orders, of_numbers);
    spread.levels = fog_arena_alloc(&work->arena, table.n_columns, sizeof *spread.levels);
    struct summary summary = {{work->task->number, work->task->offset, 0, 0}, .bad_weight = FOG_NONE};

    struct fog_reader *reader = fog_part_open(work, &table, err);
    bool ok = reader != NULL;
    for (bool more = true; ok && more && (ok = fog_reader_next(reader, &more, err)); table.n_rows = 0) {
        survey_rows(&spread, of_numbers, &summary);
    }
    summary.end = reader ? fog_reader_place(reader) : summary.end;
    size_t n_noted = work->notes.size;
    summary.end.ends_oddly |= fog_part_starts_oddly(work);
    work->notes.size = n_noted; /* The reader has said all that. */
    summary.hash = table.hash;
    summary.repeated_headers = table.repeated_headers;
    fog_reader_close(reader);

    const char *failure = ok ? NULL : err->message, *notes = fog_buffer_text(&work->notes);
    FOG_PASS(&work->result, summary);
    fog_pass_text(&work->result, &failure);
    fog_pass_text(&work->result, &notes);
    for (size_t c = 0; c < table.n_columns; c++) {
        struct fog_word_counts *counts = &spread.levels[c];
        pass_cell_counts(&work->result, &table.columns[c]);
        save_words(&work->result, of_numbers ? &counts->words : &table.columns[c].words, counts,
                   c == spread.target && table.columns[c].words.count <= UINT16_MAX);
        fog_word_counts_free(counts);
    }
    fog_work_emit(work, 0);
    fog_table_free(&table);
    return true;
}

/* The driver's sum of the parts so far. */
struct sum {
    struct fog_spread_table *spread;
    struct fog_error *err;
    bool of_numbers, failed;
    size_t uncuttable; /* A file of which a part started or ended oddly, or FOG_NONE. */
    uint64_t file, lines_before;
    struct fog_buffer notes;
    size_t n_first, capacity;
    float first_cells[FIRST_ROWS];
};

/* Turns each "file:line" of the current part into the line of the whole file. */
static const char *placed(const struct sum *sum, const char *text, struct fog_arena *arena)
{
    const char *name = sum->spread->files[sum->file].name;
    struct fog_buffer out = {0};
    for (const char *found; (found = strstr(text, name));) {
        char *end = (char *)found + strlen(name);
        fog_buffer_add(&out, text, (size_t)(end - text));
        if (*end == ':' && isdigit((unsigned char)end[1])) {
            fog_buffer_printf(&out, ":%" PRIu64, sum->lines_before + (uint64_t)strtoull(end + 1, &end, 10));
        }
        text = end;
    }
    fog_buffer_add_text(&out, text);
    text = fog_arena_text(arena, out.bytes, out.size);
    fog_buffer_free(&out);
    return text;
}

static void add_column(struct sum *sum, size_t c, uint64_t first_row, struct fog_archive *reply)
{
    struct fog_spread_table *spread = sum->spread;
    struct fog_column *column = &spread->table->columns[c], counted = {0};
    struct fog_word_counts *levels = &spread->levels[c];
    pass_cell_counts(reply, &counted);
    const char *text;
    for (fog_pass_text(reply, &text); text; fog_pass_text(reply, &text)) {
        struct fog_word_count word;
        FOG_PASS(reply, word);
        count_of(levels, fog_words_add(&levels->words, text, strlen(text)), first_row + word.first_row)->count +=
            word.count;
        if (!sum->of_numbers && (c == spread->target || column->words.count < FIRST_WORDS)) {
            fog_words_add(&column->words, text, strlen(text));
        }
    }
    if (sum->of_numbers) {
        return;
    }
    column->n_missing += counted.n_missing;
    column->n_text += counted.n_text;
    if (counted.first_missing && !column->first_missing) {
        column->first_missing = placed(sum, counted.first_missing, &spread->table->arena);
    }
    if (counted.first_text && !column->first_text) {
        column->first_text = placed(sum, counted.first_text, &spread->table->arena);
    }
}

/* The target's counts, as they stand after this part. */
static struct fog_part_labels labels_so_far(struct fog_spread_table *spread)
{
    const struct fog_word_counts *levels = &spread->levels[spread->target];
    size_t n_words = levels->words.count;
    uint64_t *counts = fog_arena_take(&spread->arena, n_words + 1, sizeof *counts);
    for (size_t word = 0; word < n_words; word++) {
        counts[word] = levels->items[word].count;
    }
    counts[n_words] = spread->table->columns[spread->target].n_missing;
    return (struct fog_part_labels){counts, n_words};
}

static void add_summary(struct sum *sum, const struct summary *summary)
{
    struct fog_spread_table *spread = sum->spread;
    struct fog_table *table = spread->table;
    size_t index = spread->n_parts++, capacity = sum->capacity;
    spread->parts = fog_grow(spread->parts, &capacity, spread->n_parts, sizeof *spread->parts);
    spread->part_labels = fog_grow(spread->part_labels, &sum->capacity, spread->n_parts, sizeof *spread->part_labels);
    spread->parts[index] = summary->part;
    spread->parts[index].first_row = spread->n_rows;
    if (spread->target != FOG_NONE) {
        spread->part_labels[index] = labels_so_far(spread);
    }
    if (spread->bad_weight == FOG_NONE && summary->bad_weight != FOG_NONE) {
        spread->bad_weight = spread->n_rows + summary->bad_weight;
    }
    for (size_t i = 0; i < summary->n_first && sum->n_first < FIRST_ROWS; i++) {
        sum->first_cells[sum->n_first++] = summary->first_cells[i];
    }
    spread->n_rows += summary->part.n_rows;
    table->repeated_headers += summary->repeated_headers;
    table->hash = index ? fog_hash(&summary->hash, sizeof summary->hash, table->hash) : summary->hash;
}

static void add_part(void *context, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    struct sum *sum = context;
    struct fog_spread_table *spread = sum->spread;
    struct summary summary;
    const char *failure, *notes;
    FOG_PASS(reply, summary);
    fog_pass_text(reply, &failure);
    fog_pass_text(reply, &notes);
    if (!fog_archive_check(reply, summary.part.file < spread->n_files)) {
        return;
    }
    struct fog_spread_file *file = &spread->files[summary.part.file];
    if (summary.end.ends_oddly && file->layout.size && !sum->failed) {
        file->layout.size = 0;
        sum->uncuttable = summary.part.file;
    }
    if (sum->failed || sum->uncuttable != FOG_NONE) {
        return;
    }
    sum->lines_before = summary.part.file == sum->file ? sum->lines_before : 0;
    sum->file = summary.part.file;
    fog_buffer_add_text(&sum->notes, placed(sum, notes, reply->arena));
    if (failure) {
        fog_error_set(sum->err, "%s", placed(sum, failure, reply->arena));
        sum->failed = true;
        return;
    }
    for (size_t c = 0; c < spread->table->n_columns; c++) {
        add_column(sum, c, spread->n_rows, reply);
    }
    if (!sum->of_numbers) {
        add_summary(sum, &summary);
    }
    sum->lines_before += summary.end.lines;
}

static bool run_survey(struct sum *sum)
{
    struct fog_round round;
    fog_spread_begin_round(sum->spread, &round, FOG_ROUND_SURVEY);
    FOG_PASS(&round.orders, sum->of_numbers);
    sum->uncuttable = FOG_NONE;
    return fog_round_run(&round, sum->spread->cluster, fog_tasks_on_parts(sum->spread, 0), add_part, sum, sum->err) &&
           !sum->failed;
}

static void forget_survey(struct fog_spread_table *spread)
{
    fog_table_empty(spread->table);
    for (size_t c = 0; c < spread->table->n_columns; c++) {
        fog_word_counts_free(&spread->levels[c]);
    }
    spread->n_parts = spread->n_rows = spread->table->repeated_headers = 0;
    spread->bad_weight = FOG_NONE;
}

bool fog_spread_survey(struct fog_spread_table *spread, struct fog_error *err)
{
    spread->n_levels = spread->table->n_columns;
    spread->levels = fog_arena_alloc(&spread->arena, spread->n_levels, sizeof *spread->levels);
    struct sum sum = {0};
    bool ok;
    do { /* Such a file, as one with line breaks in its fields, is read whole the next time. */
        fog_buffer_free(&sum.notes);
        sum = (struct sum){.spread = spread, .err = err};
        forget_survey(spread);
        ok = run_survey(&sum);
    } while (ok && sum.uncuttable != FOG_NONE);
    fputs(fog_buffer_text(&sum.notes), fog_stderr());
    fog_buffer_free(&sum.notes);
    spread->table->columns->cells =
        memcpy(fog_alloc(FIRST_ROWS, sizeof(float)), sum.first_cells, sizeof sum.first_cells);
    spread->table->n_rows = spread->n_rows;
    return ok;
}

void fog_spread_show_labels(struct fog_spread_table *spread)
{
    struct fog_table *table = spread->table;
    struct fog_column *target = &table->columns[spread->target];
    table->n_rows = target->words.count + (target->n_missing > 0);
    target->cells = fog_resize(target->cells, table->n_rows, sizeof *target->cells);
    for (size_t row = 0; row < table->n_rows; row++) {
        target->cells[row] = fog_cell_of_word(row);
    }
}

static void add_by_class(struct fog_part_labels words, const uint8_t *labels, size_t n_words, uint64_t *by_class)
{
    for (size_t word = 0; word <= words.n_words; word++) {
        if (words.counts[word]) {
            by_class[labels[word < words.n_words ? word : n_words]] += words.counts[word];
        }
    }
}

void fog_spread_label(struct fog_spread_table *spread, const uint8_t *labels, const struct fog_labelling *labelling,
                      const struct fog_classes *classes)
{
    spread->labelling = *labelling;
    spread->classes = *classes;
    spread->class_starts = fog_arena_alloc(&spread->arena, (spread->n_parts + 1) * classes->count, sizeof(uint64_t));
    for (size_t i = 0; i < spread->n_parts; i++) {
        add_by_class(spread->part_labels[i], labels, spread->levels[spread->target].words.count,
                     spread->class_starts + (i + 1) * classes->count);
    }
    spread->table->n_rows = spread->n_rows;
}

static void note_lone_class(const struct fog_spread_table *spread, const struct fog_task *task, const uint8_t *labels)
{
    const struct fog_word_counts *levels = &spread->levels[spread->target];
    const uint64_t *totals = spread->class_starts + spread->n_parts * task->classes.count;
    for (size_t word = 0; word < levels->words.count; word++) {
        if (totals[labels[word]] == 1) {
            fog_note_lone_row(task, levels->items[word].first_row, labels[word]);
            return;
        }
    }
}

bool fog_spread_read_task(struct fog_spread_table *spread, struct fog_task *task, const char *const *operands,
                          size_t count, const struct fog_task_options *options, struct fog_error *err)
{
    *task = (struct fog_task){0};
    if (!fog_spread_open(spread, operands, count, &task->table, err) || !fog_task_assign_roles(task, options, err)) {
        return false;
    }
    spread->target = task->target;
    spread->weight = task->weight;
    if (!fog_spread_survey(spread, err) || !fog_task_check_rows(task, spread->bad_weight, err)) {
        return false;
    }
    fog_spread_show_labels(spread);
    if (!fog_task_read_labels(task, options, err)) {
        return false;
    }
    const uint8_t *labels = task->labels;
    task->labels = NULL;
    fog_spread_label(spread, labels, &task->labelling, &task->classes);
    task->file_ends = fog_arena_alloc(&task->table.arena, count, sizeof *task->file_ends);
    for (const struct fog_part *part = spread->parts; part < spread->parts + spread->n_parts; part++) {
        for (size_t operand = spread->files[part->file].operand; operand < count; operand++) {
            task->file_ends[operand] = part->first_row + part->n_rows;
        }
    }
    fog_note_task(task);
    note_lone_class(spread, task, labels);
    return true;
}

static size_t numbers_in(const struct fog_spread_table *spread, const struct fog_column *column)
{
    return spread->n_rows - column->n_text - column->n_missing;
}

/* The numbers in a category are levels too.  Counting them in every column would slow the first pass. */
static bool count_numbers_in_categories(struct fog_spread_table *spread, const struct fog_task *task,
                                        struct fog_error *err)
{
    struct fog_table *table = spread->table;
    enum fog_reading *readings = fog_arena_take(&spread->arena, table->n_columns, sizeof *readings);
    bool any = false;
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &table->columns[c];
        size_t n_numbers = numbers_in(spread, column);
        bool is_mixed = !task->left_out[c] && n_numbers && fog_is_category(column->n_text, n_numbers);
        readings[c] = column->reading;
        column->reading = is_mixed ? column->reading : FOG_READ_NOTHING;
        any |= is_mixed;
    }
    struct sum sum = {spread, err, .of_numbers = true};
    bool ok = !any || run_survey(&sum);
    for (size_t c = 0; c < table->n_columns; c++) {
        table->columns[c].reading = readings[c];
    }
    fog_buffer_free(&sum.notes);
    return ok;
}

struct fog_model_column *fog_spread_encodings(struct fog_spread_table *spread, const struct fog_task *task,
                                              size_t *count, struct fog_error *err)
{
    if (!count_numbers_in_categories(spread, task, err)) {
        return NULL;
    }
    const struct fog_table *table = spread->table;
    struct fog_model_column *encodings = fog_arena_alloc(&spread->arena, table->n_columns, sizeof *encodings);
    *count = 0;
    for (size_t c = 0; c < table->n_columns; c++) {
        const struct fog_column *column = &table->columns[c];
        const struct fog_word_counts *counts = &spread->levels[c];
        if (task->left_out[c]) {
            continue;
        }
        encodings[(*count)++] = (struct fog_model_column){column->name, .unfair = ""};
        if (fog_is_category(column->n_text, numbers_in(spread, column))) {
            struct fog_level *levels = fog_alloc(counts->words.count, sizeof *levels);
            for (size_t word = 0; word < counts->words.count; word++) {
                levels[word] = (struct fog_level){counts->words.items[word], counts->items[word].count};
            }
            fog_column_set_categories(&encodings[*count - 1], levels, counts->words.count, &spread->arena);
            free(levels);
        }
    }
    return encodings;
}
