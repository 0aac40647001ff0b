/* The recipe language: steps joined by '|', ending in a learner, as in
 *
 *     minmax | bpso(max=9) | stack(c45, forest(trees=200), boost, meta=boost)
 */
#pragma once

#include "learn/method.h"

struct fog_named_recipe {
    const char *name, *text;
};

extern const struct fog_named_recipe fog_named_recipes[]; /* Ends with a NULL name. */

enum fog_recipe_end { FOG_ENDS_IN_LEARNER, FOG_ENDS_IN_SELECTOR };

/* Returns the recipe, in 'arena', or NULL with an error that points at the place. */
const struct fog_recipe *fog_recipe_parse(const char *text, enum fog_recipe_end end, struct fog_arena *arena,
                                          struct fog_error *err);
/* Adds the recipe with every option spelt out.  That text parses to the same recipe. */
void fog_recipe_write(const struct fog_recipe *recipe, struct fog_buffer *out);
/* Adds the method with its default options, for the help. */
void fog_method_write(const struct fog_method *method, struct fog_buffer *out);

/* Adds to 'out' each text that a grid such as mlp(hidden={100,200}) stands for.  Fails past 'most' of them. */
bool fog_recipe_expand(const char *text, size_t most, struct fog_words *out, struct fog_error *err);
