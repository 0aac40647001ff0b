/* One source's look-ups under one registered domain: DNS tunnels.  A tunnel has to keep making up new names, so the
 * features count new characters and not long names. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scope.h"

enum {
    QUERIES,
    ANSWERS,
    NO_SUCH_NAME,
    ANSWER_BYTES,
    LENGTH,
    LONGEST_LABEL,
    DIGITS,
    VOWELS,
    SWITCHES,
    DATA_TYPES,
    POINTER_TYPES,
    N_SUMS,
};
enum { NAMES, N_SKETCHES };

enum { LEAST_NAMES = 12, LEAST_CHARACTERS = 200, SHORTEST_OF_INTEREST = 5 };
enum { TYPE_A = 1, TYPE_PTR = 12, TYPE_AAAA = 28, TYPE_SVCB = 64, TYPE_HTTPS = 65, NXDOMAIN = 3 };

struct memory {
    char domain[sizeof((struct fog_dns){0}).domain];
    uint32_t salt;
};

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    const struct fog_packet *packet = event->packet;
    if (packet->kind != FOG_PACKET_PLAIN || !packet->dns.type || packet->dns.length < SHORTEST_OF_INTEREST) {
        return FOG_IGNORE;
    }
    /* Two servers on port 53 ask each other within one flow, so the response bit decides who is asking. */
    bool is_answer = packet->role == FOG_ROLE_ANSWERS;
    key->address[FOG_ACTOR] = packet->tuple.address[is_answer];
    key->address[FOG_TARGET] = packet->tuple.address[!is_answer];
    key->detail = packet->dns.domain_digest;
    return FOG_CREATE;
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    const struct fog_dns *dns = &event->packet->dns;
    float *sum = window->sum;
    struct memory *memory = window->memory;
    memcpy(memory->domain, dns->domain, sizeof dns->domain);
    if (event->packet->role == FOG_ROLE_ANSWERS) {
        sum[ANSWERS]++;
        sum[NO_SUCH_NAME] += dns->response_code == NXDOMAIN;
        sum[ANSWER_BYTES] += (float)event->packet->payload - (float)dns->length;
    } else {
        sum[QUERIES]++;
    }
    /* Answers repeat the question, so either direction alone gives the same picture. */
    fog_sketch_add_salted(&window->sketch[NAMES], dns->name_digest, &memory->salt, event->packet->time);
    sum[LENGTH] += dns->length;
    sum[LONGEST_LABEL] += dns->longest_label;
    sum[DIGITS] += dns->digits;
    sum[VOWELS] += dns->vowels;
    sum[SWITCHES] += dns->switches;
    sum[POINTER_TYPES] += dns->type == TYPE_PTR;
    sum[DATA_TYPES] += dns->type != TYPE_A && dns->type != TYPE_AAAA && dns->type != TYPE_PTR &&
                       dns->type != TYPE_SVCB && dns->type != TYPE_HTTPS;
    return FOG_SUSPECT;
}

static float count_lookups(const struct fog_window *window)
{
    return FOG_MAX(window->sum[QUERIES], window->sum[ANSWERS]);
}

static float count_names(const struct fog_window *window)
{
    return fog_sketch_count(&window->sketch[NAMES], count_lookups(window));
}

static float per_message(const struct fog_window *window, int which)
{
    return fog_per(window->sum[which], window->sum[QUERIES] + window->sum[ANSWERS]);
}

static bool has_evidence(const struct fog_window *window)
{
    if (count_lookups(window) < LEAST_NAMES) {
        return false;
    }
    float names = count_names(window);
    return names >= LEAST_NAMES && names * per_message(window, LENGTH) >= LEAST_CHARACTERS;
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float names = count_names(window), characters = names > 0 ? names * per_message(window, LENGTH) : 0;
    fog_feature(row, "span", window->span);
    fog_feature(row, "names", names);
    fog_feature(row, "name_rate", fog_rate(window, names));
    fog_feature(row, "new_characters", characters);
    fog_feature(row, "new_character_rate", fog_rate(window, characters));
    fog_feature(row, "lookups_per_name", fog_per(count_lookups(window), names));
    fog_feature(row, "name_length", per_message(window, LENGTH));
    fog_feature(row, "longest_label", per_message(window, LONGEST_LABEL));
    fog_feature(row, "digit_share", fog_share(sum[DIGITS], sum[LENGTH]));
    fog_feature(row, "vowel_share", fog_share(sum[VOWELS], sum[LENGTH]));
    fog_feature(row, "digit_switch_share", fog_share(sum[SWITCHES], sum[LENGTH]));
    fog_feature(row, "data_type_share", per_message(window, DATA_TYPES));
    fog_feature(row, "pointer_type_share", per_message(window, POINTER_TYPES));
    fog_feature(row, "no_such_name_share", fog_share(sum[NO_SUCH_NAME], sum[ANSWERS]));
    fog_feature(row, "answer_size", fog_per(sum[ANSWER_BYTES], sum[ANSWERS]));
}

static const char *topic(const struct fog_window *window)
{
    const char *domain = ((const struct memory *)window->memory)->domain;
    return *domain ? domain : "no real domain";
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    float names = count_names(window), length = per_message(window, LENGTH);
    fog_buffer_printf(lines, "looked up %s different names under \"%s\" in %s\n", fog_phrase_count(names).text,
                      topic(window), fog_phrase_duration(window->span).text);
    fog_buffer_printf(lines, "the names held %s of text, %.0f characters each\n", fog_phrase_bytes(names * length).text,
                      length);
}

const struct fog_scope fog_scope_domain = {
    .name = "domain",
    .of_packets = true,
    .long_window = 30 * FOG_MINUTE,
    .n_sums = N_SUMS,
    .n_sketches = N_SKETCHES,
    .memory_size = sizeof(struct memory),
    .budget_share = 3,
    .concern = concern,
    .add = add,
    .has_evidence = has_evidence,
    .describe = describe,
    .explain = explain,
    .topic = topic,
};
