/* All sources' logins to one port of one host: guessing that is spread so thin that no one source stands out.  A fleet
 * whose passwords were revoked is refused too, but each of its devices offers the same one again and again. */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scope.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

enum { OFFERS, REFUSALS, ACCEPTANCES, N_SUMS };
enum { PASSWORDS, SOURCES, N_SKETCHES };

enum { LEAST_SOURCES = 4, LEAST_PASSWORDS = 12 };

struct memory {
    uint32_t salt;
    uint8_t service;
};

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    const struct fog_flow *flow = event->flow;
    if (!(flow->signs & FOG_SIGN_LOGIN)) {
        return FOG_IGNORE;
    }
    key->protocol = flow->tuple.protocol;
    key->detail = flow->tuple.port[FOG_SERVER];
    key->address[FOG_TARGET] = flow->tuple.address[FOG_SERVER];
    bool is_refusal = event->packet && event->side == FOG_SERVER && event->packet->content.marks & FOG_MARK_REFUSAL;
    return is_refusal ? FOG_CREATE : FOG_UPDATE;
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    if (!event->packet) {
        return FOG_SUSPECT;
    }
    struct memory *memory = window->memory;
    const struct fog_content *content = &event->packet->content;
    memory->service = event->flow->service;
    if (event->side == FOG_SERVER) {
        window->sum[REFUSALS] += content->marks & FOG_MARK_REFUSAL ? 1.0F : 0.0F;
        window->sum[ACCEPTANCES] += content->marks & FOG_MARK_ACCEPTANCE ? 1.0F : 0.0F;
    } else if (content->password) {
        window->sum[OFFERS]++;
        fog_sketch_add_salted(&window->sketch[PASSWORDS], content->password, &memory->salt, event->packet->time);
        fog_sketch_add(&window->sketch[SOURCES], fog_hash(event->flow->tuple.address, sizeof(struct fog_address), 0));
    }
    return FOG_UNCOUNTED; /* Its flow's report counts it. */
}

static float count(const struct fog_window *window, size_t sketch)
{
    return fog_sketch_count(&window->sketch[sketch], window->sum[OFFERS]);
}

static bool has_evidence(const struct fog_window *window)
{
    return window->sum[REFUSALS] >= LEAST_PASSWORDS && count(window, PASSWORDS) >= LEAST_PASSWORDS &&
           count(window, SOURCES) >= LEAST_SOURCES;
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float passwords = count(window, PASSWORDS), sources = count(window, SOURCES);
    fog_feature(row, "span", window->span);
    fog_feature(row, "sources", sources);
    fog_feature(row, "passwords", passwords);
    fog_feature(row, "passwords_per_source", fog_per(passwords, sources));
    fog_feature(row, "offers_per_password", fog_per(sum[OFFERS], passwords));
    fog_feature(row, "refused_share", fog_share(sum[REFUSALS], sum[REFUSALS] + sum[ACCEPTANCES]));
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    fog_buffer_printf(lines, "%s addresses tried %s different logins on ",
                      fog_phrase_count(count(window, SOURCES)).text, fog_phrase_count(count(window, PASSWORDS)).text);
    fog_service_describe_port((uint16_t)window->key->detail, ((const struct memory *)window->memory)->service, lines);
    fog_buffer_printf(lines, " in %s\nthe server refused %s logins\n", fog_phrase_duration(window->span).text,
                      fog_phrase_count(window->sum[REFUSALS]).text);
}

const struct fog_scope fog_scope_guesses = {
    .name = "guesses",
    .of_flows = true,
    .of_packets = true,
    .any_actor = true,
    .long_window = FOG_HOUR,
    .n_sums = N_SUMS,
    .n_sketches = N_SKETCHES,
    .memory_size = sizeof(struct memory),
    .budget_share = 1,
    .concern = concern,
    .add = add,
    .has_evidence = has_evidence,
    .describe = describe,
    .explain = explain,
};
