/* A model fitted to one sort of row: it finds the model's columns among the row's by name, and scores batches. */
#pragma once

#include "learn/model.h"
#include "traffic/features.h"

enum { FOG_CLASSIFIER_BATCH = 128 };

struct fog_opinion {
    const char *kind;  /* The class that the model decides on, or NULL if that is benign. */
    float probability; /* That the row is not benign. */
};

struct fog_classifier;

/* Columns of the model that 'columns' lacks are missing values.  'model' has a benign class, and outlasts it. */
struct fog_classifier *fog_classifier_new(const struct fog_model *model, const struct fog_feature_column *columns,
                                          size_t count);
void fog_classifier_free(struct fog_classifier *classifier);

/* Sets row 'place' of the batch.  'lean' is added to its log-odds of an attack for the decision. */
void fog_classifier_set(struct fog_classifier *classifier, size_t place, const float *values, float lean);
void fog_classifier_run(struct fog_classifier *classifier, size_t count, struct fog_opinion *opinions);

/* Counts the columns of 'model' that 'columns' lacks, and lists the first few in 'names' if that is not NULL. */
size_t fog_columns_lacking(const struct fog_model *model, const struct fog_feature_column *columns, size_t count,
                           struct fog_buffer *names);
