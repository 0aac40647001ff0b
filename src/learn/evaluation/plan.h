/* Which rows each run of a comparison trains on and is tested on. */
#pragma once

#include "table/split.h"
#include "table/task.h"

struct fog_protocol {
    const char *folds_file; /* The first of these four that is set decides. */
    size_t test_from;       /* The first row of a test file. */
    double test_share;
    size_t folds;
    size_t repeats;
    uint64_t seed;
};

struct fog_plan {
    size_t n_rows, repeats, folds;
    float **fold_of; /* For each repeat and row: the fold that tests it, from 1, or 0 when none does. */
    bool fixed;      /* Every repeat has the same folds, and only the learners' seed differs. */
    char description[200];
};

bool fog_plan_make(struct fog_plan *plan, const struct fog_task *task, const struct fog_protocol *protocol,
                   struct fog_arena *arena, struct fog_error *err);
/* 'fold' counts from 0. */
struct fog_split fog_plan_split(const struct fog_plan *plan, size_t repeat, size_t fold, struct fog_arena *arena);
/* Writes 'fold_of' as CSV, which a protocol's 'folds_file' reads. */
bool fog_plan_save(const struct fog_plan *plan, const char *path, struct fog_error *err);
