#include "traffic/labels/rules.h"

enum { MOST_LISTED = 50 };

void fog_label_rules_free(struct fog_label_rules *rules)
{
    if (rules) {
        fog_words_free(&rules->keys);
        free(rules->rule_of_key);
        free(rules->items);
        free(rules);
    }
}

struct key {
    struct fog_prefix prefix;
    uint32_t role;
};

static void add_shape(struct fog_label_rules *rules, struct fog_rule_shape shape)
{
    for (size_t i = 0; i < rules->n_shapes; i++) {
        if (rules->shapes[i].role == shape.role && rules->shapes[i].bits == shape.bits) {
            return;
        }
    }
    rules->shapes[rules->n_shapes++] = shape;
}

void fog_label_rules_add(struct fog_label_rules *rules, struct fog_label_rule rule)
{
    unsigned role = rule.prefix[FOG_ACTOR].bits >= rule.prefix[FOG_TARGET].bits ? FOG_ACTOR : FOG_TARGET;
    struct key key = {rule.prefix[role], role};
    add_shape(rules, (struct fog_rule_shape){role, key.prefix.bits});
    size_t n_known = rules->keys.count, number = fog_words_add(&rules->keys, (const char *)&key, sizeof key);
    rules->rule_of_key = fog_grow(rules->rule_of_key, &rules->most_keys, number + 1, sizeof *rules->rule_of_key);
    rule.next_alike = number < n_known ? rules->rule_of_key[number] : 0;
    rules->items = fog_grow(rules->items, &rules->capacity, rules->count + 1, sizeof rule);
    rules->items[rules->count++] = rule;
    rules->rule_of_key[number] = rules->count;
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

/* The share of an address that it names, in 128ths. */
static uint32_t share_of(const struct fog_prefix *prefix)
{
    return fog_address_is_v4(&prefix->address) ? 4 * (prefix->bits - 96) : prefix->bits;
}

/* Addresses count first, then how much else it names, and then its line. */
static uint64_t rank_of(const struct fog_label_rule *rule)
{
    uint64_t shares =
        share_of(&rule->prefix[FOG_ACTOR]) + share_of(&rule->prefix[FOG_TARGET]) + 128 * fog_mac_is_known(&rule->mac);
    uint64_t others = (rule->port >= 0) + (rule->protocol >= 0) + (rule->first > 0 || rule->last < INT64_MAX);
    return (4 * shares + others) << 32 | rule->line;
}

size_t fog_label_rules_find(struct fog_label_rules *rules, const struct fog_label_query *query)
{
    const struct fog_label_rule *best = NULL;
    for (const struct fog_rule_shape *shape = rules->shapes; shape < rules->shapes + rules->n_shapes; shape++) {
        struct key key = {fog_prefix_of(&query->address[shape->role], shape->bits), shape->role};
        size_t number = fog_words_find(&rules->keys, (const char *)&key, sizeof key);
        for (size_t next = number == FOG_NONE ? 0 : rules->rule_of_key[number]; next;) {
            struct fog_label_rule *rule = &rules->items[next - 1];
            if (matches(rule, query)) {
                rule->has_matched = true;
                best = !best || rank_of(rule) > rank_of(best) ? rule : best;
            }
            next = rule->next_alike;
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
