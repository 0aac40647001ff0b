#include "traffic/flow/detail.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"

#define RECENT (2 * FOG_SECOND)

enum { MOST_RECENT = 1 << 15, COUNTERS = 1 << 17 };
enum { TO_HOST, TO_SERVICE, FROM_CLIENT, N_GROUPS };

/* A ring of flows, and for each hash of a host, service or client the number of flows in the ring that have it. */
struct fog_recent_flows {
    struct recent_flow {
        int64_t time;
        uint32_t counter[N_GROUPS];
    } ring[MOST_RECENT];
    uint32_t oldest, count;
    uint16_t counters[N_GROUPS][COUNTERS];
};

struct fog_recent_flows *fog_recent_flows_new(void)
{
    return fog_alloc(1, sizeof(struct fog_recent_flows));
}

void fog_recent_flows_free(struct fog_recent_flows *recent)
{
    free(recent);
}

static void forget_old(struct fog_recent_flows *recent, int64_t now)
{
    while (recent->count) {
        const struct recent_flow *old = &recent->ring[recent->oldest];
        if (recent->count < MOST_RECENT && llabs(now - old->time) <= RECENT) {
            return;
        }
        for (int group = 0; group < N_GROUPS; group++) {
            recent->counters[group][old->counter[group]]--;
        }
        recent->oldest = (recent->oldest + 1) % MOST_RECENT;
        recent->count--;
    }
}

void fog_flow_detail_begin(struct fog_flow_detail *detail, const struct fog_flow *flow, int64_t now,
                           struct fog_recent_flows *recent)
{
    forget_old(recent, now);
    const struct fog_tuple *tuple = &flow->tuple;
    struct recent_flow *added = &recent->ring[(recent->oldest + recent->count++) % MOST_RECENT];
    added->time = now;
    added->counter[TO_HOST] = fog_hash(&tuple->address[FOG_SERVER], sizeof(struct fog_address), 0) % COUNTERS;
    added->counter[TO_SERVICE] = fog_hash_number(tuple->protocol << 16 | tuple->port[FOG_SERVER]) % COUNTERS;
    added->counter[FROM_CLIENT] = fog_hash(&tuple->address[FOG_CLIENT], sizeof(struct fog_address), 0) % COUNTERS;
    *detail = (struct fog_flow_detail){
        .to_host = ++recent->counters[TO_HOST][added->counter[TO_HOST]],
        .to_service = ++recent->counters[TO_SERVICE][added->counter[TO_SERVICE]],
        .from_client = ++recent->counters[FROM_CLIENT][added->counter[FROM_CLIENT]],
    };
}

/* Welford's update.  'count' includes 'value'. */
static void spread_add(struct fog_spread *spread, uint64_t count, float value)
{
    spread->least = count == 1 ? value : FOG_MIN(spread->least, value);
    spread->most = FOG_MAX(spread->most, value);
    float distance = value - spread->mean;
    spread->mean += distance / (float)count;
    spread->squares += distance * (value - spread->mean);
}

void fog_flow_detail_add(struct fog_flow_detail *detail, const struct fog_flow *flow, const struct fog_packet *packet,
                         unsigned side)
{
    uint64_t sent = flow->packets[side] + flow->news.packets[side];
    uint64_t received = flow->packets[!side] + flow->news.packets[!side];
    spread_add(&detail->sizes[side], sent + 1, (float)packet->on_wire);
    if (sent + received) {
        /* A packet stored out of order adds only as much as it lengthens the flow. */
        int64_t gap = FOG_MAX(packet->time - flow->last, flow->first - packet->time);
        spread_add(&detail->gaps, sent + received, (float)fog_seconds(FOG_MAX(gap, 0)));
    }
}

void fog_flow_detail_swap_sides(struct fog_flow_detail *detail)
{
    struct fog_spread kept = detail->sizes[FOG_CLIENT];
    detail->sizes[FOG_CLIENT] = detail->sizes[FOG_SERVER];
    detail->sizes[FOG_SERVER] = kept;
}
