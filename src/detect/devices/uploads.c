#include "detect/devices/uploads.h"

#include "base/phrase.h"
#include "base/simd.h"
#include "detect/devices/habits.h"
#include "detect/devices/siblings.h"
#include "learn/nets/map.h"

/* Less than this in an hour is no bulk upload, however quiet the device.  Its own peers are sent logs and backups. */
#define LEAST_TO_STRANGER 2e6F
#define LEAST_TO_PEER 20e6F
#define LEAST_OF_FLOW 8000

/* In doublings, beyond the map's own error. */
#define DEPARTURE_TO_STRANGER 2.5F
#define DEPARTURE_TO_MOVED_PEER 3.5F /* Without DNS in view, its usual uploads look so when their server moves. */
#define DEPARTURE_TO_PEER 5.0F

#define LN_2 0.69314718F

enum { STEPS_PER_DOUBLING = 4, MAP_SIDE = 4, MAP_ROUNDS = 4, MINUTES_AN_HOUR = 60 };

static float doublings(float amount)
{
    return fog_log(1 + amount) / LN_2;
}

static float doublings_in(uint32_t hour, unsigned volume)
{
    return (float)(hour >> 8 * volume & UINT8_MAX) / STEPS_PER_DOUBLING;
}

static float amount_of(float n_doublings)
{
    return fog_exp(n_doublings * LN_2) - 1;
}

float fog_uploads_peak(const struct fog_profile *profile, enum fog_amount volume, uint32_t minute)
{
    float most = 0;
    for (size_t i = 0; i < FOG_COUNT(profile->hours); i++) {
        if (fog_is_old(profile->hours[i].since, minute)) {
            most = FOG_MAX(most, doublings_in(profile->hours[i].key, volume));
        }
    }
    return most > 0 ? amount_of(most) : 0;
}

static float widest_gap(uint32_t a, uint32_t b)
{
    float widest = 0;
    for (unsigned volume = 0; volume < FOG_N_VOLUMES; volume++) {
        widest = FOG_MAX(widest, fabsf(doublings_in(a, volume) - doublings_in(b, volume)));
    }
    return widest;
}

/* The sample keeps hours that differ, so a nightly backup stays in it among a thousand quiet hours. */
static void keep_hour(struct fog_profile *profile, struct fog_known hour)
{
    size_t count = fog_known_count(FOG_KNOWN(profile->hours)), nearest = 0;
    for (size_t i = 1; i < count; i++) {
        if (widest_gap(profile->hours[i].key, hour.key) < widest_gap(profile->hours[nearest].key, hour.key)) {
            nearest = i;
        }
    }
    float gap = count ? widest_gap(profile->hours[nearest].key, hour.key) : INFINITY;
    if (count < FOG_COUNT(profile->hours)) {
        profile->hours[count] = gap > 0.5F ? hour : (struct fog_known){0};
    } else if (doublings_in(hour.key, FOG_SENT) > doublings_in(profile->hours[nearest].key, FOG_SENT)) {
        /* It takes the place of the smallest, since only the large ones can excuse an upload. */
        size_t smallest = 0;
        for (size_t i = 1; i < count; i++) {
            smallest = (uint8_t)profile->hours[i].key < (uint8_t)profile->hours[smallest].key ? i : smallest;
        }
        profile->hours[gap > 1 || profile->is_learned ? smallest : nearest] = hour;
    }
}

void fog_uploads_end_hour(struct fog_profile *profile)
{
    struct fog_profile_now *now = &profile->now;
    struct fog_known hour = {0, now->hour * MINUTES_AN_HOUR + MINUTES_AN_HOUR - 1};
    for (unsigned volume = 0; volume < FOG_N_VOLUMES; volume++) {
        hour.key |= (uint32_t)FOG_MIN(doublings(now->volumes[volume]) * STEPS_PER_DOUBLING + 0.5F, UINT8_MAX)
                    << 8 * volume;
        now->volumes[volume] = 0;
    }
    if (hour.key && !now->hour_is_spoilt) {
        keep_hour(profile, hour);
    }
    now->hour_is_spoilt = false;
    now->next_weighing = 0;
}

void fog_uploads_add(const struct fog_contact *contact)
{
    const struct fog_flow *flow = contact->flow;
    struct fog_profile *profile = contact->device->profile;
    struct fog_profile_now *now = &profile->now;
    if (now->minute / MINUTES_AN_HOUR != now->hour) {
        fog_uploads_end_hour(profile);
        now->hour = now->minute / MINUTES_AN_HOUR;
    }
    float *volumes = now->volumes;
    volumes[FOG_SENT] += (float)flow->news.payload[contact->side];
    volumes[FOG_RECEIVED] += (float)flow->news.payload[!contact->side];
    volumes[FOG_CONNECTIONS] += flow->previous ? 0.0F : 1.0F;
    float at_once = FOG_MIN((float)flow->payload[contact->side], volumes[FOG_SENT]);
    volumes[FOG_SENT_AT_ONCE] = FOG_MAX(volumes[FOG_SENT_AT_ONCE], at_once);
}

/* How many doublings the running hour's sending lies above the map's best-matching unit, less the map's error. */
static float departure_of(const struct fog_profile *profile, uint32_t minute)
{
    float rows[FOG_COUNT(profile->hours)][FOG_N_VOLUMES] = {0}, running[FOG_N_VOLUMES];
    size_t n_rows = 0;
    for (size_t i = 0; i < fog_known_count(FOG_KNOWN(profile->hours)); i++) {
        for (unsigned volume = 0; volume < FOG_N_VOLUMES; volume++) {
            rows[n_rows][volume] = doublings_in(profile->hours[i].key, volume);
        }
        n_rows += fog_is_old(profile->hours[i].since, minute);
    }
    if (!n_rows) {
        return doublings(profile->now.volumes[FOG_SENT]);
    }
    struct fog_arena arena = {0};
    struct fog_random random = fog_random_start(0, 0);
    struct fog_map map = fog_map_start(MAP_SIDE, FOG_N_VOLUMES, *rows, n_rows, &random, &arena);
    for (size_t round = 0; round < MAP_ROUNDS; round++) {
        fog_map_train(&map, *rows, n_rows, round, MAP_ROUNDS, &random);
    }
    /* The hour is not over, so what it has received and opened so far says nothing against any unit. */
    for (unsigned volume = 0; volume < FOG_N_VOLUMES; volume++) {
        running[volume] = volume <= FOG_SENT_AT_ONCE ? doublings(profile->now.volumes[volume]) : NAN;
    }
    float departure = fog_map_match(&map, running).distance - fog_map_measure(&map, *rows, n_rows).quantisation_error;
    fog_arena_free(&arena);
    return departure;
}

static void explain(const struct fog_baseline *baseline, const struct fog_contact *contact, struct fog_buffer *out)
{
    const struct fog_profile *profile = contact->device->profile;
    const char *who = contact->side == FOG_CLIENT ? "it" : "the device";
    fog_buffer_printf(
        out, "%s sent %s out within an hour, %s of it in one flow to ", who,
        fog_phrase_bytes(profile->now.volumes[FOG_SENT]).text,
        fog_phrase_bytes(FOG_MIN((float)contact->flow->payload[contact->side], profile->now.volumes[FOG_SENT])).text);
    fog_contact_describe_peer(contact, fog_lookups_text(&baseline->lookups, contact->domain), out);
    fog_buffer_printf(out, "\nnormally %s sends at most %s in an hour, and %s in one flow", who,
                      fog_phrase_bytes(fog_uploads_peak(profile, FOG_SENT, contact->minute)).text,
                      fog_phrase_bytes(fog_uploads_peak(profile, FOG_SENT_AT_ONCE, contact->minute)).text);
    if (!fog_profile_is_familiar(profile, contact)) {
        fog_buffer_add_text(out, "\nthat address is not among its usual peers");
    }
}

static bool departs(const struct fog_baseline *baseline, const struct fog_contact *contact, float *evidence)
{
    struct fog_profile *profile = contact->device->profile;
    float sent = profile->now.volumes[FOG_SENT];
    bool to_peer = fog_profile_is_familiar(profile, contact) || fog_profile_wanders(profile) ||
                   fog_use_is_peer_to_peer(contact->use);
    if (sent < (to_peer ? LEAST_TO_PEER : LEAST_TO_STRANGER) || sent < profile->now.next_weighing ||
        sent < 2 * fog_uploads_peak(profile, FOG_SENT, contact->minute)) {
        return false;
    }
    profile->now.next_weighing = 1.1F * sent;
    bool may_have_moved = !contact->device->first_lookup && fog_habits_have_bulk(contact);
    float excess = departure_of(profile, contact->minute) - (to_peer          ? DEPARTURE_TO_PEER
                                                             : may_have_moved ? DEPARTURE_TO_MOVED_PEER
                                                                              : DEPARTURE_TO_STRANGER);
    *evidence = FOG_ENOUGH_SIGNS + excess / 2;
    return excess > 0 && !fog_siblings_do_likewise(baseline->inventory, contact, sent);
}

bool fog_uploads_judge(const struct fog_baseline *baseline, const struct fog_contact *contact,
                       struct fog_suspicion *suspicion)
{
    const struct fog_flow *flow = contact->flow;
    struct fog_profile_now *now = &contact->device->profile->now;
    if (flow->payload[contact->side] < FOG_MAX(LEAST_OF_FLOW, 2 * flow->payload[!contact->side])) {
        return false;
    }
    bool goes_on = now->strange_peer == contact->peer && contact->minute < now->strange_until;
    suspicion->evidence = FOG_ENOUGH_SIGNS;
    if (!departs(baseline, contact, &suspicion->evidence) && !goes_on) {
        return false;
    }
    now->strange_peer = contact->peer;
    now->strange_until = contact->minute + 5;
    suspicion->evidence = FOG_MAX(suspicion->evidence, FOG_ENOUGH_SIGNS);
    suspicion->tally = fog_tally_of(flow, !goes_on);
    suspicion->tally.first = FOG_MAX(suspicion->tally.first, flow->last - FOG_HOUR);
    explain(baseline, contact, &suspicion->reasons);
    return true;
}
