/* All the trials of one run: scenes, and variations of captures.  The same plan gives the same trials. */
#pragma once

#include <stdio.h>

#include "corpus/trial.h"

struct plan {
    uint64_t seed;
    uint64_t rounds;     /* Of scenes. */
    uint64_t variants;   /* Of each attack capture, beside the capture as it is.  A benign one gets a third as many. */
    const char *sources; /* A list of the only sources of captures to use, or NULL. */
    struct capture *captures;
    size_t n_captures;
    bool is_stressed;
    enum stress stress;
};

/* Writes what it has to say of a trial to as many of the outputs as it likes. */
typedef void trial_visitor(void *context, const struct trial *trial, struct fog_buffer *outputs);

/* Visits trials on several threads, and appends what the visits wrote to 'files' in a fixed order. */
bool corpus_visit(const struct plan *plan, trial_visitor *visit, void *context, FILE **files, size_t n_files,
                  struct fog_error *err);

/* Writes labelled activity rows to SCOPE.csv in 'folder'. */
bool corpus_write_rows(const struct plan *plan, const char *folder, struct fog_error *err);
/* Scans each trial with the models, or the built-in ones if there are none, and prints a line on how that went. */
bool corpus_check(const struct plan *plan, const char *const *models, size_t n_models, struct fog_error *err);
