#include "detect/models.h"

#include "base/embedded.h"
#include "detect/classifier.h"
#include "detect/dialect/dialect.h"

/* The files of models/. */
extern const struct fog_embedded_file fog_built_in_models[];

static size_t count_offered(const struct fog_model *model, const struct fog_feature_column *columns, size_t count)
{
    size_t n_offered = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < model->n_columns; c++) {
            n_offered += strcmp(model->columns[c].name, columns[i].name) == 0;
        }
    }
    return n_offered;
}

/* The columns of all scopes, one after the other. */
struct scope_columns {
    struct fog_feature_column all[FOG_N_SCOPES * FOG_MOST_FEATURES];
    size_t start[FOG_N_SCOPES + 1];
};

/* A model of one scope's rows goes to each scope that can feed it.  One of several scopes' rows goes to those that it
 * was trained on, which show in its table, since training leaves the empty columns of the others out. */
static void assign_to_scopes(struct fog_models *models, const struct fog_model *model,
                             const struct scope_columns *columns)
{
    bool can_feed[FOG_N_SCOPES], was_seen[FOG_N_SCOPES], is_of_one = false, has_seen_one = false;
    for (size_t scope = 0; scope < FOG_N_SCOPES; scope++) {
        const struct fog_feature_column *own = columns->all + columns->start[scope];
        size_t count = columns->start[scope + 1] - columns->start[scope], n_offered = count_offered(model, own, count);
        can_feed[scope] = !fog_columns_lacking(model, own, count, NULL);
        was_seen[scope] = 4 * n_offered > 3 * count;
        is_of_one |= n_offered == model->n_columns;
        has_seen_one |= was_seen[scope];
    }
    for (size_t scope = 0; scope < FOG_N_SCOPES; scope++) {
        const struct fog_model **own = &models->of_scope[scope];
        bool applies = is_of_one ? can_feed[scope] : was_seen[scope] || !has_seen_one;
        if (applies && (!*own || (*own)->n_inputs < model->n_inputs)) {
            *own = model;
        }
    }
}

static bool refuse_columns(const struct fog_model *model, const struct fog_feature_column *columns, size_t count,
                           const char *name, struct fog_error *err)
{
    struct fog_buffer lacking = {0};
    fog_columns_lacking(model, columns, count, &lacking);
    fog_error_set_at(err, name, 0,
                     "this model reads columns that traffic cannot supply: %s; "
                     "'fogbell train --live' leaves those of a known dataset out",
                     fog_buffer_text(&lacking));
    fog_buffer_free(&lacking);
    return false;
}

static bool add_model(struct fog_models *models, struct fog_model *model, const char *name, struct fog_error *err)
{
    if (!model) {
        return false;
    }
    models->all = fog_resize(models->all, models->count + 1, sizeof(struct fog_model *));
    models->all[models->count++] = model;

    struct scope_columns of_scopes = {0};
    for (size_t scope = 0, *start = of_scopes.start; scope < FOG_N_SCOPES; scope++) {
        start[scope + 1] = start[scope] + fog_scope_columns(fog_scopes[scope], of_scopes.all + start[scope]);
    }
    size_t n_of_scopes = of_scopes.start[FOG_N_SCOPES];
    size_t n_lacking = fog_columns_lacking(model, of_scopes.all, n_of_scopes, NULL);
    /* Every scope's first column is the span of its window, which no flow has. */
    bool reads_flows = false;
    if (!count_offered(model, of_scopes.all, 1)) {
        struct fog_feature_column of_flows[FOG_MOST_FEATURES];
        size_t count = fog_dialect_columns(fog_dialect_of_model(model), of_flows);
        size_t n_lacking_of_flows = fog_columns_lacking(model, of_flows, count, NULL);
        reads_flows = n_lacking_of_flows <= n_lacking;
        if (reads_flows && n_lacking_of_flows) {
            return refuse_columns(model, of_flows, count, name, err);
        }
    }
    if (!reads_flows) {
        if (n_lacking) {
            return refuse_columns(model, of_scopes.all, n_of_scopes, name, err);
        }
        assign_to_scopes(models, model, &of_scopes);
    }
    if (model->classes.benign == FOG_NONE) {
        return fog_fail_at(err, name, 0, "this model has no class for normal traffic; call that class 'benign'");
    }
    if (reads_flows && models->of_flows) {
        return fog_fail_at(err, name, 0, "only one model of flow rows can run at a time");
    }
    models->of_flows = reads_flows ? model : models->of_flows;
    return true;
}

bool fog_models_open(struct fog_models *models, const char *const *paths, size_t count, struct fog_error *err)
{
    *models = (struct fog_models){0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_model(models, fog_model_load(paths[i], err), paths[i], err);
    }
    for (const struct fog_embedded_file *file = fog_built_in_models; ok && !count && file->name; file++) {
        ok = add_model(models, fog_model_from_bytes(file->start, (size_t)(file->end - file->start), file->name, err),
                       file->name, err);
    }
    /* Afterwards, since to read one file brings its neighbours' pages in too. */
    for (const struct fog_embedded_file *file = fog_built_in_models; !count && file->name; file++) {
        fog_embedded_put_away(file);
    }
    return ok;
}

bool fog_models_add_verticals(struct fog_models *models, struct fog_verticals verticals, struct fog_error *err)
{
    models->verticals = verticals;
    models->of_vertical = fog_alloc(verticals.count, sizeof *models->of_vertical);
    for (size_t i = 0; i < verticals.count; i++) {
        const struct fog_texts *paths = &verticals.items[i].models;
        if (paths->count && !fog_models_open(&models->of_vertical[i], paths->items, paths->count, err)) {
            return false;
        }
    }
    return true;
}

bool fog_models_read_flows(const struct fog_models *models)
{
    bool reads = models->of_flows;
    for (size_t i = 0; i < models->verticals.count; i++) {
        reads |= fog_models_read_flows(&models->of_vertical[i]);
    }
    return reads;
}

bool fog_models_read_activity(const struct fog_models *models)
{
    bool reads = models->count > (models->of_flows != NULL);
    for (size_t i = 0; i < models->verticals.count; i++) {
        reads |= fog_models_read_activity(&models->of_vertical[i]);
    }
    return reads;
}

void fog_models_free(struct fog_models *models)
{
    for (size_t i = 0; i < models->verticals.count; i++) {
        fog_models_free(&models->of_vertical[i]);
    }
    free(models->of_vertical);
    for (size_t i = 0; i < models->count; i++) {
        fog_model_free(models->all[i]);
    }
    free(models->all);
}
