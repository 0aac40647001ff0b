#include "sensor/config/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "detect/detector.h"
#include "respond/blocking/rule.h"
#include "traffic/live/tap.h"
#include "wire/fleet/signature.h"

const struct fog_config fog_config_defaults = {
    .megabytes = 64,
    .learning_time = FOG_USUAL_LEARNING_TIME,
    .promiscuous = true,
    .switches.table = FOG_NO_TABLE,
    .blocking = {.most = 256, .rate = 10, .longest = FOG_DAY},
    .fleet.health_every = 10 * FOG_SECOND,
};

#define KEY(of, key_name, kind, member)                                                                                \
    .name = (key_name), .type = &fog_##kind##_type, .offset = offsetof(struct of, member)

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): offsetof() takes none around a member. */
#define CREDENTIAL_KEYS(of, member) \
    {KEY(of, "user", text, member.user)}, {KEY(of, "password", text, member.password)}, \
    {KEY(of, "ca_file", path, member.ca_file)}, {KEY(of, "certificate_file", path, member.certificate_file)}, \
    {KEY(of, "key_file", path, member.key_file)}, {KEY(of, "plain_text", flag, member.allows_plain_text)}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

static const struct fog_key sensor_keys[] = {
    {KEY(fog_config, "name", text, name)},
    {KEY(fog_config, "state", path, state)},
    {KEY(fog_config, "user", text, user)},
    {KEY(fog_config, "model", paths, models)},
    {KEY(fog_config, "home_net", prefixes, home_net), .most = FOG_MOST_HOME},
    {KEY(fog_config, "memory", number, megabytes), .least = 16, .most = 16384},
    {KEY(fog_config, "learn_for", duration, learning_time)},
    {KEY(fog_config, "metrics", text, metrics)},
    {KEY(fog_config, "anonymize", flag, anonymizes)},
    {KEY(fog_config, "anonymize_key", path, anonymize_key)},
    {0},
};

static const struct fog_key source_keys[] = {
    {KEY(fog_config, "interface", words, interfaces)},
    {KEY(fog_config, "filter", text, filter), .check = fog_tap_check_filter},
    {KEY(fog_config, "promiscuous", flag, promiscuous)},
    {KEY(fog_config, "wait_for_missing", flag, wait_for_missing)},
    {KEY(fog_config, "collect", words, collect)},
    {KEY(fog_config, "follow", paths, follow)},
    {KEY(fog_config, "openflow", words, openflow)},
    {KEY(fog_config, "exporter", prefixes, exporters)},
    {0},
};

static const struct fog_key blocking_keys[] = {
    {KEY(fog_config, "enforcer", choice, enforcer), .choices = "none, nftables, openflow"},
    {KEY(fog_config, "allow", prefixes, blocking.allowed), .option_adds = true},
    {KEY(fog_config, "controller", prefixes, blocking.controllers)},
    {KEY(fog_config, "most", number, blocking.most), .least = 1, .most = FOG_MOST_RULES},
    {KEY(fog_config, "rate", number, blocking.rate), .least = 1, .most = 1000000},
    {KEY(fog_config, "longest", duration, blocking.longest)},
    {0},
};

static const struct fog_key openflow_keys[] = {
    {KEY(fog_config, "table", small_number, switches.table), .least = 0, .most = 253},
    {KEY(fog_config, "limit_crowds", flag, switches.limits_crowds)},
    {0},
};

#define RESPONSES "default, drop, limit, none"

static const struct fog_key policy_keys[] = {
    {KEY(fog_policy, "action", choice, response), .choices = RESPONSES},
    {KEY(fog_policy, "duration", duration, duration)},
    {0},
};

static const struct fog_key vertical_keys[] = {
    {KEY(fog_vertical, "subnet", subnets, subnets)},
    {KEY(fog_vertical, "vlan", vlans, vlans), .least = 1, .most = FOG_MOST_VLAN},
    {KEY(fog_vertical, "model", paths, models)},
    {KEY(fog_vertical, "sensitivity", choice, sensitivity), .choices = "normal, low, lowest, high, highest"},
    {KEY(fog_vertical, "block_kinds", words, blocked_kinds)},
    {KEY(fog_vertical, "action", choice, response), .choices = RESPONSES},
    {KEY(fog_vertical, "duration", duration, block_duration)},
    {0},
};

static bool check_vertical(const void *item, struct fog_error *err)
{
    const struct fog_vertical *vertical = item;
    struct fog_buffer clean = {0};
    bool is_clean = strcmp(fog_text_clean(fog_span_of(vertical->name), &clean), vertical->name) == 0;
    fog_buffer_free(&clean);
    if (!is_clean || strlen(vertical->name) >= FOG_VERTICAL_NAME) {
        return fog_fail(err, "a vertical's name is UTF-8 text of under %d bytes", FOG_VERTICAL_NAME);
    }
    for (size_t i = 0; i < vertical->models.count; i++) {
        int file = fog_file_open(vertical->models.items[i], O_RDONLY);
        if (file < 0) {
            return fog_fail(err, "cannot read this vertical's model %s: %s", vertical->models.items[i],
                            strerror(errno));
        }
        close(file);
    }
    return vertical->subnets.count || vertical->vlans.count ||
           fog_fail(err, "this vertical needs a 'subnet' or a 'vlan'");
}

static const struct fog_key store_keys[] = {
    {KEY(fog_config, "most_records", number, retention.most_records), .least = 1, .most = 1000000000},
    {KEY(fog_config, "most_age", duration, retention.most_age)},
    {0},
};

static const struct fog_key output_keys[] = {
    {KEY(fog_output_settings, "to", target, to)},
    {KEY(fog_output_settings, "openings_only", flag, openings_only)},
    {KEY(fog_output_settings, "least_severity", small_number, least_severity), .least = 1, .most = 3},
    {KEY(fog_output_settings, "health_every", interval, health_every)},
    {KEY(fog_output_settings, "token", text, credentials.token)},
    CREDENTIAL_KEYS(fog_output_settings, credentials),
    {0},
};

static bool check_output(const void *item, struct fog_error *err)
{
    const struct fog_output_settings *output = item;
    return output->to ? fog_output_check(output, err) : fog_fail(err, "this output needs 'to'");
}

static const struct fog_key suppression_keys[] = {
    {KEY(fog_suppression, "source", prefix, source)},
    {KEY(fog_suppression, "kind", text, kind)},
    {KEY(fog_suppression, "until", date, until)},
    {0},
};

static bool check_suppression(const void *item, struct fog_error *err)
{
    const struct fog_suppression *suppression = item;
    return suppression->source.bits || suppression->kind ||
           fog_fail(err, "this would hide every incident; give it a 'source' or a 'kind'");
}

static const struct fog_key fleet_keys[] = {
    {KEY(fog_config, "broker", text, fleet.broker)},
    CREDENTIAL_KEYS(fog_config, fleet.credentials),
    {KEY(fog_config, "console_key", text, fleet.console_key), .check = fog_key_check},
    {KEY(fog_config, "health_every", duration, fleet.health_every)},
    {0},
};

#define NAMED(array, count)                                                                                            \
    .items_offset = offsetof(struct fog_config, array), .count_offset = offsetof(struct fog_config, count),            \
    .item_size = sizeof *fog_config_defaults.array

const struct fog_section fog_config_sections[] = {
    {"sensor", .keys = sensor_keys},
    {"sources", .keys = source_keys},
    {"blocking", .keys = blocking_keys},
    {"openflow", .keys = openflow_keys},
    {"policy", policy_keys, NAMED(policies, blocking.n_policies)},
    {"vertical", vertical_keys, NAMED(verticals, n_verticals), .check = check_vertical},
    {"store", .keys = store_keys},
    {"output", output_keys, NAMED(outputs, n_outputs), .check = check_output},
    {"suppress", suppression_keys, NAMED(suppressions, n_suppressions), .check = check_suppression},
    {"fleet", .keys = fleet_keys},
    {0},
};
