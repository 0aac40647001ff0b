#include "traffic/labels/rules.h"

enum { MOST_LISTED = 50 };

void fog_label_rules_free(struct fog_label_rules *rules)
{
    if (rules) {
        free(rules->items);
        free(rules);
    }
}

static bool matches(const struct fog_label_rule *rule, const struct fog_label_query *query)
{
    const struct fog_destination *to = &query->destination;
    return rule->first <= query->last && query->first <= rule->last &&
           (rule->port < 0 || (fog_destination_has_port(to) && to->port == rule->port)) &&
           (rule->protocol < 0 || (!to->many_protocols && to->protocol == (uint32_t)rule->protocol)) &&
           (!fog_mac_is_known(&rule->mac) || fog_mac_equal(&rule->mac, &query->mac)) &&
           fog_prefix_holds(&rule->prefix[FOG_ACTOR], &query->address[FOG_ACTOR]) &&
           fog_prefix_holds(&rule->prefix[FOG_TARGET], &query->address[FOG_TARGET]);
}

/* Addresses count first, and then how much else it names. */
static uint32_t specificity(const struct fog_label_rule *rule)
{
    uint32_t bits = rule->prefix[FOG_ACTOR].bits + rule->prefix[FOG_TARGET].bits + 128 * fog_mac_is_known(&rule->mac);
    return 4 * bits + (rule->port >= 0) + (rule->protocol >= 0) + (rule->first > 0 || rule->last < INT64_MAX);
}

size_t fog_label_rules_find(struct fog_label_rules *rules, const struct fog_label_query *query)
{
    const struct fog_label_rule *best = NULL;
    for (struct fog_label_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (matches(rule, query)) {
            rule->has_matched = true;
            best = !best || specificity(rule) >= specificity(best) ? rule : best;
        }
    }
    return best ? best->class : FOG_BENIGN_CLASS;
}

bool fog_label_rules_report(const struct fog_label_rules *rules, const char *path)
{
    struct fog_buffer lines = {0};
    size_t n_idle = 0;
    for (size_t i = 0; i < rules->count; i++) {
        if (!rules->items[i].has_matched && ++n_idle <= MOST_LISTED) {
            fog_buffer_printf(&lines, "%s %zu", n_idle > 1 ? "," : "", rules->items[i].line);
        }
    }
    if (n_idle) {
        fog_warn("%s: %zu of %zu rules matched nothing: line%s%s%s", path, n_idle, rules->count, n_idle > 1 ? "s" : "",
                 fog_buffer_text(&lines), n_idle > MOST_LISTED ? " and more" : "");
    } else {
        fog_note("%s: 0 of %zu rules matched nothing", path, rules->count);
    }
    fog_buffer_free(&lines);
    return n_idle;
}
