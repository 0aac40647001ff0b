#include "sensor/config/check.h"

#include "detect/kind.h"
#include "wire/fleet/broker.h"

static bool check_kind(const char *kind, const char *section, const char *name, struct fog_error *err)
{
    struct fog_suggestion suggestion = {.typed = fog_span_of(kind)};
    const char *known;
    for (size_t i = 0; (known = fog_built_in_kind(i)); i++) {
        if (fog_text_same_name(fog_span_of(known), suggestion.typed)) {
            return true;
        }
        fog_suggestion_offer(&suggestion, known);
    }
    return fog_fail(err, "[%s %s]: the built-in models find no kind '%s'%s", section, name, kind, suggestion.hint);
}

/* A misspelt kind would quietly leave the real one blocked, or unblocked.  Other models bring their own kinds. */
static bool check_kinds(const struct fog_config *config, struct fog_error *err)
{
    const struct fog_vertical *verticals = config->verticals;
    bool has_own_models = config->models.count, ok = true;
    for (size_t i = 0; i < config->n_verticals; i++) {
        has_own_models |= verticals[i].models.count > 0;
    }
    if (has_own_models) {
        return true;
    }
    for (size_t i = 0; ok && i < config->blocking.n_policies; i++) {
        ok = check_kind(config->policies[i].kind, "policy", config->policies[i].kind, err);
    }
    for (size_t i = 0; ok && i < config->n_suppressions; i++) {
        const struct fog_suppression *suppression = &config->suppressions[i];
        ok = !suppression->kind || check_kind(suppression->kind, "suppress", suppression->name, err);
    }
    for (size_t i = 0; i < config->n_verticals; i++) {
        for (size_t k = 0; ok && k < verticals[i].blocked_kinds.count; k++) {
            ok = check_kind(verticals[i].blocked_kinds.items[k], "vertical", verticals[i].name, err);
        }
    }
    return ok;
}

static bool check_addresses(const char *key, const char *const *addresses, size_t count, struct fog_error *err)
{
    struct fog_error cause;
    for (size_t i = 0; i < count; i++) {
        if (!fog_endpoint_parse(fog_span_of(addresses[i]), 0, &(struct fog_endpoint){0}, &cause)) {
            return fog_fail_at(err, key, 0, "%s", cause.message);
        }
    }
    return true;
}

bool fog_config_check_for_sensor(const struct fog_config *config, struct fog_error *err)
{
    if (config->enforcer == FOG_ENFORCER_OPENFLOW && !config->openflow.count) {
        return fog_fail(err, "blocking with OpenFlow needs a switch: give --openflow ADDR:PORT");
    }
    return check_kinds(config, err) && check_addresses("collect", config->collect.items, config->collect.count, err) &&
           check_addresses("openflow", config->openflow.items, config->openflow.count, err) &&
           check_addresses("metrics", &config->metrics, config->metrics != NULL, err) &&
           (!config->fleet.broker || fog_broker_init(&(struct fog_broker){0}, &config->fleet, config->name, err));
}
