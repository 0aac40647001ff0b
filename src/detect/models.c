#include "detect/models.h"

#include "base/embedded.h"
#include "detect/classifier.h"
#include "detect/flow_columns.h"

/* The files of models/. */
extern const struct fog_embedded_file fog_built_in_models[];

/* Gives 'model' to each scope that can feed it.  One that was trained on all scopes' rows together goes to them all. */
static bool assign_to_scopes(struct fog_models *models, const struct fog_model *model,
                             const struct fog_feature_column *of_flows, struct fog_buffer *lacking)
{
    struct fog_feature_column all[FOG_N_SCOPES * FOG_MOST_FEATURES];
    bool fits[FOG_N_SCOPES], fits_one = false;
    size_t n_all = 0;
    for (size_t scope = 0; scope < FOG_N_SCOPES; scope++) {
        size_t count = fog_scope_columns(fog_scopes[scope], all + n_all);
        fits[scope] = !fog_columns_lacking(model, all + n_all, count, NULL);
        fits_one |= fits[scope];
        n_all += count;
    }
    size_t n_lacking = fog_columns_lacking(model, all, n_all, NULL);
    if (n_lacking) {
        bool nearer_flows = fog_columns_lacking(model, of_flows, FOG_FLOW_COLUMNS, NULL) <= n_lacking;
        fog_columns_lacking(model, nearer_flows ? of_flows : all, nearer_flows ? FOG_FLOW_COLUMNS : n_all, lacking);
        return false;
    }
    for (size_t scope = 0; scope < FOG_N_SCOPES; scope++) {
        const struct fog_model **own = &models->of_scope[scope];
        if ((fits[scope] || !fits_one) && (!*own || (*own)->n_inputs < model->n_inputs)) {
            *own = model;
        }
    }
    return true;
}

static bool add_model(struct fog_models *models, struct fog_model *model, const char *name, struct fog_error *err)
{
    if (!model) {
        return false;
    }
    models->all = fog_resize(models->all, models->count + 1, sizeof(struct fog_model *));
    models->all[models->count++] = model;

    struct fog_feature_column of_flows[FOG_FLOW_COLUMNS];
    fog_flow_columns(of_flows);
    bool reads_flows = !fog_columns_lacking(model, of_flows, FOG_FLOW_COLUMNS, NULL);
    struct fog_buffer lacking = {0};
    if (!reads_flows && !assign_to_scopes(models, model, of_flows, &lacking)) {
        fog_error_set_at(err, name, 0, "this model reads columns that traffic cannot supply: %s",
                         fog_buffer_text(&lacking));
        fog_buffer_free(&lacking);
        return false;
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
