#include "learn/amendments.h"

#include "learn/model.h"

static bool covers(const struct fog_amendment *amendment, const float *const *inputs, size_t row)
{
    for (size_t i = 0; i < amendment->n_conditions; i++) {
        if (!fog_condition_holds(&amendment->conditions[i], inputs[amendment->conditions[i].input][row])) {
            return false;
        }
    }
    return true;
}

const struct fog_amendment *fog_amendment_for(const struct fog_model *model, const float *const *inputs, size_t row)
{
    for (size_t i = model->amendments.count; i-- > 0;) {
        if (covers(&model->amendments.items[i], inputs, row)) {
            return &model->amendments.items[i];
        }
    }
    return NULL;
}

static void amend(const struct fog_amendment *amendment, const struct fog_classes *classes, float *probs)
{
    float benign = amendment->takes_benign || amendment->class == classes->benign ? 0 : probs[classes->benign];
    memset(probs, 0, classes->count * sizeof *probs);
    probs[classes->benign] = benign;
    probs[amendment->class] = 1 - benign;
}

void fog_amendments_apply(const struct fog_model *model, const float *const *inputs, size_t n_rows,
                          const float *trained, float *probs)
{
    size_t n_trained = model->first->n_classes, n_classes = model->classes.count;
    for (size_t row = n_rows; row-- > 0;) { /* From the end, since rows may widen in place. */
        float *own = memmove(probs + row * n_classes, trained + row * n_trained, n_trained * sizeof *probs);
        memset(own + n_trained, 0, (n_classes - n_trained) * sizeof *probs);
        const struct fog_amendment *amendment = fog_amendment_for(model, inputs, row);
        if (amendment) {
            amend(amendment, &model->classes, own);
        }
    }
}

void fog_amendments_add(struct fog_model *model, const struct fog_amendment *amendment)
{
    struct fog_amendments *all = &model->amendments;
    if ((all->count & (all->count - 1)) == 0) { /* Room doubles at each power of two. */
        struct fog_amendment *items = fog_arena_take(&model->arena, 2 * all->count + 1, sizeof *items);
        for (size_t i = 0; i < all->count; i++) {
            items[i] = all->items[i];
        }
        all->items = items;
    }
    all->items[all->count] = *amendment;
    all->items[all->count++].conditions =
        fog_arena_copy(&model->arena, amendment->conditions, amendment->n_conditions, sizeof *amendment->conditions);
}

void fog_amendments_clear(struct fog_model *model)
{
    model->amendments = (struct fog_amendments){0};
    model->classes.count = model->first->n_classes;
}

static void pass_amendment(const struct fog_model *model, struct fog_amendment *amendment, struct fog_archive *archive)
{
    fog_archive_count(archive, &amendment->class, model->classes.count - 1);
    fog_archive_flag(archive, &amendment->takes_benign);
    fog_archive_length(archive, &amendment->n_conditions);
    amendment->conditions =
        fog_archive_room(archive, amendment->conditions, amendment->n_conditions, sizeof *amendment->conditions);
    for (size_t i = 0; i < amendment->n_conditions && !archive->damaged; i++) {
        struct fog_condition *condition = &amendment->conditions[i];
        fog_archive_count(archive, &condition->input, FOG_MOST_COLUMNS);
        fog_archive_check(archive, condition->input < model->n_inputs);
        fog_archive_float(archive, &condition->low);
        fog_archive_float(archive, &condition->high);
        fog_archive_flag(archive, &condition->takes_missing);
    }
}

void fog_amendments_pass(struct fog_model *model, struct fog_archive *archive)
{
    struct fog_amendments *all = &model->amendments;
    if (archive->damaged || !(fog_archive_loading(archive) ? archive->in.left : all->count)) {
        return;
    }
    size_t n_trained = model->first->n_classes, n_added = model->classes.count - n_trained;
    fog_archive_count(archive, &n_added, FOG_MOST_CLASSES - n_trained);
    model->classes.count = n_trained + n_added;
    for (size_t k = n_trained; k < model->classes.count; k++) {
        fog_archive_text(archive, &model->classes.names[k]);
    }
    fog_archive_length(archive, &all->count);
    fog_archive_check(archive, all->count && model->classes.benign != FOG_NONE);
    /* With the room that fog_amendments_add() counts on. */
    all->items = fog_archive_room(archive, all->items, 2 * all->count, sizeof *all->items);
    for (size_t i = 0; i < all->count && !archive->damaged; i++) {
        pass_amendment(model, &all->items[i], archive);
    }
}
