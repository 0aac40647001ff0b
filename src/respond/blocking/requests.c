#include "respond/blocking/requests.h"

#include <math.h>

static json_t *whole_seconds_until(int64_t time)
{
    return json_integer((json_int_t)ceil(fog_seconds(FOG_MAX(time - fog_clock_steady(), 0))));
}

static json_t *list(struct fog_blocker *blocker)
{
    fog_blocker_look(blocker);
    json_t *blocks = json_array();
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        if (block->ends > fog_clock_steady()) {
            json_t *described = fog_rule_json(&block->rule);
            json_object_update_new(
                described, json_pack("{ss ss so ss* ss*}", "traffic", fog_rule_phrase(&block->rule).text, "state",
                                     fog_blocker_state_of(blocker, block), "seconds_left",
                                     whole_seconds_until(block->ends), "kind", block->kind[0] ? block->kind : NULL,
                                     "reason", block->state == FOG_BLOCK_FAILED ? block->reason : NULL));
            json_array_append_new(blocks, described);
        }
    }
    return json_pack("{ss? so so}", "enforcer", blocker->enforcer ? blocker->enforcer->name : NULL, "paused_seconds",
                     whole_seconds_until(blocker->ledger.paused_until), "blocks", blocks);
}

static bool carry_out(struct fog_blocker *blocker, json_t *request, struct fog_error *err)
{
    const char *verb, *address = "";
    double seconds = 0;
    int limits = false;
    if (json_unpack(request, "{ss s?s s?F s?b}", "do", &verb, "address", &address, "seconds", &seconds, "limit",
                    &limits) != 0 ||
        seconds < 0 || seconds > fog_seconds(FOG_YEAR)) {
        return fog_fail(err, "malformed request");
    }
    int64_t duration = (int64_t)(seconds * FOG_SECOND);
    if (strcmp(verb, "list") == 0) {
        return true;
    }
    if (strcmp(verb, "pause") == 0) {
        fog_blocker_pause(blocker, duration);
        return true;
    }
    struct fog_rule rule = {.action = limits ? FOG_LIMIT : FOG_DROP};
    if (!fog_prefix_parse(address, &rule.source)) {
        return fog_fail(err, "malformed address");
    }
    if (strcmp(verb, "add") == 0) {
        return fog_blocker_add(blocker, &rule, duration, err);
    }
    if (strcmp(verb, "remove") == 0) {
        fog_blocker_look(blocker);
        return fog_blocker_release(blocker, &rule.source) || fog_fail(err, "no block names %s", address);
    }
    return fog_fail(err, "unknown request");
}

json_t *fog_blocker_answer(struct fog_blocker *blocker, json_t *request)
{
    struct fog_error err;
    return carry_out(blocker, request, &err) ? list(blocker) : json_pack("{ss}", "error", err.message);
}
