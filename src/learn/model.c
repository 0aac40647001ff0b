/* A model file is the fields in the order of pass_model(), in an envelope. */
#include "learn/model.h"

#include "base/file.h"
#include "learn/envelope.h"
#include "learn/stage.h"

static const struct fog_envelope envelope = {"\211FOGBELL", 1, "model"};

struct fog_shape fog_model_shape(struct fog_model *model)
{
    struct fog_field *fields = fog_arena_take(&model->arena, model->n_columns, sizeof *fields);
    for (size_t c = 0; c < model->n_columns; c++) {
        fields[c] = (struct fog_field){model->columns[c].name, model->columns[c].n_categories, c, false};
    }
    return (struct fog_shape){fields, model->n_columns};
}

void fog_model_find_inputs(struct fog_model *model)
{
    bool *read = fog_arena_alloc(&model->arena, model->n_columns, sizeof *read);
    fog_stage_mark_sources(model->first, read);
    model->inputs = fog_arena_take(&model->arena, model->n_columns, sizeof *model->inputs);
    model->column_of_input = fog_arena_take(&model->arena, model->n_columns, sizeof *model->column_of_input);
    for (size_t c = 0; c < model->n_columns; c++) {
        if (read[c]) {
            model->column_of_input[model->n_inputs] = c;
            model->inputs[model->n_inputs++] = model->columns[c];
        }
    }
}

static void pass_classes(struct fog_model *model, struct fog_archive *archive)
{
    struct fog_classes *classes = &model->classes;
    size_t n_trained = model->first ? model->first->n_classes : 0; /* Amendments bring the others. */
    fog_archive_count(archive, &n_trained, FOG_MOST_CLASSES);
    fog_archive_check(archive, n_trained > 0);
    classes->count = FOG_MAX(classes->count, n_trained);
    for (size_t k = 0; k < n_trained; k++) {
        fog_archive_text(archive, &classes->names[k]);
    }
    size_t after_benign = classes->benign + 1;
    fog_archive_count(archive, &after_benign, classes->count);
    classes->benign = after_benign - 1;

    struct fog_labelling *labelling = &model->labelling;
    fog_archive_text(archive, &labelling->target);
    fog_archive_text(archive, &labelling->benign);
    fog_archive_flag(archive, &labelling->binary);
    fog_archive_length(archive, &labelling->n_renames);
    labelling->renames = fog_archive_texts(archive, labelling->renames, 2 * labelling->n_renames);

    fog_archive_float(archive, &model->false_alarms);
    fog_archive_float(archive, &model->threshold);
    fog_archive_check(archive, model->false_alarms == 0 || (classes->benign != FOG_NONE && classes->count > 1));
}

struct fog_shape fog_model_pass_columns(struct fog_model *model, struct fog_archive *archive)
{
    fog_archive_count(archive, &model->n_columns, FOG_MOST_COLUMNS);
    model->columns = fog_archive_room(archive, model->columns, model->n_columns, sizeof *model->columns);
    for (struct fog_model_column *column = model->columns; column < model->columns + model->n_columns; column++) {
        fog_archive_text(archive, &column->name);
        fog_archive_text(archive, &column->unfair);
        fog_archive_count(archive, &column->n_categories, FOG_MOST_LEVELS);
        column->categories = fog_archive_texts(archive, column->categories, column->n_categories);
    }
    return model->first ? model->first->in : fog_model_shape(model);
}

static void pass_model(struct fog_model *model, struct fog_archive *archive)
{
    fog_archive_text(archive, &model->recipe);
    fog_archive_count(archive, &model->training_rows, FOG_MOST_ROWS);
    fog_archive_length(archive, &model->seen.n_words);
    model->seen.words = fog_archive_words(archive, model->seen.words, model->seen.n_words);
    pass_classes(model, archive);
    struct fog_shape shape = fog_model_pass_columns(model, archive);
    model->first = fog_stage_pass(model->first, shape, model->classes.count, archive);
    if (fog_archive_loading(archive) && !archive->damaged) {
        fog_model_find_inputs(model);
    }
    fog_model_profile_pass(&model->profile, shape, model->column_of_input, model->n_inputs, archive);
    fog_amendments_pass(model, archive);
}

size_t fog_model_to_bytes(const struct fog_model *model, struct fog_buffer *out)
{
    size_t start = fog_envelope_begin(&envelope, out);
    struct fog_archive archive = {.out = out};
    struct fog_model copy = *model;
    pass_model(&copy, &archive);
    fog_envelope_seal(out, start);
    return archive.parameters;
}

bool fog_model_recognise(struct fog_cursor head)
{
    return fog_envelope_recognise(&envelope, head);
}

struct fog_model *fog_model_from_bytes(const void *bytes, size_t size, const char *name, struct fog_error *err)
{
    struct fog_archive archive = {.in = fog_cursor_over(bytes, size)};
    if (!fog_envelope_open(&envelope, &archive.in, name, err)) {
        return NULL;
    }
    struct fog_model *model = fog_alloc(1, sizeof *model);
    archive.arena = &model->arena;
    pass_model(model, &archive);
    if (!fog_archive_check(&archive, archive.in.left == 0)) {
        fog_error_set_at(err, name, 0, "the model is malformed, or uses a method that this fogbell lacks");
        fog_model_free(model);
        return NULL;
    }
    model->digest = fog_envelope_checksum(bytes, size);
    return model;
}

struct fog_model *fog_model_load(const char *path, struct fog_error *err)
{
    struct fog_buffer file = {0};
    bool read = fog_file_read_marked(path, "\211FOG", FOG_LARGEST_MODEL, &file, err);
    struct fog_model *model = read ? fog_model_from_bytes(file.bytes, file.size, path, err) : NULL;
    fog_buffer_free(&file);
    return model;
}

bool fog_model_save(const struct fog_model *model, const char *path, struct fog_error *err)
{
    struct fog_buffer file = {0};
    fog_model_to_bytes(model, &file);
    bool ok =
        file.size <= FOG_LARGEST_MODEL
            ? fog_file_write(path, &file, err)
            : fog_fail_at(err, path, 0, "the model would be larger than the limit of %d bytes", FOG_LARGEST_MODEL);
    fog_buffer_free(&file);
    return ok;
}

void fog_model_free(struct fog_model *model)
{
    if (model) {
        fog_arena_free(&model->arena);
        free(model);
    }
}

void fog_model_score(const struct fog_model *model, const float *const *inputs, size_t n_rows,
                     struct fog_arena *scratch, float *probs)
{
    struct fog_arena before = *scratch;
    const float **columns = fog_arena_alloc(scratch, model->n_columns, sizeof *columns);
    for (size_t row = 0; row < n_rows; row += FOG_BATCH_ROWS) {
        for (size_t i = 0; i < model->n_inputs; i++) {
            columns[model->column_of_input[i]] = inputs[i] + row;
        }
        fog_stage_score(model->first, (struct fog_frame){columns, FOG_MIN(FOG_BATCH_ROWS, n_rows - row)}, scratch,
                        probs + row * model->first->n_classes);
    }
    if (model->amendments.count) {
        fog_amendments_apply(model, inputs, n_rows, probs, probs);
    }
    fog_arena_rewind(scratch, before);
}

float fog_attack_probability(const float *probs, size_t n_classes, size_t benign)
{
    float sum = 0;
    for (size_t k = 0; k < n_classes; k++) {
        sum += k == benign ? 0 : probs[k];
    }
    return sum;
}

size_t fog_model_decide(const struct fog_model *model, const float *probs)
{
    size_t n_classes = model->classes.count, benign = model->classes.benign;
    if (model->false_alarms == 0) {
        return fog_argmax(probs, n_classes);
    }
    size_t likeliest = benign == 0;
    for (size_t k = 0; k < n_classes; k++) {
        likeliest = k != benign && probs[k] > probs[likeliest] ? k : likeliest;
    }
    return fog_attack_probability(probs, n_classes, benign) > model->threshold ? likeliest : benign;
}
