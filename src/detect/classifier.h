/* A model fitted to one sort of row: it finds the model's columns among the row's by name, and scores batches. */
#pragma once

#include "detect/evidence/evidence.h"

enum { FOG_CLASSIFIER_BATCH = 128 };

struct fog_opinion {
    const char *kind;  /* The class that the model decides on, or NULL if that is benign. */
    float probability; /* That the row is not benign. */
    size_t class;
};

struct fog_classifier;

/* It reads the rows of 'witness'.  Columns of the model that those lack are missing values.  'model' has a benign
 * class, and outlasts it. */
struct fog_classifier *fog_classifier_new(const struct fog_model *model, unsigned witness);
void fog_classifier_free(struct fog_classifier *classifier);

unsigned fog_classifier_dialect(const struct fog_classifier *classifier);

/* Sets row 'place' of the batch.  'lean' is added to its log-odds of an attack for the decision. */
void fog_classifier_set(struct fog_classifier *classifier, size_t place, const float *values, float lean);
void fog_classifier_run(struct fog_classifier *classifier, size_t count, struct fog_opinion *opinions);

/* Finds what drove the model to put 'row' in an attack's class.  That takes as long as scoring hundreds of rows. */
struct fog_evidence fog_classifier_explain(struct fog_classifier *classifier, const struct fog_scored_row *row,
                                           size_t class);
/* {"rows", "recipe", "digest", "scored", "drift"} */
json_t *fog_classifier_json(const struct fog_classifier *classifier);

/* Counts the columns of 'model' that 'columns' lacks, and lists the first few in 'names' if that is not NULL. */
size_t fog_columns_lacking(const struct fog_model *model, const struct fog_feature_column *columns, size_t count,
                           struct fog_buffer *names);
