#include "respond/blocking/ledger.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"

#define MEMORY FOG_DAY

enum { FORMAT = 1, MOST_KEPT = 2 * FOG_MOST_RULES };

struct fog_block *fog_ledger_find(const struct fog_ledger *ledger, const struct fog_rule *rule)
{
    FOG_EACH_BLOCK (block, ledger) {
        if (fog_rule_equal(&block->rule, rule)) {
            return block;
        }
    }
    return NULL;
}

size_t fog_ledger_count_in_force(const struct fog_ledger *ledger, bool automatic_only)
{
    size_t count = 0;
    int64_t now = fog_clock_steady();
    FOG_EACH_BLOCK (block, ledger) {
        count += block->ends > now && (block->kind[0] || !automatic_only);
    }
    return count;
}

static struct fog_block *find_room(struct fog_ledger *ledger)
{
    struct fog_block *oldest = NULL;
    FOG_EACH_BLOCK (block, ledger) {
        oldest = !oldest || block->ends < oldest->ends ? block : oldest;
    }
    if (oldest && (ledger->count == MOST_KEPT || oldest->ends < fog_clock_steady() - MEMORY)) {
        return oldest;
    }
    ledger->blocks = fog_grow(ledger->blocks, &ledger->capacity, ledger->count + 1, sizeof *ledger->blocks);
    return &ledger->blocks[ledger->count++];
}

struct fog_block *fog_ledger_add(struct fog_ledger *ledger, const struct fog_rule *rule)
{
    struct fog_block *block = fog_ledger_find(ledger, rule);
    block = block ? block : find_room(ledger);
    *block = (struct fog_block){.rule = *rule};
    return block;
}

static json_t *prefix_json(const struct fog_prefix *prefix)
{
    char text[FOG_PREFIX_TEXT];
    return prefix->bits ? json_string(fog_prefix_text(prefix, text)) : NULL;
}

json_t *fog_rule_json(const struct fog_rule *rule)
{
    return json_pack("{ss so* so* so* so*}", "action", fog_action_name(rule->action), "source",
                     prefix_json(&rule->source), "destination", prefix_json(&rule->destination), "protocol",
                     rule->protocol ? json_integer(rule->protocol) : NULL, "port",
                     rule->port ? json_integer(rule->port) : NULL);
}

static bool read_rule(json_t *saved, struct fog_rule *rule)
{
    const char *action, *source = NULL, *destination = NULL;
    int protocol = 0, port = 0;
    if (json_unpack(saved, "{ss s?s s?s s?i s?i}", "action", &action, "source", &source, "destination", &destination,
                    "protocol", &protocol, "port", &port) != 0) {
        return false;
    }
    *rule = (struct fog_rule){
        .action = strcmp(action, fog_action_name(FOG_DROP)) == 0 ? FOG_DROP : FOG_LIMIT,
        .protocol = (uint16_t)protocol,
        .port = (uint16_t)port,
    };
    struct fog_error ignored;
    return (!source || fog_prefix_parse(source, &rule->source)) &&
           (!destination || fog_prefix_parse(destination, &rule->destination)) && fog_rule_check(rule, &ignored);
}

struct boot {
    char id[40];
};

static struct boot this_boot(void)
{
    struct boot boot = {""};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file) {
        (void)!fscanf(file, "%39s", boot.id);
        fclose(file);
    }
    return boot;
}

void fog_ledger_write(const struct fog_ledger *ledger, struct fog_buffer *out)
{
    int64_t now = fog_clock_steady();
    json_t *blocks = json_array();
    FOG_EACH_BLOCK (block, ledger) {
        if (block->ends > now - MEMORY) {
            json_array_append_new(blocks, json_pack("{so sf ss sI si sb}", "rule", fog_rule_json(&block->rule), "left",
                                                    fog_seconds(block->ends - now), "kind", block->kind, "incident",
                                                    (json_int_t)block->incident, "strikes", block->strikes, "released",
                                                    block->is_released));
        }
    }
    json_t *saved = json_pack("{si ss ss sf sf sf so}", "format", FORMAT, "enforcer", ledger->enforcer, "boot",
                              this_boot().id, "uptime", fog_seconds(now), "time", fog_seconds(fog_clock_wall()),
                              "paused", fog_seconds(FOG_MAX(ledger->paused_until - now, 0)), "blocks", blocks);
    char *text = json_dumps(saved, JSON_COMPACT | JSON_REAL_PRECISION(13));
    fog_buffer_printf(out, "%s\n", text);
    free(text);
    json_decref(saved);
}

static int64_t seconds_from_now(double seconds)
{
    return fog_clock_steady() + (int64_t)(FOG_MAX(FOG_MIN(seconds, 1e9), -1e9) * FOG_SECOND);
}

static bool read_block(struct fog_ledger *ledger, json_t *saved, double passed)
{
    json_t *rule_json;
    struct fog_rule rule;
    double left;
    const char *kind;
    json_int_t incident;
    int strikes, is_released;
    if (json_unpack(saved, "{so sF ss sI si sb}", "rule", &rule_json, "left", &left, "kind", &kind, "incident",
                    &incident, "strikes", &strikes, "released", &is_released) != 0 ||
        !read_rule(rule_json, &rule) || strikes < 0) {
        return false;
    }
    struct fog_block *block = fog_ledger_add(ledger, &rule);
    block->ends = seconds_from_now(left - passed);
    block->incident = (uint64_t)incident;
    block->strikes = strikes;
    block->is_released = is_released;
    return snprintf(block->kind, sizeof block->kind, "%s", kind) < (int)sizeof block->kind;
}

static bool read_ledger(struct fog_ledger *ledger, json_t *saved)
{
    const char *enforcer, *boot;
    double uptime, time, paused;
    json_t *blocks, *block;
    if (json_unpack(saved, "{ss ss sF sF sF so}", "enforcer", &enforcer, "boot", &boot, "uptime", &uptime, "time",
                    &time, "paused", &paused, "blocks", &blocks) != 0) {
        return false;
    }
    /* The wall clock is trusted only across a reboot, and never to lengthen a block. */
    bool is_same_boot = *boot && strcmp(boot, this_boot().id) == 0;
    double passed = is_same_boot ? fog_seconds(fog_clock_steady()) - uptime : fog_seconds(fog_clock_wall()) - time;
    passed = FOG_MAX(passed, 0);
    snprintf(ledger->enforcer, sizeof ledger->enforcer, "%s", enforcer);
    ledger->paused_until = paused > passed ? seconds_from_now(paused - passed) : 0;
    size_t i;
    json_array_foreach (blocks, i, block) {
        if (!read_block(ledger, block, passed)) {
            return false;
        }
    }
    return true;
}

bool fog_ledger_load(struct fog_ledger *ledger, const char *path, struct fog_error *err)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        return errno == ENOENT || fog_fail_at(err, path, 0, "%s", strerror(errno));
    }
    json_t *saved = json_loadf(file, 0, NULL);
    fclose(file);
    json_int_t format = json_integer_value(json_object_get(saved, "format"));
    bool ok = format == FORMAT && read_ledger(ledger, saved);
    json_decref(saved);
    if ((ledger->is_newer = format > FORMAT)) {
        return fog_fail_at(err, path, 0,
                           "it is from a newer fogbell; move it out of the state folder to go on without it");
    }
    return ok || fog_fail_at(err, path, 0, "damaged");
}
