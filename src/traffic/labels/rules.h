/* Labels from a file that a person typed:
 *
 *   # source     destination  start             end    class
 *   10.0.0.66    10.0.0.0/24  2026-03-01 10:00  any    scan
 *
 * rule_file.c reads it, and rules.c applies it. */
#pragma once

#include "base/input.h"
#include "traffic/labels/query.h"

struct fog_label_rule {
    struct fog_prefix prefix[2]; /* Of the actor and the target. */
    struct fog_mac mac;          /* The actor's, in place of its prefix. */
    int64_t first, last;
    int32_t port, protocol; /* -1 for any. */
    size_t class, line;
    size_t next_alike; /* The number, from 1, of another rule with the same key; or 0. */
    bool has_matched;
};

/* A rule is filed under the longer of its two prefixes, so a row needs one lookup for each length that is in use. */
struct fog_label_rules {
    struct fog_label_rule *items;
    size_t count, capacity;
    struct fog_words keys;
    size_t *rule_of_key; /* The latest one's number, from 1. */
    size_t most_keys;
    struct fog_rule_shape {
        uint8_t role, bits;
    } shapes[2 * (128 + 1)];
    size_t n_shapes;
};

struct fog_label_rules *fog_label_rules_read(struct fog_input *input, struct fog_words *classes, struct fog_error *err);
void fog_label_rules_free(struct fog_label_rules *rules);
void fog_label_rules_add(struct fog_label_rules *rules, struct fog_label_rule rule);

/* The class of the most specific rule that matches, and of the later one among equals; or else benign. */
size_t fog_label_rules_find(struct fog_label_rules *rules, const struct fog_label_query *query);
/* Says how many matched nothing, and returns whether any did. */
bool fog_label_rules_report(const struct fog_label_rules *rules, const char *path);
