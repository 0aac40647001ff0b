#include "respond/pattern.h"

#include <stdio.h>

json_t *fog_pattern_of_alert(json_t *alert, struct fog_error *err)
{
    json_t *kind, *protocol, *attackers, *victims, *port = NULL;
    json_int_t n_attackers, n_victims;
    if (json_unpack(alert, "{so s?o s{so so sI so sI}}", "proto", &protocol, "dest_port", &port, "fogbell", "kind",
                    &kind, "attackers", &attackers, "attacker_count", &n_attackers, "victims", &victims, "victim_count",
                    &n_victims) != 0) {
        fog_error_set(err, "this is not an incident's record");
        return NULL;
    }
    bool lists_all = n_attackers <= (json_int_t)json_array_size(attackers);
    json_t *pattern = json_pack("{sO sO so* sO* sO*}", "kind", kind, "proto", protocol, "attackers",
                                lists_all ? json_deep_copy(attackers) : NULL, "victim",
                                n_victims == 1 ? json_array_get(victims, 0) : NULL, "port", port);
    if (!fog_pattern_parse(pattern, &(struct fog_pattern){0}, err)) {
        json_decref(pattern);
        return NULL;
    }
    return pattern;
}

static bool copy_text(char *to, size_t room, const char *text)
{
    return text && snprintf(to, room, "%s", text) < (int)room;
}

bool fog_pattern_parse(json_t *json, struct fog_pattern *pattern, struct fog_error *err)
{
    const char *kind, *protocol, *victim = "";
    json_t *attackers = NULL;
    *pattern = (struct fog_pattern){.port = -1};
    bool ok = json_unpack(json, "{ss ss s?o s?s s?i}", "kind", &kind, "proto", &protocol, "attackers", &attackers,
                          "victim", &victim, "port", &pattern->port) == 0 &&
              copy_text(pattern->kind, sizeof pattern->kind, kind) &&
              copy_text(pattern->protocol, sizeof pattern->protocol, protocol) &&
              copy_text(pattern->victim, sizeof pattern->victim, victim) &&
              (pattern->n_attackers = json_array_size(attackers)) <= FOG_PEERS;
    for (size_t i = 0; ok && i < pattern->n_attackers; i++) {
        ok = copy_text(pattern->attackers[i], FOG_ADDRESS_TEXT, json_string_value(json_array_get(attackers, i)));
    }
    return (ok || fog_fail(err, "the pattern is malformed")) &&
           (pattern->n_attackers || *victim ||
            fog_fail(err, "with many attackers and many victims, it would hide every incident of its kind"));
}

static bool is_shown_as(const char *real, const char *wanted, struct fog_anonymizer *anonymizer)
{
    struct fog_buffer shown = {0};
    fog_anonymize_text(anonymizer, real, 0, &shown);
    bool is_same = strcmp(fog_buffer_text(&shown), wanted) == 0;
    fog_buffer_free(&shown);
    return is_same;
}

static bool names_attacker(const struct fog_pattern *pattern, const char *attacker, struct fog_anonymizer *anonymizer)
{
    for (size_t i = 0; i < pattern->n_attackers; i++) {
        if (is_shown_as(attacker, pattern->attackers[i], anonymizer)) {
            return true;
        }
    }
    return false;
}

static bool covers_attackers(const struct fog_pattern *pattern, const struct fog_incident *incident,
                             struct fog_anonymizer *anonymizer)
{
    char text[FOG_ADDRESS_TEXT];
    if (fog_mac_is_known(&incident->attacker_mac)) {
        return names_attacker(pattern, fog_mac_text(&incident->attacker_mac, text), anonymizer);
    }
    const struct fog_peers *attackers = &incident->attackers.busiest;
    bool covers = !attackers->worn;
    for (size_t i = 0; covers && i < attackers->count; i++) {
        covers = names_attacker(pattern, fog_address_text(&attackers->address[i], text), anonymizer);
    }
    return covers;
}

static bool covers_victim(const struct fog_pattern *pattern, const struct fog_peers *victims,
                          struct fog_anonymizer *anonymizer)
{
    char text[FOG_ADDRESS_TEXT];
    return victims->count == 1 && !victims->worn &&
           is_shown_as(fog_address_text(victims->address, text), pattern->victim, anonymizer);
}

bool fog_pattern_covers(const struct fog_pattern *pattern, const struct fog_incident *incident,
                        struct fog_anonymizer *anonymizer)
{
    const struct fog_destination *to = &incident->destination;
    char protocol[FOG_PROTOCOL_TEXT];
    return strcmp(pattern->kind, incident->kind.name) == 0 &&
           strcmp(pattern->protocol, fog_protocol_text(to->protocol, protocol)) == 0 &&
           (pattern->port < 0 || (fog_destination_has_port(to) && to->port == pattern->port)) &&
           (!*pattern->victim || covers_victim(pattern, &incident->victims.busiest, anonymizer)) &&
           (!pattern->n_attackers || covers_attackers(pattern, incident, anonymizer));
}
