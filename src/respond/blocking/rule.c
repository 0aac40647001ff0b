#include "respond/blocking/rule.h"

#include <stdio.h>

#include "base/clock.h"
#include "traffic/flow/flow.h"
#include "traffic/protocol.h"

bool fog_rule_is_v4(const struct fog_rule *rule)
{
    return fog_address_is_v4(rule->source.bits ? &rule->source.address : &rule->destination.address);
}

static bool is_well_formed(const struct fog_prefix *prefix, bool is_v4)
{
    struct fog_prefix clean = fog_prefix_of(&prefix->address, prefix->bits);
    return prefix->bits <= 128 && fog_address_equal(&clean.address, &prefix->address) &&
           (!prefix->bits || fog_address_is_v4(&prefix->address) == is_v4);
}

static bool is_everyone(const struct fog_prefix *prefix)
{
    return prefix->bits == (fog_address_is_v4(&prefix->address) ? 96 : 0);
}

bool fog_rule_check(const struct fog_rule *rule, struct fog_error *err)
{
    bool is_v4 = fog_rule_is_v4(rule);
    if (!is_well_formed(&rule->source, is_v4) || !is_well_formed(&rule->destination, is_v4) ||
        rule->action > FOG_LIMIT || rule->protocol > UINT8_MAX ||
        (rule->port && !fog_protocol_has_ports(rule->protocol))) {
        return fog_fail(err, "no packet can match this rule");
    }
    bool is_too_wide = is_everyone(&rule->source) && (rule->action == FOG_DROP || is_everyone(&rule->destination));
    return !is_too_wide || fog_fail(err, "that would block everyone");
}

struct fog_rule_phrase fog_rule_phrase(const struct fog_rule *rule)
{
    struct fog_rule_phrase phrase;
    char text[FOG_PREFIX_TEXT];
    char *end = stpcpy(phrase.text, rule->protocol ? fog_protocol_text(rule->protocol, text) : "all");
    if (rule->port) {
        end += sprintf(end, " port %u", rule->port);
    }
    if (rule->source.bits) {
        end = stpcpy(stpcpy(end, " from "), fog_prefix_text(&rule->source, text));
    }
    if (rule->destination.bits) {
        stpcpy(stpcpy(end, " to "), fog_prefix_text(&rule->destination, text));
    }
    return phrase;
}

struct fog_listed_rule *fog_rule_list_find(struct fog_rule_list *list, const struct fog_rule *rule)
{
    for (size_t i = 0; i < list->count; i++) {
        if (fog_rule_equal(&list->items[i].rule, rule)) {
            return &list->items[i];
        }
    }
    return NULL;
}

void fog_rule_list_put(void *list, const struct fog_rule_status *status)
{
    struct fog_rule_list *rules = list;
    struct fog_listed_rule *listed = fog_rule_list_find(rules, &status->rule);
    if (!listed && rules->count == FOG_MOST_RULES) {
        return;
    }
    listed = listed ? listed : &rules->items[rules->count++];
    *listed = (struct fog_listed_rule){status->rule, status->state, fog_clock_steady() + status->time_left, ""};
    snprintf(listed->reason, sizeof listed->reason, "%s", status->reason ? status->reason : "");
}

void fog_rule_list_remove(struct fog_rule_list *list, const struct fog_rule *rule)
{
    struct fog_listed_rule *listed = fog_rule_list_find(list, rule);
    if (listed) {
        *listed = list->items[--list->count];
    }
}

void fog_rule_list_tell(struct fog_rule_list *list, void (*each)(void *context, const struct fog_rule_status *status),
                        void *context)
{
    int64_t now = fog_clock_steady();
    for (size_t i = list->count; i-- > 0;) {
        struct fog_listed_rule *listed = &list->items[i];
        if (listed->ends > now) {
            each(context, &(struct fog_rule_status){listed->rule, listed->state, listed->ends - now, listed->reason});
        } else {
            *listed = list->items[--list->count];
        }
    }
}
