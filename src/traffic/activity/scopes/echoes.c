/* The pings between two hosts: ICMP tunnels.  A real ping keeps to a size, holds filler, and gets its own bytes back.
 */
#include "base/hash.h"
#include "base/phrase.h"
#include "traffic/activity/scope.h"
#include "traffic/content/content.h"

enum { REQUESTS, REPLIES, PAYLOAD, RESIZED, READ, FILLER, COMPARED, ALTERED, N_SUMS };
enum { SIZES, N_SKETCHES };

enum { LEAST_PACKETS = 12, LEAST_SIZES = 4, REMEMBERED = 8 };

struct memory {
    uint32_t requests[REMEMBERED]; /* Digests of size and content. */
    uint32_t n_requests;
    uint32_t size[2];
};

static enum fog_concern concern(const struct fog_event *event, struct fog_subject_key *key)
{
    (void)key;
    return event->packet->kind == FOG_PACKET_ECHO ? FOG_CREATE : FOG_IGNORE;
}

static enum fog_standing add(const struct fog_window *window, const struct fog_event *event, int64_t now)
{
    (void)now;
    const struct fog_packet *packet = event->packet;
    struct memory *last = window->memory;
    float *sum = window->sum;
    fog_sketch_add(&window->sketch[SIZES], fog_hash_number(packet->payload));
    sum[PAYLOAD] += (float)packet->payload;
    sum[RESIZED] += last->size[event->side] && last->size[event->side] != packet->payload;
    sum[READ] += packet->content.digest != 0;
    sum[FILLER] += !!(packet->content.marks & FOG_MARK_FILLER);
    last->size[event->side] = packet->payload;

    uint32_t digest = packet->content.digest ^ packet->payload;
    if (event->side == FOG_CLIENT) {
        sum[REQUESTS]++;
        last->requests[last->n_requests++ % REMEMBERED] = digest;
    } else {
        bool echoed = false;
        for (int i = 0; i < REMEMBERED; i++) {
            echoed |= last->requests[i] == digest;
        }
        sum[REPLIES]++;
        sum[COMPARED] += last->n_requests > 0;
        sum[ALTERED] += last->n_requests > 0 && !echoed;
    }
    return FOG_SUSPECT;
}

static float count_packets(const struct fog_window *window)
{
    return window->sum[REQUESTS] + window->sum[REPLIES];
}

static float count_sizes(const struct fog_window *window)
{
    return fog_sketch_count(&window->sketch[SIZES], count_packets(window));
}

static bool has_evidence(const struct fog_window *window)
{
    const float *sum = window->sum;
    return count_packets(window) >= LEAST_PACKETS &&
           (sum[READ] - sum[FILLER] >= LEAST_PACKETS || (sum[RESIZED] > 0 && count_sizes(window) >= LEAST_SIZES));
}

static void describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float packets = count_packets(window);
    fog_feature(row, "span", window->span);
    fog_feature(row, "packets", packets);
    fog_feature(row, "packet_rate", fog_rate(window, packets));
    fog_feature(row, "payload_per_packet", fog_per(sum[PAYLOAD], packets));
    fog_feature(row, "sizes", count_sizes(window));
    fog_feature(row, "packets_per_size", fog_per(packets, count_sizes(window)));
    fog_feature(row, "resized_share", fog_share(sum[RESIZED], packets));
    fog_feature(row, "filler_share", fog_share(sum[FILLER], sum[READ]));
    fog_feature(row, "altered_reply_share", fog_share(sum[ALTERED], sum[COMPARED]));
    fog_feature(row, "reply_share", fog_share(sum[REPLIES], packets));
}

static void explain(const struct fog_window *window, const char *kind, struct fog_buffer *lines)
{
    (void)kind;
    const float *sum = window->sum;
    fog_buffer_printf(lines, "moved %s in %s pings of %s different sizes in %s\n", fog_phrase_bytes(sum[PAYLOAD]).text,
                      fog_phrase_count(count_packets(window)).text, fog_phrase_count(count_sizes(window)).text,
                      fog_phrase_duration(window->span).text);
    if (sum[ALTERED] > 0) {
        fog_buffer_printf(lines, "%s of %s replies did not echo what was sent\n", fog_phrase_count(sum[ALTERED]).text,
                          fog_phrase_count(sum[REPLIES]).text);
    }
}

const struct fog_scope fog_scope_echoes = {
    .name = "echoes",
    .of_packets = true,
    .long_window = 30 * FOG_MINUTE,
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
