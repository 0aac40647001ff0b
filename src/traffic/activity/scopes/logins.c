/* One source's logins to one port of one host: password guessing.  Where logins are in the clear, the features count
 * different passwords and refusals.  Where they are not, they describe how short and how alike the sessions are. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scope.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

enum {
    OFFERS,
    REFUSALS,
    ACCEPTANCES,
    ACCEPTED_OFFERS,
    FLOWS,
    READ,
    SESSIONS,
    LOG_SECONDS,
    TURNS,
    SAME_REPLIES,
    LOG_SENT,
    LOG_RECEIVED,
    LOG_LAST_REPLY,
    SENT_STEPS,
    RECEIVED_STEPS,
    N_SUMS,
};
enum { PASSWORDS, N_SKETCHES };

enum { LEAST_ATTEMPTS = 6 };

struct memory {
    float sent, received; /* By the last session. */
    uint32_t salt;
    uint8_t service;
};

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    const struct fog_flow *flow = event->flow;
    key->protocol = flow->tuple.protocol;
    key->detail = flow->tuple.port[FOG_SERVER];
    if (event->packet) {
        const struct fog_content *content = &event->packet->content;
        if (event->side == FOG_CLIENT ? content->password : content->marks & FOG_MARK_REFUSAL) {
            return FOG_CREATE;
        }
        return event->side == FOG_SERVER && content->marks & FOG_MARK_ACCEPTANCE ? FOG_UPDATE : FOG_IGNORE;
    }
    /* The subject's actor is the client even where only the server's side was captured. */
    key->address[FOG_ACTOR] = flow->tuple.address[FOG_CLIENT];
    key->address[FOG_TARGET] = flow->tuple.address[FOG_SERVER];
    bool is_session =
        key->protocol == IPPROTO_TCP && fog_service_has_logins(flow->service) && !(flow->facts & FOG_FLOW_WASTED);
    return is_session || flow->signs & FOG_SIGN_LOGIN ? FOG_CREATE : FOG_IGNORE;
}

static void add_packet(const struct fog_window *window, const struct fog_event *event)
{
    const struct fog_content *content = &event->packet->content;
    if (event->side == FOG_CLIENT) {
        window->sum[OFFERS]++;
        struct memory *memory = window->memory;
        fog_sketch_add_salted(&window->sketch[PASSWORDS], content->password, &memory->salt, event->packet->time);
    } else if (content->marks & FOG_MARK_REFUSAL) {
        window->sum[REFUSALS]++;
    } else {
        window->sum[ACCEPTANCES]++;
        window->sum[ACCEPTED_OFFERS] += !!(event->flow->signs & FOG_SIGN_LOGIN);
    }
}

/* Means are taken of logarithms, so that one long session among the guesses moves them little. */
static void add_session(const struct fog_window *window, const struct fog_flow *flow)
{
    struct memory *last = window->memory;
    float *sum = window->sum;
    float sent = (float)flow->payload[FOG_CLIENT], received = (float)flow->payload[FOG_SERVER];
    sum[SESSIONS]++;
    sum[LOG_SECONDS] += log1pf((float)fog_seconds(flow->last - flow->first));
    sum[TURNS] += (float)FOG_MIN(flow->turns, 64);
    sum[SAME_REPLIES] += (float)FOG_MIN(flow->same_replies, 16);
    sum[LOG_SENT] += log1pf(sent);
    sum[LOG_RECEIVED] += log1pf(received);
    sum[LOG_LAST_REPLY] += log1pf(flow->last_reply);
    sum[SENT_STEPS] += last->sent + last->received > 0 ? fog_difference(sent, last->sent) : 0;
    sum[RECEIVED_STEPS] += last->sent + last->received > 0 ? fog_difference(received, last->received) : 0;
    last->sent = sent;
    last->received = received;
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    ((struct memory *)window->memory)->service = event->flow->service;
    if (event->packet) {
        add_packet(window, event);
        return FOG_UNCOUNTED; /* Its flow's report counts it. */
    }
    window->sum[FLOWS] += event->is_new;
    if (fog_event_change(event, FOG_FLOW_FINISHED) > 0) {
        add_session(window, event->flow);
        window->sum[READ] += event->flow->digest != 0;
    }
    return FOG_SUSPECT;
}

static float count_passwords(const struct fog_window *window)
{
    return fog_sketch_count(&window->sketch[PASSWORDS], window->sum[OFFERS]);
}

static bool has_evidence(const struct fog_window *window)
{
    const float *sum = window->sum;
    bool is_opaque = fog_service_has_logins(((const struct memory *)window->memory)->service);
    return sum[REFUSALS] >= LEAST_ATTEMPTS ||
           (is_opaque && sum[SESSIONS] >= 2 && sum[SESSIONS] + sum[SAME_REPLIES] / 2 >= LEAST_ATTEMPTS) ||
           (sum[OFFERS] >= LEAST_ATTEMPTS && count_passwords(window) >= LEAST_ATTEMPTS);
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float sessions = sum[SESSIONS], passwords = count_passwords(window);
    float unredeemed = FOG_MAX(sum[REFUSALS] - sum[ACCEPTANCES], 0);
    fog_feature(row, "span", window->span);
    fog_feature_category(row, "service", fog_service_names, ((const struct memory *)window->memory)->service);
    fog_feature(row, "offers", fog_unless(window, FOG_LACKS_PACKETS, sum[OFFERS]));
    fog_feature(row, "passwords", fog_unless(window, FOG_LACKS_PACKETS, passwords));
    fog_feature(row, "password_rate", fog_unless(window, FOG_LACKS_PACKETS, fog_rate(window, passwords)));
    fog_feature(row, "offers_per_password", fog_per(sum[OFFERS], passwords));
    fog_feature(row, "accepted_share", fog_share(sum[ACCEPTED_OFFERS], sum[OFFERS]));
    fog_feature(row, "refusals", fog_unless(window, FOG_LACKS_PACKETS, sum[REFUSALS]));
    fog_feature(row, "refused_share", fog_share(sum[REFUSALS], sum[REFUSALS] + sum[ACCEPTANCES]));
    fog_feature(row, "unredeemed_refusals", fog_unless(window, FOG_LACKS_PACKETS, unredeemed));
    fog_feature(row, "unredeemed_refusal_rate", fog_unless(window, FOG_LACKS_PACKETS, fog_rate(window, unredeemed)));

    fog_feature(row, "sessions", sessions);
    fog_feature(row, "same_replies", fog_unless(window, FOG_LACKS_PACKETS, sum[SAME_REPLIES]));
    fog_feature(row, "flow_rate", fog_rate(window, sum[FLOWS]));
    fog_feature(row, "readable_share", fog_share(sum[READ], sessions));
    fog_feature(row, "session_seconds", expm1f(fog_per(sum[LOG_SECONDS], sessions)));
    fog_feature(row, "session_turns", fog_unless(window, FOG_LACKS_PACKETS, fog_per(sum[TURNS], sessions)));
    fog_feature(row, "session_same_replies",
                fog_unless(window, FOG_LACKS_PACKETS, fog_per(sum[SAME_REPLIES], sessions)));
    fog_feature(row, "session_sent", expm1f(fog_per(sum[LOG_SENT], sessions)));
    fog_feature(row, "session_received", expm1f(fog_per(sum[LOG_RECEIVED], sessions)));
    fog_feature(row, "session_last_reply",
                fog_unless(window, FOG_LACKS_PACKETS, expm1f(fog_per(sum[LOG_LAST_REPLY], sessions))));
    fog_feature(row, "size_change", fog_per(sum[SENT_STEPS], sessions));
    fog_feature(row, "reply_size_change", fog_per(sum[RECEIVED_STEPS], sessions));
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    const float *sum = window->sum;
    uint8_t service = ((const struct memory *)window->memory)->service;
    float passwords = count_passwords(window);
    if (passwords >= LEAST_ATTEMPTS) {
        fog_buffer_printf(lines, "tried %s different logins", fog_phrase_count(passwords).text);
    } else {
        fog_buffer_printf(lines, "opened %s short sessions", fog_phrase_count(FOG_MAX(sum[FLOWS], sum[SESSIONS])).text);
    }
    fog_buffer_add_text(lines, " on ");
    fog_service_describe_port((uint16_t)window->key->detail, service, lines);
    fog_buffer_printf(lines, " in %s\n", fog_phrase_duration(window->span).text);
    if (sum[REFUSALS] > 0) {
        fog_buffer_printf(lines, "the server refused %s logins\n", fog_phrase_count(sum[REFUSALS]).text);
    } else if (sum[SESSIONS] > 0) {
        fog_buffer_printf(lines, "a typical session ended after %s from the server\n",
                          fog_phrase_bytes(expm1f(sum[LOG_RECEIVED] / sum[SESSIONS])).text);
    }
}

const struct fog_scope fog_scope_logins = {
    .name = "logins",
    .of_flows = true,
    .of_packets = true,
    .long_window = FOG_HOUR,
    .n_sums = N_SUMS,
    .n_sketches = N_SKETCHES,
    .memory_size = sizeof(struct memory),
    .budget_share = 2,
    .concern = concern,
    .add = add,
    .has_evidence = has_evidence,
    .describe = describe,
    .explain = explain,
};
