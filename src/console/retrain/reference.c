#include "console/retrain/reference.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "learn/columns.h"
#include "table/reader.h"

/* The files of models/reference/. */
extern const struct fog_embedded_file fog_reference_files[];

enum { MOST_ROWS = 50000 }; /* Of a half. */

/* Columns of the table; all but the target may be FOG_NONE. */
struct layout {
    const size_t *inputs;
    size_t target;
    size_t scope; /* As `fogbell flows --activity` writes it. */
    size_t trial; /* Rows that share it stay in one half. */
};

static size_t read_as_text(struct fog_table *table, const char *name)
{
    size_t column = fog_table_find(table, name);
    if (column != FOG_NONE && table->columns[column].reading == FOG_READ_NOTHING) {
        table->columns[column].reading = FOG_READ_TEXT;
    }
    return column;
}

static bool read_table(struct fog_table *table, const char *path, const struct fog_model *model, struct layout *layout,
                       struct fog_error *err)
{
    struct fog_reader *reader = fog_reader_open(path, table, err);
    bool ok = reader && (layout->inputs = fog_model_choose_columns(model, table, err)) &&
              fog_table_require(table, model->labelling.target, &layout->target, err);
    if (ok) {
        read_as_text(table, model->labelling.target);
        layout->scope = read_as_text(table, "scope");
        layout->trial = read_as_text(table, "trial");
        ok = fog_reader_rest(reader, err);
    }
    fog_reader_close(reader);
    return ok;
}

static bool is_for(const struct fog_models *models, unsigned witness, const struct fog_column *scopes, size_t row)
{
    char room[FOG_CELL_TEXT];
    const char *name = fog_cell_text(scopes, scopes->cells[row], room);
    for (unsigned scope = 0; name && scope < FOG_N_SCOPES; scope++) {
        if (strcmp(name, fog_scopes[scope]->name) == 0) {
            return models->of_scope[scope] == fog_model_of(models, witness);
        }
    }
    return true;
}

/* Copies of a row stay together too. */
static bool is_fitted(const struct fog_table *table, const struct layout *layout, size_t n_inputs, size_t row)
{
    const size_t *columns = layout->trial == FOG_NONE ? layout->inputs : &layout->trial;
    uint64_t hash = 0;
    for (size_t i = 0; i < (layout->trial == FOG_NONE ? n_inputs : 1); i++) {
        hash = fog_hash(&table->columns[columns[i]].cells[row], sizeof(float), hash);
    }
    return hash & 1;
}

static bool split(struct fog_reference *reference, const struct fog_models *models, unsigned witness,
                  const struct layout *layout, struct fog_error *err)
{
    const struct fog_model *model = fog_model_of(models, witness);
    struct fog_table *table = &reference->table;
    reference->classes = model->classes;
    reference->classes.count = model->first->n_classes;
    const uint8_t *labels =
        fog_labels_read(table, layout->target, &model->labelling, &reference->classes, &table->arena, err);
    for (int side = 0; labels && side < 2; side++) {
        struct fog_reference_half *half = side ? &reference->fitted : &reference->scored;
        uint32_t *rows = fog_arena_take(&table->arena, table->n_rows, sizeof *rows);
        size_t count = 0;
        for (size_t row = 0; row < table->n_rows; row++) {
            rows[count] = (uint32_t)row;
            count += (layout->scope == FOG_NONE || is_for(models, witness, &table->columns[layout->scope], row)) &&
                     is_fitted(table, layout, model->n_inputs, row) == side;
        }
        struct fog_subset kept = {rows, FOG_MIN(count, MOST_ROWS)};
        half->labels = fog_arena_take(&table->arena, kept.count, 1);
        for (size_t i = 0; i < kept.count; i++) {
            rows[i] = rows[i * count / kept.count];
            half->labels[i] = labels[rows[i]];
        }
        half->inputs = fog_model_encode(model, table, layout->inputs, kept, &table->arena);
    }
    return labels;
}

/* The reader takes only files.  Returns -1 if there is no such table. */
static int open_built_in(const char *rows)
{
    const struct fog_embedded_file *file = fog_reference_files;
    while (file->name && !(strcspn(file->name, ".") == strlen(rows) && strncmp(file->name, rows, strlen(rows)) == 0)) {
        file++;
    }
    int descriptor = file->name ? memfd_create(rows, MFD_CLOEXEC) : -1;
    if (descriptor >= 0 && write(descriptor, file->start, (size_t)(file->end - file->start)) < 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool fog_reference_read(struct fog_reference *reference, const struct fog_models *models, unsigned witness,
                        const char *path, struct fog_error *err)
{
    const struct fog_model *model = fog_model_of(models, witness);
    struct layout layout;
    char own_path[64];
    int descriptor = path ? -1 : open_built_in(fog_witness_rows(witness));
    snprintf(own_path, sizeof own_path, "/proc/self/fd/%d", descriptor);
    bool ok = read_table(&reference->table, path ? path : own_path, model, &layout, err) &&
              split(reference, models, witness, &layout, err);
    close(descriptor);
    if (!path && (!ok || reference->classes.count > model->first->n_classes)) {
        return fog_fail(err,
                        "the built-in reference set does not suit your model of %s rows: name a labelled table, "
                        "such as the one that it was trained on",
                        fog_witness_rows(witness));
    }
    return ok;
}
