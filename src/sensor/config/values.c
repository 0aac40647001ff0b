/* The types of value that the configuration has. */
#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "sensor/config/schema.h"

bool fog_texts_have(const struct fog_texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (strcmp(texts->items[i], text) == 0) {
            return true;
        }
    }
    return false;
}

static const char *joined(struct fog_arena *arena, const char *first, const char *second, const char *third)
{
    char *text = fog_arena_take(arena, strlen(first) + strlen(second) + strlen(third) + 1, 1);
    stpcpy(stpcpy(stpcpy(text, first), second), third);
    return text;
}

const char *fog_path_from(struct fog_arena *arena, const char *folder, const char *path)
{
    return path[0] == '/' || strstr(path, "://") ? joined(arena, "", "", path)
                                                 : joined(arena, folder, strcmp(folder, "/") ? "/" : "", path);
}

static bool refuse(const struct fog_value *value, const char *wanted, struct fog_error *err)
{
    return fog_fail(err, "%s takes %s, not '%s'", value->key->name, wanted, value->text);
}

/* Returns a copy of the list with one more item.  The room doubles whenever the count is a power of two. */
static void *append(struct fog_arena *arena, void *items, size_t *count, const void *item, size_t size)
{
    if (!(*count & (*count - 1))) {
        void *larger = fog_arena_take(arena, 2 * *count + 1, size);
        items = *count ? memcpy(larger, items, *count * size) : larger;
    }
    memcpy((char *)items + (*count)++ * size, item, size);
    return items;
}

static void add_text(const struct fog_value *value, const char *text)
{
    struct fog_texts *texts = value->place;
    if (!fog_texts_have(texts, text)) {
        texts->items = append(value->arena, texts->items, &texts->count, &text, sizeof text);
    }
}

/* Takes the next word off a list with commas or blanks between them, or returns NULL. */
static const char *next_word(struct fog_arena *arena, const char **list)
{
    const char *word = *list + strspn(*list, ", \t");
    size_t length = strcspn(word, ", \t");
    *list = word + length;
    return length ? fog_arena_text(arena, word, length) : NULL;
}

#define UNUSED __attribute__((unused))

static bool store_text(const struct fog_value *value, struct fog_error *err UNUSED)
{
    *(const char **)value->place = fog_arena_text(value->arena, value->text, strlen(value->text));
    return true;
}

static bool store_path(const struct fog_value *value, struct fog_error *err UNUSED)
{
    *(const char **)value->place = fog_path_from(value->arena, value->folder, value->text);
    return true;
}

static bool store_paths(const struct fog_value *value, struct fog_error *err UNUSED)
{
    add_text(value, fog_path_from(value->arena, value->folder, value->text));
    return true;
}

static bool store_words(const struct fog_value *value, struct fog_error *err UNUSED)
{
    for (const char *list = value->text, *word; (word = next_word(value->arena, &list));) {
        add_text(value, word);
    }
    return true;
}

/* Where an output goes. */
static bool store_target(const struct fog_value *value, struct fog_error *err)
{
    size_t scheme = strlen(FOG_FILE_SCHEME);
    if (strncmp(value->text, FOG_FILE_SCHEME, scheme) != 0 || !value->text[scheme]) {
        return store_text(value, err);
    }
    const char *path = fog_path_from(value->arena, value->folder, value->text + scheme);
    *(const char **)value->place = joined(value->arena, FOG_FILE_SCHEME, "", path);
    return true;
}

static bool store_number(const struct fog_value *value, struct fog_error *err)
{
    char *end;
    uint64_t number = *(uint64_t *)value->place = strtoull(value->text, &end, 10);
    return (end != value->text && !*end && number >= value->key->least && number <= value->key->most) ||
           fog_fail(err, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", value->key->name,
                    value->key->least, value->key->most, value->text);
}

static bool store_small_number(const struct fog_value *value, struct fog_error *err)
{
    uint64_t number;
    struct fog_value wide = *value;
    wide.place = &number;
    bool ok = store_number(&wide, err);
    *(int *)value->place = (int)number;
    return ok;
}

static bool store_flag(const struct fog_value *value, struct fog_error *err)
{
    bool is_on = *(bool *)value->place = fog_text_listed("yes,true,on,1", value->text);
    return is_on || fog_text_listed("no,false,off,0", value->text) || refuse(value, "yes or no", err);
}

static bool store_choice(const struct fog_value *value, struct fog_error *err)
{
    const char *choices = value->key->choices;
    struct fog_span choice;
    for (unsigned number = 0; fog_span_next_item(&choices, &choice); number++) {
        if (fog_text_same_name(choice, fog_span_of(value->text))) {
            *(unsigned *)value->place = number;
            return true;
        }
    }
    return refuse(value, joined(value->arena, "one of ", value->key->choices, ""), err);
}

static bool store_duration(const struct fog_value *value, struct fog_error *err)
{
    return fog_duration_parse(value->text, value->place) ||
           refuse(value, "a time of up to a year, such as 90s, 10m, 2h or 7d", err);
}

static bool store_interval(const struct fog_value *value, struct fog_error *err)
{
    *(int64_t *)value->place = -1;
    return strcmp(value->text, "never") == 0 || store_duration(value, err);
}

static bool store_date(const struct fog_value *value, struct fog_error *err)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"};
    for (size_t i = 0; i < FOG_COUNT(forms); i++) {
        struct tm parts = {0};
        const char *end = strptime(value->text, forms[i], &parts);
        int day = parts.tm_mday;
        time_t seconds = timegm(&parts); /* It turns 30 February into a day of March. */
        if (end && !*end && parts.tm_mday == day && seconds > 0 && seconds < INT64_MAX / FOG_SECOND) {
            *(int64_t *)value->place = seconds * FOG_SECOND;
            return true;
        }
    }
    return refuse(value, "a date in UTC, such as 2030-06-01 or 2030-06-01 18:00", err);
}

static bool store_prefix(const struct fog_value *value, struct fog_error *err)
{
    return fog_prefix_parse(value->text, value->place) ||
           refuse(value, "addresses such as 10.0.0.7, 10.0.0.0/24 or fd00::/64", err);
}

static bool store_prefixes(const struct fog_value *value, struct fog_error *err)
{
    struct fog_prefixes *prefixes = value->place;
    struct fog_prefix prefix;
    struct fog_value one = {.key = value->key, .place = &prefix};
    for (const char *list = value->text; (one.text = next_word(value->arena, &list));) {
        if (!store_prefix(&one, err)) {
            return false;
        }
        if (value->key->most && prefixes->count == value->key->most) {
            return fog_fail(err, "%s takes at most %" PRIu64 " ranges", value->key->name, value->key->most);
        }
        prefixes->items = append(value->arena, prefixes->items, &prefixes->count, &prefix, sizeof prefix);
    }
    return true;
}

/* The most specific subnet wins, so only equal ones clash. */
static bool store_subnets(const struct fog_value *value, struct fog_error *err)
{
    const struct fog_prefixes *own = value->place;
    size_t next = own->count;
    if (!store_prefixes(value, err)) {
        return false;
    }
    for (; next < own->count; next++) {
        for (size_t i = 0; i < value->config->n_verticals; i++) {
            const struct fog_vertical *other = &value->config->verticals[i];
            for (size_t k = 0; &other->subnets != own && k < other->subnets.count; k++) {
                char text[FOG_PREFIX_TEXT];
                if (memcmp(&other->subnets.items[k], &own->items[next], sizeof *own->items) == 0) {
                    return fog_fail(err, "%s is already in vertical '%s'", fog_prefix_text(&own->items[next], text),
                                    other->name);
                }
            }
        }
    }
    return true;
}

static bool store_vlans(const struct fog_value *value, struct fog_error *err)
{
    struct fog_vlans *own = value->place;
    struct fog_verticals verticals = {value->config->verticals, value->config->n_verticals};
    uint64_t number;
    struct fog_value one = {.key = value->key, .place = &number};
    for (const char *list = value->text; (one.text = next_word(value->arena, &list));) {
        if (!store_number(&one, err)) {
            return false;
        }
        uint16_t vlan = (uint16_t)number;
        const struct fog_vertical *other = fog_vertical_of(verticals, NULL, NULL, vlan);
        if (other) {
            return fog_fail(err, "VLAN %u is already in vertical '%s'", vlan, other->name);
        }
        own->items = append(value->arena, own->items, &own->count, &vlan, sizeof vlan);
    }
    return true;
}

const struct fog_value_type fog_text_type = {store_text, 0};
const struct fog_value_type fog_path_type = {store_path, 0};
const struct fog_value_type fog_words_type = {store_words, sizeof(struct fog_texts)};
const struct fog_value_type fog_paths_type = {store_paths, sizeof(struct fog_texts)};
const struct fog_value_type fog_target_type = {store_target, 0};
const struct fog_value_type fog_number_type = {store_number, 0};
const struct fog_value_type fog_small_number_type = {store_small_number, 0};
const struct fog_value_type fog_flag_type = {store_flag, 0};
const struct fog_value_type fog_choice_type = {store_choice, 0};
const struct fog_value_type fog_duration_type = {store_duration, 0};
const struct fog_value_type fog_interval_type = {store_interval, 0};
const struct fog_value_type fog_date_type = {store_date, 0};
const struct fog_value_type fog_prefix_type = {store_prefix, 0};
const struct fog_value_type fog_prefixes_type = {store_prefixes, sizeof(struct fog_prefixes)};
const struct fog_value_type fog_subnets_type = {store_subnets, sizeof(struct fog_prefixes)};
const struct fog_value_type fog_vlans_type = {store_vlans, sizeof(struct fog_vlans)};
