#include "table/labels.h"

#include "base/file.h"
#include "base/spelling.h"
#include "table/datasets.h"
#include "table/syntax.h"

/* As KDD99's labels end in. */
static struct fog_span without_full_stop(struct fog_span label)
{
    label.size -= label.size > 1 && label.bytes[label.size - 1] == '.';
    return label;
}

static void add_rename(struct fog_labelling *labelling, struct fog_span label, struct fog_span class,
                       struct fog_arena *arena)
{
    struct fog_dialect csv = {0};
    labelling->renames[2 * labelling->n_renames] = fog_field_text(&csv, without_full_stop(label), false, arena);
    labelling->renames[2 * labelling->n_renames++ + 1] = fog_field_text(&csv, class, false, arena);
}

static void add_families(struct fog_labelling *labelling, const char *families, struct fog_arena *arena)
{
    labelling->renames = fog_arena_take(arena, strlen(families), sizeof *labelling->renames);
    for (struct fog_span family; fog_span_next_item(&families, &family);) {
        struct fog_span class = {family.bytes, strcspn(family.bytes, ":")};
        for (const char *at = family.bytes + class.size + 1; *at == ' ';) {
            struct fog_span label = {at + 1, strcspn(at + 1, " ,")};
            add_rename(labelling, label, class, arena);
            at = label.bytes + label.size;
        }
    }
}

static bool add_lines(struct fog_labelling *labelling, const char *path, struct fog_span text, struct fog_arena *arena,
                      struct fog_error *err)
{
    labelling->renames = fog_arena_take(arena, text.size, sizeof *labelling->renames);
    struct fog_dialect dialect = {.newline = '\n', .quote = '"'};
    struct fog_span line;
    for (size_t number = 1; fog_next_line(&dialect, &text, true, &line); number++) {
        line = fog_span_trim(line);
        if (!line.size || *line.bytes == '#') {
            continue;
        }
        const char *delimiter = "\t,;= ";
        while (delimiter[1] && !memchr(line.bytes, *delimiter, line.size)) {
            delimiter++;
        }
        dialect.delimiter = *delimiter;
        bool escaped;
        struct fog_span label = fog_next_field(&dialect, &line, &escaped), class = {0};
        if (line.bytes) {
            line = fog_span_trim(line);
            class = fog_next_field(&dialect, &line, &escaped);
        }
        if (!class.size || line.bytes) {
            return fog_fail_at(err, path, number, "expected a label and its class, as in 'neptune,dos'");
        }
        add_rename(labelling, label, class, arena);
    }
    return true;
}

bool fog_labelling_set_renames(struct fog_labelling *labelling, const char *path, const struct fog_dataset *dataset,
                               struct fog_arena *arena, struct fog_error *err)
{
    if (!path) {
        add_families(labelling, dataset && dataset->families ? dataset->families : "", arena);
        return true;
    }
    struct fog_buffer file = {0};
    bool ok = fog_file_read(path, 1 << 20, &file, err);
    const char *text = fog_buffer_text(&file);
    ok = ok && add_lines(labelling, path, fog_span_of(text + (strncmp(text, "\ufeff", 3) ? 0 : 3)), arena, err);
    fog_buffer_free(&file);
    return ok;
}

/* Whether 'written' is the whole number 'whole' with a point and zeros after it, as a column of floats is saved. */
static bool adds_zeros(const char *written, const char *whole)
{
    size_t size = strlen(whole);
    return size && strspn(whole, "-0123456789") == size && strncmp(written, whole, size) == 0 &&
           strncmp(written + size, ".0", 2) == 0 && !written[size + 1 + strspn(written + size + 1, "0")];
}

static bool same_label(const char *a, const char *b)
{
    return strcmp(a, b) == 0 || fog_spelling_compare(a, b) == 0 || adds_zeros(a, b) || adds_zeros(b, a);
}

bool fog_labelling_is_benign(const struct fog_labelling *labelling, const char *class)
{
    return (labelling->binary && strcmp(class, "benign") == 0) ||
           (*labelling->benign ? same_label(labelling->benign, class) : fog_dataset_benign_label(class));
}

const char *fog_labelling_class(const struct fog_labelling *labelling, const char *label)
{
    char *bare = fog_strdup(label);
    bare[without_full_stop(fog_span_of(label)).size] = '\0';
    for (size_t i = 0; i < labelling->n_renames; i++) {
        if (same_label(bare, labelling->renames[2 * i])) {
            label = labelling->renames[2 * i + 1];
            break;
        }
    }
    free(bare);
    return !labelling->binary ? label : fog_labelling_is_benign(labelling, label) ? "benign" : "attack";
}

size_t fog_classes_find(const struct fog_classes *classes, const char *name)
{
    for (size_t k = 0; k < classes->count; k++) {
        if (same_label(classes->names[k], name)) {
            return k;
        }
    }
    return FOG_NONE;
}

static int compare_classes(const void *a, const void *b, void *labelling)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    int order = fog_labelling_is_benign(labelling, second) - fog_labelling_is_benign(labelling, first);
    return order ? order : fog_spelling_compare(first, second);
}

/* The class of the column's word or, one past the last word, of an empty cell. */
static const char *class_of_word(const struct fog_table *table, const struct fog_column *column, size_t word,
                                 const struct fog_labelling *labelling, struct fog_arena *arena)
{
    struct fog_span label =
        fog_span_of(word < column->words.count ? column->words.items[word] : table->dataset->blank_label);
    label = table->dataset && table->dataset->dotted_labels ? without_full_stop(label) : label;
    return fog_labelling_class(labelling, fog_arena_text(arena, label.bytes, label.size));
}

uint8_t *fog_labels_read(const struct fog_table *table, size_t column, const struct fog_labelling *labelling,
                         struct fog_classes *classes, struct fog_arena *arena, struct fog_error *err)
{
    const struct fog_column *target = &table->columns[column];
    if (target->n_missing && !(table->dataset && table->dataset->blank_label)) {
        fog_error_set(err, "%s: no label in column '%s'; rows without one: %zu", target->first_missing, target->name,
                      target->n_missing);
        return NULL;
    }
    size_t n_words = target->words.count + (target->n_missing > 0), known = classes->count;
    const char **names = fog_arena_take(arena, n_words, sizeof *names);
    for (size_t word = 0; word < n_words; word++) {
        names[word] = class_of_word(table, target, word, labelling, arena);
        if (fog_classes_find(classes, names[word]) != FOG_NONE) {
            continue;
        }
        if (classes->count == FOG_MOST_CLASSES) {
            fog_error_set_at(err, table->name, 0,
                             "column '%s' has more than the limit of %d classes; is it the right --target?",
                             target->name, FOG_MOST_CLASSES);
            return NULL;
        }
        classes->names[classes->count++] = names[word];
    }
    qsort_r(classes->names + known, classes->count - known, sizeof *names, compare_classes, (void *)labelling);
    classes->benign = FOG_NONE;
    for (size_t k = classes->count; k-- > 0;) {
        classes->benign = fog_labelling_is_benign(labelling, classes->names[k]) ? k : classes->benign;
    }

    uint8_t *class_by_word = fog_arena_take(arena, n_words, 1), *labels = fog_arena_take(arena, table->n_rows, 1);
    for (size_t word = 0; word < n_words; word++) {
        class_by_word[word] = (uint8_t)fog_classes_find(classes, names[word]);
    }
    for (size_t row = 0; row < table->n_rows; row++) {
        labels[row] = class_by_word[FOG_MIN(fog_cell_word(target->cells[row]), n_words - 1)];
    }
    return labels;
}
