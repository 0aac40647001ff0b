/* Fits a recipe to some rows of a task.  No other row has any part in the model. */
#pragma once

#include "learn/model.h"
#include "table/task.h"

struct fog_training {
    const struct fog_recipe *recipe;
    uint64_t seed;
    const char *class_weights; /* "balanced", "NAME=WEIGHT,...", or NULL. */
    double false_alarms;       /* 0 leaves the decision to the likeliest class. */
    bool remember_rows;        /* So that scoring can tell which test rows are copies of them. */
};

/* Returns a model that the caller frees, or NULL.  From a recipe that ends in a selector it cannot score, but its
 * 'inputs' are the chosen columns. */
struct fog_model *fog_train(const struct fog_task *task, struct fog_subset subset, const struct fog_training *training,
                            struct fog_error *err);

/* A model with columns and classes but no stages, and the rows as its first stage would get them. */
struct fog_model *fog_train_begin(const struct fog_task *task, struct fog_subset subset, struct fog_arena *scratch,
                                  struct fog_rows *rows, struct fog_error *err);
