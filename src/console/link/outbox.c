/* The file is {"version": 1, "serial": the last, "commands": [{"serial", "sensor", "command", "deadline"?,
 * "result"?}]}. */
#include "console/link/outbox.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/words.h"
#include "console/link/command.h"

#define LEAST_PAUSE (3 * FOG_SECOND)
#define LONGEST_PAUSE (5 * FOG_MINUTE)

enum { VERSION = 1, MOST_COMMANDS = 10000, USUAL_LINK = 100000 /* Bytes a second. */ };

struct sensor {
    const void *way; /* NULL until it has been heard. */
    int64_t heard_at;
    json_int_t sent;         /* The serial that was last sent, */
    int64_t pause, next_try; /* and when to try that again. */
    uint64_t round;          /* In which its first command was last met. */
};

struct fog_outbox {
    pthread_mutex_t lock;
    char *path;
    const struct fog_signer *signer;
    json_t *file, *commands;
    struct fog_words names;
    struct sensor *sensors;
    size_t capacity;
    uint64_t round;
};

struct entry {
    json_int_t serial, deadline; /* By the wall clock; 0 for none. */
    const char *sensor;
    json_t *command;
};

static bool unpack(json_t *json, struct entry *entry)
{
    *entry = (struct entry){0};
    return json_unpack(json, "{sI s?I ss so}", "serial", &entry->serial, "deadline", &entry->deadline, "sensor",
                       &entry->sensor, "command", &entry->command) == 0;
}

static bool entry_at(const struct fog_outbox *outbox, size_t place, struct entry *entry)
{
    return place < json_array_size(outbox->commands) && unpack(json_array_get(outbox->commands, place), entry);
}

static bool is_sound(json_t *file)
{
    int version;
    json_t *commands, *each;
    size_t i;
    bool ok = json_unpack(file, "{si so}", "version", &version, "commands", &commands) == 0 && version == VERSION &&
              json_is_array(commands);
    json_array_foreach (ok ? commands : NULL, i, each) {
        ok &= unpack(each, &(struct entry){0});
    }
    return ok;
}

struct fog_outbox *fog_outbox_open(const char *path, const struct fog_signer *signer, struct fog_error *err)
{
    bool is_new = access(path, F_OK) != 0 && errno == ENOENT;
    json_t *file = is_new ? json_pack("{si s[]}", "version", VERSION, "commands") : json_load_file(path, 0, NULL);
    if (!is_sound(file)) {
        fog_error_set_at(err, path, 0, "it is damaged or from a newer fogbell; move it away to drop its commands");
        json_decref(file);
        return NULL;
    }
    struct fog_outbox *outbox = fog_alloc(1, sizeof *outbox);
    *outbox = (struct fog_outbox){.lock = PTHREAD_MUTEX_INITIALIZER,
                                  .path = fog_strdup(path),
                                  .signer = signer,
                                  .file = file,
                                  .commands = json_object_get(file, "commands")};
    return outbox;
}

void fog_outbox_close(struct fog_outbox *outbox)
{
    if (outbox) {
        json_decref(outbox->file);
        fog_words_free(&outbox->names);
        free(outbox->sensors);
        free(outbox->path);
        free(outbox);
    }
}

static bool save(const struct fog_outbox *outbox, struct fog_error *err)
{
    char *text = json_dumps(outbox->file, JSON_COMPACT);
    bool ok = fog_file_write(outbox->path, &(struct fog_buffer){.bytes = text, .size = strlen(text)}, err);
    free(text);
    return ok;
}

/* Serials follow the clock, so that a console restored from a backup does not repeat any. */
static int64_t append(struct fog_outbox *outbox, json_t *entry, struct fog_error *err)
{
    size_t count = json_array_size(outbox->commands);
    if (count >= MOST_COMMANDS) {
        return fog_fail(err, "%d commands are already waiting for their sensors", MOST_COMMANDS);
    }
    json_int_t last = json_integer_value(json_object_get(outbox->file, "serial"));
    json_int_t serial = FOG_MAX(last + 1, fog_clock_wall() / FOG_MICROSECOND);
    json_object_set_new(outbox->file, "serial", json_integer(serial));
    json_object_set_new(entry, "serial", json_integer(serial));
    json_array_append(outbox->commands, entry);
    if (!save(outbox, err)) {
        json_array_remove(outbox->commands, count);
        return 0;
    }
    return serial;
}

int64_t fog_outbox_add(struct fog_outbox *outbox, const char *sensor, const json_t *command, struct fog_error *err)
{
    int64_t lifetime, serial = 0;
    json_t *checked = fog_command_check(command, &lifetime, err);
    json_t *entry = checked ? json_pack("{ss so so*}", "sensor", sensor, "command", checked, "deadline",
                                        lifetime ? json_integer(fog_clock_wall() + lifetime) : NULL)
                            : NULL;
    if (checked && (entry || fog_fail(err, "that is not a sensor's name"))) {
        pthread_mutex_lock(&outbox->lock);
        serial = append(outbox, entry, err);
        pthread_mutex_unlock(&outbox->lock);
    }
    json_decref(entry);
    return serial;
}

static struct sensor *sensor_named(struct fog_outbox *outbox, const char *name)
{
    size_t count = outbox->names.count, number = fog_words_add(&outbox->names, name, strlen(name));
    if (number == count) {
        outbox->sensors = fog_grow(outbox->sensors, &outbox->capacity, count + 1, sizeof *outbox->sensors);
        outbox->sensors[number] = (struct sensor){0};
    }
    return &outbox->sensors[number];
}

static json_t *result_at(const struct fog_outbox *outbox, size_t place)
{
    return json_object_get(json_array_get(outbox->commands, place), "result");
}

/* The first result stands.  'error' is NULL for a success. */
static void conclude(struct fog_outbox *outbox, size_t place, const struct entry *entry, const char *error)
{
    struct fog_buffer clean = {0};
    if (!result_at(outbox, place)) {
        json_object_set_new(json_array_get(outbox->commands, place), "result",
                            json_pack("{ss ss sI sO* ss*}", "type", "result", "sensor", entry->sensor, "command",
                                      entry->serial, "do", json_object_get(entry->command, "do"), "error",
                                      error ? fog_text_clean(fog_span_of(error), &clean) : NULL));
    }
    fog_buffer_free(&clean);
}

void fog_outbox_give_up(struct fog_outbox *outbox, const char *sensor)
{
    struct entry entry;
    pthread_mutex_lock(&outbox->lock);
    for (size_t place = 0; entry_at(outbox, place, &entry); place++) {
        if (strcmp(entry.sensor, sensor) == 0) {
            conclude(outbox, place, &entry, "the sensor was forgotten");
        }
    }
    pthread_mutex_unlock(&outbox->lock);
}

void fog_outbox_hear(struct fog_outbox *outbox, const char *sensor, const json_t *health, const void *way)
{
    const json_t *last = json_object_get(json_object_get(health, "last"), outbox->signer->key);
    json_int_t taken = json_integer_value(json_object_get(last, "serial"));
    pthread_mutex_lock(&outbox->lock);
    struct sensor *heard = sensor_named(outbox, sensor);
    heard->way = way;
    heard->heard_at = fog_clock_steady();
    struct entry entry;
    for (size_t place = 0; entry_at(outbox, place, &entry) && entry.serial <= taken; place++) {
        if (strcmp(entry.sensor, sensor) == 0) {
            conclude(outbox, place, &entry,
                     entry.serial == taken ? json_string_value(json_object_get(last, "error"))
                                           : "the sensor has already taken a later command");
        }
    }
    pthread_mutex_unlock(&outbox->lock);
}

/* Only a sensor's first command can be due. */
static bool is_due(struct fog_outbox *outbox, const struct entry *entry, const void *way)
{
    struct sensor *sensor = sensor_named(outbox, entry->sensor);
    bool is_first = sensor->round != outbox->round;
    sensor->round = outbox->round;
    return is_first && sensor->way == way && (sensor->sent != entry->serial || sensor->heard_at >= sensor->next_try);
}

static void note_sending(struct sensor *sensor, json_int_t serial, size_t size)
{
    sensor->pause = sensor->sent == serial ? FOG_MIN(2 * sensor->pause, LONGEST_PAUSE)
                                           : LEAST_PAUSE + (int64_t)(size / USUAL_LINK) * FOG_SECOND;
    sensor->next_try = fog_clock_steady() + sensor->pause;
    sensor->sent = serial;
}

char *fog_outbox_next(struct fog_outbox *outbox, const void *way, struct fog_buffer *out)
{
    char *name = NULL;
    struct entry entry;
    struct fog_error err;
    pthread_mutex_lock(&outbox->lock);
    outbox->round++;
    for (size_t place = 0; !name && entry_at(outbox, place, &entry); place++) {
        if (!is_due(outbox, &entry, way) || result_at(outbox, place)) {
            continue;
        }
        struct fog_command_label label = {entry.sensor, entry.serial, entry.deadline};
        if (fog_command_sign(entry.command, &label, outbox->signer, out, &err)) {
            note_sending(sensor_named(outbox, entry.sensor), entry.serial, out->size);
            name = fog_strdup(entry.sensor);
        } else {
            conclude(outbox, place, &entry, err.message);
        }
    }
    pthread_mutex_unlock(&outbox->lock);
    return name;
}

void fog_outbox_results(struct fog_outbox *outbox, json_t *messages)
{
    struct entry entry;
    int64_t now = fog_clock_wall();
    pthread_mutex_lock(&outbox->lock);
    for (size_t place = 0; entry_at(outbox, place, &entry); place++) {
        if (entry.deadline && now >= entry.deadline) {
            conclude(outbox, place, &entry, "the sensor did not answer in time, so the command was given up");
        }
        json_array_append(messages, result_at(outbox, place));
    }
    pthread_mutex_unlock(&outbox->lock);
}

void fog_outbox_settle(struct fog_outbox *outbox, const json_t *messages)
{
    pthread_mutex_lock(&outbox->lock);
    size_t count = json_array_size(outbox->commands), i;
    for (size_t place = count; place-- > 0;) {
        const json_t *result = result_at(outbox, place), *message;
        json_array_foreach (result ? messages : NULL, i, message) {
            if (message == result) {
                json_array_remove(outbox->commands, place);
            }
        }
    }
    struct fog_error err;
    if (json_array_size(outbox->commands) < count && !save(outbox, &err)) {
        fog_warn("%s", err.message);
    }
    pthread_mutex_unlock(&outbox->lock);
}
