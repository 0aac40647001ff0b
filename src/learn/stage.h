/* Fitting, running and storing a chain of stages.  Models and combiners are built on this. */
#pragma once

#include "learn/method.h"

/* Returns the first stage, in 'fitting->arena', or NULL.  The shape of 'rows' must last as long. */
struct fog_stage *fog_stage_fit(const struct fog_recipe *recipe, const struct fog_rows *rows,
                                const struct fog_fitting *fitting);
/* The same fitting with a seed of its own, for the 'index'th of several members. */
struct fog_fitting fog_fitting_fork(const struct fog_fitting *fitting, size_t index);
/* Copies a finding to the end of the list. */
void fog_fitting_note(const struct fog_fitting *fitting, struct fog_finding finding);

const struct fog_stage *fog_stage_last(const struct fog_stage *first);
/* Runs the chain's steps, and returns what its learner reads. */
struct fog_frame fog_stage_prepare(const struct fog_stage *first, struct fog_frame in, struct fog_arena *scratch);
/* Scores up to FOG_BATCH_ROWS rows on the calling thread. */
void fog_stage_score(const struct fog_stage *first, struct fog_frame in, struct fog_arena *scratch, float *probs);
/* Scores any number of rows on all threads.  A slow learner scores only one of the rows that are the same. */
float *fog_stage_score_all(const struct fog_stage *first, struct fog_frame in, struct fog_arena *arena);

/* Sets 'read[source]' for each of the model's columns that reaches a learner. */
void fog_stage_mark_sources(const struct fog_stage *first, bool *read);

/* Saves 'first' and returns it, or loads a chain.  That is usable only if the archive is not damaged. */
struct fog_stage *fog_stage_pass(struct fog_stage *first, struct fog_shape in, size_t n_classes,
                                 struct fog_archive *archive);
/* Likewise for the first few stages of a chain that is still being fitted. */
struct fog_stage *fog_stage_pass_some(struct fog_stage *first, size_t most, struct fog_shape in, size_t n_classes,
                                      struct fog_archive *archive);
/* Likewise for a combiner's one or more members, which read what it reads. */
void fog_stage_pass_members(struct fog_stage *stage, size_t n_classes, struct fog_archive *archive);
