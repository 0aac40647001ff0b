#include "sensor/setup.h"

#include "respond/blocking/openflow.h"
#include "sensor/config/check.h"
#include "sensor/fleet/book.h"
#include "sensor/memory.h"
#include "traffic/live/host.h"

void fog_sensor_free_models(struct fog_models *models)
{
    if (models) {
        fog_models_free(models);
        free(models);
    }
}

static bool open_set(struct fog_models *models, const json_t *installed, const struct fog_texts *configured,
                     struct fog_error *err)
{
    size_t count = json_array_size(installed);
    const char **paths = fog_alloc(count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        const char *path = json_string_value(json_array_get(installed, i));
        paths[i] = path ? path : "";
    }
    bool ok = fog_models_open(models, count ? paths : configured->items, count ? count : configured->count, err);
    free(paths);
    return ok;
}

struct fog_models *fog_sensor_load_models(const struct fog_config *config, const json_t *book, struct fog_error *err)
{
    struct fog_models *models = fog_alloc(1, sizeof *models);
    bool ok = open_set(models, fog_book_models(book, NULL), &config->models, err) &&
              fog_models_add_verticals(models, (struct fog_verticals){config->verticals, config->n_verticals}, err);
    for (size_t i = 0; ok && i < config->n_verticals; i++) {
        const json_t *installed = fog_book_models(book, config->verticals[i].name);
        if (installed) {
            fog_models_free(&models->of_vertical[i]);
            ok = open_set(&models->of_vertical[i], installed, &config->verticals[i].models, err);
        }
    }
    if (!ok) {
        fog_sensor_free_models(models);
        return NULL;
    }
    return models;
}

void fog_sensor_use_models(struct fog_sensor *sensor, struct fog_models *models)
{
    fog_detector_set_models(sensor->detector, models);
    fog_responder_flush(&sensor->responder);
    fog_sensor_free_models(sensor->models);
    sensor->models = models;
}

static void add_to_home(void *context, const struct fog_host_address *found)
{
    struct fog_home *home = context;
    if (found->role == FOG_HOST_OWN && home->n_own < FOG_MOST_HOME) {
        home->own[home->n_own++] = found->address;
        home->networks[home->n_networks++] = fog_prefix_of(&found->address, found->network_bits);
    }
}

/* Addresses change under a running sensor, as a cellular link's does. */
void fog_sensor_update_home(struct fog_sensor *sensor)
{
    const struct fog_config *config = sensor->config;
    struct fog_home home = {0};
    fog_host_addresses(add_to_home, &home);
    fog_config_set_home(config, &home);
    if (config->interfaces.count < 2 && !fog_texts_have(&config->interfaces, "any")) {
        home.n_own = 0;
    }
    fog_detector_set_home(sensor->detector, &home);
}

struct fog_reporter_settings fog_sensor_reporter_settings(const struct fog_config *config)
{
    return (struct fog_reporter_settings){config->retention, config->outputs, config->n_outputs, config->suppressions,
                                          config->n_suppressions};
}

void fog_sensor_announce(struct fog_sensor *sensor, const char *lead)
{
    const struct fog_config *config = sensor->config;
    const struct fog_enforcer *enforcer = sensor->responder.blocker->enforcer;
    bool has_one = sensor->sources.count == 1 && config->interfaces.count == 1;
    sensor->responder.interface = has_one ? config->interfaces.items[0] : NULL;
    struct fog_buffer names = {0};
    fog_sources_name(&sensor->sources, &names);
    fog_note("%swatching %s; %s%s", lead, fog_buffer_text(&names),
             enforcer ? "blocking with " : "recording blocks, not enforcing them", enforcer ? enforcer->name : "");
    fog_buffer_free(&names);
}

static bool differ(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) != 0 : a != b;
}

static bool fleets_differ(const struct fog_fleet_settings *a, const struct fog_fleet_settings *b)
{
    const struct fog_credentials *x = &a->credentials, *y = &b->credentials;
    return differ(a->broker, b->broker) || differ(x->user, y->user) || differ(x->password, y->password) ||
           differ(x->ca_file, y->ca_file) || differ(x->certificate_file, y->certificate_file) ||
           differ(x->key_file, y->key_file) || differ(a->console_key, b->console_key) ||
           a->health_every != b->health_every;
}

static void warn_of_fixed_settings(const struct fog_config *first, const struct fog_config *config)
{
    const struct {
        const char *name;
        bool has_changed;
    } fixed[] = {
        {"name", differ(first->name, config->name)},
        {"state", differ(first->state, config->state)},
        {"user", differ(first->user, config->user)},
        {"metrics", differ(first->metrics, config->metrics)},
        {"learn_for", first->learning_time != config->learning_time},
        {"memory", first->megabytes != config->megabytes},
        {"anonymize", first->anonymizes != config->anonymizes || differ(first->anonymize_key, config->anonymize_key)},
        {"enforcer", first->enforcer != config->enforcer},
        {"[fleet]", fleets_differ(&first->fleet, &config->fleet)},
    };
    for (size_t i = 0; i < FOG_COUNT(fixed); i++) {
        if (fixed[i].has_changed) {
            fog_warn("the new '%s' takes effect at the next start", fixed[i].name);
        }
    }
}

static void adopt(struct fog_sensor *sensor, struct fog_config *config, struct fog_models *models)
{
    fog_sensor_use_models(sensor, models);
    fog_blocker_configure(sensor->responder.blocker, &config->blocking);
    struct fog_reporter_settings settings = fog_sensor_reporter_settings(config);
    fog_reporter_reload(sensor->responder.reporter, &settings);
    if (sensor->switch_enforcer) {
        fog_openflow_configure(sensor->switch_enforcer, &config->switches, config->blocking.rate);
    }
    warn_of_fixed_settings(sensor->first_config, config);
    if (sensor->config != sensor->first_config) {
        fog_config_free(sensor->config);
    }
    sensor->config = config;
    fog_sensor_update_home(sensor);
    fog_memory_release_unused();
    fog_sensor_announce(sensor, "reloaded: ");
}

/* An output that comes with the change would get what was meant to be hidden. */
static bool may_adopt(const struct fog_sensor *sensor, const struct fog_config *config, struct fog_error *err)
{
    return fog_config_check_for_sensor(config, err) &&
           (!config->anonymizes || sensor->anonymizer || fog_fail(err, "only a restart can turn anonymizing on"));
}

void fog_sensor_reload(struct fog_sensor *sensor)
{
    struct fog_error err;
    if (!fog_warden_reload(sensor->warden, &err)) {
        fog_warn("%s; keeping the old configuration", err.message);
        return;
    }
    struct fog_config *config = fog_config_load(sensor->origin, true, &err);
    struct fog_models *models =
        config && may_adopt(sensor, config, &err) ? fog_sensor_load_models(config, sensor->book, &err) : NULL;
    if (models && fog_sources_apply(&sensor->sources, config, sensor->warden, &err)) {
        adopt(sensor, config, models);
        return;
    }
    fog_warden_undo_reload(sensor->warden);
    struct fog_error going_back;
    if (!fog_sources_apply(&sensor->sources, sensor->config, sensor->warden, &going_back)) {
        fog_warn("%s", going_back.message);
    }
    fog_warn("%s; keeping the old configuration", err.message);
    fog_sensor_free_models(models);
    fog_config_free(config);
}
