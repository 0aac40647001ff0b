#include "learn/recipe.h"

#include <ctype.h>

#include "base/text.h"

const struct fog_named_recipe fog_named_recipes[] = {
    {"default", "boost(rounds=140, depth=10, columns=0.4, l2=0.3, balance=0.2, share=0.25)"},
    {"salma", "keep(duration, protocol_type, src_bytes, dst_bytes, count, srv_count) | log | zscore | "
              "cascade(elm(hidden=2000, c=64))"},
    {"fogstack", "gainratio(25) | stack(forest, mlp, meta=tree(depth=8, min_leaf=20))"},
    {"sem", "minmax | bpso | stack(c45, forest, boost, meta=boost(rounds=30, depth=3))"},
    {"cyborg", "qidi | csom | rmml"},
    {"sdem", "vote(xception, bilstm(layers=3, hidden=300))"},
    {0},
};

enum { MOST_GRIDS = 64 };

struct parser {
    const char *text, *at;
    size_t depth;
    struct fog_arena *arena;
    struct fog_error *err;
};

/* Adds the text and a caret to the error that has just been set. */
static bool point_at(const struct parser *parser, const char *place)
{
    struct fog_error cause = *parser->err;
    const char *shown = place - parser->text > 200 ? place - 100 : parser->text;
    fog_error_set(parser->err, "%s\n  %.300s\n  %*s^", cause.message, shown, (int)(place - shown), "");
    return false;
}

#define FAIL(parser, place, ...) (fog_error_set((parser)->err, __VA_ARGS__), point_at(parser, place), false)

static char peek(struct parser *parser)
{
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool take(struct parser *parser, char mark)
{
    bool there = peek(parser) == mark;
    parser->at += there;
    return there;
}

static const char *take_name(struct parser *parser)
{
    peek(parser);
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_') {
        parser->at++;
    }
    return fog_arena_text(parser->arena, start, (size_t)(parser->at - start));
}

static bool take_word(struct parser *parser, struct fog_recipe *recipe)
{
    char quote = peek(parser);
    bool quoted = quote == '"' || quote == '\'';
    const char *start = parser->at + quoted, *end = quoted ? strchr(start, quote) : start + strcspn(start, ",)]");
    if (!end || end == start) {
        return FAIL(parser, parser->at, end ? "expected a name" : "this quote is never closed");
    }
    struct fog_span word = fog_span_trim((struct fog_span){start, (size_t)(end - start)});
    if (!word.size || (!quoted && strchr("\"'", *word.bytes))) {
        return FAIL(parser, parser->at, "expected a name");
    }
    if (!recipe->words) {
        recipe->words = fog_arena_take(parser->arena, strlen(start), sizeof *recipe->words);
    }
    recipe->words[recipe->n_words++] = fog_arena_text(parser->arena, word.bytes, word.size);
    parser->at = end + quoted;
    return true;
}

static bool take_words(struct parser *parser, struct fog_recipe *recipe)
{
    if (!take(parser, '[')) {
        return take_word(parser, recipe);
    }
    while (!take(parser, ']')) {
        if (!take_word(parser, recipe)) {
            return false;
        }
        if (!take(parser, ',') && peek(parser) != ']') {
            return FAIL(parser, parser->at, "expected ',' or ']'");
        }
    }
    return true;
}

static bool take_number(struct parser *parser, const struct fog_option *option, double *value)
{
    char *end;
    const char *start = parser->at;
    *value = strtod(start, &end);
    bool whole = option->kind == FOG_OPTION_WHOLE;
    if (end == start || !(*value >= option->least && *value <= option->most) || (whole && *value != floor(*value))) {
        return FAIL(parser, start, "'%s' takes a %snumber from %.10g to %.10g%s", option->name, whole ? "whole " : "",
                    option->least, option->most, *start == '{' ? "; only 'compare' expands a grid" : "");
    }
    parser->at = end;
    return true;
}

static bool take_choice(struct parser *parser, const struct fog_option *option, double *value)
{
    const char *start = parser->at, *name = take_name(parser), *list = option->text;
    *value = 0;
    for (struct fog_span choice; fog_span_next_item(&list, &choice); ++*value) {
        if (fog_text_same_name(choice, fog_span_of(name))) {
            return true;
        }
    }
    return FAIL(parser, start, "'%s' is one of: %s", option->name, option->text);
}

static struct fog_recipe *take_chain(struct parser *parser, enum fog_recipe_end end);

static const struct fog_recipe *parse_within(const struct parser *outer, const char *text)
{
    struct parser inner = {text, text, outer->depth, outer->arena, outer->err};
    return take_chain(&inner, FOG_ENDS_IN_LEARNER);
}

static bool take_value(struct parser *parser, struct fog_recipe *recipe, size_t index, const struct fog_recipe **last)
{
    const struct fog_option *option = &recipe->method->options[index];
    peek(parser);
    switch (option->kind) {
    case FOG_OPTION_CHOICE:
        return take_choice(parser, option, &recipe->options[index]);
    case FOG_OPTION_WORDS:
        return take_words(parser, recipe);
    case FOG_OPTION_RECIPE:
        *last = take_chain(parser, FOG_ENDS_IN_LEARNER);
        return *last != NULL;
    default:
        return take_number(parser, option, &recipe->options[index]);
    }
}

static bool take_argument(struct parser *parser, struct fog_recipe *recipe, const struct fog_recipe **last, bool first)
{
    const struct fog_method *method = recipe->method;
    peek(parser);
    const char *start = parser->at, *name = take_name(parser);
    if (take(parser, '=')) {
        struct fog_suggestion nearest = {.typed = fog_span_of(name)};
        for (size_t i = 0; method->options[i].name; i++) {
            if (strcmp(name, method->options[i].name) == 0) {
                return take_value(parser, recipe, i, last);
            }
            fog_suggestion_offer(&nearest, method->options[i].name);
        }
        return FAIL(parser, start, "'%s' has no option '%s'%s", method->name, name, nearest.hint);
    }
    parser->at = start;
    if (recipe->n_members < method->most_members) {
        recipe->members[recipe->n_members] = take_chain(parser, FOG_ENDS_IN_LEARNER);
        return recipe->members[recipe->n_members++] != NULL;
    }
    if (method->most_members) {
        return FAIL(parser, start, "'%s' takes no more than %zu recipe(s)", method->name, method->most_members);
    }
    if (!method->options[0].name || !(first || method->options[0].kind == FOG_OPTION_WORDS)) {
        return FAIL(parser, start, method->options[0].name ? "expected option=value" : "this takes no options");
    }
    return take_value(parser, recipe, 0, last);
}

static bool take_arguments(struct parser *parser, struct fog_recipe *recipe, const char *start)
{
    const struct fog_method *method = recipe->method;
    const struct fog_recipe *last = NULL;
    recipe->members = fog_arena_alloc(parser->arena, method->most_members + 1, sizeof(struct fog_recipe *));
    for (size_t i = 0; method->options[i].name; i++) {
        recipe->options[i] = method->options[i].usual;
        last = method->options[i].kind == FOG_OPTION_RECIPE ? parse_within(parser, method->options[i].text) : last;
    }
    for (bool open = take(parser, '('), first = true; open && !take(parser, ')'); first = false) {
        if (!take_argument(parser, recipe, &last, first)) {
            return false;
        }
        if (!take(parser, ',') && peek(parser) != ')') {
            return FAIL(parser, parser->at, "expected ',' or ')'");
        }
    }
    if (method->most_members && !recipe->n_members) {
        return FAIL(parser, start, "'%s' needs a recipe to work on, as in %s(tree)", method->name, method->name);
    }
    recipe->members[recipe->n_members] = last;
    recipe->n_members += last != NULL;
    return true;
}

/* One method, or the chain that a name stands for. */
static struct fog_recipe *take_link(struct parser *parser)
{
    peek(parser);
    const char *start = parser->at, *name = take_name(parser);
    struct fog_suggestion nearest = {.typed = fog_span_of(name)};
    for (const struct fog_named_recipe *named = fog_named_recipes; named->name; named++) {
        if (strcmp(name, named->name) == 0) {
            bool bare = peek(parser) != '(' ||
                        FAIL(parser, parser->at, "'%s' takes no options; write it out: %s", name, named->text);
            return bare ? (struct fog_recipe *)parse_within(parser, named->text) : NULL;
        }
        fog_suggestion_offer(&nearest, named->name);
    }
    struct fog_recipe *recipe = fog_arena_alloc(parser->arena, 1, sizeof *recipe);
    recipe->method = fog_method_find(name);
    for (size_t i = 0; fog_methods[i]; i++) {
        fog_suggestion_offer(&nearest, fog_methods[i]->name);
    }
    bool ok = !*name            ? FAIL(parser, start, "expected a step or a learner")
              : !recipe->method ? FAIL(parser, start, "no step, learner or recipe is named '%s'%s", name, nearest.hint)
                                : take_arguments(parser, recipe, start);
    return ok ? recipe : NULL;
}

static bool check_link(struct parser *parser, const struct fog_method *method, bool last, enum fog_recipe_end end)
{
    if (!last) {
        return !method->score || FAIL(parser, parser->at - 1, "nothing can follow the learner '%s'", method->name);
    }
    if (end == FOG_ENDS_IN_SELECTOR) {
        return method->kind == FOG_SELECTOR ||
               FAIL(parser, parser->at, "this must end in a selector, such as gainratio(10) or bpso");
    }
    return method->score || FAIL(parser, parser->at, "a recipe ends in a learner, as in '%s | boost'", method->name);
}

static struct fog_recipe *take_chain(struct parser *parser, enum fog_recipe_end end)
{
    bool ok = ++parser->depth <= FOG_MOST_NESTING ||
              FAIL(parser, parser->at, "recipes nest deeper than the limit of %d", FOG_MOST_NESTING);
    struct fog_recipe *first = ok ? take_link(parser) : NULL;
    for (struct fog_recipe *link = first; link; link = (struct fog_recipe *)link->next) {
        if (link->next) {
            continue;
        }
        bool last = !take(parser, '|');
        if (!check_link(parser, link->method, last, end) || (!last && !(link->next = take_link(parser)))) {
            return NULL;
        }
    }
    parser->depth--;
    return first;
}

const struct fog_recipe *fog_recipe_parse(const char *text, enum fog_recipe_end end, struct fog_arena *arena,
                                          struct fog_error *err)
{
    struct parser parser = {text, text, 0, arena, err};
    const struct fog_recipe *recipe = take_chain(&parser, end);
    return recipe && (!peek(&parser) || FAIL(&parser, parser.at, "expected '|' or the end")) ? recipe : NULL;
}

static void write_words(const struct fog_recipe *recipe, struct fog_buffer *out)
{
    fog_buffer_add_char(out, '[');
    for (size_t i = 0; i < recipe->n_words; i++) {
        const char *word = recipe->words[i], *mark = strchr(word, '"') ? "'" : "\"";
        const char *quote = strpbrk(word, ",)]") || strchr("\"'\n", *word) ? mark : "";
        fog_buffer_printf(out, "%s%s%s%s", i ? ", " : "", quote, word, quote);
    }
    fog_buffer_add_char(out, ']');
}

/* Without a recipe, writes the default. */
static void write_option(const struct fog_option *option, const struct fog_recipe *recipe, double value,
                         struct fog_buffer *out)
{
    fog_buffer_printf(out, "%s=", option->name);
    if (option->kind == FOG_OPTION_WHOLE || option->kind == FOG_OPTION_REAL) {
        fog_buffer_printf(out, "%.15g", value);
    } else if (option->kind == FOG_OPTION_CHOICE) {
        const char *list = option->text;
        struct fog_span choice = {0};
        for (size_t i = 0; i <= (size_t)value; i++) {
            fog_span_next_item(&list, &choice);
        }
        fog_buffer_printf(out, "%.*s", (int)choice.size, choice.bytes);
    } else if (!recipe) {
        fog_buffer_add_text(out, option->text ? option->text : "[NAME, ...]");
    } else if (option->kind == FOG_OPTION_WORDS) {
        write_words(recipe, out);
    } else {
        fog_recipe_write(recipe->members[recipe->n_members - 1], out);
    }
}

static void write_link(const struct fog_method *method, const struct fog_recipe *recipe, struct fog_buffer *out)
{
    fog_buffer_add_text(out, method->name);
    size_t n_plain = recipe ? recipe->n_members : method->most_members > 0, written = 0;
    for (size_t i = 0; recipe && method->options[i].name; i++) {
        n_plain -= method->options[i].kind == FOG_OPTION_RECIPE;
    }
    for (size_t i = 0; i < n_plain; i++) {
        fog_buffer_add_text(out, written++ ? ", " : "(");
        if (recipe) {
            fog_recipe_write(recipe->members[i], out);
        } else {
            fog_buffer_add_text(out, method->most_members > 1 ? "RECIPE, ..." : "RECIPE");
        }
    }
    for (size_t i = 0; method->options[i].name; i++) {
        fog_buffer_add_text(out, written++ ? ", " : "(");
        write_option(&method->options[i], recipe, recipe ? recipe->options[i] : method->options[i].usual, out);
    }
    fog_buffer_add_text(out, written ? ")" : "");
}

void fog_recipe_write(const struct fog_recipe *recipe, struct fog_buffer *out)
{
    for (; recipe; recipe = recipe->next) {
        write_link(recipe->method, recipe, out);
        fog_buffer_add_text(out, recipe->next ? " | " : "");
    }
}

void fog_method_write(const struct fog_method *method, struct fog_buffer *out)
{
    write_link(method, NULL, out);
}

/* Texts that repeat count toward 'most' too, or a few grids could take for ever. */
static bool expand(const char *text, size_t most, size_t *count, struct fog_words *out, struct fog_error *err)
{
    const char *open = strchr(text, '{'), *close = open ? strchr(open, '}') : NULL;
    if (!close) {
        fog_words_add(out, text, strlen(text));
        return ++*count <= most || fog_fail(err, "more than the limit of %zu recipes", most);
    }
    bool ok = true;
    struct fog_buffer one = {0};
    for (const char *start = open + 1, *end = start; ok && start <= close; start = ++end, one.size = 0) {
        for (int depth = 0; end < close && (depth || *end != ','); end++) {
            depth += (*end == '(' || *end == '[') - (*end == ')' || *end == ']');
        }
        struct fog_span choice = fog_span_trim((struct fog_span){start, (size_t)(end - start)});
        fog_buffer_printf(&one, "%.*s%.*s%s", (int)(open - text), text, (int)choice.size, choice.bytes, close + 1);
        ok = expand(one.bytes, most, count, out, err);
    }
    fog_buffer_free(&one);
    return ok;
}

bool fog_recipe_expand(const char *text, size_t most, struct fog_words *out, struct fog_error *err)
{
    size_t count = out->count, n_grids = 0;
    for (const char *at = text; *at; at++) {
        n_grids += *at == '{';
    }
    return n_grids <= MOST_GRIDS ? expand(text, most, &count, out, err)
                                 : fog_fail(err, "a recipe has more than the limit of %d grids", MOST_GRIDS);
}
