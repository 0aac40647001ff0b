/* A fitted recipe, with all that is needed to use it: its columns and their encodings, and its classes. */
#pragma once

#include "learn/amendments.h"
#include "learn/bloom.h"
#include "learn/explain/profile.h"
#include "learn/method.h"

enum { FOG_LARGEST_MODEL = 1 << 30 /* Bytes of its file. */ };

struct fog_model_column {
    const char *name;
    const char **categories; /* By code, the commonest first. */
    size_t n_categories;     /* 0 for a number. */
    const char *unfair;      /* Why it inflates scores, such as "address"; or "". */
};

/* Read-only once fitted or loaded, so threads may share it. */
struct fog_model {
    const char *recipe; /* Written out in full. */
    struct fog_classes classes;
    struct fog_labelling labelling;
    struct fog_model_column *inputs; /* The columns that it reads. */
    size_t n_inputs;
    size_t training_rows;
    struct fog_bloom seen; /* The hashes of their inputs; empty unless it was asked to remember them. */
    /* With 'false_alarms' above 0, a row is an attack when the attack classes together exceed 'threshold'. */
    float false_alarms, threshold;
    struct fog_model_profile profile;
    struct fog_amendments amendments;
    uint64_t digest; /* The checksum of the file that it was loaded from. */

    struct fog_model_column *columns; /* Those that it was offered. */
    size_t n_columns;
    size_t *column_of_input;
    struct fog_stage *first;
    struct fog_finding *findings; /* Not stored in the file. */
    struct fog_arena arena;
};

/* Neither starts a thread or keeps 'bytes'.  'name' is for messages. */
struct fog_model *fog_model_from_bytes(const void *bytes, size_t size, const char *name, struct fog_error *err);
struct fog_model *fog_model_load(const char *path, struct fog_error *err);
bool fog_model_save(const struct fog_model *model, const char *path, struct fog_error *err);
void fog_model_free(struct fog_model *model);

/* Whether a file that starts with these bytes is meant to be a model. */
bool fog_model_recognise(struct fog_cursor head);
/* Adds the model file to 'out', and returns how many learned numbers it holds. */
size_t fog_model_to_bytes(const struct fog_model *model, struct fog_buffer *out);

/* The code of a category's text, or NaN for one that the model does not know. */
float fog_model_code(const struct fog_model_column *column, const char *text);

/* Scores rows on the calling thread.  'inputs[i]' holds the 'n_rows' values of 'model->inputs[i]'; NaN is missing.
 * Writes 'model->classes.count' probabilities for each row in turn.  Keep 'scratch' from call to call, starting from
 * {0}: only the first call then allocates. */
void fog_model_score(const struct fog_model *model, const float *const *inputs, size_t n_rows,
                     struct fog_arena *scratch, float *probs);
/* A row's class, from its probabilities. */
size_t fog_model_decide(const struct fog_model *model, const float *probs);
/* The sum of a row's probabilities of all classes but 'benign'. */
float fog_attack_probability(const float *probs, size_t n_classes, size_t benign);

/* For fitting and loading: the shape of 'columns'; and, once 'first' is set, fills 'inputs'. */
struct fog_shape fog_model_shape(struct fog_model *model);
void fog_model_find_inputs(struct fog_model *model);
/* Saves or loads 'columns', and returns their shape. */
struct fog_shape fog_model_pass_columns(struct fog_model *model, struct fog_archive *archive);
