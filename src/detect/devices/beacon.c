#include "detect/devices/beacon.h"

#include "base/hash.h"
#include "base/phrase.h"
#include "detect/devices/habits.h"
#include "detect/devices/siblings.h"

/* Pairing, updates and reconnecting also poll, but not for long. */
#define LEAST_TIME_IF_NEW (5 * FOG_MINUTE)
#define LEAST_TIME_IF_ALIKE (2 * FOG_HOUR)
#define LEAST_TIME_IF_DEAD (30 * FOG_MINUTE)

enum {
    JITTERED_CALLS = 16,
    ALIKE_CALLS = 128,
    HANDSHAKING_CALLS = 16, /* Four times as many to a server with a name. */
    RESTLESS_CALLS = 200,
    CERTIFICATE_BYTES = 2000,
    CALLS_TO_SHOW_A_RHYTHM = 40,
    FLEET = 3,
};

static bool is_proxy_port(uint16_t port)
{
    return port == 3128 || port == 1080 || port == 8118;
}

bool fog_beacon_may_be(const struct fog_flow *flow, const struct fog_home *home)
{
    return !fog_service_is_housekeeping(flow->service) &&
           (is_proxy_port(flow->tuple.port[FOG_SERVER]) || !fog_home_is_local(home, &flow->tuple.address[FOG_SERVER]));
}

/* Notes this client, and returns about how many there are. */
static int count_callers(struct fog_callers *callers, const struct fog_contact *contact)
{
    uint32_t server = (contact->domain ? contact->domain : contact->peer) ^ contact->use;
    uint64_t client =
        contact->device ? contact->device->id : fog_hash(contact->flow->tuple.address, sizeof(struct fog_address), 0);
    __auto_type entry = &callers->by_server[fog_hash_number(server) % FOG_COUNT(callers->by_server)];
    entry->clients = (entry->server == server ? entry->clients : 0) | 1U << client % 32;
    entry->server = server;
    return __builtin_popcount(entry->clients);
}

enum sign { NEW, JITTERED, JITTERED_ALIKE, HANDSHAKES, DEAD, RESTLESS, ODD_PORT, UNLOOKED, N_SIGNS };

/* Being new is enough, and so are two habits that only scripts have.  Each of the rest is common by itself, and an odd
 * port with no look-up is how cheap devices reach their makers. */
static const struct {
    float evidence;
    const char *reason;
} signs[N_SIGNS] = {
    [NEW] = {2.6F, "that server is new for it, and none of its usual calls has this rhythm or size"},
    [JITTERED] = {1.15F, "it waits a random time between calls, where a timer would keep to its period"},
    [JITTERED_ALIKE] = {1.15F, "its request never changes, so it has nothing to report"},
    [HANDSHAKES] = {2.3F,
                    "it repeats a whole TLS handshake every few seconds, where a client would keep its connection"},
    [DEAD] = {1.3F, "that server has never answered, though others do"},
    [RESTLESS] = {1.3F, "it has reconnected hundreds of times, where a client would keep its connection"},
    [ODD_PORT] = {1, "no common service uses that port"},
    [UNLOOKED] = {1.1F, "it did not look that address up by name"},
};

static unsigned sign_if(enum sign sign, bool holds)
{
    return (unsigned)holds << sign;
}

static float evidence_of(unsigned shown)
{
    float evidence = 0;
    for (unsigned sign = 0; sign < N_SIGNS; sign++) {
        evidence += shown >> sign & 1 ? signs[sign].evidence : 0;
    }
    return evidence;
}

/* What many devices do is the habit of their software, and a server with a name gets the benefit of the doubt. */
static unsigned signs_in_itself(const struct fog_contact *contact, const struct fog_calls *calls,
                                const struct fog_rhythm *rhythm, bool is_shared)
{
    const struct fog_flow *flow = contact->flow;
    bool is_unlooked = fog_contact_is_unlooked(contact), is_nameless = !contact->domain;
    if (!rhythm->reconnects || fog_service_has_logins(flow->service) || (is_shared && !is_unlooked)) {
        return 0;
    }
    int64_t lasted = calls->began - calls->first;
    bool others_answer = contact->device && contact->device->reached_outside > calls->first + lasted / 4;
    /* Retries are spread at random on purpose. */
    bool is_jittered = calls->was_answered && !is_shared && calls->jittered >= JITTERED_CALLS;
    bool is_one_at_a_time = calls->tally.flows <= calls->count + calls->count / 8;
    bool shakes_hands =
        flow->service == FOG_SERVICE_TLS && is_one_at_a_time && rhythm->payload[FOG_SERVER] >= CERTIFICATE_BYTES;
    bool is_odd = flow->service == FOG_SERVICE_OTHER && fog_use_service(contact->use) == FOG_SERVICE_OTHER;
    return sign_if(JITTERED, is_jittered) |
           sign_if(JITTERED_ALIKE, is_jittered && is_nameless && rhythm->is_identical && calls->count >= ALIKE_CALLS &&
                                       lasted >= LEAST_TIME_IF_ALIKE) |
           sign_if(HANDSHAKES, !is_shared && shakes_hands && rhythm->is_identical && rhythm->period < 10 &&
                                   calls->count >= HANDSHAKING_CALLS * (is_nameless ? 1U : 4U)) |
           sign_if(DEAD, is_nameless && !calls->was_answered && lasted >= LEAST_TIME_IF_DEAD && others_answer) |
           sign_if(RESTLESS, is_nameless && !is_shared && calls->was_answered && rhythm->period < 20 &&
                                 calls->count >= RESTLESS_CALLS) |
           sign_if(ODD_PORT, is_nameless && is_odd) | sign_if(UNLOOKED, is_unlooked);
}

static void describe(const struct fog_baseline *baseline, const struct fog_contact *contact,
                     const struct fog_calls *calls, const struct fog_rhythm *rhythm, struct fog_buffer *out)
{
    fog_buffer_add_text(out, "called ");
    fog_contact_describe_peer(contact, fog_lookups_text(&baseline->lookups, contact->domain), out);
    fog_buffer_printf(out, " %s times in %s", fog_phrase_count(calls->count).text,
                      fog_phrase_duration(fog_seconds(calls->began - calls->first)).text);
    if (!rhythm->is_regular) {
        return;
    }
    if (rhythm->longest > 1.1F * rhythm->shortest) {
        fog_buffer_printf(out, ", about every %s (give or take %.0f%%)", fog_phrase_duration(rhythm->period).text,
                          100 * (rhythm->longest - rhythm->shortest) / (rhythm->longest + rhythm->shortest));
    } else {
        fog_buffer_printf(out, ", every %s", fog_phrase_duration(rhythm->period).text);
    }
    if (rhythm->is_identical) {
        fog_buffer_printf(out, ", with %s each time", fog_phrase_bytes(rhythm->payload[FOG_CLIENT]).text);
    }
}

/* The server is judged as it stood when the calls began, since they have taught the profile its address. */
static bool is_known_to_device(const struct fog_baseline *baseline, const struct fog_contact *contact,
                               const struct fog_calls *calls, const struct fog_rhythm *rhythm)
{
    struct fog_contact at_first = *contact;
    at_first.minute = fog_minute_of(calls->first);
    bool is_late_rhythm = calls->count > CALLS_TO_SHOW_A_RHYTHM && calls->began - calls->first > FOG_DAY;
    /* A device that is cut off tries whatever addresses it has. */
    bool is_cut_off = !calls->was_answered && fog_profile_has_use(contact->device->profile, contact->use) &&
                      contact->device->reached_outside < calls->first;
    return is_late_rhythm || is_cut_off || fog_profile_is_familiar(contact->device->profile, &at_first) ||
           fog_habits_explain(contact, rhythm, calls->first) ||
           fog_siblings_do_likewise(baseline->inventory, &at_first, 0);
}

bool fog_beacon_judge(const struct fog_baseline *baseline, struct fog_callers *callers, struct fog_contact contact,
                      struct fog_calls *calls, const struct fog_rhythm *rhythm, struct fog_suspicion *suspicion)
{
    /* Bulk and a new way to log in are anomalies, however regular. */
    struct fog_profile *profile = contact.device ? contact.device->profile : NULL;
    if (rhythm->payload[FOG_CLIENT] == FOG_BULK || (contact.neighbour && !is_proxy_port((uint16_t)contact.use)) ||
        (fog_service_has_logins(contact.flow->service) && !(profile && fog_profile_has_use(profile, contact.use)))) {
        return false;
    }
    contact.domain = calls->domain;
    contact.began = calls->first;
    bool is_learned = profile && profile->is_learned && !fog_profile_wanders(profile);
    bool is_ripe = calls->began - calls->first >= LEAST_TIME_IF_NEW;
    if (!calls->signs && !calls->is_vetted && profile) {
        /* Calls that began in the time of learning are not new when it ends. */
        calls->is_vetted = !is_learned || (is_ripe && is_known_to_device(baseline, &contact, calls, rhythm));
    }
    bool is_shared = count_callers(callers, &contact) >= FLEET;
    calls->jittered += rhythm->is_jittered ? calls->jittered < 2 * JITTERED_CALLS : -(calls->jittered > 0);

    unsigned shown = calls->signs | sign_if(NEW, is_learned && is_ripe && !calls->is_vetted);
    if (!is_learned || !calls->is_vetted) {
        shown |= signs_in_itself(&contact, calls, rhythm, is_shared);
    }
    suspicion->evidence = evidence_of(shown);
    if (suspicion->evidence < FOG_ENOUGH_SIGNS) {
        if (profile && calls->is_vetted && !fog_profile_is_suspect(profile, FOG_CLIENT, contact.minute)) {
            fog_habits_learn(&contact, rhythm->payload, rhythm->period);
        }
        return false;
    }
    calls->signs = (uint8_t)shown;
    suspicion->evidence = rhythm->is_regular ? suspicion->evidence : FOG_ENOUGH_SIGNS; /* It goes on, out of step. */
    if (profile) {
        fog_profile_forget(profile, &contact, fog_minute_of(calls->first));
    }
    describe(baseline, &contact, calls, rhythm, &suspicion->reasons);
    for (unsigned sign = 0; sign < N_SIGNS; sign++) {
        if (shown >> sign & 1) {
            fog_buffer_printf(&suspicion->reasons, "\n%s", signs[sign].reason);
        }
    }
    suspicion->tally = calls->tally;
    calls->tally = (struct fog_tally){0};
    return true;
}
