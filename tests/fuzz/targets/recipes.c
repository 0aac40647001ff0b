/* Recipes and grids of them.  A recipe that is written out in full parses to the same. */
#include "fuzz.h"
#include "learn/recipe.h"

static bool write_in_full(const char *text, enum fog_recipe_end end, struct fog_buffer *out)
{
    struct fog_error err;
    struct fog_arena arena = {0};
    const struct fog_recipe *recipe = fog_recipe_parse(text, end, &arena, &err);
    fog_recipe_write(recipe, out);
    fog_arena_free(&arena);
    return recipe;
}

void fuzz(struct fog_cursor input)
{
    struct fog_error err;
    struct fog_words texts = {0};
    fog_recipe_expand(as_text(input), 4, &texts, &err);
    for (size_t i = 0; i < 2 * texts.count; i++) {
        struct fog_buffer once = {0}, twice = {0};
        if (write_in_full(texts.items[i / 2], i % 2, &once)) {
            REQUIRE(write_in_full(fog_buffer_text(&once), i % 2, &twice));
            REQUIRE(strcmp(fog_buffer_text(&once), fog_buffer_text(&twice)) == 0);
        }
        fog_buffer_free(&once);
        fog_buffer_free(&twice);
    }
    fog_words_free(&texts);
}
