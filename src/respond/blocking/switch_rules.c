#include "respond/blocking/switch_rules.h"

#include <net/ethernet.h>
#include <netinet/icmp6.h>

#include "respond/blocking/rule.h"

enum {
    /* Odd, so that it replaces nobody's rule with the same match. */
    DROP_PRIORITY = 0xfb11,
    /* A limit sends packets on, so it must not overrule anything but the table-miss rule. */
    LEAST_LIMIT_PRIORITY = 1,
};

static struct fog_of_flow flow_of(const struct fog_rule *rule, uint8_t protocol, int table)
{
    bool is_v4 = fog_rule_is_v4(rule), is_limit = rule->action == FOG_LIMIT;
    struct fog_of_flow flow = {
        .table = table == FOG_NO_TABLE ? 0 : (uint8_t)table,
        .priority = is_limit ? LEAST_LIMIT_PRIORITY + 2 * !!rule->source.bits + !!rule->protocol : DROP_PRIORITY,
        .match = {is_v4 ? ETHERTYPE_IP : ETHERTYPE_IPV6, .protocol = protocol, .has_port[1] = rule->port,
                  .port[1] = rule->port, .lacks_ack = is_limit && protocol == IPPROTO_TCP},
    };
    const struct fog_prefix *ends[] = {&rule->source, &rule->destination};
    for (size_t i = 0; i < FOG_COUNT(ends); i++) {
        memcpy(flow.match.address[i], &ends[i]->address, sizeof ends[i]->address);
        flow.match.bits[i] = (uint8_t)(ends[i]->bits && is_v4 ? ends[i]->bits - 96 : ends[i]->bits);
    }
    if (is_limit && protocol == IPPROTO_ICMPV6) { /* Neighbour discovery must pass. */
        flow.match.has_port[0] = true;
        flow.match.port[0] = ICMP6_ECHO_REQUEST;
    }
    return flow;
}

static bool spares_others(const struct fog_rule *rule, uint8_t protocol)
{
    bool is_probe = protocol == IPPROTO_TCP || protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6;
    return rule->source.bits && (is_probe || rule->destination.bits);
}

size_t fog_switch_rules_of(const struct fog_rule *rule, const struct fog_openflow_settings *settings,
                           struct fog_of_flow flows[FOG_MOST_SWITCH_RULES], struct fog_error *err)
{
    if (rule->action == FOG_DROP) {
        flows[0] = flow_of(rule, (uint8_t)rule->protocol, settings->table);
        return 1;
    }
    if (settings->table == FOG_NO_TABLE) {
        fog_error_set(err, "a limit needs a table ahead of the forwarding one; see 'table' under [openflow]");
        return 0;
    }
    const uint8_t usual[FOG_MOST_SWITCH_RULES] = {IPPROTO_TCP, IPPROTO_UDP,
                                                  fog_rule_is_v4(rule) ? IPPROTO_ICMP : IPPROTO_ICMPV6};
    size_t count = 0;
    for (size_t i = 0; i < (rule->protocol ? 1 : FOG_COUNT(usual)); i++) {
        uint8_t protocol = rule->protocol ? (uint8_t)rule->protocol : usual[i];
        if (settings->limits_crowds || spares_others(rule, protocol)) {
            flows[count++] = flow_of(rule, protocol, settings->table);
        }
    }
    if (!count) {
        fog_error_set(err, "a switch cannot tell this from ordinary traffic; see 'limit_crowds' under [openflow]");
    }
    return count;
}
