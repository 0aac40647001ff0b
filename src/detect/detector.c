#include "detect/detector.h"

#include "detect/activity_judge.h"
#include "detect/arp_watch.h"
#include "detect/flow_judge.h"

struct fog_detector {
    struct fog_flow_table *flows;
    struct fog_incidents *incidents;
    struct fog_arp_watch *arp;
    struct fog_activity *activity; /* NULL when no model reads it. */
    struct fog_flow_reader to_activity;
    struct fog_activity_judge *activity_judge;
    struct fog_flow_judge *flow_judge; /* Likewise. */
    int64_t next_second;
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
    if (detector->flow_judge) {
        fog_flow_judge_flush(detector->flow_judge);
    }
    fog_incidents_advance(detector->incidents, now);
}

static void restart(void *context)
{
    struct fog_detector *detector = context;
    if (detector->activity) {
        detector->to_activity.restart(detector->activity);
    }
    fog_arp_watch_restart(detector->arp);
    detector->next_second = 0;
}

static void add_packet(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    struct fog_detector *detector = context;
    bool is_first = flow->news.packets[side] == 1 && !flow->facts && !(flow->signs & FOG_SIGN_CROWDED);
    bool may_be_local = side == FOG_CLIENT || fog_address_is_private(&packet->tuple.address[FOG_SOURCE]);
    if (packet->kind == FOG_PACKET_ARP || (is_first && may_be_local)) {
        fog_arp_watch_packet(detector->arp, packet);
    }
    if (detector->activity) {
        detector->to_activity.packet(detector->activity, flow, packet, side);
    }
}

static void add_report(void *context, const struct fog_flow *flow)
{
    struct fog_detector *detector = context;
    detector->to_activity.report(detector->activity, flow);
}

static void add_ended(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    fog_flow_judge_add(((struct fog_detector *)context)->flow_judge, flow, detail);
}

struct fog_detector *fog_detector_new(const struct fog_models *models, fog_incident_handler *on_incident, void *context)
{
    struct fog_detector *detector = fog_alloc(1, sizeof *detector);
    struct fog_flow_reader reader = {detector, advance, restart, add_packet, NULL, NULL};
    detector->incidents = fog_incidents_new(on_incident, context);
    detector->arp = fog_arp_watch_new(detector->incidents);
    if (models->count > (models->of_flows != NULL)) {
        detector->activity_judge = fog_activity_judge_new(models, detector->incidents);
        detector->activity = fog_activity_new(FOG_ACTIVITY_BUDGET, fog_activity_judge_rows, detector->activity_judge);
        detector->to_activity = fog_activity_reader(detector->activity);
        reader.report = add_report;
    }
    if (models->of_flows) {
        detector->flow_judge = fog_flow_judge_new(models->of_flows, detector->incidents);
        reader.end = add_ended;
    }
    /* The details of flows take as much room again as half of the table. */
    detector->flows = fog_flow_table_new(FOG_FLOW_TABLE_BUDGET / (reader.end && reader.report ? 2 : 1), &reader);
    return detector;
}

void fog_detector_free(struct fog_detector *detector)
{
    if (detector) {
        fog_flow_table_free(detector->flows);
        fog_flow_judge_free(detector->flow_judge);
        fog_activity_free(detector->activity);
        fog_activity_judge_free(detector->activity_judge);
        fog_arp_watch_free(detector->arp);
        fog_incidents_free(detector->incidents);
        free(detector);
    }
}

void fog_detector_add(struct fog_detector *detector, const struct fog_packet *packets, size_t count)
{
    fog_flow_table_add(detector->flows, packets, count);
}

void fog_detector_finish(struct fog_detector *detector)
{
    fog_flow_table_finish(detector->flows);
    if (detector->flow_judge) {
        fog_flow_judge_flush(detector->flow_judge);
    }
    fog_incidents_advance(detector->incidents, INT64_MAX);
}

struct fog_flow_totals fog_detector_totals(const struct fog_detector *detector)
{
    return fog_flow_table_totals(detector->flows);
}
