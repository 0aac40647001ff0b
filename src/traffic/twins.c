#include "traffic/twins.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"

/* Interfaces are read in turn, so a twin can come this much later though it was sent at once. */
#define WAIT (100 * FOG_MILLISECOND)
/* The two can be a while apart while the gateway asks for the next hop's MAC address. */
#define MOST_APART 3000 /* ms */

enum { BUCKETS = 1 << 12, WAYS = 16, MOST_WAITING = 4096, BATCH = 256 };

struct fog_twins {
    const struct fog_home *home;
    fog_packet_handler *pass;
    void *context;
    uint64_t secret; /* So that no sender can aim at another's marks. */
    /* A mark that is lost lets a packet pass in the gateway's name, so each has many places to stay in. */
    struct bucket {
        struct mark {
            uint32_t hash;
            uint32_t time : 24; /* In milliseconds, wrapping around. */
            uint32_t interface : 8;
        } marks[WAYS];
        uint8_t next;
    } buckets[BUCKETS];
    struct fog_packet waiting[MOST_WAITING];
    size_t first_waiting, n_waiting;
    struct fog_packet passed[BATCH];
    size_t n_passed;
};

struct fog_twins *fog_twins_new(const struct fog_home *home, fog_packet_handler *pass, void *context)
{
    struct fog_twins *twins = fog_alloc(1, sizeof *twins);
    twins->home = home;
    twins->pass = pass;
    twins->context = context;
    arc4random_buf(&twins->secret, sizeof twins->secret);
    return twins;
}

void fog_twins_free(struct fog_twins *twins)
{
    free(twins);
}

static void flush(struct fog_twins *twins)
{
    twins->pass(twins->context, twins->passed, twins->n_passed);
    twins->n_passed = 0;
}

static void pass(struct fog_twins *twins, const struct fog_packet *packet)
{
    twins->passed[twins->n_passed++] = *packet;
    if (twins->n_passed == BATCH) {
        flush(twins);
    }
}

/* Of one end of the packet, and of all else that NAT leaves alone. */
static uint64_t hash_by_end(const struct fog_twins *twins, const struct fog_packet *packet, int end)
{
    const struct fog_tuple *tuple = &packet->tuple;
    bool is_tcp = packet->kind == FOG_PACKET_TCP;
    uint32_t kept[10] = {tuple->protocol << 17 | end << 16 | tuple->port[end],
                         packet->payload,
                         packet->content.digest,
                         is_tcp ? packet->tcp.sequence : 0,
                         is_tcp ? packet->tcp.acknowledged : 0,
                         is_tcp ? packet->tcp.flags : 0};
    memcpy(kept + 6, &tuple->address[end], sizeof(struct fog_address));
    return fog_hash(kept, sizeof kept, twins->secret);
}

static struct mark mark_of(uint64_t hash, const struct fog_packet *packet)
{
    return (struct mark){(uint32_t)hash, packet->time / FOG_MILLISECOND & 0xffffff, packet->interface};
}

static bool is_marked(const struct fog_twins *twins, uint64_t hash, const struct fog_packet *packet)
{
    struct mark own = mark_of(hash, packet);
    const struct mark *marks = twins->buckets[(hash >> 32) % BUCKETS].marks;
    for (const struct mark *mark = marks; mark < marks + WAYS; mark++) {
        if (mark->hash == own.hash && mark->interface != own.interface &&
            ((mark->time - own.time + MOST_APART) & 0xffffff) < 2 * MOST_APART) {
            return true;
        }
    }
    return false;
}

static bool is_own(const struct fog_home *home, const struct fog_address *address)
{
    for (size_t i = 0; i < home->n_own; i++) {
        if (fog_address_equal(&home->own[i], address)) {
            return true;
        }
    }
    return false;
}

static void decide_on_oldest(struct fog_twins *twins)
{
    const struct fog_packet *packet = &twins->waiting[twins->first_waiting];
    int remote = is_own(twins->home, &packet->tuple.address[FOG_SOURCE]) ? FOG_DESTINATION : FOG_SOURCE;
    if (!is_marked(twins, hash_by_end(twins, packet, remote), packet)) {
        pass(twins, packet);
    }
    twins->first_waiting = (twins->first_waiting + 1) % MOST_WAITING;
    twins->n_waiting--;
}

static void add_forwarded(struct fog_twins *twins, const struct fog_packet *packet)
{
    uint64_t hashes[] = {hash_by_end(twins, packet, FOG_SOURCE), hash_by_end(twins, packet, FOG_DESTINATION), 0};
    hashes[2] = fog_hash(hashes, 2 * sizeof *hashes, 0);
    if (is_marked(twins, hashes[2], packet)) {
        return; /* It was routed or bridged, and so has the same name on both sides. */
    }
    for (size_t i = 0; i < FOG_COUNT(hashes); i++) {
        struct bucket *bucket = &twins->buckets[(hashes[i] >> 32) % BUCKETS];
        bucket->marks[bucket->next++ % WAYS] = mark_of(hashes[i], packet);
    }
    pass(twins, packet);
}

void fog_twins_add(struct fog_twins *twins, const struct fog_packet *packets, size_t count)
{
    for (const struct fog_packet *packet = packets; packet < packets + count; packet++) {
        const struct fog_address *address = packet->tuple.address;
        if (packet->kind == FOG_PACKET_ARP) {
            pass(twins, packet);
        } else if (is_own(twins->home, &address[FOG_SOURCE]) || is_own(twins->home, &address[FOG_DESTINATION])) {
            if (twins->n_waiting == MOST_WAITING) {
                decide_on_oldest(twins);
            }
            twins->waiting[(twins->first_waiting + twins->n_waiting++) % MOST_WAITING] = *packet;
        } else {
            add_forwarded(twins, packet);
        }
    }
    flush(twins);
}

void fog_twins_advance(struct fog_twins *twins, int64_t now)
{
    while (twins->n_waiting && twins->waiting[twins->first_waiting].time < now - WAIT) {
        decide_on_oldest(twins);
    }
    flush(twins);
}
