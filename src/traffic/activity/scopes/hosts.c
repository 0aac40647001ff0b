/* One source's probes of one port on any host: sweeps.  Peer-to-peer traffic also fails on many hosts, so the features
 * say how closely the addresses cluster. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scopes/probes.h"
#include "traffic/service.h"

enum { LOCAL = FOG_N_PROBE_SUMS, N_SUMS };
enum { SUBNETS, SERVING_HOSTS, HOSTS, N_SKETCHES };

enum { LEAST_HOSTS = 12 };

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    const struct fog_tuple *tuple = &event->flow->tuple;
    key->protocol = tuple->protocol;
    key->detail = fog_protocol_has_ports(tuple->protocol) ? tuple->port[FOG_SERVER] : 0;
    key->detail = fog_tuple_is_solicitation(tuple) ? FOG_SOLICITATION : key->detail;
    return fog_probes_concern(event);
}

static bool solicits(const struct fog_subject_key *key)
{
    return key->protocol == IPPROTO_ICMPV6 && key->detail == FOG_SOLICITATION;
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    const struct fog_address *host = &event->flow->tuple.address[FOG_SERVER];
    if (fog_event_is_new_probe(event)) {
        fog_sketch_add(&window->sketch[HOSTS], fog_hash(host, sizeof *host, 0));
        fog_sketch_add(&window->sketch[SUBNETS], fog_address_prefix_hash(host, 24, 64));
        window->sum[LOCAL] += solicits(window->key) || fog_home_is_local(event->home, host);
    } else if (!(event->flow->facts & FOG_FLOW_WASTED)) {
        fog_sketch_add(&window->sketch[SERVING_HOSTS], fog_hash(host, sizeof *host, 0));
    }
    return fog_probes_add(window, event, fog_address_low(host));
}

static bool has_evidence(const struct fog_window *window)
{
    return fog_probes_reach(window, HOSTS, LEAST_HOSTS);
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    const struct fog_subject_key *key = window->key;
    float probes = sum[FOG_PROBES], hosts = fog_probes_count(window, HOSTS);
    float serving = fog_sketch_count(&window->sketch[SERVING_HOSTS], sum[FOG_OTHER_FLOWS]);
    fog_probes_describe(window, row);
    fog_feature_protocol(row, solicits(key) ? FOG_PROTOCOL_ARP : key->protocol);
    fog_feature_category(row, "service", fog_service_names, fog_service_of_port[key->detail]);
    fog_feature(row, "hosts", hosts);
    fog_feature(row, "host_rate", fog_rate(window, hosts));
    fog_feature(row, "probes_per_host", fog_per(probes, hosts));
    fog_feature(row, "hosts_per_subnet", fog_per(hosts, fog_sketch_count(&window->sketch[SUBNETS], hosts)));
    fog_feature(row, "serving_host_share", fog_share(serving, serving + hosts));
    fog_feature(row, "private_share", fog_share(sum[LOCAL], probes));
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    uint32_t protocol = window->key->protocol;
    if (fog_protocol_has_ports(protocol)) {
        fog_buffer_printf(lines, "tried port %u on", window->key->detail);
    } else {
        fog_buffer_add_text(lines, protocol == FOG_PROTOCOL_ARP     ? "asked by ARP for"
                                   : solicits(window->key)          ? "solicited"
                                   : fog_protocol_is_icmp(protocol) ? "pinged"
                                                                    : "probed");
    }
    fog_buffer_printf(lines, " %s addresses in %s\n", fog_phrase_count(fog_probes_count(window, HOSTS)).text,
                      fog_phrase_duration(window->span).text);
    fog_probes_explain(window, lines);
}

const struct fog_scope fog_scope_hosts = {
    .name = "hosts",
    .of_flows = true,
    .any_target = true,
    .long_window = 2 * FOG_HOUR,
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
