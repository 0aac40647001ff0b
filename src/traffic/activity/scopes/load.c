/* The load on one kind of service of one host: floods and slow denial of service.  The scope "client" takes the load
 * from one source, and "service" the load from all, which is the only way to see a flood from forged addresses.
 * Answers that nobody asked for are load on whoever gets them. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scopes/holding.h"
#include "traffic/service.h"

enum {
    FLOWS,
    WASTED,
    HALF_OPEN,
    REFUSED,
    STRAY,
    BARE,
    UNSOLICITED,
    FAMILIAR,
    LOCAL,
    ECHOES,
    PACKETS,
    PAYLOAD,
    WASTED_PACKETS,
    WASTED_PAYLOAD,
    REQUESTS,
    REPLY_PAYLOAD,
    READ,
    RECOGNISED,
    WEB,
    LOGINS,
    INSPECTED,
    REPEATED,
    SAME_LEAD,
    SIZE_STEPS,
    REPLY_STEPS,
    N_SUMS,
};
enum { PORTS, N_CLIENT_SKETCHES, SUBNETS = N_CLIENT_SKETCHES, RANGES, SOURCES, N_SERVICE_SKETCHES };

struct memory {
    struct fog_holding holding;
    float size, reply_size; /* Of the last new flow. */
    uint32_t digest;
    uint8_t lead;
};

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    const struct fog_tuple *tuple = &event->flow->tuple;
    /* A flood can put any number in the protocol field. */
    bool is_common = fog_protocol_has_ports(tuple->protocol) || fog_protocol_is_icmp(tuple->protocol);
    key->protocol = is_common ? tuple->protocol : IPPROTO_RAW;
    key->detail = fog_protocol_has_ports(tuple->protocol) ? fog_service_of_port[tuple->port[FOG_SERVER]] : 0;
    return tuple->protocol == FOG_PROTOCOL_ARP ? FOG_IGNORE : FOG_CREATE;
}

/* Compares a new flow with the one before it. */
static void add_new_flow(const struct fog_window *window, const struct fog_event *event)
{
    const struct fog_flow *flow = event->flow;
    const struct fog_tuple *tuple = &flow->tuple;
    struct memory *last = window->memory;
    float *sum = window->sum;
    sum[FLOWS]++;
    sum[FAMILIAR] += event->familiar;
    fog_sketch_add(&window->sketch[PORTS], fog_hash_number(tuple->port[!event->actor]));

    float size = (float)flow->news.payload[event->actor], reply_size = (float)flow->news.payload[!event->actor];
    sum[SIZE_STEPS] += fog_difference(size, last->size);
    sum[REPLY_STEPS] += fog_difference(reply_size, last->reply_size);
    last->size = size;
    last->reply_size = reply_size;
    if (flow->digest) {
        sum[INSPECTED]++;
        sum[REPEATED] += flow->digest == last->digest;
        sum[SAME_LEAD] += flow->digest != last->digest && flow->lead == last->lead;
        last->digest = flow->digest;
        last->lead = flow->lead;
    }
}

/* These count packets and not flows, because a flood can be one flow that began many windows ago. */
static void add_character(float *sum, const struct fog_flow *flow, float packets, float payload)
{
    sum[ECHOES] += fog_tuple_is_echo(&flow->tuple) ? packets : 0;
    if (flow->digest) {
        bool is_recognised = flow->signs & FOG_SIGN_RECOGNISED;
        sum[READ] += packets;
        sum[RECOGNISED] += is_recognised ? packets : 0;
        sum[WEB] += is_recognised && flow->service == FOG_SERVICE_HTTP ? packets : 0;
        sum[LOGINS] += flow->signs & FOG_SIGN_LOGIN ? packets : 0;
    }
    if (flow->facts & FOG_FLOW_WASTED) {
        sum[WASTED_PACKETS] += packets;
        sum[WASTED_PAYLOAD] += payload;
        sum[HALF_OPEN] += flow->facts & FOG_FLOW_HALF_OPEN ? packets : 0;
        sum[REFUSED] += flow->facts & FOG_FLOW_REFUSED ? packets : 0;
        sum[STRAY] += flow->facts & FOG_FLOW_STRAY ? packets : 0;
        sum[BARE] += flow->facts & FOG_FLOW_BARE ? packets : 0;
        sum[UNSOLICITED] += flow->facts & FOG_FLOW_UNSOLICITED ? packets : 0;
    }
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    const struct fog_flow *flow = event->flow;
    const struct fog_flow_news *news = &flow->news;
    float *sum = window->sum;
    if (event->is_new) {
        add_new_flow(window, event);
    }
    fog_holding_add(&((struct memory *)window->memory)->holding, window->peak, event, now);
    sum[WASTED] += fog_event_change(event, FOG_FLOW_WASTED);
    sum[PACKETS] += (float)news->packets[event->actor];
    sum[PAYLOAD] += (float)news->payload[event->actor];
    sum[REPLY_PAYLOAD] += (float)news->payload[!event->actor];
    sum[REQUESTS] += (float)news->requests;
    sum[INSPECTED] += (float)news->inspected;
    sum[REPEATED] += (float)news->repeated;
    sum[SAME_LEAD] += (float)news->same_lead;
    add_character(sum, flow, (float)news->packets[event->actor], (float)news->payload[event->actor]);
    return (flow->facts | flow->previous) & (FOG_FLOW_WASTED | FOG_FLOW_SILENT | FOG_FLOW_STALLED) ? FOG_SUSPECT
                                                                                                   : FOG_ORDINARY;
}

/* Idle connections send no events, so who holds them has to outlast the window. */
struct service_memory {
    struct memory load;
    struct fog_sketch holders;
};

static enum fog_standing add_from_all(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    /* A long flow is reported in every window, so its source counts in each. */
    const struct fog_address *source = &event->flow->tuple.address[event->actor];
    uint64_t hash = fog_hash(source, sizeof *source, 0);
    fog_sketch_add(&window->sketch[SOURCES], hash);
    if (event->flow->facts & FOG_FLOW_HELD) {
        struct service_memory *memory = window->memory;
        if (window->peak[FOG_HELD] < FOG_LEAST_HELD / 2.0F &&
            memory->load.holding.gauge[FOG_HELD] < FOG_LEAST_HELD / 2.0F) {
            memory->holders = (struct fog_sketch){0};
        }
        fog_sketch_add(&memory->holders, hash);
    }
    fog_sketch_add(&window->sketch[SUBNETS], fog_address_prefix_hash(source, 24, 64));
    fog_sketch_add(&window->sketch[RANGES], fog_address_prefix_hash(source, 16, 48));
    window->sum[LOCAL] += event->is_new && fog_home_is_local(event->home, source);
    return add(window, event, now);
}

static bool goes_on(const struct fog_window *window, int64_t now)
{
    return fog_holding_goes_on(&((struct memory *)window->memory)->holding, window->peak, now);
}

static bool at_least(const struct fog_window *window, float amount, float count, float per_second)
{
    return amount >= count && amount >= per_second * window->span;
}

static bool has_evidence(const struct fog_window *window)
{
    const float *sum = window->sum;
    float sampling = fog_sampling(window); /* One sample is no evidence, however many packets it stands for. */
    return at_least(window, sum[FLOWS], 50, 5 / sampling) || at_least(window, sum[WASTED_PACKETS], 30 * sampling, 2) ||
           at_least(window, sum[REQUESTS], 100, 15) || at_least(window, sum[ECHOES], FOG_MAX(100, 30 * sampling), 15) ||
           fog_holding_has_evidence(window->peak);
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float flows = sum[FLOWS], wasted = FOG_MAX(sum[WASTED], 0);
    float ports = fog_sketch_count(&window->sketch[PORTS], flows);
    fog_feature(row, "span", window->span);
    fog_feature_protocol(row, window->key->protocol);
    fog_feature_category(row, "service", fog_service_names, (float)window->key->detail);
    fog_feature(row, "flows", flows);
    fog_feature(row, "flow_rate", fog_rate(window, flows));
    fog_feature(row, "packet_rate", fog_rate(window, sum[PACKETS]));
    fog_feature(row, "request_rate", fog_unless(window, FOG_LACKS_PACKETS, fog_rate(window, sum[REQUESTS])));
    fog_feature(row, "payload_per_packet", fog_per(sum[PAYLOAD], sum[PACKETS]));
    fog_feature(row, "reply_per_request",
                fog_unless(window, FOG_LACKS_PACKETS, fog_per(sum[REPLY_PAYLOAD], sum[REQUESTS])));
    fog_feature(row, "ports", ports);
    fog_feature(row, "flows_per_port", fog_per(flows, ports));

    fog_feature(row, "wasted_flows", wasted);
    fog_feature(row, "wasted_flow_rate", fog_rate(window, wasted));
    fog_feature(row, "wasted_flow_share", fog_share(wasted, flows));
    fog_feature(row, "wasted_packets", sum[WASTED_PACKETS]);
    fog_feature(row, "wasted_packet_rate", fog_rate(window, sum[WASTED_PACKETS]));
    fog_feature(row, "packets_per_wasted_flow",
                fog_unless(window, FOG_LACKS_UNSAMPLED, fog_per(sum[WASTED_PACKETS], FOG_MAX(wasted, 1))));
    fog_feature(row, "payload_per_wasted_packet", fog_per(sum[WASTED_PAYLOAD], sum[WASTED_PACKETS]));
    fog_feature(row, "half_open_share",
                fog_unless(window, FOG_LACKS_OUTCOME, fog_share(sum[HALF_OPEN], sum[WASTED_PACKETS])));
    fog_feature(row, "refused_share",
                fog_unless(window, FOG_LACKS_OUTCOME, fog_share(sum[REFUSED], sum[WASTED_PACKETS])));
    fog_feature(row, "stray_share", fog_unless(window, FOG_LACKS_OUTCOME, fog_share(sum[STRAY], sum[WASTED_PACKETS])));
    fog_feature(row, "bare_share", fog_share(sum[BARE], sum[WASTED_PACKETS]));
    fog_feature(row, "unsolicited_share",
                fog_unless(window, FOG_LACKS_UNSAMPLED, fog_share(sum[UNSOLICITED], sum[WASTED_PACKETS])));
    fog_feature(row, "familiar_share", fog_share(sum[FAMILIAR], wasted));

    fog_feature(row, "echo_share", fog_share(sum[ECHOES], sum[PACKETS]));
    fog_feature(row, "recognised_share", fog_share(sum[RECOGNISED], sum[READ]));
    fog_feature(row, "web_share", fog_share(sum[WEB], sum[READ]));
    fog_feature(row, "login_share", fog_share(sum[LOGINS], sum[READ]));
    fog_feature(row, "repeated_share", fog_share(sum[REPEATED], sum[INSPECTED]));
    fog_feature(row, "same_lead_share", fog_share(sum[SAME_LEAD], sum[INSPECTED]));
    fog_feature(row, "size_change", fog_per(sum[SIZE_STEPS], flows));
    fog_feature(row, "reply_size_change", fog_per(sum[REPLY_STEPS], flows));
    fog_holding_describe(window, row);
}

static float count_sources(const struct fog_window *window)
{
    return fog_sketch_count_near(&window->sketch[SOURCES], window->sum[FLOWS]);
}

static void describe_from_all(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float sources = count_sources(window);
    describe(window, row);
    fog_feature(row, "sources", sources);
    fog_feature(row, "sources_per_subnet", fog_per(sources, fog_sketch_count(&window->sketch[SUBNETS], sources)));
    fog_feature(row, "sources_per_range", fog_per(sources, fog_sketch_count(&window->sketch[RANGES], sources)));
    fog_feature(row, "private_share", fog_share(sum[LOCAL], sum[FLOWS]));
    fog_feature(row, "flow_rate_per_source", fog_per(fog_rate(window, sum[FLOWS]), sources));
    fog_feature(row, "packet_rate_per_source", fog_per(fog_rate(window, sum[PACKETS]), sources));
    fog_feature(row, "request_rate_per_source",
                fog_unless(window, FOG_LACKS_PACKETS, fog_per(fog_rate(window, sum[REQUESTS]), sources)));
    float held = window->peak[FOG_HELD];
    fog_feature(row, "held_per_source",
                fog_per(held, fog_sketch_count(&((struct service_memory *)window->memory)->holders, held)));
}

static bool is_mostly_wasted(const struct fog_window *window)
{
    return 2 * window->sum[WASTED] > window->sum[FLOWS] || 2 * window->sum[WASTED_PACKETS] > window->sum[PACKETS];
}

static bool ordinary_counts(const struct fog_window *window)
{
    return !is_mostly_wasted(window) && 2 * window->peak[FOG_HELD_SILENT] <= window->peak[FOG_HELD];
}

static void explain_outcome(const struct fog_window *window, struct fog_buffer *lines)
{
    static const struct {
        int sum;
        const char *words;
    } outcomes[] = {
        {HALF_OPEN, "were left half open"},
        {UNSOLICITED, "were answers that nobody asked for"},
        {STRAY, "belonged to no connection"},
        {REFUSED, "were refused"},
        {WASTED_PACKETS, "got no answer or carried nothing"},
    };
    const float *sum = window->sum;
    size_t i = 0;
    while (i + 1 < FOG_COUNT(outcomes) && 2 * sum[outcomes[i].sum] <= sum[WASTED_PACKETS]) {
        i++;
    }
    if (window->sight.lacks & FOG_LACKS_UNSAMPLED) {
        fog_buffer_printf(lines, "judged from one packet in %u\n", window->sight.sampling);
    } else if (sum[WASTED] >= 10 && sum[WASTED_PACKETS] > 0) {
        float flows = FOG_MIN(sum[WASTED], sum[FLOWS]) * sum[outcomes[i].sum] / sum[WASTED_PACKETS];
        fog_buffer_printf(lines, "%s of %s flows %s\n", fog_phrase_count(flows).text, fog_phrase_count(sum[FLOWS]).text,
                          outcomes[i].words);
    } else if (2 * sum[REPEATED] > sum[INSPECTED]) {
        fog_buffer_add_text(lines, "most of them were the same as the one before\n");
    }
}

static float told_peak(const struct fog_window *window, const char *kind)
{
    return strcmp(kind, "slow-dos") == 0 ? window->peak[FOG_HELD] : 0;
}

static void explain_load(const struct fog_window *window, const char *kind, float sources, struct fog_buffer *lines)
{
    if (strcmp(kind, "slow-dos") == 0) {
        fog_holding_explain(window->peak, lines);
        return;
    }
    const float *sum = window->sum;
    bool by_request = !is_mostly_wasted(window) && sum[REQUESTS] > sum[WASTED];
    fog_buffer_printf(lines, "sent %s %s in %s",
                      fog_phrase_count(sum[by_request                 ? REQUESTS
                                           : is_mostly_wasted(window) ? WASTED_PACKETS
                                                                      : PACKETS])
                          .text,
                      by_request ? "requests" : "packets", fog_phrase_duration(window->span).text);
    if (sources > 1) {
        fog_buffer_printf(lines, " from %s addresses", fog_phrase_count(sources).text);
    }
    fog_buffer_add_char(lines, '\n');
    explain_outcome(window, lines);
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    explain_load(window, kind, 1, lines);
}

static void explain_from_all(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    explain_load(window, kind, count_sources(window), lines);
}

#define LOAD_SCOPE                                                                                                     \
    .of_flows = true, .long_window = FOG_MINUTE, .n_sums = N_SUMS, .n_peaks = FOG_N_HOLDS, .concern = concern,         \
    .goes_on = goes_on, .has_evidence = has_evidence, .ordinary_counts = ordinary_counts, .told_peak = told_peak

const struct fog_scope fog_scope_client = {
    LOAD_SCOPE,
    .name = "client",
    .memory_size = sizeof(struct memory),
    .n_sketches = N_CLIENT_SKETCHES,
    .budget_share = 4,
    .add = add,
    .describe = describe,
    .explain = explain,
};

const struct fog_scope fog_scope_service = {
    LOAD_SCOPE,
    .name = "service",
    .memory_size = sizeof(struct service_memory),
    .any_actor = true,
    .n_sketches = N_SERVICE_SKETCHES,
    .budget_share = 5,
    .add = add_from_all,
    .describe = describe_from_all,
    .explain = explain_from_all,
};
