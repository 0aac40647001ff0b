/* Fits a recipe to some rows of a task.  No other row has any part in the model. */
#pragma once

#include "learn/model.h"
#include "table/task.h"

/* For rows that are one share of many: what is settled for all of them.  The model then has all of the task's classes.
 */
struct fog_shared_training {
    const struct fog_model_column *columns; /* For each feature.  They must outlast the model. */
    struct fog_stage *(*fit)(void *context, const struct fog_rows *rows, const struct fog_fitting *fitting);
    void *context;
};

struct fog_training {
    const struct fog_recipe *recipe;
    uint64_t seed;
    const char *class_weights;                /* "balanced", "NAME=WEIGHT,...", or NULL. */
    double false_alarms;                      /* 0 leaves the decision to the likeliest class. */
    bool remember_rows;                       /* So that scoring can tell which test rows are copies of them. */
    const struct fog_shared_training *shared; /* Or NULL. */
};

/* Returns a model that the caller frees, or NULL.  From a recipe that ends in a selector it cannot score, but its
 * 'inputs' are the chosen columns. */
struct fog_model *fog_train(const struct fog_task *task, struct fog_subset subset, const struct fog_training *training,
                            struct fog_error *err);

/* A model with columns and classes but no stages, and the rows as its first stage would get them. */
struct fog_model *fog_train_begin(const struct fog_task *task, struct fog_subset subset, struct fog_arena *scratch,
                                  struct fog_rows *rows, struct fog_error *err);
