/* One source's probes of one host: port scans.  IP protocols count as ports. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scopes/probes.h"
#include "traffic/service.h"

enum { TCP = FOG_N_PROBE_SUMS, UDP, SERVICE_PORTS, EPHEMERAL_PORTS, TRACEROUTE_PORTS, N_SUMS };
enum { PORTS, N_SKETCHES };

enum { LEAST_PORTS = 8, TRACEROUTE_FIRST = 33434, TRACEROUTE_LAST = 33689 };

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    (void)key;
    return event->flow->tuple.protocol == FOG_PROTOCOL_ARP ? FOG_IGNORE : fog_probes_concern(event);
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    const struct fog_tuple *tuple = &event->flow->tuple;
    bool has_ports = fog_protocol_has_ports(tuple->protocol);
    uint16_t port = has_ports ? tuple->port[FOG_SERVER] : tuple->protocol;
    if (fog_event_is_new_probe(event)) {
        float *sum = window->sum;
        fog_sketch_add(&window->sketch[PORTS], fog_hash_number(tuple->protocol << 16 | port));
        sum[TCP] += tuple->protocol == IPPROTO_TCP;
        sum[UDP] += tuple->protocol == IPPROTO_UDP;
        sum[SERVICE_PORTS] += fog_port_is_service(port);
        sum[EPHEMERAL_PORTS] += fog_port_is_ephemeral(port);
        sum[TRACEROUTE_PORTS] += port >= TRACEROUTE_FIRST && port <= TRACEROUTE_LAST;
    }
    return fog_probes_add(window, event, port);
}

static bool has_evidence(const struct fog_window *window)
{
    return fog_probes_reach(window, PORTS, LEAST_PORTS);
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float probes = sum[FOG_PROBES], ports = fog_probes_count(window, PORTS);
    fog_probes_describe(window, row);
    fog_feature(row, "ports", ports);
    fog_feature(row, "port_rate", fog_rate(window, ports));
    fog_feature(row, "probes_per_port", fog_per(probes, ports));
    fog_feature(row, "tcp_share", fog_share(sum[TCP], probes));
    fog_feature(row, "udp_share", fog_share(sum[UDP], probes));
    fog_feature(row, "service_port_share", fog_share(sum[SERVICE_PORTS], probes));
    fog_feature(row, "ephemeral_port_share", fog_share(sum[EPHEMERAL_PORTS], probes));
    fog_feature(row, "traceroute_port_share", fog_share(sum[TRACEROUTE_PORTS], probes));
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    bool by_port = 2 * (window->sum[TCP] + window->sum[UDP]) >= window->sum[FOG_PROBES];
    fog_buffer_printf(lines, "tried %s %s on one host in %s\n", fog_phrase_count(fog_probes_count(window, PORTS)).text,
                      by_port ? "ports" : "IP protocols", fog_phrase_duration(window->span).text);
    fog_probes_explain(window, lines);
}

const struct fog_scope fog_scope_ports = {
    .name = "ports",
    .of_flows = true,
    .long_window = 4 * FOG_HOUR,
    .n_sums = N_SUMS,
    .n_sketches = N_SKETCHES,
    .memory_size = sizeof(struct fog_probe_memory),
    .budget_share = 4,
    .concern = concern,
    .add = add,
    .has_evidence = has_evidence,
    .describe = describe,
    .explain = explain,
};
