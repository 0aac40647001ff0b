#include "cluster/train.h"

#include <inttypes.h>

#include "cluster/shares.h"
#include "cluster/survey.h"
#include "learn/combiners/vote.h"
#include "learn/evaluation/describe.h"
#include "learn/stage.h"
#include "learn/sums.h"

/* What a worker is to make of its share, for the recipe's first stage that is not fitted yet. */
enum goal { NEXT_SUMS, NEXT_STEP, MODEL };

/* How far fitting has come.  The driver sends this to the workers in each round. */
struct progress {
    struct fog_task *task;
    struct fog_training training;
    struct fog_model outline; /* Only its columns, and the stages so far. */
    size_t n_fitted;
    struct fog_sums sums;
    enum goal goal;
    bool is_whole, describes;
};

static void pass_progress(struct fog_archive *archive, struct progress *it)
{
    fog_pass_task(archive, it->task);
    fog_pass_training(archive, &it->training);
    struct fog_shape shape = fog_model_pass_columns(&it->outline, archive);
    FOG_PASS(archive, it->n_fitted);
    it->outline.first = fog_stage_pass_some(it->outline.first, it->n_fitted, shape, it->task->classes.count, archive);
    FOG_PASS(archive, it->sums.n_known);
    it->sums.known = fog_pass_array(archive, it->sums.known, it->sums.n_known, sizeof(double));
    FOG_PASS(archive, it->goal);
    FOG_PASS(archive, it->is_whole);
    FOG_PASS(archive, it->describes);
}

static struct fog_stage **end_of_chain(struct fog_stage **link)
{
    while (*link) {
        link = &(*link)->next;
    }
    return link;
}

static struct fog_shape shape_so_far(struct progress *it)
{
    return it->outline.first ? fog_stage_last(it->outline.first)->out : fog_model_shape(&it->outline);
}

static struct fog_recipe alone(const struct fog_recipe *recipe)
{
    struct fog_recipe stage = *recipe;
    stage.next = NULL;
    return stage;
}

struct fitter {
    struct fog_work *work;
    struct progress progress;
    bool has_replied;
};

/* In place of fog_stage_fit().  Short of a whole model, it replies by itself and ends the training. */
static struct fog_stage *fit_share(void *context, const struct fog_rows *rows, const struct fog_fitting *fitting)
{
    struct fitter *fitter = context;
    struct progress *it = &fitter->progress;
    const struct fog_recipe *recipe = it->training.recipe;
    for (size_t i = 0; i < it->n_fitted; i++) {
        recipe = recipe->next;
    }
    if (!recipe) {
        return it->outline.first;
    }
    struct fog_rows prepared = *rows;
    prepared.shape = shape_so_far(it);
    struct fog_stage **end = end_of_chain(&it->outline.first);
    *end = &(struct fog_stage){0};
    prepared.frame = fog_stage_prepare(it->outline.first, rows->frame, fitting->scratch);

    size_t share = fitter->work->task->number;
    struct fog_fitting own = it->goal == MODEL ? fog_fitting_fork(fitting, share) : *fitting;
    own.sums = it->goal == NEXT_SUMS ? &it->sums : NULL;
    it->sums.is_first = share == 0;
    struct fog_recipe stage = alone(recipe);
    *end = fog_stage_fit(&stage, &prepared, &own);
    if (it->goal == MODEL) {
        return *end ? it->outline.first : NULL;
    }
    struct fog_archive *out = &fitter->work->result;
    if (it->sums.asked) {
        fog_pass_bytes(out, it->sums.asked, it->sums.n_asked * sizeof(double));
    } else if (*end) {
        fog_stage_pass_some(*end, 1, prepared.shape, rows->classes->count, out);
        fog_pass_json(out, fog_describe_findings(&(struct fog_model){.findings = *fitting->findings}));
    }
    fitter->has_replied = it->sums.asked || *end;
    return NULL;
}

bool fog_work_fit(struct fog_work *work, struct fog_error *err)
{
    struct fog_task task = {0};
    struct fitter fitter = {work, .progress.task = &task};
    struct progress *it = &fitter.progress;
    pass_progress(&work->orders, it);
    struct fog_shared_training shared = {it->outline.columns, fit_share, &fitter};
    it->training.shared = it->is_whole ? NULL : &shared;
    struct fog_model *model =
        fog_work_read_share(work, &task, err) ? fog_train(&task, fog_table_all(&task.table), &it->training, err) : NULL;
    if (model) {
        bool describes = it->describes && work->task->number == 0;
        fog_pass_json(&work->result, fog_describe_findings(model));
        fog_pass_json(&work->result, describes ? fog_describe_data(&task, fog_table_all(&task.table)) : NULL);
        fog_pass_model(&work->result, model, err);
    }
    bool ok = model || fitter.has_replied;
    fog_model_free(model);
    fog_task_free(&task);
    fog_arena_free(&it->outline.arena);
    free(it->sums.asked);
    if (ok) {
        fog_work_emit(work, 0);
    }
    return ok;
}

struct driver {
    struct fog_spread_table *spread;
    struct progress progress;
    size_t n_shares;
    struct fog_model **models;
    size_t n_models;
    json_t *findings, *data;
    struct fog_error *err;
};

static bool run_round(struct driver *driver, enum goal goal, size_t n_tasks, fog_reply_handler *handler)
{
    struct fog_round round;
    fog_round_begin(&round, FOG_ROUND_FIT);
    driver->progress.goal = goal;
    pass_progress(&round.orders, &driver->progress);
    return fog_round_run(&round, driver->spread->cluster, fog_tasks_on_shares(n_tasks), handler, driver, driver->err);
}

static void add_sums(void *context, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    struct fog_sums *sums = &((struct driver *)context)->progress.sums;
    sums->join(sums->asked, fog_pass_array(reply, NULL, sums->n_asked, sizeof(double)), sums->n_asked);
}

/* The driver fits the stage to no rows at all.  Each time that it stops for a total, a round gets that. */
static bool fit_from_sums(struct driver *driver, const struct fog_recipe *recipe)
{
    struct progress *it = &driver->progress;
    struct fog_arena scratch = {0}, *arena = &it->outline.arena;
    struct fog_rows none = {shape_so_far(it), .labels = &(uint8_t){0}, &(float){0}, &it->task->classes};
    none.frame.columns = fog_arena_take(&scratch, none.shape.count, sizeof *none.frame.columns);
    for (size_t c = 0; c < none.shape.count; c++) {
        none.frame.columns[c] = none.weights;
    }
    struct fog_recipe stage = alone(recipe);
    struct fog_fitting fitting = {arena, &scratch, it->training.seed, .err = driver->err, .sums = &it->sums};
    struct fog_stage **end = end_of_chain(&it->outline.first);
    while (!(*end = fog_stage_fit(&stage, &none, &fitting)) && it->sums.asked &&
           run_round(driver, NEXT_SUMS, driver->n_shares, add_sums)) {
        fog_sums_settle(&it->sums);
    }
    fog_sums_free(&it->sums);
    fog_arena_free(&scratch);
    return *end;
}

static void add_findings(struct driver *driver, json_t *findings)
{
    json_array_extend(driver->findings, findings);
    json_decref(findings);
}

static void add_step(void *context, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    struct progress *it = &((struct driver *)context)->progress;
    reply->arena = &it->outline.arena;
    struct fog_stage *step = fog_stage_pass_some(NULL, 1, shape_so_far(it), it->task->classes.count, reply);
    *end_of_chain(&it->outline.first) = step;
    add_findings(context, fog_pass_json(reply, NULL));
}

static void add_model(void *context, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    struct driver *driver = context;
    json_t *findings = fog_pass_json(reply, NULL), *data = fog_pass_json(reply, NULL);
    if (driver->n_models == 0) {
        add_findings(driver, json_incref(findings));
        driver->data = json_incref(data);
    }
    json_decref(findings);
    json_decref(data);
    driver->models = fog_resize(driver->models, driver->n_models + 1, sizeof(struct fog_model *));
    driver->models[driver->n_models] = fog_pass_model(reply, NULL, driver->err);
    driver->n_models += fog_archive_check(reply, driver->models[driver->n_models] != NULL);
}

/* Has the first share make a model of the fitted stages, with a threshold and a profile that suit them. */
static struct fog_model *finish_on_first_share(struct driver *driver)
{
    return run_round(driver, MODEL, 1, add_model) ? driver->models[--driver->n_models] : NULL;
}

static struct fog_model *merge_voters(struct driver *driver)
{
    struct progress *it = &driver->progress;
    struct fog_stage **learners = fog_arena_take(&it->outline.arena, driver->n_models, sizeof(struct fog_stage *));
    for (size_t m = 0; m < driver->n_models; m++) {
        learners[m] = (struct fog_stage *)fog_stage_last(driver->models[m]->first);
    }
    *end_of_chain(&it->outline.first) = fog_vote_of(learners, driver->n_models, &it->outline.arena);
    it->n_fitted++;
    fog_model_find_inputs(&it->outline);
    struct fog_model merged = *driver->models[0];
    if (it->training.false_alarms > 0 || it->outline.n_inputs != merged.n_inputs) {
        return finish_on_first_share(driver);
    }
    merged.first = it->outline.first;
    struct fog_buffer file = {0};
    fog_model_to_bytes(&merged, &file);
    struct fog_model *model = fog_model_from_bytes(file.bytes, file.size, "the merged model", driver->err);
    fog_buffer_free(&file);
    return model;
}

static struct fog_model *fit_stages(struct driver *driver, size_t n_voters)
{
    struct progress *it = &driver->progress;
    for (const struct fog_recipe *recipe = it->training.recipe; recipe; recipe = recipe->next, it->n_fitted++) {
        if (!fog_is_summed(recipe) && !recipe->next) {
            return run_round(driver, MODEL, n_voters, add_model) ? merge_voters(driver) : NULL;
        }
        if (!(fog_is_summed(recipe) ? fit_from_sums(driver, recipe) : run_round(driver, NEXT_STEP, 1, add_step))) {
            return NULL;
        }
    }
    return finish_on_first_share(driver);
}

static size_t choose_columns(struct fog_task *task, bool keeps_all)
{
    size_t n_features = 0;
    for (size_t c = 0; c < task->table.n_columns; c++) {
        n_features += !task->left_out[c];
        if (task->left_out[c] && c != task->target && c != task->weight && !keeps_all) {
            task->table.columns[c].reading = FOG_READ_NOTHING;
        }
    }
    return n_features;
}

static bool needs_every_share(const struct fog_recipe *recipe)
{
    return recipe && ((fog_is_summed(recipe) && (recipe->n_members || recipe->method->state_size)) ||
                      needs_every_share(recipe->next));
}

static struct fog_model *train(struct driver *driver, size_t n_voters)
{
    struct progress *it = &driver->progress;
    struct fog_spread_table *spread = driver->spread;
    it->training.remember_rows &= it->is_whole;
    if (!it->is_whole &&
        !(it->outline.columns = fog_spread_encodings(spread, it->task, &it->outline.n_columns, driver->err))) {
        return NULL;
    }
    size_t n_kept = needs_every_share(it->training.recipe) ? driver->n_shares : n_voters;
    if (!fog_spread_deal(spread, driver->n_shares, n_kept, it->training.seed, driver->err)) {
        return NULL;
    }
    return it->is_whole ? finish_on_first_share(driver) : fit_stages(driver, n_voters);
}

static void tell(struct fog_model *model, const struct driver *driver, json_t *facts)
{
    uint64_t n_rows = driver->spread->n_rows, used = driver->n_models ? 0 : n_rows;
    for (size_t m = 0; m < driver->n_models; m++) {
        used += driver->models[m]->training_rows;
    }
    if (driver->progress.is_whole) {
        fog_note("one worker holds all the rows, so the model is that of one machine");
    } else {
        model->training_rows = FOG_MIN(used, FOG_MOST_ROWS);
        fog_note("%zu shares of about %" PRIu64 " rows, whose %s", driver->n_shares, n_rows / driver->n_shares,
                 driver->n_models ? "models vote" : "sums are added");
    }
    uint64_t unused = driver->n_models && driver->n_models < driver->n_shares ? n_rows - used : 0;
    if (unused) {
        fog_warn("%" PRIu64 " of %" PRIu64
                 " rows were left unused by the %zu voters; raise --voters or --worker-memory",
                 unused, n_rows, driver->n_models);
    }
    json_object_update_new(facts, json_pack("{sO sI sI sI}", "findings", driver->findings, "shares",
                                            (json_int_t)driver->n_shares, "voters", (json_int_t)driver->n_models,
                                            "unused_rows", (json_int_t)unused));
}

struct fog_model *fog_spread_train(struct fog_spread_table *spread, struct fog_task *task,
                                   const struct fog_training *training, json_t *facts, json_t **data,
                                   struct fog_error *err)
{
    size_t n_features = choose_columns(task, data != NULL);
    /* A table that cannot be learned from goes to one worker, which says why. */
    bool is_hopeless = !n_features || task->classes.count < 2;
    struct driver driver = {spread,
                            {task, *training, .describes = data != NULL},
                            fog_shares_needed(spread, n_features),
                            .findings = json_array(),
                            .err = err};
    driver.progress.is_whole = driver.n_shares == 1 || is_hopeless;
    struct fog_model *model = train(&driver, is_hopeless ? 1 : FOG_MIN(driver.n_shares, spread->cluster->voters));
    if (model) {
        tell(model, &driver, facts);
    }
    if (model && data) {
        *data = json_incref(driver.data);
    }
    for (size_t m = 0; m < driver.n_models; m++) {
        fog_model_free(driver.models[m]);
    }
    free(driver.models);
    json_decref(driver.findings);
    json_decref(driver.data);
    fog_arena_free(&driver.progress.outline.arena);
    return model;
}
