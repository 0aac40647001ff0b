#include "sensor/config/config.h"

#include <ini.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "sensor/config/schema.h"

enum { LARGEST_FILE = 1 << 20, LONGEST_LINE = 4096, N_SECTIONS_AT_MOST = 8 * FOG_MOST_NAMED };

struct reader {
    struct fog_config *config;
    bool is_thorough;
    const char *folder;
    const char *unread;
    size_t line, heading_line;
    struct fog_words places_set; /* Their addresses, as bytes. */
    struct named {
        const struct fog_section *section;
        const void *item;
        size_t line;
    } named[N_SECTIONS_AT_MOST];
    size_t n_named;
    size_t failed_line; /* 0 while all is well. */
    struct fog_error cause;
};

static const struct fog_section *find_section(struct fog_span name, struct fog_error *err)
{
    struct fog_suggestion suggestion = {.typed = name};
    for (const struct fog_section *section = fog_config_sections; section->name; section++) {
        if (fog_text_same_name(fog_span_of(section->name), name)) {
            return section;
        }
        fog_suggestion_offer(&suggestion, section->name);
    }
    fog_error_set(err, "there is no section [%.*s]%s", (int)name.size, name.bytes, suggestion.hint);
    return NULL;
}

static const struct fog_key *find_key(const struct fog_section *section, const char *name, struct fog_error *err)
{
    struct fog_suggestion suggestion = {.typed = fog_span_of(name)};
    for (const struct fog_key *key = section->keys; key->name; key++) {
        if (fog_text_same_name(fog_span_of(key->name), suggestion.typed)) {
            return key;
        }
        fog_suggestion_offer(&suggestion, key->name);
    }
    fog_error_set(err, "[%s] has no setting '%s'%s", section->name, name, suggestion.hint);
    return NULL;
}

/* The struct that the keys of "[section name]" go to. */
static char *find_item(struct reader *reader, const struct fog_section *section, struct fog_span name,
                       struct fog_error *err)
{
    if (!section->item_size != !name.size) {
        fog_error_set(err, name.size ? "[%s] takes no name" : "this section needs a name: [%s NAME]", section->name);
        return NULL;
    }
    char *item = (char *)reader->config + section->items_offset;
    if (!name.size) {
        return item;
    }
    size_t *count = (size_t *)((char *)reader->config + section->count_offset);
    for (size_t i = 0; i < *count; i++, item += section->item_size) {
        if (fog_text_same_name(fog_span_of(*(const char **)item), name)) {
            return item;
        }
    }
    if (*count == FOG_MOST_NAMED) {
        fog_error_set(err, "there can be at most %d [%s] sections", FOG_MOST_NAMED, section->name);
        return NULL;
    }
    ++*count;
    *(const char **)item = fog_arena_text(&reader->config->arena, name.bytes, name.size);
    reader->named[reader->n_named++] = (struct named){section, item, reader->heading_line};
    return item;
}

static bool set(struct reader *reader, const char *heading, const char *name, const char *text, struct fog_error *err)
{
    heading += strspn(heading, " \t");
    if (!*heading) {
        return fog_fail(err, "'%s' comes before any [section]", name);
    }
    size_t length = strcspn(heading, " \t");
    const struct fog_section *section = find_section((struct fog_span){heading, length}, err);
    char *item = section ? find_item(reader, section, fog_span_trim(fog_span_of(heading + length)), err) : NULL;
    if (!item) {
        reader->line = reader->heading_line;
        return false;
    }
    const struct fog_key *key = find_key(section, name, err);
    if (!key || !*text) {
        return key && fog_fail(err, "%s has no value", name);
    }

    void *place = item + key->offset;
    size_t n_set = reader->places_set.count;
    if (fog_words_add(&reader->places_set, (const char *)&place, sizeof place) == n_set) {
        memset(place, 0, key->option_adds ? 0 : key->type->list_size);
    } else if (!key->type->list_size) {
        return fog_fail(err, "%s is set twice", name);
    }
    return key->type->store(
               &(struct fog_value){text, key, place, reader->folder, &reader->config->arena, reader->config}, err) &&
           (!reader->is_thorough || !key->check || key->check(text, err));
}

/* Without the comment after it.  Double quotes around it are taken off, and keep what is between them as it is. */
static struct fog_span value_of(const char *text)
{
    const char *closing = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (closing && strchr(";#", closing[1 + strspn(closing + 1, " \t")])) {
        return (struct fog_span){text + 1, (size_t)(closing - text - 1)};
    }
    size_t size = 0;
    while (text[size] && !(strchr(";#", text[size]) && (!size || strchr(" \t", text[size - 1])))) {
        size++;
    }
    return fog_span_trim((struct fog_span){text, size});
}

static int take_setting(void *context, const char *heading, const char *name, const char *text)
{
    struct reader *reader = context;
    struct fog_span value = value_of(text);
    char copy[LONGEST_LINE];
    *(char *)mempcpy(copy, value.bytes, value.size) = '\0';
    reader->failed_line = set(reader, heading, name, copy, &reader->cause) ? 0 : reader->line;
    return true;
}

/* inih does not tell its handler the line, so we count as we feed it. */
static char *next_line(char *line, int room, void *context)
{
    struct reader *reader = context;
    if (!*reader->unread || reader->failed_line) {
        return NULL;
    }
    size_t length = strcspn(reader->unread, "\n");
    reader->line++;
    if (length >= (size_t)room) {
        reader->failed_line = reader->line;
        fog_error_set(&reader->cause, "the line is longer than %d bytes", room - 1);
        return NULL;
    }
    *(char *)mempcpy(line, reader->unread, length) = '\0';
    reader->unread += length + (reader->unread[length] != '\0');
    reader->heading_line = line[strspn(line, " \t\xef\xbb\xbf")] == '[' ? reader->line : reader->heading_line;
    return line;
}

static bool parse(struct reader *reader, const char *path, struct fog_buffer *contents, struct fog_error *err)
{
    reader->unread = fog_buffer_text(contents);
    if (strlen(reader->unread) < contents->size) {
        return fog_fail_at(err, path, 0, "this is not plain text; save it as UTF-8");
    }
    reader->folder = dirname(fog_arena_text(&reader->config->arena, path, strlen(path)));
    ini_max_line = LONGEST_LINE;
    ini_allow_multiline = false;
    ini_allow_inline_comments = false;
    int malformed_line = ini_parse_stream(next_line, reader, take_setting, reader);
    if (malformed_line) {
        return fog_fail_at(err, path, (size_t)malformed_line, "expected [section] or name = value");
    }
    for (struct named *named = reader->named; !reader->failed_line && named < reader->named + reader->n_named;
         named++) {
        if (reader->is_thorough && named->section->check && !named->section->check(named->item, &reader->cause)) {
            reader->failed_line = named->line;
        }
    }
    return !reader->failed_line || fog_fail_at(err, path, reader->failed_line, "%s", reader->cause.message);
}

static bool override(struct reader *reader, const struct fog_config_origin *origin, struct fog_error *err)
{
    reader->folder = origin->folder;
    fog_words_free(&reader->places_set);
    reader->places_set = (struct fog_words){0};
    for (const struct fog_override *each = origin->overrides; each < origin->overrides + origin->n_overrides; each++) {
        if (!set(reader, each->section, each->key, each->value, &reader->cause)) {
            return fog_fail_at(err, each->option, 0, "%s", reader->cause.message);
        }
    }
    return true;
}

static void complete(struct fog_config *config)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct fog_buffer name = {0};
    fog_text_clean(fog_span_of(config->name ? config->name : host), &name);
    config->name = fog_arena_text(&config->arena, name.bytes, name.size);
    fog_buffer_free(&name);
    config->blocking.policies = config->policies;
    config->blocking.reads_logs = config->follow.count;
    config->anonymizes |= config->anonymize_key != NULL;
}

struct fog_config *fog_config_load(const struct fog_config_origin *origin, bool is_thorough, struct fog_error *err)
{
    struct fog_config *config = fog_alloc(1, sizeof *config);
    *config = fog_config_defaults;
    struct reader reader = {.config = config, .is_thorough = is_thorough};
    struct fog_buffer contents = {0};
    bool ok = (!origin->path || (fog_file_read(origin->path, LARGEST_FILE, &contents, err) &&
                                 parse(&reader, origin->path, &contents, err))) &&
              override(&reader, origin, err);
    fog_buffer_free(&contents);
    fog_words_free(&reader.places_set);
    if (!ok) {
        fog_config_free(config);
        return NULL;
    }
    complete(config);
    return config;
}

void fog_config_free(struct fog_config *config)
{
    if (config) {
        fog_arena_free(&config->arena);
        free(config);
    }
}

bool fog_config_open_models(const struct fog_config *config, struct fog_models *models, struct fog_error *err)
{
    return fog_models_open(models, config->models.items, config->models.count, err) &&
           fog_models_add_verticals(models, (struct fog_verticals){config->verticals, config->n_verticals}, err);
}

void fog_config_set_home(const struct fog_config *config, struct fog_home *home)
{
    if (config->home_net.count) {
        home->n_networks = config->home_net.count;
        memcpy(home->networks, config->home_net.items, home->n_networks * sizeof *home->networks);
    }
}
