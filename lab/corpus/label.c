#include "corpus/label.h"

#include <stdio.h>

#include "traffic/service.h"

/* What part of a row's subject and time the attack takes up. */
struct presence {
    float packets[2]; /* By the attacker and by the victim. */
    float openings;   /* Of TCP connections. */
    struct fog_sketch ports, hosts;
    int64_t first, last;
};

static bool is_load(const struct fog_scope *scope)
{
    return scope == &fog_scope_client || scope == &fog_scope_service;
}

static bool concerns(const struct fog_activity_row *row, const struct fog_packet *packet, int attacker)
{
    const struct fog_scope *scope = row->scope;
    const struct fog_subject_key *key = &row->subject->key;
    const struct fog_tuple *tuple = &packet->tuple;
    bool is_common = fog_protocol_has_ports(tuple->protocol) || fog_protocol_is_icmp(tuple->protocol);
    if ((!scope->any_actor && !fog_address_equal(&key->address[FOG_ACTOR], &tuple->address[attacker])) ||
        (!scope->any_target && !fog_address_equal(&key->address[FOG_TARGET], &tuple->address[!attacker])) ||
        (key->protocol && key->protocol != (is_load(scope) && !is_common ? IPPROTO_RAW : tuple->protocol))) {
        return false;
    }
    if (scope == &fog_scope_domain) {
        return packet->kind == FOG_PACKET_PLAIN && packet->dns.domain_digest == key->detail;
    }
    if (scope == &fog_scope_echoes) {
        return packet->kind == FOG_PACKET_ECHO;
    }
    if (scope == &fog_scope_ports) {
        return packet->kind != FOG_PACKET_ARP;
    }
    if (!fog_protocol_has_ports(tuple->protocol)) {
        return true;
    }
    if (is_load(scope)) {
        return fog_service_of_port[tuple->port[0]] == key->detail || fog_service_of_port[tuple->port[1]] == key->detail;
    }
    return tuple->port[!attacker] == key->detail;
}

static size_t first_packet_from(const struct trial *trial, int64_t time)
{
    size_t low = 0;
    for (size_t high = trial->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (trial->packets[middle].packet.time < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static struct presence presence_in(const struct trial *trial, const struct fog_activity_row *row, int64_t from)
{
    struct presence presence = {0};
    for (size_t i = first_packet_from(trial, from); i < trial->count && trial->packets[i].packet.time <= row->last;
         i++) {
        const struct fog_packet *packet = &trial->packets[i].packet;
        int attacker = trial->packets[i].part == BY_VICTIM;
        if (trial->packets[i].part == BYSTANDER || !concerns(row, packet, attacker)) {
            continue;
        }
        const struct fog_tuple *tuple = &packet->tuple;
        presence.packets[attacker]++;
        presence.openings +=
            packet->kind == FOG_PACKET_TCP && packet->tcp.flags & FOG_SYN && attacker == trial->attacker_hidden;
        fog_sketch_add(&presence.ports, fog_hash_number(tuple->protocol << 16 | tuple->port[!attacker]));
        fog_sketch_add(&presence.hosts, fog_hash(&tuple->address[!attacker], sizeof(struct fog_address), 0));
        presence.first = presence.first ? presence.first : packet->time;
        presence.last = packet->time;
    }
    return presence;
}

static float feature(const struct fog_activity_row *row, const char *name)
{
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    for (size_t i = 0, count = fog_scope_columns(row->scope, columns); i < count; i++) {
        if (strcmp(columns[i].name, name) == 0) {
            return row->features.values[i];
        }
    }
    fprintf(stderr, "fogbell-lab: the scope '%s' has no feature '%s'\n", row->scope->name, name);
    abort();
}

/* Each kind is the business of some scopes.  To the others it is benign, so that one attack gets one name. */
static bool is_business_of(const struct trial *trial, const struct fog_scope *scope)
{
    if (is_load(scope)) {
        return trial_is(trial, "flood") || trial_is(trial, "slow-dos");
    }
    if (scope == &fog_scope_logins || scope == &fog_scope_guesses) {
        return trial_is(trial, "brute-force");
    }
    return trial_is(trial, scope == &fog_scope_ports || scope == &fog_scope_hosts ? "scan" : "tunnel");
}

static bool is_clear_flood(const struct trial *trial, const struct fog_activity_row *row,
                           const struct presence *presence)
{
    float packets = presence->packets[0], span = row->window.span;
    float least_rate = trial->distributed && row->scope == &fog_scope_client ? 500 : 5;
    /* A flood of whole connections shows only in its rate, which a window that it barely touches gets wrong. */
    bool fills_window = fog_seconds(presence->last - presence->first) >= 0.5 * span;
    bool is_plain = feature(row, "wasted_packets") >= packets / 4 || feature(row, "echo_share") > 0.5;
    return packets >= (is_plain ? 50 : 600) && packets >= least_rate * FOG_MAX(span, 1) &&
           (fills_window || packets >= 200 * span);
}

/* Records show no requests or content.  One flow alone may then be a stream, and a sample shows only a big flood. */
static bool shows_in_records(const struct trial *trial, const struct fog_activity_row *row)
{
    if (trial->needs_content || (trial->needs_answers && trial->view == AS_SAMPLES)) {
        return false;
    }
    if (!trial_is(trial, "flood")) {
        return trial->view != AS_SAMPLES || trial_is(trial, "scan");
    }
    float flows = feature(row, "flows"), packet_rate = feature(row, "packet_rate");
    bool is_wasted = 2 * feature(row, "wasted_packet_rate") >= packet_rate, is_echo = feature(row, "echo_share") > 0.5;
    if (trial->view == AS_SAMPLES) {
        return is_wasted || is_echo ? packet_rate >= 200
                                    : feature(row, "flow_rate") * fog_sampling(&row->window) >= 2000;
    }
    if (is_wasted || is_echo) {
        bool is_from_many = row->scope == &fog_scope_service && feature(row, "sources") >= 10;
        return flows >= 20 || is_from_many || row->subject->key.protocol != IPPROTO_UDP || packet_rate >= 5000;
    }
    return flows >= 200 && feature(row, "flow_rate") >= 50;
}

static bool is_clear(const struct trial *trial, const struct fog_activity_row *row, const struct presence *presence)
{
    const struct fog_scope *scope = row->scope;
    float packets = FOG_MAX(presence->packets[0], presence->packets[1]);
    if (scope == &fog_scope_ports) {
        return FOG_MIN(fog_sketch_count(&presence->ports, presence->packets[0]), feature(row, "ports")) >= 10;
    }
    if (scope == &fog_scope_hosts) {
        float least = feature(row, "hosts_per_subnet") > 3 ? 24 : 40;
        return FOG_MIN(fog_sketch_count(&presence->hosts, presence->packets[0]), feature(row, "hosts")) >= least;
    }
    if (scope == &fog_scope_logins) {
        return presence->openings >= 7 || feature(row, "same_replies") >= 9 || feature(row, "passwords") >= 7 ||
               feature(row, "refusals") >= 12;
    }
    if (scope == &fog_scope_guesses) {
        return feature(row, "passwords") >= 16 && feature(row, "passwords_per_source") >= 1.7F;
    }
    if (scope == &fog_scope_domain) {
        return feature(row, "names") >=
               (feature(row, "data_type_share") > 0.5 || feature(row, "name_length") > 60 ? 15 : 60);
    }
    if (scope == &fog_scope_echoes) {
        return packets >= 12;
    }
    if (trial_is(trial, "slow-dos")) {
        bool stands_out = !trial->distributed || scope == &fog_scope_service;
        /* A gateway also holds many connections, but they have been answered. */
        bool is_stuck = feature(row, "held_silent") + feature(row, "held_stalled") >= 32 ||
                        feature(row, "held_waiting") >= 100 || feature(row, "held") >= 800;
        return stands_out && is_stuck && presence->openings >= 32 && feature(row, "held_seconds") >= 1.5;
    }
    return is_clear_flood(trial, row, presence);
}

const char *label_of(const struct trial *trial, const struct fog_activity_row *row)
{
    if (trial_is(trial, "benign")) {
        return "benign";
    }
    /* Connections that are held were opened before the window, and may have no packet in it. */
    bool looks_back = trial_is(trial, "slow-dos") && is_load(row->scope);
    struct presence presence = presence_in(trial, row, looks_back ? 0 : row->first - FOG_MILLISECOND);
    bool of_records = trial->view != AS_PACKETS;
    if (!presence.last) {
        /* A long record's packets are spread evenly, and so also over the attack's pauses. */
        return of_records && presence_in(trial, row, row->first - 5 * FOG_MINUTE).last ? NULL : "benign";
    }
    if (!is_business_of(trial, row->scope)) {
        /* Fast guessing and busy tunnels are a flood of sorts.  Incidents sort that out. */
        bool is_busy =
            is_load(row->scope) && (of_records ? feature(row, "flow_rate") > 30 : feature(row, "request_rate") > 100);
        return is_busy && !trial_is(trial, "scan") ? NULL : "benign";
    }
    if (is_clear(trial, row, &presence)) {
        return !of_records || shows_in_records(trial, row) ? trial->kind : NULL;
    }
    /* Opening many connections is no flood, and what it is shows only once they have been held. */
    return looks_back && row->is_early ? "benign" : NULL;
}
