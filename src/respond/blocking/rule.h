/* Rules in words, and lists of what an enforcer holds. */
#pragma once

#include "respond/enforcer.h"

enum { FOG_MOST_RULES = 1024, FOG_BLOCK_REASON = 112 };

struct fog_rule_phrase {
    char text[2 * FOG_PREFIX_TEXT + 48];
};

static inline bool fog_rule_equal(const struct fog_rule *a, const struct fog_rule *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline const char *fog_action_name(enum fog_action action)
{
    return action == FOG_DROP ? "drop" : "limit";
}

bool fog_rule_is_v4(const struct fog_rule *rule);
/* Refuses a rule that is malformed, or that would match all traffic. */
bool fog_rule_check(const struct fog_rule *rule, struct fog_error *err);
/* What it matches: "all from 10.0.0.66", "TCP port 80 to 10.0.0.9". */
struct fog_rule_phrase fog_rule_phrase(const struct fog_rule *rule);

/* It holds no pointers, so that it can cross processes. */
struct fog_rule_list {
    size_t count;
    struct fog_listed_rule {
        struct fog_rule rule;
        enum fog_rule_state state;
        int64_t ends; /* By the steady clock. */
        char reason[FOG_BLOCK_REASON];
    } items[FOG_MOST_RULES];
};

struct fog_listed_rule *fog_rule_list_find(struct fog_rule_list *list, const struct fog_rule *rule);
/* Adds or replaces, unless the list is full.  It suits an enforcer's list(), so 'list' has no type. */
void fog_rule_list_put(void *list, const struct fog_rule_status *status);
void fog_rule_list_remove(struct fog_rule_list *list, const struct fog_rule *rule);
/* Tells 'each' of those that have not ended, and forgets the others. */
void fog_rule_list_tell(struct fog_rule_list *list, void (*each)(void *context, const struct fog_rule_status *status),
                        void *context);
