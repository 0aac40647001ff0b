#include "respond/blocking/spared.h"

#include "respond/blocking/rule.h"
#include "traffic/live/host.h"

static void add(struct fog_spared *spared, struct fog_prefix source, const char *role)
{
    for (size_t i = 0; i < spared->count; i++) {
        if (fog_prefix_covers(&spared->sources[i], &source)) {
            return;
        }
    }
    spared->sources = fog_resize(spared->sources, spared->count + 1, sizeof *spared->sources);
    spared->roles = fog_resize(spared->roles, spared->count + 1, sizeof *spared->roles);
    spared->sources[spared->count] = source;
    spared->roles[spared->count++] = role;
}

static void add_of_host(void *spared, const struct fog_host_address *found)
{
    static const char *const roles[] = {
        [FOG_HOST_OWN] = "the sensor's own address",
        [FOG_HOST_GATEWAY] = "a gateway",
        [FOG_HOST_RESOLVER] = "a resolver",
    };
    add(spared, fog_prefix_of(&found->address, 128), roles[found->role]);
}

bool fog_spared_refresh(struct fog_spared *spared, const struct fog_block_settings *settings)
{
    struct fog_spared fresh = {0};
    fog_host_addresses(add_of_host, &fresh);
    add(&fresh, (struct fog_prefix){fog_address_v4(INADDR_LOOPBACK & IN_CLASSA_NET), 96 + 8}, "a loopback address");
    /* A device that asks for its address sends from these. */
    add(&fresh, (struct fog_prefix){fog_address_v4(0), 128}, "the address of every new device");
    add(&fresh, (struct fog_prefix){.bits = 128}, "the address of every new device");
    for (size_t i = 0; i < settings->controllers.count; i++) {
        add(&fresh, settings->controllers.items[i], "the switch's controller");
    }
    for (size_t i = 0; i < settings->allowed.count; i++) {
        add(&fresh, settings->allowed.items[i], "on the allowlist");
    }
    bool has_changed =
        fresh.count != spared->count ||
        (fresh.count && memcmp(fresh.sources, spared->sources, fresh.count * sizeof *fresh.sources) != 0);
    fog_spared_free(spared);
    *spared = fresh;
    return has_changed;
}

void fog_spared_free(struct fog_spared *spared)
{
    free(spared->sources);
    free(spared->roles);
}

bool fog_spared_check(const struct fog_spared *spared, const struct fog_rule *rule, bool makes_exceptions,
                      struct fog_error *err)
{
    if (!fog_rule_check(rule, err)) {
        return false;
    }
    char text[FOG_PREFIX_TEXT];
    for (size_t i = 0; rule->source.bits && i < spared->count; i++) {
        const struct fog_prefix *source = &spared->sources[i];
        if (fog_prefix_covers(source, &rule->source)) {
            return fog_fail(err, "%s is %s", fog_prefix_text(&rule->source, text), spared->roles[i]);
        }
        if (!makes_exceptions && fog_prefix_covers(&rule->source, source)) {
            return fog_fail(err, "the range holds %s, which is %s", fog_prefix_text(source, text), spared->roles[i]);
        }
    }
    return true;
}
