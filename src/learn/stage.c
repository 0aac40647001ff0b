#include "learn/stage.h"

#include "base/hash.h"

const struct fog_method *const fog_methods[] = {
#define FOG_METHOD(name) &fog_method_##name,
#include "learn/methods.def"
    NULL};

const struct fog_method *fog_method_find(const char *name)
{
    const struct fog_method *const *method = fog_methods;
    while (*method && strcmp((*method)->name, name) != 0) {
        method++;
    }
    return *method;
}

static struct fog_stage *new_stage(const struct fog_method *method, struct fog_shape in, size_t n_classes,
                                   struct fog_arena *arena)
{
    struct fog_stage stage = {method, fog_arena_alloc(arena, 1, method->state_size), .in = in, .out = in,
                              .n_classes = n_classes};
    return fog_arena_copy(arena, &stage, 1, sizeof stage);
}

static struct fog_frame apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch)
{
    const float **columns = fog_arena_alloc(scratch, stage->out.count, sizeof *columns);
    stage->method->apply(stage, in, scratch, columns);
    return (struct fog_frame){columns, in.n_rows};
}

struct fog_stage *fog_stage_fit(const struct fog_recipe *recipe, const struct fog_rows *rows,
                                const struct fog_fitting *fitting)
{
    struct fog_arena before = *fitting->scratch;
    struct fog_rows current = *rows;
    struct fog_stage *first = NULL, **link = &first;
    for (; recipe; recipe = recipe->next) {
        struct fog_stage *stage = *link =
            new_stage(recipe->method, current.shape, rows->classes->count, fitting->arena);
        if (!stage->method->fit(stage, recipe, &current, fitting)) {
            first = NULL;
            break;
        }
        if (recipe->next) {
            current.frame = apply(stage, current.frame, fitting->scratch);
            current.shape = stage->out;
        }
        link = &stage->next;
    }
    fog_arena_rewind(fitting->scratch, before);
    return first;
}

struct fog_fitting fog_fitting_fork(const struct fog_fitting *fitting, size_t index)
{
    struct fog_fitting fork = *fitting;
    fork.seed = fog_hash_number(fog_hash_number(fitting->seed) + index);
    return fork;
}

void fog_fitting_note(const struct fog_fitting *fitting, struct fog_finding finding)
{
    struct fog_finding **link = fitting->findings;
    if (!link) {
        return;
    }
    while (*link) {
        link = &(*link)->next;
    }
    finding.values = fog_arena_copy(fitting->arena, finding.values, finding.count, sizeof *finding.values);
    if (finding.names) {
        finding.names = fog_arena_copy(fitting->arena, finding.names, finding.count, sizeof *finding.names);
    }
    *link = fog_arena_copy(fitting->arena, &finding, 1, sizeof finding);
}

const struct fog_stage *fog_stage_last(const struct fog_stage *first)
{
    while (first->next) {
        first = first->next;
    }
    return first;
}

struct fog_frame fog_stage_prepare(const struct fog_stage *first, struct fog_frame in, struct fog_arena *scratch)
{
    for (const struct fog_stage *stage = first; stage->next; stage = stage->next) {
        in = apply(stage, in, scratch);
    }
    return in;
}

void fog_stage_score(const struct fog_stage *first, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    struct fog_arena before = *scratch;
    const struct fog_stage *learner = fog_stage_last(first);
    learner->method->score(learner, fog_stage_prepare(first, in, scratch), scratch, probs);
    fog_arena_rewind(scratch, before);
}

/* Writes the probabilities of those rows one after another. */
static void score_subset(const struct fog_stage *first, struct fog_frame in, struct fog_subset rows, float *probs)
{
#pragma omp parallel if (rows.count > FOG_BATCH_ROWS)
    {
        struct fog_arena scratch = {0};
#pragma omp for schedule(dynamic)
        for (size_t at = 0; at < rows.count; at += FOG_BATCH_ROWS) {
            size_t count = FOG_MIN(FOG_BATCH_ROWS, rows.count - at), n_columns = first->in.count;
            struct fog_frame batch =
                rows.indexes ? fog_frame_pick(in, n_columns, (struct fog_subset){rows.indexes + at, count}, &scratch)
                             : fog_frame_slice(in, n_columns, at, count, &scratch);
            fog_stage_score(first, batch, &scratch, probs + at * first->n_classes);
            fog_arena_rewind(&scratch, (struct fog_arena){0});
        }
        fog_arena_free(&scratch);
    }
}

static void score_each_once(const struct fog_stage *first, struct fog_frame in, float *probs)
{
    struct fog_arena scratch = {0};
    const uint32_t *firsts = fog_frame_first_copies(in, first->in.count, &scratch);
    uint32_t *distinct = fog_arena_take(&scratch, in.n_rows, sizeof *distinct);
    uint32_t *places = fog_arena_take(&scratch, in.n_rows, sizeof *places);
    size_t count = 0, n_classes = first->n_classes;
    for (size_t row = 0; row < in.n_rows; row++) {
        distinct[count] = row;
        places[row] = count;
        count += firsts[row] == row;
    }
    score_subset(first, in, (struct fog_subset){count < in.n_rows ? distinct : NULL, count}, probs);
    for (size_t row = in.n_rows; row-- > 0;) { /* From the end, since no row's result lies after it. */
        memmove(probs + row * n_classes, probs + places[firsts[row]] * n_classes, n_classes * sizeof *probs);
    }
    fog_arena_free(&scratch);
}

static bool is_slow(const struct fog_stage *first)
{
    const struct fog_stage *learner = fog_stage_last(first);
    bool slow = learner->method->is_slow;
    for (size_t m = 0; m < learner->n_members; m++) {
        slow |= is_slow(learner->members[m]);
    }
    return slow;
}

float *fog_stage_score_all(const struct fog_stage *first, struct fog_frame in, struct fog_arena *arena)
{
    float *probs = fog_arena_take(arena, in.n_rows * first->n_classes, sizeof *probs);
    if (is_slow(first)) {
        score_each_once(first, in, probs);
    } else {
        score_subset(first, in, (struct fog_subset){NULL, in.n_rows}, probs);
    }
    return probs;
}

void fog_stage_mark_sources(const struct fog_stage *first, bool *read)
{
    bool scores = fog_stage_last(first)->method->score; /* A chain that only selects is never run again. */
    for (const struct fog_stage *stage = first; stage; stage = stage->next) {
        for (size_t i = 0; i < stage->n_members; i++) {
            fog_stage_mark_sources(stage->members[i], read);
        }
        bool reads_all = (scores && stage->method->mixes_columns) || (!stage->next && !stage->n_members);
        for (size_t c = 0; reads_all && c < stage->out.count; c++) {
            if (stage->out.fields[c].source != FOG_NONE) {
                read[stage->out.fields[c].source] = true;
            }
        }
    }
}

struct fog_stage *fog_stage_pass_some(struct fog_stage *first, size_t most, struct fog_shape in, size_t n_classes,
                                      struct fog_archive *archive)
{
    fog_archive_check(archive, ++archive->depth <= FOG_MOST_NESTING + 1);
    for (struct fog_stage **link = &first; most-- && !archive->damaged; link = &(*link)->next) {
        const char *name = *link ? (*link)->method->name : "";
        fog_archive_text(archive, &name);
        const struct fog_method *method = fog_method_find(name);
        if (!fog_archive_check(archive, method && in.count)) {
            break;
        }
        if (!*link) {
            *link = new_stage(method, in, n_classes, archive->arena);
        }
        method->pass(*link, archive);
        in = (*link)->out;
        if (method->score) {
            break;
        }
    }
    archive->depth--;
    return first;
}

struct fog_stage *fog_stage_pass(struct fog_stage *first, struct fog_shape in, size_t n_classes,
                                 struct fog_archive *archive)
{
    return fog_stage_pass_some(first, SIZE_MAX, in, n_classes, archive);
}

void fog_stage_pass_members(struct fog_stage *stage, size_t n_classes, struct fog_archive *archive)
{
    fog_archive_length(archive, &stage->n_members);
    fog_archive_check(archive, stage->n_members > 0);
    stage->members = fog_archive_room(archive, stage->members, stage->n_members, sizeof(struct fog_stage *));
    for (size_t m = 0; m < stage->n_members; m++) {
        stage->members[m] = fog_stage_pass(stage->members[m], stage->in, n_classes, archive);
    }
}
