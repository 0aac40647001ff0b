/* Steps that turn categories into numbers.  They learn nothing: the model has already numbered the categories. */
#include "learn/method.h"

static void set_shape(struct fog_stage *stage, struct fog_arena *arena)
{
    bool onehot = stage->method == &fog_method_onehot;
    size_t count = 0;
    for (size_t c = 0; c < stage->in.count; c++) {
        count += onehot ? FOG_MAX(stage->in.fields[c].levels, 1) : 1;
    }
    struct fog_field *fields = fog_arena_take(arena, count, sizeof *fields), *next = fields;
    struct fog_buffer name = {0};
    for (const struct fog_field *field = stage->in.fields; field < stage->in.fields + stage->in.count; field++) {
        for (size_t level = 0; onehot && level < field->levels; level++, name.size = 0) {
            fog_buffer_printf(&name, "%s#%zu", field->name, level + 1);
            *next++ = (struct fog_field){fog_arena_text(arena, name.bytes, name.size), 0, field->source, true};
        }
        if (!onehot || !field->levels) {
            *next++ = (struct fog_field){field->name, 0, field->source, field->scaled && !field->levels};
        }
    }
    fog_buffer_free(&name);
    stage->out = (struct fog_shape){fields, count};
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    (void)recipe;
    (void)rows;
    set_shape(stage, fitting->arena);
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    if (fog_archive_loading(archive)) {
        set_shape(stage, archive->arena);
    }
}

static void apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out)
{
    for (size_t c = 0; c < stage->in.count; c++) {
        size_t levels = stage->method == &fog_method_onehot ? stage->in.fields[c].levels : 0;
        if (!levels) {
            *out++ = in.columns[c];
        }
        for (size_t level = 0; level < levels; level++) {
            float *flags = in.columns[c] ? fog_arena_take(scratch, in.n_rows, sizeof *flags) : NULL;
            for (size_t i = 0; flags && i < in.n_rows; i++) {
                flags[i] = in.columns[c][i] == (float)level ? 1 : 0;
            }
            *out++ = flags;
        }
    }
}

const struct fog_method fog_method_ordinal = {
    "ordinal",    FOG_STEP,      "each category to its rank by frequency, from 0", .is_summed = true, .fit = fit,
    .pass = pass, .apply = apply};
const struct fog_method fog_method_onehot = {
    "onehot",     FOG_STEP,      "each category to a column of 0 or 1 for each value", .is_summed = true, .fit = fit,
    .pass = pass, .apply = apply};
