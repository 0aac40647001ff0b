#include "sensor/warden/firewall.h"

#include <errno.h>
#include <unistd.h>

#include "base/message.h"
#include "respond/blocking/nftables.h"
#include "respond/blocking/spared.h"

struct fog_firewall {
    struct fog_config *const *config;
    struct fog_enforcer *nftables;
    int changes, watch;
    uint64_t rate;
    struct fog_spared spared;
    int64_t next_refresh;
    bool is_guarding, is_stale;
    struct fog_warden_listing listing;
    struct fog_rule_list refused;
};

struct fog_firewall *fog_firewall_new(struct fog_config *const *config, int changes)
{
    struct fog_firewall *firewall = fog_alloc(1, sizeof *firewall);
    firewall->config = config;
    firewall->nftables = fog_nftables_new();
    firewall->changes = changes;
    firewall->watch = fog_nftables_watch();
    return firewall;
}

void fog_firewall_free(struct fog_firewall *firewall)
{
    if (firewall) {
        firewall->nftables->close(firewall->nftables);
        close(firewall->watch);
        fog_spared_free(&firewall->spared);
        free(firewall);
    }
}

bool fog_firewall_guard(struct fog_firewall *firewall, struct fog_error *err)
{
    const struct fog_block_settings *settings = &(*firewall->config)->blocking;
    struct fog_spared *spared = &firewall->spared;
    firewall->next_refresh = fog_clock_steady() + FOG_SECOND;
    if (fog_spared_refresh(spared, settings) || firewall->rate != settings->rate || !firewall->is_guarding) {
        firewall->rate = settings->rate;
        firewall->is_guarding =
            fog_nftables_prepare(firewall->nftables, spared->sources, spared->count, settings->rate, err);
    }
    return firewall->is_guarding;
}

/* Returns whether there was any. */
static bool discard_events(const struct fog_firewall *firewall)
{
    char byte;
    bool any = false;
    while (recv(firewall->watch, &byte, 1, 0) >= 0 || errno == ENOBUFS) {
        any = true;
    }
    return any;
}

bool fog_firewall_list(struct fog_firewall *firewall, struct fog_error *err)
{
    struct fog_warden_listing *listing = &firewall->listing;
    discard_events(firewall);
    listing->list.count = 0;
    bool ok = firewall->nftables->list(firewall->nftables, fog_rule_list_put, &listing->list, err);
    fog_rule_list_tell(&firewall->refused, fog_rule_list_put, &listing->list);
    size_t size = (size_t)((char *)&listing->list.items[listing->list.count] - (char *)listing);
    firewall->is_stale = !fog_message_send(firewall->changes, listing, size, -1, MSG_DONTWAIT) || !ok;
    return ok;
}

static void apply(struct fog_firewall *firewall, const struct fog_warden_change *change)
{
    struct fog_enforcer *nftables = firewall->nftables;
    const struct fog_rule *rule = &change->rule;
    struct fog_error err;
    int64_t now = fog_clock_steady(), time_left = FOG_MIN(FOG_MAX(change->ends, now) - now, FOG_YEAR);
    fog_rule_list_remove(&firewall->refused, rule);
    if (!time_left) {
        if (fog_rule_check(rule, &err) &&
            !(fog_firewall_guard(firewall, &err) && nftables->remove(nftables, rule, &err))) {
            fog_warn("cannot lift the block on %s: %s", fog_rule_phrase(rule).text, err.message);
        }
    } else if (!fog_firewall_guard(firewall, &err) || !fog_spared_check(&firewall->spared, rule, true, &err) ||
               !nftables->set(nftables, rule, time_left, &err)) {
        fog_rule_list_put(&firewall->refused,
                          &(struct fog_rule_status){*rule, FOG_RULE_FAILED, time_left, err.message});
    }
}

void fog_firewall_waits(const struct fog_firewall *firewall, struct pollfd waits[FOG_FIREWALL_WAITS])
{
    waits[0] = (struct pollfd){firewall->changes, POLLIN, 0};
    waits[1] = (struct pollfd){firewall->watch, POLLIN, 0};
}

void fog_firewall_run(struct fog_firewall *firewall)
{
    struct fog_warden_change change;
    while (fog_message_receive(firewall->changes, &change, sizeof change, NULL, MSG_DONTWAIT) == sizeof change) {
        apply(firewall, &change);
        firewall->listing.n_changes++;
        firewall->is_stale = true;
    }
    struct fog_error err;
    if (firewall->is_guarding && fog_clock_steady() >= firewall->next_refresh && !fog_firewall_guard(firewall, &err)) {
        fog_warn("%s", err.message);
    }
    if (discard_events(firewall) || firewall->is_stale || firewall->watch < 0) {
        fog_firewall_list(firewall, &err);
    }
}
