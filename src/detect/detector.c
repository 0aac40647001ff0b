#include "detect/detector.h"

#include "detect/arp_watch.h"
#include "detect/devices/describe.h"
#include "detect/devices/watch.h"
#include "detect/judges.h"
#include "detect/standing.h"
#include "traffic/records/intake.h"
#include "traffic/twins.h"

/* In a file, ended flows wait this long for their batch to fill.  Scoring a few at a time costs far more for each. */
#define FLOW_PATIENCE (30 * FOG_SECOND)

struct fog_detector {
    struct fog_listener listener;
    struct fog_home home;
    size_t budget;
    struct fog_twins *twins;             /* NULL unless packets can be seen twice. */
    struct fog_standing_table *standing; /* NULL unless offences are wanted. */
    struct fog_flow_totals earlier;      /* Of the flow tables that other models needed. */
    struct fog_intake intake;
    struct fog_volume *volume; /* Or NULL. */
    struct fog_flow_table *flows;
    struct fog_incidents *incidents;
    struct fog_arp_watch *arp;
    struct fog_device_watch *devices;
    struct fog_activity *activity; /* NULL when no model reads it. */
    struct fog_flow_reader to_activity;
    struct fog_judges *judges;
    bool reads_flows;
    int64_t next_second, next_flush;
};

static void advance(void *context, int64_t now)
{
    struct fog_detector *detector = context;
    if (now < detector->next_second) {
        return;
    }
    detector->next_second = (now / FOG_SECOND + 1) * FOG_SECOND;
    if (detector->activity) {
        detector->to_activity.advance(detector->activity, now);
    }
    if (now >= detector->next_flush) {
        detector->next_flush = now + FLOW_PATIENCE;
        fog_judges_flush(detector->judges);
    }
    fog_device_watch_advance(detector->devices, now);
    fog_incidents_advance(detector->incidents, now);
}

static void restart(void *context)
{
    struct fog_detector *detector = context;
    if (detector->activity) {
        detector->to_activity.restart(detector->activity);
    }
    fog_arp_watch_restart(detector->arp);
    fog_device_watch_advance(detector->devices, INT64_MAX);
    detector->next_second = detector->next_flush = 0;
}

static bool concerns_arp_rule(const struct fog_detector *detector, const struct fog_flow *flow,
                              const struct fog_packet *packet, unsigned side)
{
    bool is_first = fog_flow_has_first_packet(flow, side) && !flow->facts;
    return packet->kind == FOG_PACKET_ARP ||
           (is_first && (side == FOG_CLIENT || fog_home_is_local(&detector->home, &packet->tuple.address[FOG_SOURCE])));
}

static void add_packet(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    struct fog_detector *detector = context;
    if (concerns_arp_rule(detector, flow, packet, side)) {
        fog_arp_watch_packet(detector->arp, packet);
    }
    fog_device_watch_packet(detector->devices, flow, packet, side);
    if (detector->activity) {
        detector->to_activity.packet(detector->activity, flow, packet, side);
    }
}

static void add_report(void *context, const struct fog_flow *flow)
{
    struct fog_detector *detector = context;
    if (detector->standing) {
        fog_standing_add(detector->standing, flow);
    }
    fog_device_watch_report(detector->devices, flow);
    if (detector->activity) {
        detector->to_activity.report(detector->activity, flow);
    }
}

static void expect(void *context, const struct fog_flow *flow, const struct fog_packet *packet, enum fog_notice notice)
{
    const struct fog_detector *detector = context;
    if (packet && concerns_arp_rule(detector, flow, packet, fog_flow_side(flow, &packet->tuple))) {
        fog_arp_watch_expect(detector->arp, packet, notice);
    }
    fog_device_watch_expect(detector->devices, flow, packet, notice);
    if (detector->activity) {
        detector->to_activity.expect(detector->activity, flow, packet, notice);
    }
}

static void add_ended(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    fog_judges_add_flow(((struct fog_detector *)context)->judges, flow, detail);
}

static void judge_rows(void *context, struct fog_activity_row *rows, size_t count)
{
    fog_judges_add_rows(((struct fog_detector *)context)->judges, rows, count);
}

static void tell_opened(void *context, const struct fog_incident *incident)
{
    const struct fog_listener *listener = &((struct fog_detector *)context)->listener;
    listener->opened(listener->context, incident);
}

static void tell_closed(void *context, const struct fog_incident *incident)
{
    const struct fog_listener *listener = &((struct fog_detector *)context)->listener;
    listener->closed(listener->context, incident);
}

static struct fog_device_label tell_confirmed(void *context, const struct fog_incident *incident)
{
    struct fog_device_watch *devices = ((struct fog_detector *)context)->devices;
    fog_device_watch_suspect(devices, incident);
    return fog_device_watch_label(devices, incident);
}

static void tell_offence(void *context, const struct fog_incident *incident, const struct fog_verdict *verdict)
{
    struct fog_detector *detector = context;
    struct fog_offence offence = fog_offence_of(incident, verdict, detector->judges->verticals);
    if (offence.has_attacker) {
        fog_standing_judge(detector->standing, &offence);
        fog_arp_watch_judge(detector->arp, verdict, &offence);
    }
    offence.is_proven &= fog_party_is_one(&verdict->attackers);
    detector->listener.offence(detector->listener.context, &offence);
}

static size_t budget_for_devices(const struct fog_detector *detector)
{
    return FOG_MIN(detector->budget / 3, FOG_MAX(detector->budget / 7, 7 << 20));
}

struct fog_detector *fog_detector_new(const struct fog_models *models, size_t budget,
                                      const struct fog_listener *listener)
{
    struct fog_detector *detector = fog_alloc(1, sizeof *detector);
    detector->listener = *listener;
    detector->budget = budget;
    detector->incidents =
        fog_incidents_new(&(struct fog_incident_reader){detector, listener->opened ? tell_opened : NULL, tell_closed,
                                                        listener->offence ? tell_offence : NULL, tell_confirmed});
    size_t for_hosts = FOG_MIN(budget / 12, 2 << 20); /* The small tables come on top of the budget. */
    detector->arp = fog_arp_watch_new(detector->incidents, &detector->home, for_hosts);
    detector->devices = fog_device_watch_new(detector->incidents, &detector->home, budget_for_devices(detector));
    detector->standing = listener->offence ? fog_standing_new(for_hosts / 2) : NULL;
    fog_detector_set_models(detector, models);
    return detector;
}

static void finish_flows(struct fog_detector *detector)
{
    fog_flow_table_finish(detector->flows);
    fog_judges_flush(detector->judges);
}

/* The tables are sized for what the models read, so another sort of model starts them anew. */
static void make_tables(struct fog_detector *detector, bool for_activity, bool for_flows)
{
    if (detector->flows) {
        finish_flows(detector);
        detector->earlier = fog_detector_totals(detector);
    }
    fog_flow_table_free(detector->flows);
    fog_activity_free(detector->activity);
    /* Half of what the devices may take is for their profiles. */
    size_t budget =
        detector->budget - budget_for_devices(detector) / (fog_device_watch_keeps_profiles(detector->devices) ? 1 : 2);
    size_t flow_budget = (uint64_t)budget * FOG_FLOW_TABLE_BUDGET / FOG_DETECTOR_BUDGET;
    detector->activity = for_activity ? fog_activity_new(budget - flow_budget, judge_rows, detector) : NULL;
    if (for_activity) {
        fog_activity_set_home(detector->activity, &detector->home);
        detector->to_activity = fog_activity_reader(detector->activity);
    }
    struct fog_flow_reader reader = {detector, advance, restart, add_packet, add_report, for_flows ? add_ended : NULL,
                                     expect};
    /* The details of flows take as much room again as half of the table. */
    detector->flows = fog_flow_table_new(flow_budget / (for_activity && for_flows ? 2 : 1), &reader);
}

void fog_detector_set_models(struct fog_detector *detector, const struct fog_models *models)
{
    bool for_flows = fog_models_read_flows(models), for_activity = fog_models_read_activity(models);
    if (!detector->flows || for_activity != !!detector->activity || for_flows != detector->reads_flows) {
        make_tables(detector, for_activity, for_flows);
    }
    if (detector->judges) {
        fog_judges_flush(detector->judges);
    }
    fog_incidents_explain(detector->incidents);
    fog_judges_free(detector->judges);
    detector->reads_flows = for_flows;
    detector->judges = fog_judges_new(models, detector->incidents);
    fog_incidents_set_verticals(detector->incidents, models->verticals);
}

bool fog_detector_learn(struct fog_detector *detector, const struct fog_learning *learning, struct fog_error *err)
{
    size_t most = FOG_MAX(learning->most_devices, fog_device_watch_capacity(budget_for_devices(detector)));
    struct fog_baseline *baseline = learning->path ? fog_baseline_load(learning->path, most, &detector->home, err)
                                                   : fog_baseline_new(most, &detector->home);
    if (baseline) {
        fog_device_watch_learn(detector->devices, baseline, learning->time);
        make_tables(detector, detector->activity, detector->reads_flows);
    }
    return baseline;
}

struct fog_baseline *fog_detector_baseline(const struct fog_detector *detector)
{
    return fog_device_watch_baseline(detector->devices);
}

json_t *fog_detector_devices(const struct fog_detector *detector)
{
    return fog_describe_baseline(fog_detector_baseline(detector));
}

void fog_detector_free(struct fog_detector *detector)
{
    if (detector) {
        fog_twins_free(detector->twins);
        fog_intake_free(&detector->intake);
        fog_flow_table_free(detector->flows);
        fog_activity_free(detector->activity);
        fog_judges_free(detector->judges);
        fog_standing_free(detector->standing);
        fog_device_watch_free(detector->devices);
        fog_arp_watch_free(detector->arp);
        fog_incidents_free(detector->incidents);
        free(detector);
    }
}

static void add_to_table(void *context, const struct fog_packet *packets, size_t count)
{
    fog_flow_table_add(((struct fog_detector *)context)->flows, packets, count);
}

void fog_detector_set_home(struct fog_detector *detector, const struct fog_home *home)
{
    detector->home = *home;
    if (home->n_own && !detector->twins) {
        detector->twins = fog_twins_new(&detector->home, add_to_table, detector);
    }
}

void fog_detector_count_volume(struct fog_detector *detector, struct fog_volume *volume)
{
    detector->volume = volume;
}

void fog_detector_add(struct fog_detector *detector, const struct fog_packet *packets, size_t count)
{
    for (size_t i = 0; detector->volume && i < count; i++) {
        fog_volume_add(detector->volume, packets[i].time, 1);
    }
    if (detector->twins) {
        fog_twins_add(detector->twins, packets, count);
    } else {
        add_to_table(detector, packets, count);
    }
}

void fog_detector_add_records(struct fog_detector *detector, const struct fog_record *records, size_t count)
{
    fog_intake_add(&detector->intake, detector->flows, records, count);
}

void fog_detector_add_slices(struct fog_detector *detector, const struct fog_record *slices, size_t count)
{
    for (size_t i = 0; detector->volume && i < count; i++) {
        fog_volume_add(detector->volume, slices[i].first, slices[i].packets[0] + slices[i].packets[1]);
    }
    fog_flow_table_add_slices(detector->flows, slices, count);
}

void fog_detector_advance(struct fog_detector *detector, int64_t now)
{
    if (detector->twins) {
        fog_twins_advance(detector->twins, now);
    }
    fog_flow_table_advance(detector->flows, now);
    fog_intake_advance(&detector->intake, detector->flows, now);
    fog_judges_flush(detector->judges);
}

void fog_detector_close_incidents(struct fog_detector *detector, fog_incident_test *test, void *context)
{
    fog_incidents_close(detector->incidents, test, context);
}

void fog_detector_finish(struct fog_detector *detector)
{
    if (detector->twins) {
        fog_twins_advance(detector->twins, INT64_MAX);
    }
    fog_intake_advance(&detector->intake, detector->flows, INT64_MAX);
    finish_flows(detector);
    fog_incidents_advance(detector->incidents, INT64_MAX);
}

struct fog_flow_table *fog_detector_flows(const struct fog_detector *detector)
{
    return detector->flows;
}

struct fog_flow_totals fog_detector_totals(const struct fog_detector *detector)
{
    struct fog_flow_totals totals = fog_flow_table_totals(detector->flows);
    totals.packets += detector->earlier.packets;
    totals.flows += detector->earlier.flows;
    totals.evicted += detector->earlier.evicted;
    return totals;
}

json_t *fog_detector_models(const struct fog_detector *detector)
{
    return fog_judges_models(detector->judges);
}
