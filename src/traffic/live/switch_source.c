#include "traffic/live/switch_source.h"

#include <net/ethernet.h>

#include "base/hash.h"
#include "base/pool.h"
#include "traffic/flow/flow.h"

/* A switch updates its counters late, so a younger rule would show a connection as a lone probe. */
#define SETTLING_TIME FOG_SECOND
/* A rule that has not been heard of for so long no longer speaks for its connection. */
#define TENURE (20 * FOG_SECOND)
/* A switch does not say when packets passed.  Few of them are taken to have come this close together. */
#define USUAL_GAP (10 * FOG_MILLISECOND)
#define LONGEST_HOLD (10 * FOG_SECOND)

enum {
    PROBE_PACKETS = 2,
    HEAVY_PACKETS = 200,
    BUDGET = 4 << 20 /* About 40,000 rules. */
};

/* One direction of a connection.  It may cross several tables and switches, so only one rule is counted for it. */
struct counter {
    struct fog_slot slot;
    uint64_t connection, rule; /* Hashes. */
    uint64_t packets, bytes;   /* Passed on so far. */
    uint64_t listed_packets;
    int64_t age, heard_at, untold_since;
    int64_t grew_after; /* The last listing before its latest packet. */
    bool has_told, is_removed;
};

struct switch_source {
    struct fog_source source;
    struct fog_switch_observer observer;
    struct fog_switches *switches;
    struct fog_prefix *admitted;
    size_t n_admitted;
    struct fog_pool counters;
    /* During a run: */
    int64_t now;
    const struct fog_traffic_sink *sink;
};

static struct switch_source *owner_of(struct fog_switch_observer *observer)
{
    return (void *)((char *)observer - offsetof(struct switch_source, observer));
}

/* Fails on a rule that is wider than one connection. */
static bool name_connection(const struct fog_of_match *match, struct fog_record *record)
{
    struct fog_tuple *tuple = &record->tuple;
    bool has_ports = fog_protocol_has_ports(tuple->protocol = match->protocol);
    for (int end = FOG_SOURCE; end <= FOG_DESTINATION; end++) {
        if (!match->protocol || !match->bits[end] || (has_ports && !match->has_port[end])) {
            return false;
        }
        memcpy(&tuple->address[end], match->address[end], sizeof *tuple->address);
        if (match->bits[end] == 32) {
            tuple->address[end] = fog_address_v4(fog_address_low(&tuple->address[end]));
        }
        tuple->port[end] = has_ports ? match->port[end] : 0;
    }
    if (fog_protocol_is_icmp(match->protocol) && match->has_port[0]) {
        fog_record_set_icmp(record, (uint8_t)match->port[0], (uint8_t)match->port[1]);
    }
    return true;
}

static bool is_of_connection(const void *counter, const void *connection)
{
    return ((const struct counter *)counter)->connection == *(const uint64_t *)connection;
}

/* Returns NULL if another rule counts for this connection. */
static struct counter *counter_of(struct switch_source *self, const struct fog_switch *from,
                                  const struct fog_of_flow *flow, const struct fog_tuple *tuple)
{
    uint64_t connection = fog_hash(tuple, sizeof *tuple, self->counters.secret);
    uint64_t rule = fog_hash(flow->fields.next, flow->fields.left,
                             fog_hash_number(from->id) ^ ((uint64_t)flow->table << 16 | flow->priority));
    struct counter *counter = fog_pool_recall(&self->counters, (uint32_t)connection, is_of_connection, &connection);
    bool is_known = counter->rule == rule;
    if (!is_known && counter->rule && self->now - counter->heard_at < TENURE) {
        return NULL;
    }
    bool was_reset = flow->packets < counter->listed_packets || flow->bytes < counter->bytes;
    if (is_known && !counter->is_removed && flow->age >= counter->age && !was_reset) {
        return counter;
    }
    int64_t birth = self->now - flow->age;
    *counter = (struct counter){counter->slot, connection, rule, .heard_at = birth, .untold_since = birth};
    /* The counts of a rule that is not new are from before we listened, or have been told and forgotten. */
    if (fog_clock_steady() - flow->age < from->known_until) {
        counter->packets = counter->listed_packets = flow->packets;
        counter->bytes = flow->bytes;
        counter->has_told = true;
        self->source.totals.dropped += fog_pool_is_full(&self->counters);
    }
    return counter;
}

/* Passes on what the rule has counted since it last did. */
static void tell(struct switch_source *self, struct counter *counter, const struct fog_of_flow *flow,
                 struct fog_record *record)
{
    /* A rule that has counted nothing was made for a packet that went by way of the controller. */
    uint64_t packets = flow->packets - counter->packets;
    record->packets[FOG_SOURCE] = packets ? packets : 1;
    record->bytes[FOG_SOURCE] = packets ? flow->bytes - counter->bytes : ETH_ZLEN;
    record->resumes = counter->has_told;
    record->first = counter->untold_since;
    int64_t usual_end = record->first + (int64_t)FOG_MIN(record->packets[FOG_SOURCE] - 1, UINT32_MAX) * USUAL_GAP;
    record->last = FOG_MIN(self->now, FOG_MAX(usual_end, counter->grew_after));
    self->source.totals.records++;
    self->sink->records(self->sink->context, record, 1);

    counter->packets = flow->packets;
    counter->bytes = flow->bytes;
    counter->has_told = true;
}

/* A session is told of when it pauses, so that it shows whole.  Probes and heavy traffic do not wait for that. */
static void count(struct switch_source *self, const struct fog_switch *from, const struct fog_of_flow *flow,
                  bool is_removed)
{
    struct fog_record record = {.counts_frames = true};
    bool is_counted = flow->packets != UINT64_MAX && flow->bytes != UINT64_MAX;
    struct counter *counter =
        is_counted && name_connection(&flow->match, &record) ? counter_of(self, from, flow, &record.tuple) : NULL;
    if (!counter) {
        return;
    }
    bool grows = flow->packets > counter->listed_packets;
    counter->grew_after = grows ? counter->heard_at : counter->grew_after;
    counter->listed_packets = flow->packets;
    counter->age = flow->age;
    counter->heard_at = self->now;
    counter->is_removed = is_removed;

    uint64_t untold = flow->packets - counter->packets;
    record.continues = grows && !is_removed && flow->packets > PROBE_PACKETS;
    bool can_wait = record.continues && untold < HEAVY_PACKETS && self->now - counter->untold_since < LONGEST_HOLD;
    if (can_wait || (flow->age < SETTLING_TIME && !is_removed)) {
        return;
    }
    if (untold || !counter->has_told) {
        tell(self, counter, flow, &record);
    }
    counter->untold_since = self->now;
}

static void hear(struct fog_switch_observer *observer, struct fog_switch *from, const struct fog_switch_news *news)
{
    if (news->event == FOG_SWITCH_LISTS || news->event == FOG_SWITCH_REMOVED) {
        count(owner_of(observer), from, news->flow, news->event == FOG_SWITCH_REMOVED);
    } else if (news->event == FOG_SWITCH_JOINED) {
        fog_note("switch %s has connected", from->name);
    }
}

static bool admits(struct fog_switch_observer *observer, const struct sockaddr_storage *peer)
{
    const struct switch_source *self = owner_of(observer);
    struct fog_address address = fog_address_of_socket((const struct sockaddr *)peer);
    return fog_address_is_admitted(&address, self->admitted, self->n_admitted);
}

static size_t waits(struct fog_source *source, struct pollfd waits[FOG_SOURCE_DESCRIPTORS])
{
    _Static_assert(FOG_MOST_SWITCHES + FOG_MOST_LISTENERS <= FOG_SOURCE_DESCRIPTORS, "a descriptor for each");
    return fog_switches_waits(((struct switch_source *)source)->switches, waits);
}

static int64_t run(struct fog_source *source, int64_t now, const struct fog_traffic_sink *sink)
{
    struct switch_source *self = (struct switch_source *)source;
    self->now = now;
    self->sink = sink;
    source->totals.skipped += fog_switches_run(self->switches);
    return now;
}

static void close_source(struct fog_source *source)
{
    struct switch_source *self = (struct switch_source *)source;
    fog_switches_forget(self->switches, &self->observer);
    fog_pool_free(&self->counters);
    free(self->admitted);
    free((char *)source->name);
    free(self);
}

struct fog_source *fog_switch_source_new(struct fog_switches *switches, const char *name,
                                         const struct fog_prefix *admitted, size_t n_admitted)
{
    struct switch_source *self = fog_alloc(1, sizeof *self);
    *self = (struct switch_source){
        .source = {fog_strdup(name), .waits = waits, .run = run, .close = close_source},
        .observer = {hear, .admits = admits},
        .switches = switches,
        .admitted = fog_alloc(n_admitted, sizeof *admitted),
    };
    for (; self->n_admitted < n_admitted; self->n_admitted++) {
        self->admitted[self->n_admitted] = admitted[self->n_admitted];
    }
    fog_pool_init(&self->counters, sizeof(struct counter), BUDGET);
    fog_switches_observe(switches, &self->observer);
    return &self->source;
}
