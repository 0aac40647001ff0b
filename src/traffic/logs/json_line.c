#include "traffic/logs/json_line.h"

#include <jansson.h>

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

/* A flow has under a hundred.  The limit also bounds jsmn's walks over deeply nested values. */
enum { MOST_TOKENS = 2048 };

/* jsmn lists the tokens in order.  A value's parent is its name, and a name's is its object. */
struct walk {
    struct fog_json_line *room;
    const char *text;
    const jsmntok_t *tokens;
    int count;
    fog_json_member_handler *handler;
    void *context;
};

static struct fog_span span_of(const struct walk *walk, int token)
{
    return (struct fog_span){walk->text + walk->tokens[token].start,
                             (size_t)(walk->tokens[token].end - walk->tokens[token].start)};
}

static struct fog_span unescaped(struct fog_arena *arena, struct fog_span text)
{
    json_t *string = json_loadb(text.bytes - 1, text.size + 2, JSON_DECODE_ANY, NULL);
    if (string) {
        text.size = json_string_length(string);
        text.bytes = fog_arena_text(arena, json_string_value(string), text.size);
    }
    json_decref(string);
    return text;
}

/* It passes over true, false, null, and what holds more values. */
static void pass_value(const struct walk *walk, int name, size_t place, int token)
{
    struct fog_span value = span_of(walk, token);
    jsmntype_t type = walk->tokens[token].type;
    if (type == JSMN_STRING && memchr(value.bytes, '\\', value.size)) {
        value = unescaped(&walk->room->unescaped, value);
    }
    if (type == JSMN_STRING || (type == JSMN_PRIMITIVE && *value.bytes <= '9')) {
        walk->handler(walk->context, span_of(walk, name), place, value);
    }
}

static bool describes_flow(struct fog_span name)
{
    static const char *const names[] = {"id", "flow", "tcp", "fogbell"};
    for (size_t i = 0; i < FOG_COUNT(names); i++) {
        if (strlen(names[i]) == name.size && memcmp(names[i], name.bytes, name.size) == 0) {
            return true;
        }
    }
    return false;
}

static void pass_members(const struct walk *walk, int object)
{
    const jsmntok_t *tokens = walk->tokens;
    for (int name = object + 1; name + 1 < walk->count && tokens[name].start < tokens[object].end; name++) {
        if (tokens[name].parent != object) {
            continue;
        }
        int value = name + 1;
        pass_value(walk, name, FOG_NOT_IN_ARRAY, value);
        for (int item = value + 1;
             tokens[value].type == JSMN_ARRAY && item < walk->count && tokens[item].parent == value; item++) {
            pass_value(walk, name, (size_t)(item - value - 1), item);
        }
    }
}

/* jsmn lets some things pass, such as a missing comma or a second object. */
static bool is_one_object(const struct walk *walk)
{
    for (int i = 1; i < walk->count; i++) {
        const jsmntok_t *token = &walk->tokens[i];
        if (token->parent < 0 || (walk->tokens[token->parent].type == JSMN_OBJECT && token->size != 1)) {
            return false;
        }
    }
    return walk->count > 0;
}

const char *fog_json_line_read(struct fog_json_line *room, struct fog_span line, fog_json_member_handler *handler,
                               void *context)
{
    room->tokens = room->tokens ? room->tokens : fog_alloc(MOST_TOKENS, sizeof(jsmntok_t));
    fog_arena_free(&room->unescaped);
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, line.bytes, line.size, room->tokens, MOST_TOKENS);
    struct walk walk = {room, line.bytes, room->tokens, count, handler, context};
    if (!is_one_object(&walk)) {
        return count == JSMN_ERROR_NOMEM  ? "it has too many values for a flow"
               : count == JSMN_ERROR_PART ? "its JSON is cut short"
                                          : "it is not one object of JSON";
    }
    pass_members(&walk, 0);
    for (int i = 2; i < count; i++) {
        if (walk.tokens[i].type == JSMN_OBJECT && walk.tokens[i - 1].parent == 0 &&
            describes_flow(span_of(&walk, i - 1))) {
            pass_members(&walk, i);
        }
    }
    return NULL;
}

void fog_json_line_free(struct fog_json_line *room)
{
    free(room->tokens);
    fog_arena_free(&room->unescaped);
}
