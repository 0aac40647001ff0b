#include "respond/blocking/policy.h"

#include "base/text.h"

#define USUAL_DURATION (10 * FOG_MINUTE)

/* A tunnel's attacker is one of the network's own devices, whose other work should go on. */
static const struct fog_policy defaults[] = {
    {"scan", FOG_RESPONSE_DROP, USUAL_DURATION},     {"flood", FOG_RESPONSE_DROP, USUAL_DURATION},
    {"slow-dos", FOG_RESPONSE_DROP, USUAL_DURATION}, {"brute-force", FOG_RESPONSE_DROP, FOG_HOUR},
    {"tunnel", FOG_RESPONSE_LIMIT, FOG_HOUR},
};

static const struct fog_policy *find(const struct fog_policy *policies, size_t count, const char *kind)
{
    for (size_t i = 0; i < count; i++) {
        if (fog_text_same_name(fog_span_of(policies[i].kind), fog_span_of(kind))) {
            return &policies[i];
        }
    }
    return NULL;
}

static bool lists_kind(const struct fog_vertical *vertical, const char *kind)
{
    for (size_t i = 0; i < vertical->blocked_kinds.count; i++) {
        if (fog_text_same_name(fog_span_of(vertical->blocked_kinds.items[i]), fog_span_of(kind))) {
            return true;
        }
    }
    return false;
}

static void amend(struct fog_policy *policy, enum fog_response response, int64_t duration)
{
    policy->response = response ? response : policy->response;
    policy->duration = duration ? duration : policy->duration;
}

/* The kind's default, amended by its [policy] and then by the vertical. */
static struct fog_policy policy_for(const struct fog_block_settings *settings, const struct fog_offence *offence)
{
    const char *kind = offence->incident->kind.name;
    const struct fog_vertical *vertical = offence->vertical;
    const struct fog_policy *named = find(settings->policies, settings->n_policies, kind);
    const struct fog_policy *usual = find(defaults, FOG_COUNT(defaults), kind);
    bool is_blocked = named ? named->response != FOG_RESPONSE_NONE : usual && !offence->is_by_flow_model;
    if (vertical && vertical->blocked_kinds.count) {
        is_blocked = lists_kind(vertical, kind);
    }
    if (!is_blocked) {
        return (struct fog_policy){kind, FOG_RESPONSE_NONE, 0};
    }
    struct fog_policy policy = usual ? *usual : (struct fog_policy){kind, FOG_RESPONSE_DROP, USUAL_DURATION};
    if (named && named->response != FOG_RESPONSE_NONE) {
        amend(&policy, named->response, named->duration);
    }
    if (vertical) {
        amend(&policy, vertical->response, vertical->block_duration);
    }
    return policy;
}

static const char *why_not_block(const struct fog_offence *offence, enum fog_response response)
{
    if (fog_mac_is_known(&offence->incident->attacker_mac)) {
        return "a firewall for IP cannot stop ARP";
    }
    if (response == FOG_RESPONSE_NONE) {
        return offence->vertical ? "the policy does not block this kind in this vertical"
                                 : "the policy does not block this kind";
    }
    return offence->has_attacker || offence->has_victim ? NULL : "it has neither one source nor one victim";
}

static const char *why_not_drop(const struct fog_offence *offence)
{
    if (!offence->has_attacker) {
        return "the sources are many";
    }
    if (offence->is_router || offence->is_resolver) {
        return offence->is_router ? "the source is a router" : "the source is a resolver";
    }
    if (!offence->is_proven) {
        return "the source could be forged";
    }
    if (offence->has_victim && fog_address_equal(&offence->attacker, &offence->victim)) {
        return "the source is also the victim";
    }
    return offence->has_standing ? "the source has long-standing connections" : NULL;
}

bool fog_policy_rule(const struct fog_block_settings *settings, const struct fog_offence *offence,
                     struct fog_ruling *ruling)
{
    struct fog_policy policy = policy_for(settings, offence);
    *ruling = (struct fog_ruling){.duration = policy.duration, .reason = why_not_block(offence, policy.response)};
    if (ruling->reason) {
        return false;
    }
    struct fog_rule *rule = &ruling->rule;
    if (offence->has_attacker) {
        rule->source = fog_prefix_of(&offence->attacker, 128);
    }
    if (policy.response == FOG_RESPONSE_DROP && !(ruling->reason = why_not_drop(offence))) {
        rule->action = FOG_DROP;
        return true;
    }

    const struct fog_destination *to = &offence->destination;
    if (!to->many_protocols && to->protocol == FOG_PROTOCOL_ARP) {
        ruling->reason = "a firewall for IP cannot stop ARP";
        return false;
    }
    rule->action = FOG_LIMIT;
    if (offence->has_victim) {
        rule->destination = fog_prefix_of(&offence->victim, 128);
    }
    rule->protocol = to->many_protocols ? 0 : (uint16_t)to->protocol;
    rule->port = fog_destination_has_port(to) ? to->port : 0;
    return true;
}
