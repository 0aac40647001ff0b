/* Picking columns: by name, and by rank. */
#include "learn/steps/choice.h"

#include "base/text.h"
#include "learn/stage.h"
#include "learn/steps/ranking.h"

static void set_shape(struct fog_stage *stage, struct fog_arena *arena)
{
    const struct fog_choice *choice = stage->state;
    struct fog_field *fields = fog_arena_take(arena, choice->count, sizeof *fields);
    for (size_t i = 0; i < choice->count; i++) {
        fields[i] = stage->in.fields[choice->columns[i]];
    }
    stage->out = (struct fog_shape){fields, choice->count};
}

void fog_choice_set(struct fog_stage *stage, const bool *chosen, struct fog_arena *arena)
{
    struct fog_choice *choice = stage->state;
    choice->columns = fog_arena_take(arena, stage->in.count, sizeof *choice->columns);
    for (size_t c = 0; c < stage->in.count; c++) {
        choice->columns[choice->count] = c;
        choice->count += chosen[c];
    }
    set_shape(stage, arena);
}

void fog_choice_pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct fog_choice *choice = stage->state;
    fog_archive_count(archive, &choice->count, stage->in.count);
    choice->columns = fog_archive_words(archive, choice->columns, choice->count);
    for (size_t i = 0; i < choice->count && !archive->damaged; i++) {
        fog_archive_check(archive, choice->columns[i] < stage->in.count);
    }
    if (fog_archive_loading(archive) && !archive->damaged) {
        set_shape(stage, archive->arena);
    }
}

void fog_choice_apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out)
{
    (void)scratch;
    const struct fog_choice *choice = stage->state;
    for (size_t i = 0; i < choice->count; i++) {
        out[i] = in.columns[choice->columns[i]];
    }
}

static bool fit_keep(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                     const struct fog_fitting *fitting)
{
    bool *chosen = fog_arena_alloc(fitting->scratch, rows->shape.count, sizeof *chosen);
    for (size_t w = 0; w < recipe->n_words; w++) {
        struct fog_suggestion nearest = {.typed = fog_span_of(recipe->words[w])};
        size_t found = FOG_NONE;
        for (size_t c = rows->shape.count; c-- > 0;) {
            found = fog_text_same_name(nearest.typed, fog_span_of(rows->shape.fields[c].name)) ? c : found;
            fog_suggestion_offer(&nearest, rows->shape.fields[c].name);
        }
        if (found == FOG_NONE) {
            return fog_fail(fitting->err, "keep: no feature is named '%s'%s", recipe->words[w], nearest.hint);
        }
        chosen[found] = true;
    }
    fog_choice_set(stage, chosen, fitting->arena);
    return recipe->n_words || fog_fail(fitting->err, "keep: name the columns, as in keep(duration, count)");
}

static bool fit_best(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                     const struct fog_fitting *fitting)
{
    uint32_t *order;
    struct fog_finding ranking =
        fog_rank_columns(rows, stage->method == &fog_method_gainratio, &order, fitting->scratch);
    fog_fitting_note(fitting, ranking);
    bool *chosen = fog_arena_alloc(fitting->scratch, ranking.count, sizeof *chosen);
    for (size_t i = 0; i < FOG_MIN(ranking.count, (size_t)recipe->options[0]); i++) {
        chosen[order[i]] = true;
    }
    fog_choice_set(stage, chosen, fitting->arena);
    return true;
}

const struct fog_method fog_method_keep = {
    .name = "keep",
    .kind = FOG_STEP,
    .summary = "only these columns; keep(a, b) says the same",
    .options = {{"columns", .kind = FOG_OPTION_WORDS}},
    .is_summed = true,
    .fit = fit_keep,
    FOG_CHOICE_MEMBERS,
};

const struct fog_method fog_method_gainratio = {
    .name = "gainratio",
    .kind = FOG_SELECTOR,
    .summary = "the k columns with the highest gain ratio, those of at least average gain first",
    .options = {FOG_WHOLE("k", 25, 1, FOG_MOST_COLUMNS)},
    .fit = fit_best,
    FOG_CHOICE_MEMBERS,
};

const struct fog_method fog_method_infogain = {
    .name = "infogain",
    .kind = FOG_SELECTOR,
    .summary = "the k columns with the highest information gain",
    .options = {FOG_WHOLE("k", 25, 1, FOG_MOST_COLUMNS)},
    .fit = fit_best,
    FOG_CHOICE_MEMBERS,
};
