#include "sensor/fleet/effects.h"

#include "respond/blocking/requests.h"
#include "sensor/fleet/book.h"
#include "sensor/setup.h"

static const char *text_of(const json_t *command, const char *member)
{
    return json_string_value(json_object_get(command, member));
}

static bool ask_blocker(struct fog_sensor *sensor, const json_t *command, const char *verb, struct fog_error *err)
{
    json_t *request = json_deep_copy(command);
    json_object_set_new(request, "do", json_string(verb));
    if (sensor->anonymizer) {
        char real[FOG_PREFIX_TEXT];
        json_object_set_new(request, "address",
                            json_string(fog_reveal_prefix(sensor->anonymizer, text_of(command, "address"), real)));
    }
    json_t *answer = fog_blocker_answer(sensor->responder.blocker, request);
    const char *problem = text_of(answer, "error");
    bool ok = !problem || fog_fail(err, "%s", problem);
    if (!ok) {
        fog_error_filter(err);
    }
    json_decref(answer);
    json_decref(request);
    return ok;
}

static bool block(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    (void)book;
    return ask_blocker(sensor, command, "add", err);
}

static bool release(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    (void)book;
    return ask_blocker(sensor, command, "remove", err);
}

static void set_patterns(struct fog_sensor *sensor, const json_t *book)
{
    const json_t *list = json_object_get(book, "suppressions");
    struct fog_pattern *patterns = fog_alloc(json_array_size(list), sizeof *patterns);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *pattern = json_object_get(json_array_get(list, i), "pattern");
        count += fog_pattern_parse(pattern, &patterns[count], &(struct fog_error){0});
    }
    fog_reporter_set_patterns(sensor->responder.reporter, patterns, count);
}

static bool add_suppression(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err)
{
    (void)attached;
    return fog_book_suppress(book, text_of(command, "id"), json_object_get(command, "pattern"), err);
}

static bool pardon_if_quiet(void *context, const struct fog_incident *incident)
{
    const struct fog_responder *responder = context;
    bool is_quiet = fog_reporter_quiet(responder->reporter, incident) == FOG_QUIET;
    if (is_quiet) {
        fog_blocker_pardon(responder->blocker, incident->id);
    }
    return is_quiet;
}

/* What it covers ends here, so that the closing record brings the console all that was seen. */
static bool suppress(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    (void)err;
    const char *id = text_of(command, "id");
    uint64_t incident = fog_eve_incident_id(sensor->anonymizer ? fog_reveal_id(sensor->anonymizer, id).text : id);
    set_patterns(sensor, book);
    fog_blocker_pardon(sensor->responder.blocker, incident);
    fog_detector_close_incidents(sensor->detector, pardon_if_quiet, &sensor->responder);
    fog_note("the console has suppressed what incident %s showed", text_of(command, "id"));
    return true;
}

static bool remove_suppression(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err)
{
    (void)attached, (void)err;
    fog_book_unsuppress(book, text_of(command, "id"));
    return true;
}

static bool unsuppress(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    (void)err;
    set_patterns(sensor, book);
    fog_note("the console has withdrawn the suppression of incident %s", text_of(command, "id"));
    return true;
}

static bool add_models(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err)
{
    return fog_book_install(book, command, attached, err);
}

static bool remove_models(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err)
{
    (void)attached;
    return fog_book_roll_back(book, text_of(command, "vertical"), err);
}

static bool use_models_of(struct fog_sensor *sensor, const json_t *book, struct fog_error *err)
{
    struct fog_models *models = fog_sensor_load_models(sensor->config, book, err);
    if (models) {
        fog_sensor_use_models(sensor, models);
    }
    return models;
}

static bool roll_back(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    (void)command;
    bool ok = use_models_of(sensor, book, err);
    if (ok) {
        fog_note("the console has rolled the models back");
    }
    return ok;
}

static bool has_vertical(const struct fog_config *config, const char *name)
{
    for (size_t i = 0; i < config->n_verticals; i++) {
        if (strcmp(config->verticals[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool install(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err)
{
    const char *vertical = text_of(command, "vertical");
    bool ok = (!vertical || has_vertical(sensor->config, vertical) ||
               fog_fail(err, "this sensor has no vertical '%s'", vertical)) &&
              use_models_of(sensor, book, err);
    if (ok) {
        fog_note("the console has installed the models '%s'", text_of(command, "name"));
    }
    return ok;
}

static const struct effect {
    const char *verb;
    const char *needs; /* A member that must be a text. */
    bool (*prepare)(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err); /* Optional. */
    bool (*apply)(struct fog_sensor *sensor, const json_t *command, const json_t *book, struct fog_error *err);
} effects[] = {
    {"block", "address", NULL, block},
    {"release", "address", NULL, release},
    {"suppress", "id", add_suppression, suppress},
    {"unsuppress", "id", remove_suppression, unsuppress},
    {"install", "name", add_models, install},
    {"rollback", "do", remove_models, roll_back},
};

static const struct effect *effect_of(const json_t *command, struct fog_error *err)
{
    const char *verb = text_of(command, "do");
    for (const struct effect *effect = effects; verb && effect < effects + FOG_COUNT(effects); effect++) {
        if (strcmp(effect->verb, verb) == 0 && text_of(command, effect->needs)) {
            return effect;
        }
    }
    fog_error_set(err, "this sensor does not know that command");
    return NULL;
}

bool fog_effect_prepare(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err)
{
    const struct effect *effect = effect_of(command, err);
    return effect && (!effect->prepare || effect->prepare(command, attached, book, err));
}

bool fog_effect_apply(struct fog_sensor *sensor, json_t *command, const json_t *book, struct fog_error *err)
{
    const struct effect *effect = effect_of(command, err);
    return effect && effect->apply(sensor, command, book, err);
}

void fog_effects_resume(struct fog_sensor *sensor)
{
    json_t *installed = json_object_get(sensor->book, "installed");
    struct fog_error err;
    set_patterns(sensor, sensor->book);
    if (!json_array_size(installed)) {
        return;
    }
    if (use_models_of(sensor, sensor->book, &err)) {
        fog_note("running models that a console has installed");
    } else {
        fog_warn("%s; running the configuration's models in place of the console's", err.message);
        json_array_clear(installed);
    }
}
