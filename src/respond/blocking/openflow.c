#include "respond/blocking/openflow.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/hash.h"
#include "respond/blocking/rule.h"

/* A cookie is this mark, 16 bits for the sensor and 32 for the block. */
#define COOKIE_MARK (UINT64_C(0xfb11) << 48)
#define SLACK (3 * FOG_SECOND)

enum { MOST_METERS = 1024 };

/* How a block stands on one switch. */
enum standing { UNSENT, SENT, HELD, REFUSED };

struct block {
    struct fog_rule rule;
    uint64_t cookie;
    int64_t ends;
    uint32_t xid;
    uint8_t n_rules;
    uint8_t standing[FOG_MOST_SWITCHES];
    uint8_t n_listed[FOG_MOST_SWITCHES]; /* Of its rules, in the listing under way. */
    char reason[FOG_BLOCK_REASON];
};

/* Where the table-miss rule of the operator's table leads; 0 for nowhere. */
struct way_on {
    bool is_known;
    uint8_t table, being_listed;
};

struct openflow {
    struct fog_enforcer enforcer;
    struct fog_switch_observer observer;
    struct fog_switches *switches;
    struct fog_openflow_settings settings;
    uint64_t rate;
    uint64_t own_cookie;
    uint32_t last_xid;
    struct block *blocks;
    size_t count, capacity;
    struct way_on ways_on[FOG_MOST_SWITCHES];
};

#define FOR_EACH(block, self)                                                                                          \
    for (struct block * (block) = (self)->blocks; (size_t)((block) - (self)->blocks) < (self)->count; (block)++)

static uint64_t cookie_of(const struct openflow *self, const struct fog_rule *rule)
{
    return self->own_cookie | (uint32_t)fog_hash(rule, sizeof *rule, 0);
}

static struct block *find(const struct openflow *self, uint64_t cookie)
{
    FOR_EACH (block, self) {
        if (block->cookie == cookie) {
            return block;
        }
    }
    return NULL;
}

static void forget_ended(struct openflow *self)
{
    int64_t now = fog_clock_steady();
    for (size_t i = self->count; i-- > 0;) {
        if (self->blocks[i].ends <= now) {
            self->blocks[i] = self->blocks[--self->count];
        }
    }
}

static void refuse(struct block *block, const struct fog_switch *to, const char *reason)
{
    block->standing[to->number] = REFUSED;
    snprintf(block->reason, sizeof block->reason, "switch %s: %.86s", to->name, reason);
}

static const char *obstacle_to(const struct openflow *self, const struct fog_rule *rule, const struct fog_switch *to)
{
    if (rule->action == FOG_DROP) {
        struct fog_address own = fog_address_of_socket((const struct sockaddr *)&to->peer);
        return fog_prefix_holds(&rule->source, &own) ? "that would drop the switch's own address" : NULL;
    }
    if (!self->ways_on[to->number].table) {
        return "our table has no table-miss rule that only goes on to another";
    }
    return to->n_meters ? NULL : "it has no meters that count packets";
}

/* Meters are taken from the top of the switch's range, by hash, so that a restart finds the same.  None is deleted,
 * since that deletes the rules that use it.  One of the two messages sets the rate. */
static uint32_t send_meter(const struct openflow *self, const struct block *block, struct fog_switch *to)
{
    uint32_t meter = to->n_meters - (uint32_t)block->cookie % FOG_MIN(to->n_meters / 2 + to->n_meters % 2, MOST_METERS);
    uint32_t rate = (uint32_t)FOG_MIN(self->rate, UINT32_MAX);
    fog_of_write_meter(&to->out, 0, meter, rate, true);
    fog_of_write_meter(&to->out, block->xid, meter, rate, false);
    return meter;
}

static void send_block(const struct openflow *self, struct block *block, struct fog_switch *to)
{
    bool is_limit = block->rule.action == FOG_LIMIT;
    int64_t time_left = block->ends - fog_clock_steady();
    if (time_left <= 0 || (is_limit && !self->ways_on[to->number].is_known)) {
        return;
    }
    struct fog_error err;
    struct fog_of_flow flows[FOG_MOST_SWITCH_RULES];
    size_t count = fog_switch_rules_of(&block->rule, &self->settings, flows, &err);
    const char *obstacle = count ? obstacle_to(self, &block->rule, to) : err.message;
    if (obstacle) {
        fog_of_write_flow_delete(&to->out, block->cookie);
        refuse(block, to, obstacle);
        return;
    }
    uint32_t meter = is_limit ? send_meter(self, block, to) : 0;
    for (size_t i = 0; i < count; i++) {
        flows[i].cookie = block->cookie;
        flows[i].hard_timeout = (uint16_t)FOG_MIN((time_left + FOG_SECOND - 1) / FOG_SECOND, UINT16_MAX);
        flows[i].meter = meter;
        flows[i].next_table = is_limit ? self->ways_on[to->number].table : 0;
        fog_of_write_flow_add(&to->out, block->xid, &flows[i]);
    }
    fog_of_write(&to->out, FOG_OF_BARRIER_REQUEST, block->xid, (struct fog_cursor){0});
    block->standing[to->number] = SENT;
    block->n_rules = (uint8_t)count;
    block->n_listed[to->number] = FOG_MOST_SWITCH_RULES; /* A listing under way may have passed it by. */
}

/* A hard timeout reaches only 18 hours, so a longer block is sent again in its last one. */
static bool is_current(const struct openflow *self, const struct block *block, const struct fog_switch *from,
                       const struct fog_of_flow *flow)
{
    int64_t needed = FOG_MIN(block->ends - fog_clock_steady(), FOG_HOUR) - SLACK;
    return flow->hard_timeout * FOG_SECOND - flow->age >= needed &&
           (block->rule.action == FOG_DROP || flow->next_table == self->ways_on[from->number].table);
}

static void hear_rule(struct openflow *self, struct fog_switch *from, const struct fog_of_flow *flow)
{
    if (flow->cookie >> 32 == self->own_cookie >> 32) {
        struct block *block = find(self, flow->cookie);
        if (!block) {
            fog_of_write_flow_delete(&from->out, flow->cookie);
        } else if (is_current(self, block, from, flow) && block->n_listed[from->number] < FOG_MOST_SWITCH_RULES) {
            block->n_listed[from->number]++;
        }
    } else if (flow->table == self->settings.table && !flow->priority && !flow->fields.left && flow->only_goes_on) {
        self->ways_on[from->number].being_listed = flow->next_table;
    }
}

static void reconcile(struct openflow *self, struct fog_switch *from)
{
    struct way_on *way = &self->ways_on[from->number];
    bool is_new_way = way->table != way->being_listed;
    *way = (struct way_on){true, .table = way->being_listed};
    forget_ended(self);
    size_t n_restored = 0;
    FOR_EACH (block, self) {
        bool is_lost = block->standing[from->number] == HELD && block->n_listed[from->number] < block->n_rules;
        if (is_lost || block->standing[from->number] == UNSENT || (is_new_way && block->rule.action == FOG_LIMIT)) {
            send_block(self, block, from);
        }
        block->n_listed[from->number] = 0;
        n_restored += is_lost;
    }
    if (n_restored) {
        fog_note("restoring %zu of our blocks on switch %s", n_restored, from->name);
    }
}

static void start_over(struct openflow *self, struct fog_switch *to)
{
    self->ways_on[to->number] = (struct way_on){0};
    FOR_EACH (block, self) {
        block->standing[to->number] = UNSENT;
        send_block(self, block, to);
    }
}

static void hear(struct fog_switch_observer *observer, struct fog_switch *from, const struct fog_switch_news *news)
{
    struct openflow *self = (void *)((char *)observer - offsetof(struct openflow, observer));
    if (news->event == FOG_SWITCH_LISTS) {
        hear_rule(self, from, news->flow);
    } else if (news->event == FOG_SWITCH_LISTED) {
        reconcile(self, from);
    } else if (news->event == FOG_SWITCH_JOINED) {
        start_over(self, from);
    } else if (news->event == FOG_SWITCH_REFUSED || news->event == FOG_SWITCH_FINISHED) {
        FOR_EACH (block, self) {
            if (block->xid != news->xid || block->standing[from->number] != SENT) {
                continue;
            }
            block->standing[from->number] = HELD;
            if (news->event == FOG_SWITCH_REFUSED) {
                refuse(block, from, news->reason);
            }
        }
    }
}

/* Held only if every switch that is there holds it. */
static struct fog_rule_status status_of(const struct openflow *self, const struct block *block)
{
    unsigned standings = 0;
    for (struct fog_switch *on = NULL; (on = fog_switches_next(self->switches, on));) {
        standings |= 1U << block->standing[on->number];
    }
    enum fog_rule_state state = standings & 1U << REFUSED ? FOG_RULE_FAILED
                                : standings == 1U << HELD ? FOG_RULE_HELD
                                                          : FOG_RULE_PENDING;
    return (struct fog_rule_status){block->rule, state, block->ends - fog_clock_steady(),
                                    state == FOG_RULE_FAILED ? block->reason : NULL};
}

static bool set(struct fog_enforcer *enforcer, const struct fog_rule *rule, int64_t time_left, struct fog_error *err)
{
    struct openflow *self = (struct openflow *)enforcer;
    struct fog_of_flow flows[FOG_MOST_SWITCH_RULES];
    if (!fog_rule_check(rule, err) || !fog_switch_rules_of(rule, &self->settings, flows, err)) {
        return false;
    }
    forget_ended(self);
    struct block *block = find(self, cookie_of(self, rule));
    if (block && !fog_rule_equal(&block->rule, rule)) {
        return fog_fail(err, "another block has the same cookie");
    }
    if (!block) {
        self->blocks = fog_grow(self->blocks, &self->capacity, self->count + 1, sizeof *self->blocks);
        block = &self->blocks[self->count++];
    }
    self->last_xid = FOG_MAX(self->last_xid + 1, FOG_FIRST_FREE_XID);
    *block = (struct block){*rule, cookie_of(self, rule), fog_clock_steady() + time_left, .xid = self->last_xid};
    for (struct fog_switch *to = NULL; (to = fog_switches_next(self->switches, to));) {
        send_block(self, block, to);
    }
    fog_switches_flush(self->switches);
    return status_of(self, block).state != FOG_RULE_FAILED || fog_fail(err, "%s", block->reason);
}

/* A switch that is away loses the rule when it next lists it. */
static bool remove_rule(struct fog_enforcer *enforcer, const struct fog_rule *rule, struct fog_error *err)
{
    (void)err;
    struct openflow *self = (struct openflow *)enforcer;
    struct block *block = find(self, cookie_of(self, rule));
    if (!block || !fog_rule_equal(&block->rule, rule)) {
        return true;
    }
    for (struct fog_switch *to = NULL; (to = fog_switches_next(self->switches, to));) {
        fog_of_write_flow_delete(&to->out, block->cookie);
    }
    *block = self->blocks[--self->count];
    fog_switches_flush(self->switches);
    return true;
}

static bool list(struct fog_enforcer *enforcer, void (*each)(void *context, const struct fog_rule_status *status),
                 void *context, struct fog_error *err)
{
    (void)err;
    struct openflow *self = (struct openflow *)enforcer;
    forget_ended(self);
    FOR_EACH (block, self) {
        struct fog_rule_status status = status_of(self, block);
        each(context, &status);
    }
    return true;
}

static void close_enforcer(struct fog_enforcer *enforcer)
{
    struct openflow *self = (struct openflow *)enforcer;
    fog_switches_forget(self->switches, &self->observer);
    free(self->blocks);
    free(self);
}

struct fog_enforcer *fog_openflow_enforcer_new(struct fog_switches *switches,
                                               const struct fog_openflow_settings *settings, const char *host,
                                               uint64_t rate)
{
    struct openflow *self = fog_alloc(1, sizeof *self);
    *self = (struct openflow){
        .enforcer = {"openflow", .set = set, .remove = remove_rule, .list = list, .close = close_enforcer},
        .observer.hear = hear,
        .switches = switches,
        .settings = *settings,
        .rate = rate,
        .own_cookie = COOKIE_MARK | (fog_hash(host, strlen(host), 0) & 0xffff) << 32,
    };
    fog_switches_observe(switches, &self->observer);
    return &self->enforcer;
}

void fog_openflow_configure(struct fog_enforcer *enforcer, const struct fog_openflow_settings *settings, uint64_t rate)
{
    struct openflow *self = (struct openflow *)enforcer;
    if (self->settings.table == settings->table && self->settings.limits_crowds == settings->limits_crowds &&
        self->rate == rate) {
        return;
    }
    self->settings = *settings;
    self->rate = rate;
    for (struct fog_switch *to = NULL; (to = fog_switches_next(self->switches, to));) {
        FOR_EACH (block, self) {
            fog_of_write_flow_delete(&to->out, block->cookie);
        }
        start_over(self, to);
    }
}
