#include "sensor/fleet/book.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/words.h"
#include "respond/pattern.h"

#define BOOK_FILE "orders.json"
#define MODEL_PREFIX "installed-"

enum { VERSION = 1, MOST_CONSOLES = 16, MOST_SUPPRESSIONS = 2000, MOST_SETS = 5 /* For each vertical. */ };

static bool is_model_file(const char *name)
{
    return fnmatch(MODEL_PREFIX "[0-9]*-[0-9]*.model*", name, 0) == 0;
}

bool fog_book_owns(const char *name)
{
    return strcmp(name, BOOK_FILE) == 0 || is_model_file(name);
}

json_t *fog_book_load(struct fog_error *err)
{
    if (access(BOOK_FILE, F_OK) != 0 && errno == ENOENT) {
        return json_pack("{si s{} s[] s[]}", "version", VERSION, "last", "suppressions", "installed");
    }
    json_error_t cause;
    json_t *book = json_load_file(BOOK_FILE, 0, &cause);
    int version = 0;
    if (!book ||
        json_unpack_ex(book, &cause, 0, "{si s{} s[] s[]}", "version", &version, "last", "suppressions", "installed") ||
        version != VERSION) {
        fog_error_set_at(err, BOOK_FILE, 0, "%s; move it out of the state folder to go on without the console's orders",
                         version > VERSION ? "it is from a newer fogbell" : "it cannot be read");
        json_decref(book);
        return NULL;
    }
    return book;
}

bool fog_book_save(const json_t *book, struct fog_error *err)
{
    char *text = json_dumps(book, JSON_INDENT(1));
    bool ok = fog_file_write(BOOK_FILE, &(struct fog_buffer){.bytes = text, .size = strlen(text)}, err);
    free(text);
    return ok;
}

static bool is_text(const json_t *value, const char *text)
{
    const char *own = json_string_value(value);
    return own && text ? strcmp(own, text) == 0 : own == text;
}

static bool names_file(const json_t *book, const char *name)
{
    size_t i, k;
    json_t *set, *file;
    json_array_foreach (json_object_get(book, "installed"), i, set) {
        json_array_foreach (json_object_get(set, "files"), k, file) {
            if (is_text(file, name)) {
                return true;
            }
        }
    }
    return false;
}

void fog_book_tidy(const json_t *book)
{
    DIR *entries = opendir(".");
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (is_model_file(entry->d_name) && !names_file(book, entry->d_name)) {
            unlink(entry->d_name);
        }
    }
    if (entries) {
        closedir(entries);
    }
}

json_int_t fog_book_last_serial(const json_t *book, const char *key)
{
    return json_integer_value(json_object_get(json_object_get(json_object_get(book, "last"), key), "serial"));
}

void fog_book_set_last(json_t *book, const char *key, json_int_t serial, const char *error)
{
    json_t *last = json_object_get(book, "last");
    json_object_del(last, key); /* So that the first is the one that has been quiet for longest. */
    if (json_object_size(last) >= MOST_CONSOLES) {
        json_object_del(last, json_object_iter_key(json_object_iter(last)));
    }
    struct fog_buffer clean = {0};
    json_object_set_new(
        last, key,
        json_pack("{sI ss*}", "serial", serial, "error", error ? fog_text_clean(fog_span_of(error), &clean) : NULL));
    fog_buffer_free(&clean);
}

/* The place of the last item of 'list' whose 'member' is 'text', or FOG_NONE. */
static size_t find_last(const json_t *list, const char *member, const char *text)
{
    size_t place = json_array_size(list);
    while (place-- > 0 && !is_text(json_object_get(json_array_get(list, place), member), text)) {
    }
    return place;
}

bool fog_book_suppress(json_t *book, const char *id, json_t *pattern, struct fog_error *err)
{
    json_t *list = json_object_get(book, "suppressions");
    fog_book_unsuppress(book, id);
    if (json_array_size(list) >= MOST_SUPPRESSIONS) {
        return fog_fail(err, "there are already %d suppressions, which is the most", MOST_SUPPRESSIONS);
    }
    return fog_pattern_parse(pattern, &(struct fog_pattern){0}, err) &&
           json_array_append_new(list, json_pack("{ss sO}", "id", id, "pattern", pattern)) == 0;
}

void fog_book_unsuppress(json_t *book, const char *id)
{
    json_t *list = json_object_get(book, "suppressions");
    json_array_remove(list, find_last(list, "id", id));
}

static void forget_old_sets(json_t *sets, const char *vertical)
{
    for (size_t place = json_array_size(sets), count = 0; place-- > 0;) {
        if (is_text(json_object_get(json_array_get(sets, place), "vertical"), vertical) && ++count > MOST_SETS) {
            json_array_remove(sets, place);
        }
    }
}

bool fog_book_install(json_t *book, json_t *command, struct fog_span bytes, struct fog_error *err)
{
    const char *name, *vertical = NULL;
    json_int_t serial;
    json_t *sizes, *size;
    if (json_unpack(command, "{ss s?s sI so}", "name", &name, "vertical", &vertical, "serial", &serial, "sizes",
                    &sizes) != 0 ||
        !json_array_size(sizes)) {
        return fog_fail(err, "it names no models");
    }
    json_t *sets = json_object_get(book, "installed"), *files = json_array();
    json_array_append_new(sets, json_pack("{ss ss* so}", "name", name, "vertical", vertical, "files", files));
    size_t i;
    json_array_foreach (sizes, i, size) {
        struct fog_buffer model = {.bytes = (char *)bytes.bytes, .size = (size_t)json_integer_value(size)};
        if (model.size > bytes.size) {
            return fog_fail(err, "its models are cut short");
        }
        json_array_append_new(files, json_sprintf(MODEL_PREFIX "%lld-%zu.model", serial, i + 1));
        if (!fog_file_write(json_string_value(json_array_get(files, i)), &model, err)) {
            return false;
        }
        bytes = (struct fog_span){bytes.bytes + model.size, bytes.size - model.size};
    }
    forget_old_sets(sets, vertical);
    return true;
}

bool fog_book_roll_back(json_t *book, const char *vertical, struct fog_error *err)
{
    json_t *sets = json_object_get(book, "installed");
    return json_array_remove(sets, find_last(sets, "vertical", vertical)) == 0 ||
           fog_fail(err, "it already runs the models of its configuration");
}

const json_t *fog_book_models(const json_t *book, const char *vertical)
{
    const json_t *sets = json_object_get(book, "installed");
    return json_object_get(json_array_get(sets, find_last(sets, "vertical", vertical)), "files");
}
