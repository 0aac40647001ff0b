#include "corpus/corpus.h"

/* Visits the packets and, for a share of the trials, their records too.  Frees the trial. */
static void visit_views(struct trial *trial, double share, trial_visitor *visit, void *context,
                        struct fog_buffer *outputs)
{
    visit(context, trial, outputs);
    if (trial_happens(trial, share)) {
        trial_export(trial);
        visit(context, trial, outputs);
    }
    trial_free(trial);
}

/* Under a stress only the attacks are visited, as packets and otherwise unchanged.  Frees the trial. */
static void visit_stressed(const struct plan *plan, struct trial *trial, trial_visitor *visit, void *context,
                           struct fog_buffer *outputs)
{
    if (!trial_is(trial, "benign") && trial_first_attack(trial) && trial_stress(trial, plan->stress)) {
        visit(context, trial, outputs);
    }
    trial_free(trial);
}

/* A slower attack is left out: scenes draw their own pace, and a flood that is slow enough is none. */
static void stress_at_random(struct trial *trial)
{
    if (!trial_is(trial, "benign") && trial_happens(trial, 0.2)) {
        trial_stress(trial, trial_happens(trial, 0.5) ? STRESS_BUSY : STRESS_SPREAD);
    }
}

static bool visit_capture(const struct plan *plan, size_t number, trial_visitor *visit, void *context,
                          struct fog_buffer *outputs, struct fog_error *err)
{
    struct trial original;
    bool ok = trial_from_capture(&original, &plan->captures[number], err);
    if (ok && plan->is_stressed) {
        original.random = fog_random_start(~plan->seed, number << 16);
        visit_stressed(plan, &original, visit, context, outputs);
        return true;
    }
    size_t variants = trial_is(&original, "benign") ? plan->variants / 3 : plan->variants;
    for (size_t variant = 0; ok && original.count && variant <= variants; variant++) {
        struct trial trial;
        trial_copy(&trial, &original);
        trial.random = fog_random_start(~plan->seed, number << 16 | variant);
        if (variant) {
            trial.needs_content = !trial_is(&trial, "scan") && !trial_is(&trial, "benign") && variant % 4;
            trial_retime(&trial);
            trial_mix(&trial);
            stress_at_random(&trial);
            trial_spoil(&trial);
        }
        trial.variant = variant;
        trial.needs_content = false;
        visit_views(&trial, variant && !trial_is(&trial, "benign") ? 0.5 : 1, visit, context, outputs);
    }
    trial_free(&original);
    return ok;
}

static void visit_scene(const struct plan *plan, size_t number, trial_visitor *visit, void *context,
                        struct fog_buffer *outputs)
{
    struct trial trial;
    trial_from_scene(&trial, plan->seed, number);
    trial.variant = number;
    if (plan->is_stressed) {
        visit_stressed(plan, &trial, visit, context, outputs);
        return;
    }
    stress_at_random(&trial);
    trial_spoil(&trial);
    visit_views(&trial, trial_is(&trial, "benign") ? 0.8 : 0.5, visit, context, outputs);
}

bool corpus_visit(const struct plan *plan, trial_visitor *visit, void *context, FILE **files, size_t n_files,
                  struct fog_error *err)
{
    size_t n_jobs = plan->n_captures + plan->rounds * scenario_round();
    struct fog_buffer *outputs = fog_alloc(n_jobs * n_files, sizeof *outputs);
    bool ok = true;
#pragma omp parallel for schedule(dynamic)
    for (size_t job = 0; job < n_jobs; job++) {
        struct fog_error own;
        if (job >= plan->n_captures) {
            visit_scene(plan, job - plan->n_captures, visit, context, outputs + job * n_files);
        } else if (!visit_capture(plan, job, visit, context, outputs + job * n_files, &own)) {
#pragma omp critical
            {
                ok = false;
                *err = own;
            }
        }
    }
    for (size_t i = 0; i < n_jobs * n_files; i++) {
        fputs(fog_buffer_text(&outputs[i]), files[i % n_files]);
        fog_buffer_free(&outputs[i]);
    }
    free(outputs);
    return ok;
}
