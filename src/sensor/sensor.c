#include "sensor/sensor.h"

#include <malloc.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "respond/blocking/openflow.h"
#include "sensor/fleet/fleet.h"
#include "sensor/health.h"
#include "sensor/memory.h"
#include "sensor/setup.h"
#include "sensor/state.h"
#include "wire/control.h"

enum {
    LONGEST_WAIT = 100 /* ms */
};
/* For what was captured before the signal to stop. */
#define LONGEST_DRAIN (2 * FOG_SECOND)

static void add_packets(void *sensor, const struct fog_packet *packets, size_t count)
{
    fog_detector_add(((struct fog_sensor *)sensor)->detector, packets, count);
}

static void add_records(void *sensor, const struct fog_record *records, size_t count)
{
    fog_detector_add_records(((struct fog_sensor *)sensor)->detector, records, count);
}

static void take_signal(struct fog_sensor *sensor)
{
    struct signalfd_siginfo signal;
    if (read(sensor->signals, &signal, sizeof signal) != sizeof signal || sensor->stop_time) {
        return;
    }
    if (signal.ssi_signo == SIGHUP) {
        fog_sensor_reload(sensor);
    } else {
        sensor->stop_time = fog_clock_live();
    }
}

static bool take_turn(struct fog_sensor *sensor, struct fog_error *err)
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
    fog_blocker_run(sensor->responder.blocker);
    if (now >= sensor->next_chores) {
        sensor->next_chores = now + FOG_SECOND;
        fog_sensor_update_home(sensor);
        fog_sensor_warn_of_drops(sensor, now);
        fog_sensor_publish_metrics(sensor);
        fog_habit_keeper_run(&sensor->habits, sensor->detector, now);
    }
    fog_fleet_run(sensor, waits[CONTROL].revents);
    if (waits[SIGNALS].revents) {
        take_signal(sensor);
    }
    return !waits[WARDEN].revents || fog_warden_run(sensor->warden) ||
           fog_fail(err, "the privileged process has ended");
}

static bool is_done(const struct fog_sensor *sensor)
{
    return sensor->stop_time &&
           (sensor->through >= sensor->stop_time || fog_clock_live() > sensor->stop_time + LONGEST_DRAIN);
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

/* A quick look at an interface should not fail because the service has the usual folder.  But the service must not keep
 * its state in /tmp, nor may a second sensor act in its name. */
static bool may_use_spare_folder(const struct fog_sensor *sensor)
{
    const struct fog_config *config = sensor->config;
    bool acts_as_configured = sensor->origin->path && (config->enforcer || config->n_outputs || config->fleet.broker);
    return !config->state && sensor->origin->n_overrides && !acts_as_configured;
}

static bool enter_state(struct fog_sensor *sensor, const struct fog_account *account, struct fog_error *err)
{
    struct fog_config *config = sensor->config;
    sensor->state_lock = fog_state_enter(fog_state_folder(config->state, &config->arena), account, err);
    char spare[] = "/tmp/fogbell.XXXXXX";
    if (sensor->state_lock < 0 && may_use_spare_folder(sensor) && mkdtemp(spare)) {
        fog_warn("%s; using %s", err->message, spare);
        sensor->state_lock = fog_state_enter(spare, account, err);
    }
    return sensor->state_lock >= 0;
}

static bool find_enforcer(struct fog_sensor *sensor, struct fog_enforcer **enforcer, struct fog_error *err)
{
    const struct fog_config *config = sensor->config;
    switch (config->enforcer) {
    case FOG_ENFORCER_NFTABLES:
        return (*enforcer = fog_warden_firewall(sensor->warden, true, err));
    case FOG_ENFORCER_OPENFLOW:
        *enforcer = sensor->switch_enforcer =
            fog_openflow_enforcer_new(sensor->sources.switches, &config->switches, config->name, config->blocking.rate);
        return true;
    default:
        return true;
    }
}

static bool start_anonymizing(struct fog_sensor *sensor, const char *key_path, struct fog_error *err)
{
    if ((sensor->anonymizer = fog_anonymizer_open(key_path, err))) {
        fog_anonymize_messages(sensor->anonymizer);
    }
    return sensor->anonymizer;
}

/* What needs root, which it then gives up. */
static bool start_as_root(struct fog_sensor *sensor, struct fog_enforcer **enforcer, struct fog_error *err)
{
    struct fog_config *config = sensor->config;
    struct fog_account account;
    return fog_account_find(config->user, &account, err) &&
           (sensor->warden = fog_warden_start(sensor->origin, config, &account, err)) &&
           (!config->anonymize_key || start_anonymizing(sensor, config->anonymize_key, err)) &&
           (sensor->models = fog_sensor_load_models(config, NULL, err)) &&
           fog_sources_apply(&sensor->sources, config, sensor->warden, err) && enter_state(sensor, &account, err) &&
           find_enforcer(sensor, enforcer, err) && fog_account_become(&account, err);
}

/* Whoever turns blocking off wants the blocks gone. */
static void lift_earlier_blocks(const struct fog_sensor *sensor)
{
    const struct fog_ledger *ledger = &sensor->responder.blocker->ledger;
    struct fog_error err;
    if (sensor->config->enforcer == FOG_ENFORCER_NFTABLES || strcmp(ledger->enforcer, "nftables") != 0 ||
        !fog_ledger_count_in_force(ledger, false)) {
        return;
    }
    if (fog_warden_clear_firewall(sensor->warden, &err)) {
        fog_note("lifted the blocks that were left in nftables");
    } else {
        fog_warn("cannot lift the blocks that were left in nftables: %s", err.message);
    }
}

static bool start_responder(struct fog_sensor *sensor, struct fog_enforcer *enforcer, struct fog_printing *printing,
                            struct fog_error *err)
{
    const struct fog_config *config = sensor->config;
    struct fog_responder *responder = &sensor->responder;
    struct fog_reporter_settings settings = fog_sensor_reporter_settings(config);
    struct fog_reporter_setup setup = {".", config->name, sensor->anonymizer, config->metrics, printing};
    responder->host = config->name;
    if (!(responder->blocker = fog_blocker_open(&config->blocking, err)) ||
        !(responder->reporter = fog_reporter_open(&setup, &settings, err))) {
        return false;
    }
    lift_earlier_blocks(sensor);
    fog_blocker_start(responder->blocker, enforcer);
    return true;
}

static bool start(struct fog_sensor *sensor, struct fog_printing *printing, struct fog_error *err)
{
    const struct fog_config *config = sensor->config;
    struct fog_enforcer *enforcer = NULL;
    if (!start_as_root(sensor, &enforcer, err)) {
        return false;
    }
    /* Root makes no file in the state folder, where someone may have left a link. */
    umask(027);
    sensor->control = fog_control_listen();
    if (config->anonymizes && !sensor->anonymizer &&
        !(fog_anonymizer_make_key(FOG_OWN_KEY_FILE, err) && start_anonymizing(sensor, FOG_OWN_KEY_FILE, err))) {
        return false;
    }
    if (!start_responder(sensor, enforcer, printing, err)) {
        return false;
    }
    if (config->megabytes < fog_memory_needed(config)) {
        fog_warn("these sources and outputs need about %zu MB, which is more than 'memory'", fog_memory_needed(config));
    }
    struct fog_listener listener = fog_responder_listener(&sensor->responder);
    sensor->detector = fog_detector_new(sensor->models, fog_memory_for_detector(config), &listener);
    fog_habit_keeper_start(&sensor->habits, sensor->detector, config->learning_time, sensor->anonymizer);
    fog_sensor_update_home(sensor);
    if (!fog_fleet_start(sensor, err)) {
        return false;
    }
    fog_memory_release_unused();
    fog_sensor_announce(sensor, "");
    return true;
}

static void stop(struct fog_sensor *sensor)
{
    if (sensor->detector) {
        fog_detector_finish(sensor->detector);
    }
    fog_habit_keeper_stop(&sensor->habits, sensor->detector);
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
    fog_fleet_stop(sensor);
    fog_warden_stop(sensor->warden);
    if (sensor->detector) {
        fog_sensor_tell_totals(sensor, &totals);
    }
    json_decref(sensor->drift_told);
    json_decref(sensor->metrics);
    fog_detector_free(sensor->detector);
    fog_responder_free(&sensor->responder);
    fog_sensor_free_models(sensor->models);
    if (sensor->config != sensor->first_config) {
        fog_config_free(sensor->config);
    }
    fog_config_free(sensor->first_config);
    close(sensor->state_lock);
    close(sensor->signals);
}

bool fog_sensor_run(const struct fog_config_origin *origin, struct fog_config *config, struct fog_printing *printing,
                    struct fog_error *err)
{
    struct fog_sensor sensor = {.origin = origin,
                                .config = config,
                                .first_config = config,
                                .signals = catch_signals(),
                                .state_lock = -1,
                                .control = -1,
                                .errands = FOG_NO_ERRANDS};
    /* Left to itself, malloc() raises this once a table is freed, and then keeps large buffers for good. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    bool ok = start(&sensor, printing, err);
    while (ok && !is_done(&sensor)) {
        ok = take_turn(&sensor, err);
    }
    stop(&sensor);
    if (!ok) {
        fog_error_filter(err);
    }
    fog_anonymizer_free(sensor.anonymizer);
    return ok;
}
