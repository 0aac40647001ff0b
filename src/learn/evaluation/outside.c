#include "learn/evaluation/outside.h"

#include "table/reader.h"

static bool take_lines(struct fog_table *file, const struct fog_task *task, const float *fold_of,
                       struct fog_outcomes *out, struct fog_error *err)
{
    size_t n_tested = 0, n_classes = task->classes.count, columns[FOG_MOST_CLASSES], n_given = 0;
    for (size_t row = 0; row < out->n_rows; row++) {
        n_tested += fold_of[row] > 0;
    }
    if (file->n_rows != out->n_rows && file->n_rows != n_tested) {
        return fog_fail_at(err, file->name, 0, "it has %zu predictions below its header, but %zu rows are tested",
                           file->n_rows, n_tested);
    }
    struct fog_classes classes = task->classes;
    const uint8_t *predicted = fog_labels_read(file, 0, &task->labelling, &classes, &file->arena, err);
    if (!predicted || (classes.count > n_classes &&
                       !fog_fail_at(err, file->name, 0, "the table has no class '%s'", classes.names[n_classes]))) {
        return false;
    }
    for (size_t k = 0; k < n_classes; k++) {
        columns[k] = fog_table_find(file, classes.names[k]);
        n_given += columns[k] != FOG_NONE && columns[k] > 0;
    }
    out->probs = n_given > 1 ? out->probs : NULL;
    for (size_t row = 0, line = 0; row < out->n_rows; row++) {
        if (file->n_rows == n_tested && fold_of[row] == 0) {
            continue;
        }
        out->predicted[row] = predicted[line];
        for (size_t k = 0; out->probs && k < n_classes; k++) {
            float probability = columns[k] == FOG_NONE ? 0 : file->columns[columns[k]].cells[line];
            if (!(probability >= 0 && probability <= 1)) {
                return fog_fail_at(err, file->name, 0, "data row %zu: '%s' is no probability", line + 1,
                                   classes.names[k]);
            }
            out->probs[row * n_classes + k] = probability;
        }
        line++;
    }
    return true;
}

bool fog_outside_read(const char *path, const struct fog_task *task, const float *fold_of, struct fog_arena *arena,
                      struct fog_outcomes *out, struct fog_error *err)
{
    *out = fog_outcomes_new(&task->classes, task->table.n_rows, arena);
    struct fog_table file = {0};
    struct fog_reader *reader = fog_reader_open(path, &file, err);
    if (reader) {
        file.columns[0].reading = FOG_READ_TEXT;
    }
    bool ok = reader && fog_reader_rest(reader, err) && take_lines(&file, task, fold_of, out, err);
    fog_reader_close(reader);
    fog_table_free(&file);
    return ok;
}
