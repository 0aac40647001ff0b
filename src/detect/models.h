/* The models that a detector runs.  A model's columns say what it reads: flow rows, or the rows of a scope. */
#pragma once

#include "detect/vertical.h"
#include "learn/model.h"
#include "traffic/activity/scope.h"

struct fog_models {
    const struct fog_model *of_scope[FOG_N_SCOPES]; /* NULL where none applies. */
    const struct fog_model *of_flows;
    struct fog_model **all;
    size_t count;

    struct fog_verticals verticals;
    struct fog_models *of_vertical; /* For each; empty where it has no models of its own. */
};

/* Loads the files or, if there are none, the built-in models.  Refuses a model that traffic cannot feed.  Call
 * fog_models_free() either way. */
bool fog_models_open(struct fog_models *models, const char *const *paths, size_t count, struct fog_error *err);
/* Loads their models too.  'verticals' must outlast 'models'. */
bool fog_models_add_verticals(struct fog_models *models, struct fog_verticals verticals, struct fog_error *err);
void fog_models_free(struct fog_models *models);

/* Whether any of them, or of the verticals', reads such rows. */
bool fog_models_read_flows(const struct fog_models *models);
bool fog_models_read_activity(const struct fog_models *models);
