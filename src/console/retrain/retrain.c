#include "console/retrain/retrain.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "console/retrain/box.h"
#include "console/retrain/lessons.h"
#include "console/retrain/scores.h"
#include "detect/kind.h"
#include "detect/model_folder.h"

/* Each false mark costs a sensor a few comparisons a row. */
enum { MOST_MARKS = 5000 };

struct mark {
    json_t *id, *host;
    const char *label, *kind;
    json_t *features, *ranges;
    unsigned witness; /* Of 'features'. */
    const float *row; /* Those, as that witness's model reads them. */
};

struct job {
    const struct fog_retraining *retraining;
    struct fog_models current, candidate;
    struct mark *marks;
    size_t n_marks;
    json_t *skipped, *models, *tallies;
    bool is_changed;
    struct fog_arena arena;
};

static bool open_current(const struct fog_retraining *retraining, struct fog_models *models, struct fog_error *err)
{
    return retraining->current_folder ? fog_model_folder_open(models, retraining->current_folder, err)
                                      : fog_models_open(models, retraining->models, retraining->n_models, err);
}

static unsigned witness_of(const struct job *job, const char *rows)
{
    unsigned witness = 0;
    while (witness < FOG_N_WITNESSES &&
           !(fog_model_of(&job->current, witness) && strcmp(fog_witness_rows(witness), rows) == 0)) {
        witness++;
    }
    return witness;
}

/* Returns why it cannot be learned from, or NULL. */
static const char *read_mark(struct job *job, json_t *given, struct mark *mark)
{
    json_t *alert = json_object_get(given, "alert"), *details = json_object_get(alert, "fogbell");
    const char *rows;
    *mark = (struct mark){json_object_get(details, "id"), json_object_get(alert, "host"),
                          .label = json_string_value(json_object_get(given, "label"))};
    if (!mark->label || !*mark->label || strlen(mark->label) >= sizeof(struct fog_kind){0}.name) {
        return "its label is not a kind";
    }
    if (json_unpack(details, "{ss s{ss so so}}", "kind", &mark->kind, "evidence", "rows", &rows, "features",
                    &mark->features, "ranges", &mark->ranges) != 0) {
        return "no model decides incidents of this kind";
    }
    if ((mark->witness = witness_of(job, rows)) == FOG_N_WITNESSES) {
        return "none of these models reads its rows";
    }
    const struct fog_model *model = fog_model_of(&job->current, mark->witness);
    float *row = fog_arena_take(&job->arena, model->n_inputs, sizeof *row);
    for (size_t i = 0; i < model->n_inputs; i++) {
        row[i] = fog_input_value(&model->inputs[i], json_object_get(mark->features, model->inputs[i].name));
    }
    mark->row = row;
    return NULL;
}

static void read_marks(struct job *job)
{
    size_t count = json_array_size(job->retraining->marks);
    job->marks = fog_arena_take(&job->arena, count, sizeof *job->marks);
    for (size_t i = 0; i < count; i++) {
        struct mark *mark = &job->marks[job->n_marks];
        const char *reason = read_mark(job, json_array_get(job->retraining->marks, i), mark);
        reason = !reason && count - i > MOST_MARKS ? "only the latest 5,000 marks are used" : reason;
        if (reason) {
            json_array_append_new(job->skipped,
                                  json_pack("{sO* sO* ss}", "id", mark->id, "host", mark->host, "reason", reason));
        } else {
            job->n_marks++;
        }
    }
}

/* Some scopes see the same traffic through nearly the same features, as a client's and a service's load do.  If only
 * one has spoken so far, the other may be next. */
static const json_t *ranges_for(const struct mark *mark, unsigned witness, const struct fog_model *model)
{
    const json_t *own = json_object_get(mark->ranges, fog_witness_rows(witness));
    const json_t *strongest = json_object_get(mark->ranges, fog_witness_rows(mark->witness));
    size_t shared = 0;
    for (size_t i = 0; !own && i < model->n_inputs; i++) {
        shared += json_object_get(strongest, model->inputs[i].name) != NULL;
    }
    return own ? own : 4 * shared >= 3 * model->n_inputs ? strongest : NULL;
}

/* One model can read the rows of several witnesses. */
static size_t list_lessons(const struct job *job, const struct fog_model *model, struct fog_lesson *lessons)
{
    size_t count = 0;
    for (const struct mark *mark = job->marks; mark < job->marks + job->n_marks; mark++) {
        for (unsigned witness = 0; witness < FOG_N_WITNESSES; witness++) {
            const json_t *ranges =
                fog_model_of(&job->candidate, witness) == model ? ranges_for(mark, witness, model) : NULL;
            if (ranges) {
                lessons[count++] = (struct fog_lesson){mark->label, strcmp(mark->label, mark->kind) == 0, witness,
                                                       ranges, witness == mark->witness ? mark->row : NULL};
            }
        }
    }
    return count;
}

static bool save(struct job *job, unsigned witness, struct fog_error *err)
{
    const char *rows = fog_witness_rows(witness);
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, "%s/%s.model", job->retraining->folder, rows);
    struct fog_model *saved = fog_model_save(fog_model_of(&job->candidate, witness), path.bytes, err)
                                  ? fog_model_load(path.bytes, err)
                                  : NULL;
    bool ok = saved;
    if (ok) {
        bool is_changed = saved->digest != fog_model_of(&job->current, witness)->digest;
        job->is_changed |= is_changed;
        json_array_append_new(job->models,
                              json_pack("{ss so so sb}", "rows", rows, "file", json_sprintf("%s.model", rows), "digest",
                                        json_sprintf("%016" PRIx64, saved->digest), "changed", is_changed));
    }
    fog_model_free(saved);
    fog_buffer_free(&path);
    return ok;
}

/* A model that no mark is about needs no reference. */
static bool retrain_model(struct job *job, struct fog_model *model, unsigned witness, struct fog_error *err)
{
    struct fog_lesson *lessons = fog_alloc(job->n_marks * FOG_N_WITNESSES, sizeof *lessons);
    size_t count = list_lessons(job, model, lessons);
    struct fog_reference reference = {0};
    bool has_reference = fog_reference_read(&reference, &job->current, witness, job->retraining->reference, err);
    fog_amendments_clear(model);
    if (has_reference) {
        fog_teach(model, lessons, count, &reference);
        fog_scores_add(job->tallies, fog_model_of(&job->current, witness), model, &reference);
    }
    fog_table_free(&reference.table);
    free(lessons);
    return (has_reference || !count) && save(job, witness, err);
}

static bool retrain_models(struct job *job, struct fog_error *err)
{
    const char *folder = job->retraining->folder;
    bool ok = mkdir(folder, 0750) == 0 || errno == EEXIST || fog_fail_at(err, folder, 0, "%s", strerror(errno));
    for (size_t i = 0; ok && i < job->candidate.count; i++) {
        unsigned witness = 0;
        while (witness < FOG_N_WITNESSES && fog_model_of(&job->candidate, witness) != job->candidate.all[i]) {
            witness++;
        }
        ok = witness == FOG_N_WITNESSES || retrain_model(job, job->candidate.all[i], witness, err);
    }
    return ok;
}

static const char *verdict_on(const struct fog_models *models, const struct mark *mark, int *n_right)
{
    const struct fog_model *model = fog_model_of(models, mark->witness);
    size_t class = fog_class_of_row(model, mark->row);
    *n_right += class == fog_class_of_label(model, mark->label);
    return class == model->classes.benign ? "benign" : model->classes.names[class];
}

static json_t *score_marks(const struct job *job, json_t *warnings)
{
    json_t *each = json_array();
    int current = 0, candidate = 0, count = (int)job->n_marks;
    for (const struct mark *mark = job->marks; mark < job->marks + count; mark++) {
        json_array_append_new(each, json_pack("{sO* sO* ss ss ss}", "id", mark->id, "host", mark->host, "label",
                                              mark->label, "current", verdict_on(&job->current, mark, &current),
                                              "candidate", verdict_on(&job->candidate, mark, &candidate)));
    }
    if (candidate < count) {
        json_array_append_new(warnings, json_sprintf("The candidate gets %d of the marks wrong: traffic that looks the "
                                                     "same was marked otherwise later.",
                                                     count - candidate));
    }
    return json_pack("{si si si so sO}", "count", count, "current", current, "candidate", candidate, "each", each,
                     "skipped", job->skipped);
}

json_t *fog_retrain(const struct fog_retraining *retraining, struct fog_error *err)
{
    int64_t start = fog_clock_steady();
    struct job job = {retraining, .skipped = json_array(), .models = json_array(), .tallies = json_object()};
    json_t *report = NULL;
    bool ok = open_current(retraining, &job.current, err) && open_current(retraining, &job.candidate, err);
    if (ok) {
        read_marks(&job);
    }
    if (ok && retrain_models(&job, err)) {
        json_t *warnings = json_array(), *marks = score_marks(&job, warnings);
        json_t *scores =
            fog_scores_json(job.tallies, retraining->reference ? retraining->reference : "built-in", warnings);
        report =
            json_pack("{sb sO so so so sf}", "changed", job.is_changed, "models", job.models, "marks", marks,
                      "reference", scores, "warnings", warnings, "seconds", fog_seconds(fog_clock_steady() - start));
    }
    fog_models_free(&job.current);
    fog_models_free(&job.candidate);
    json_decref(job.skipped);
    json_decref(job.models);
    json_decref(job.tallies);
    fog_arena_free(&job.arena);
    return report;
}
