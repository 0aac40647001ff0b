#include "detect/standing.h"

#include "traffic/flow/outcome.h"
#include "traffic/keyed_hash.h"
#include "traffic/service.h"

/* These are low, because the sensor may have only just started, and to cut off a working master is the worse mistake.
 * An attacker that earns standing is still rate-limited. */
#define LEAST_TIME (4 * FOG_SECOND)
enum { LEAST_REPORTS = 3 };

#define FORGOTTEN FOG_DAY

struct host {
    struct fog_slot slot;
    struct fog_address address;
    int64_t first, last;
    int64_t earned; /* When it got its standing, or 0. */
    uint32_t reports;
    bool is_resolver, has_offended;
};

struct fog_standing_table {
    struct fog_pool hosts;
};

struct fog_standing_table *fog_standing_new(size_t budget)
{
    struct fog_standing_table *table = fog_alloc(1, sizeof *table);
    fog_pool_init(&table->hosts, sizeof(struct host), budget);
    return table;
}

void fog_standing_free(struct fog_standing_table *table)
{
    if (table) {
        fog_pool_free(&table->hosts);
        free(table);
    }
}

static bool has_address(const void *slot, const void *address)
{
    return fog_address_equal(&((const struct host *)slot)->address, address);
}

static struct host *host_at(struct fog_standing_table *table, const struct fog_address *address, int64_t now)
{
    struct host *host = fog_pool_recall(&table->hosts, (uint32_t)fog_address_hash(address, 0), has_address, address);
    if (now - host->last > FORGOTTEN) {
        *host = (struct host){host->slot, *address, .first = now};
    }
    host->last = now;
    return host;
}

void fog_standing_add(struct fog_standing_table *table, const struct fog_flow *flow)
{
    if (flow->facts & FOG_FLOW_WASTED || !fog_flow_is_proven(flow) || !flow->news.packets[FOG_CLIENT] ||
        fog_protocol_is_icmp(flow->tuple.protocol)) {
        return;
    }
    struct host *client = host_at(table, &flow->tuple.address[FOG_CLIENT], flow->last);
    client->first = FOG_MIN(client->first, flow->first);
    if (!client->earned && !client->has_offended && ++client->reports >= LEAST_REPORTS &&
        flow->last - client->first >= LEAST_TIME) {
        client->earned = client->first + LEAST_TIME;
        fog_pool_favour(&table->hosts, &client->slot);
    }
    if (flow->service == FOG_SERVICE_DNS) {
        host_at(table, &flow->tuple.address[FOG_SERVER], flow->last)->is_resolver = true;
    }
}

void fog_standing_judge(struct fog_standing_table *table, struct fog_offence *offence)
{
    struct host *host = host_at(table, &offence->attacker, offence->incident->last);
    if (!host->earned || host->earned > offence->incident->first) {
        host->earned = 0;
        host->has_offended = true;
    }
    offence->has_standing = host->earned;
    offence->is_resolver = host->is_resolver;
}
