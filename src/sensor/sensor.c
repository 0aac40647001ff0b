#include "sensor/sensor.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "respond/blocking/openflow.h"
#include "sensor/control.h"
#include "sensor/memory.h"
#include "sensor/responder.h"
#include "sensor/sources.h"
#include "sensor/state.h"
#include "traffic/live/host.h"

enum {
    LONGEST_WAIT = 100 /* ms */
};
/* For what was captured before the signal to stop. */
#define LONGEST_DRAIN (2 * FOG_SECOND)

struct sensor {
    const struct fog_config_origin *origin;
    struct fog_config *config;
    struct fog_config *first_config; /* It holds what only a restart changes. */
    struct fog_models *models;
    struct fog_warden *warden;
    struct fog_sources sources;
    struct fog_enforcer *switch_enforcer;
    struct fog_detector *detector;
    struct fog_responder responder;
    int signals, state_lock, control;
    int64_t through;   /* All traffic up to here has been added. */
    int64_t stop_time; /* 0 until a signal says so. */
    int64_t next_chores, next_drop_warning;
    uint64_t drops_told;
};

static void free_models(struct fog_models *models)
{
    if (models) {
        fog_models_free(models);
        free(models);
    }
}

static struct fog_models *load_models(struct fog_config *config, struct fog_error *err)
{
    struct fog_models *models = fog_alloc(1, sizeof *models);
    if (!fog_models_open(models, config->models.items, config->models.count, err)) {
        free_models(models);
        return NULL;
    }
    /* Only a model of flow rows can have been trained on a public table. */
    config->blocking.named_kinds_only = models->of_flows != NULL;
    return models;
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
static void update_home(struct sensor *sensor)
{
    const struct fog_config *config = sensor->config;
    struct fog_home home = {0};
    fog_host_addresses(add_to_home, &home);
    if (config->home_net.count) {
        home.n_networks = FOG_MIN(config->home_net.count, FOG_MOST_HOME);
        memcpy(home.networks, config->home_net.items, home.n_networks * sizeof *home.networks);
    }
    if (config->interfaces.count < 2) {
        home.n_own = 0;
    }
    fog_detector_set_home(sensor->detector, &home);
}

static struct fog_reporter_settings reporter_settings(const struct fog_config *config)
{
    return (struct fog_reporter_settings){config->retention, config->outputs, config->n_outputs, config->suppressions,
                                          config->n_suppressions};
}

static void announce(struct sensor *sensor, const char *lead)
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

static void warn_of_fixed_settings(const struct fog_config *first, const struct fog_config *config)
{
    const struct {
        const char *name;
        bool has_changed;
    } fixed[] = {
        {"name", differ(first->name, config->name)},       {"state", differ(first->state, config->state)},
        {"user", differ(first->user, config->user)},       {"metrics", differ(first->metrics, config->metrics)},
        {"memory", first->megabytes != config->megabytes}, {"enforcer", first->enforcer != config->enforcer},
    };
    for (size_t i = 0; i < FOG_COUNT(fixed); i++) {
        if (fixed[i].has_changed) {
            fog_warn("the new '%s' takes effect at the next start", fixed[i].name);
        }
    }
}

static void adopt(struct sensor *sensor, struct fog_config *config, struct fog_models *models)
{
    fog_detector_set_models(sensor->detector, models);
    fog_responder_flush(&sensor->responder);
    free_models(sensor->models);
    sensor->models = models;
    fog_blocker_configure(sensor->responder.blocker, &config->blocking);
    struct fog_reporter_settings settings = reporter_settings(config);
    fog_reporter_reload(sensor->responder.reporter, &settings);
    if (sensor->switch_enforcer) {
        fog_openflow_configure(sensor->switch_enforcer, &config->switches, config->blocking.rate);
    }
    warn_of_fixed_settings(sensor->first_config, config);
    if (sensor->config != sensor->first_config) {
        fog_config_free(sensor->config);
    }
    sensor->config = config;
    update_home(sensor);
    announce(sensor, "reloaded: ");
}

static void reload(struct sensor *sensor)
{
    struct fog_error err;
    if (!fog_warden_reload(sensor->warden, &err)) {
        fog_warn("%s; keeping the old configuration", err.message);
        return;
    }
    struct fog_config *config = fog_config_load(sensor->origin, true, &err);
    struct fog_models *models = config ? load_models(config, &err) : NULL;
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
    free_models(models);
    fog_config_free(config);
}

static void publish_metrics(struct sensor *sensor)
{
    struct fog_metrics metrics = {0};
    struct fog_flow_totals flows = fog_detector_totals(sensor->detector);
    fog_sources_measure(&sensor->sources, &metrics);
    fog_metrics_add(&metrics, "flows_total", "Flows begun.", (double)flows.flows);
    fog_metrics_add(&metrics, "flows_held", "Flows in the table.", (double)flows.held);
    fog_metrics_add(&metrics, "flows_evicted_total", "Flows that were ended early to make room.",
                    (double)flows.evicted);
    fog_metrics_add(&metrics, "incidents_total", "Incidents opened, suppressed ones included.",
                    (double)sensor->responder.n_incidents);
    fog_metrics_add(&metrics, "lag_seconds", "How far the detector is behind the traffic.",
                    fog_seconds(fog_clock_live() - sensor->through));
    fog_metrics_add_delays(&metrics, "detection_delay_seconds", "From an incident's first packet until it opened.",
                           &sensor->responder.delays);
    fog_blocker_measure(sensor->responder.blocker, &metrics);
    fog_reporter_publish(sensor->responder.reporter, &metrics);
}

static void warn_of_drops(struct sensor *sensor, int64_t now)
{
    uint64_t drops = fog_sources_totals(&sensor->sources).dropped;
    if (drops > sensor->drops_told && now >= sensor->next_drop_warning) {
        fog_warn("%s packets or records were dropped before they could be read",
                 fog_phrase_count((double)(drops - sensor->drops_told)).text);
        sensor->next_drop_warning = now + FOG_MINUTE;
        sensor->drops_told = drops;
    }
    sensor->drops_told = FOG_MIN(sensor->drops_told, drops); /* A source that is opened anew counts from 0. */
}

static void add_packets(void *sensor, const struct fog_packet *packets, size_t count)
{
    fog_detector_add(((struct sensor *)sensor)->detector, packets, count);
}

static void add_records(void *sensor, const struct fog_record *records, size_t count)
{
    fog_detector_add_records(((struct sensor *)sensor)->detector, records, count);
}

static void take_signal(struct sensor *sensor)
{
    struct signalfd_siginfo signal;
    if (read(sensor->signals, &signal, sizeof signal) != sizeof signal || sensor->stop_time) {
        return;
    }
    if (signal.ssi_signo == SIGHUP) {
        reload(sensor);
    } else {
        sensor->stop_time = fog_clock_live();
    }
}

static bool take_turn(struct sensor *sensor, struct fog_error *err)
{
    enum { SIGNALS, CONTROL, WARDEN, SOURCES };
    struct pollfd waits[SOURCES + FOG_MOST_SOURCES * FOG_SOURCE_DESCRIPTORS];
    waits[SIGNALS] = (struct pollfd){sensor->signals, POLLIN, 0};
    waits[CONTROL] = (struct pollfd){sensor->control, POLLIN, 0};
    waits[WARDEN] = (struct pollfd){fog_warden_descriptor(sensor->warden), POLLIN, 0};
    poll(waits, SOURCES + fog_sources_waits(&sensor->sources, waits + SOURCES), LONGEST_WAIT);

    int64_t now = fog_clock_live();
    const struct fog_traffic_sink sink = {sensor, add_packets, add_records};
    sensor->through = fog_sources_run(&sensor->sources, now, &sink);
    fog_detector_advance(sensor->detector, sensor->through);
    fog_responder_flush(&sensor->responder);
    if (waits[CONTROL].revents) {
        fog_control_serve(sensor->control, sensor->responder.blocker);
    }
    fog_blocker_run(sensor->responder.blocker);
    if (now >= sensor->next_chores) {
        sensor->next_chores = now + FOG_SECOND;
        update_home(sensor);
        warn_of_drops(sensor, now);
        publish_metrics(sensor);
    }
    if (waits[SIGNALS].revents) {
        take_signal(sensor);
    }
    return !waits[WARDEN].revents || fog_warden_run(sensor->warden) ||
           fog_fail(err, "the privileged process has ended");
}

static bool is_done(const struct sensor *sensor)
{
    return sensor->stop_time &&
           (sensor->through >= sensor->stop_time || fog_clock_live() > sensor->stop_time + LONGEST_DRAIN);
}

static void add_count(struct fog_buffer *out, uint64_t count, const char *what, bool is_always_told)
{
    if (count || is_always_told) {
        bool is_noun = what[strlen(what) - 1] == 's';
        fog_buffer_printf(out, "%s%s %.*s", out->size ? ", " : "", fog_phrase_count((double)count).text,
                          (int)strlen(what) - (is_noun && count == 1), what);
    }
}

static void tell_totals(const struct sensor *sensor, const struct fog_source_totals *totals)
{
    struct fog_buffer text = {0};
    add_count(&text, totals->packets, "packets", !totals->records);
    add_count(&text, totals->records, "records", false);
    add_count(&text, totals->dropped, "dropped", true);
    add_count(&text, totals->skipped, "skipped", false);
    add_count(&text, fog_detector_totals(sensor->detector).flows, "flows", true);
    add_count(&text, sensor->responder.n_incidents, "incidents", true);
    fog_note("stopped after %s", fog_buffer_text(&text));
    fog_buffer_free(&text);
}

/* The other processes inherit the mask, so a signal to the whole group leaves the order of stopping to us. */
static int catch_signals(void)
{
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGTERM);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGHUP);
    sigprocmask(SIG_BLOCK, &caught, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    return signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* A quick look at an interface should not fail because the service has the usual folder. */
static bool enter_state(struct sensor *sensor, const struct fog_account *account, struct fog_error *err)
{
    struct fog_config *config = sensor->config;
    sensor->state_lock = fog_state_enter(fog_state_folder(config->state, &config->arena), account, err);
    char spare[] = "/tmp/fogbell.XXXXXX";
    if (sensor->state_lock < 0 && !config->state && mkdtemp(spare)) {
        fog_warn("%s; using %s", err->message, spare);
        sensor->state_lock = fog_state_enter(spare, account, err);
    }
    return sensor->state_lock >= 0;
}

static bool find_enforcer(struct sensor *sensor, struct fog_enforcer **enforcer, struct fog_error *err)
{
    const struct fog_config *config = sensor->config;
    switch (config->enforcer) {
    case FOG_ENFORCER_NFTABLES:
        return (*enforcer = fog_warden_firewall(sensor->warden, true, err));
    case FOG_ENFORCER_OPENFLOW:
        if (!sensor->sources.switches) {
            return fog_fail(err, "blocking with OpenFlow needs a switch: give --openflow ADDR:PORT");
        }
        *enforcer = sensor->switch_enforcer =
            fog_openflow_enforcer_new(sensor->sources.switches, &config->switches, config->name, config->blocking.rate);
        return true;
    default:
        return true;
    }
}

static bool start(struct sensor *sensor, struct fog_reporter_setup *setup, struct fog_error *err)
{
    struct fog_config *config = sensor->config;
    struct fog_account account;
    struct fog_enforcer *enforcer = NULL;
    if (!fog_account_find(config->user, &account, err) ||
        !(sensor->warden = fog_warden_start(sensor->origin, config, &account, err)) ||
        !(sensor->models = load_models(config, err)) ||
        !fog_sources_apply(&sensor->sources, config, sensor->warden, err) || !enter_state(sensor, &account, err) ||
        !find_enforcer(sensor, &enforcer, err)) {
        return false;
    }
    sensor->control = fog_control_listen();
    umask(027);
    if (!fog_account_become(&account, err)) {
        return false;
    }

    struct fog_responder *responder = &sensor->responder;
    struct fog_reporter_settings settings = reporter_settings(config);
    responder->host = setup->host = config->name;
    setup->metrics_address = config->metrics;
    if (!(responder->reporter = fog_reporter_open(setup, &settings, err))) {
        return false;
    }
    responder->blocker = fog_blocker_open(&config->blocking);
    fog_blocker_start(responder->blocker, enforcer);
    struct fog_listener listener = fog_responder_listener(responder);
    sensor->detector = fog_detector_new(sensor->models, fog_memory_for_detector(config), &listener);
    update_home(sensor);
    announce(sensor, "");
    return true;
}

static void stop(struct sensor *sensor)
{
    if (sensor->detector) {
        fog_detector_finish(sensor->detector);
    }
    struct fog_source_totals totals = fog_sources_totals(&sensor->sources);
    fog_control_close(sensor->control);
    fog_blocker_close(sensor->responder.blocker);
    if (sensor->switch_enforcer) {
        sensor->switch_enforcer->close(sensor->switch_enforcer);
    }
    fog_sources_close(&sensor->sources);
    if (sensor->responder.reporter) {
        fog_reporter_close(sensor->responder.reporter);
    }
    fog_warden_stop(sensor->warden);
    if (sensor->detector) {
        tell_totals(sensor, &totals);
    }
    fog_detector_free(sensor->detector);
    fog_responder_free(&sensor->responder);
    free_models(sensor->models);
    if (sensor->config != sensor->first_config) {
        fog_config_free(sensor->config);
    }
    fog_config_free(sensor->first_config);
    close(sensor->state_lock);
    close(sensor->signals);
}

bool fog_sensor_run(const struct fog_config_origin *origin, struct fog_config *config,
                    void (*echo)(void *context, const json_t *record), void *context, struct fog_error *err)
{
    struct sensor sensor = {.origin = origin,
                            .config = config,
                            .first_config = config,
                            .signals = catch_signals(),
                            .state_lock = -1,
                            .control = -1};
    struct fog_reporter_setup setup = {.state_folder = ".", .echo = echo, .context = context};
    bool ok = start(&sensor, &setup, err);
    while (ok && !is_done(&sensor)) {
        ok = take_turn(&sensor, err);
    }
    stop(&sensor);
    return ok;
}
