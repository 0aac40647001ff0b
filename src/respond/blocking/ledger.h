/* The blocks that should be in force, and those of the last day, by which repeat offenders are known.  It is kept in
 * one small file of JSON.  Times are on the steady clock.  Start from {0}. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "respond/blocking/rule.h"

#define FOG_LEDGER_FILE "blocks.json"

enum fog_block_state {
    FOG_BLOCK_MISSING, /* The enforcer should hold it, and does not. */
    FOG_BLOCK_PENDING,
    FOG_BLOCK_HELD,
    FOG_BLOCK_FAILED,
};

struct fog_block {
    struct fog_rule rule;
    int64_t ends;
    char kind[64]; /* Of the incident; empty if the operator added it. */
    uint64_t incident;
    int strikes;      /* How many blocks the source had before this one. */
    bool is_released; /* The operator ended it. */

    /* These are not saved. */
    enum fog_block_state state;
    char reason[FOG_BLOCK_REASON]; /* Why it failed. */
    int64_t next_try;
    int64_t attack_began; /* Until the block is first held; otherwise 0. */
};

struct fog_ledger {
    struct fog_block *blocks;
    size_t count, capacity;
    int64_t paused_until;
    char enforcer[16]; /* Of the sensor that last ran; empty if it only recorded. */
    bool is_newer;     /* Why it did not load: a later version wrote it. */
};

#define FOG_EACH_BLOCK(block, ledger)                                                                                  \
    for (struct fog_block * (block) = (ledger)->blocks; (block) && (block) < (ledger)->blocks + (ledger)->count;       \
         (block)++)

struct fog_block *fog_ledger_find(const struct fog_ledger *ledger, const struct fog_rule *rule);
size_t fog_ledger_count_in_force(const struct fog_ledger *ledger, bool automatic_only);
/* Returns a blank block for 'rule', in place of any that it had.  Other blocks may move. */
struct fog_block *fog_ledger_add(struct fog_ledger *ledger, const struct fog_rule *rule);

/* A file that does not exist is an empty ledger. */
bool fog_ledger_load(struct fog_ledger *ledger, const char *path, struct fog_error *err);
void fog_ledger_write(const struct fog_ledger *ledger, struct fog_buffer *out);

/* The caller owns the result. */
json_t *fog_rule_json(const struct fog_rule *rule);
