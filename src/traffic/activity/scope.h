/* A scope is one way of grouping traffic into subjects, such as "one source, one destination" or "one source's use of
 * one domain", with the sums and features that tell attacks from normal use in that grouping.  Each is one file in
 * scopes/ and one line in fog_scopes.  subjects.c keeps the subjects and their windows.
 *
 * Scopes are narrow and count suspicious events, so that an infected device's ordinary traffic hides nothing. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/sketch.h"
#include "traffic/features.h"
#include "traffic/flow/flow.h"
#include "traffic/home.h"
#include "traffic/protocol.h"

enum { FOG_ACTOR, FOG_TARGET };

/* What a scope leaves zero, it does not tell subjects apart by. */
struct fog_subject_key {
    struct fog_address address[2]; /* Of the actor and the target. */
    uint32_t network;              /* From fog_tuple_network(). */
    uint32_t protocol;
    uint32_t detail; /* A port, a service or a domain's digest. */
};

/* A report of a flow or, when 'packet' is set, a notable packet that 'side' of the flow sent. */
struct fog_event {
    const struct fog_flow *flow;
    const struct fog_packet *packet;
    const struct fog_home *home;
    unsigned side;
    unsigned actor; /* The flow's client, unless it asked for nothing. */
    bool is_new;    /* This is the flow's first report. */
    bool familiar;  /* It is new and wasted, but the service has served this client before. */
};

struct fog_tally {
    int64_t first, last; /* Meaningful once 'last' is not 0. */
    uint32_t flows, packets;
    uint64_t bytes;
};

/* The worst that the flows of a window were seen with. */
struct fog_sight {
    uint16_t lacks; /* enum fog_lack */
    uint16_t sampling;
};

/* A subject's activity over a stretch of time.  Two windows merge by adding the sums, uniting the sketches and taking
 * the higher peaks, so an event updates only the short one. */
struct fog_window {
    float *sum, *peak;
    struct fog_sketch *sketch;
    void *memory; /* The subject's own, which outlasts its windows. */
    const struct fog_subject_key *key;
    float span; /* Seconds from its first event to its last; not yet known to add(). */
    struct fog_sight sight;
};

enum fog_concern {
    FOG_IGNORE,
    FOG_UPDATE, /* The subject, if there is one. */
    FOG_CREATE,
};

/* How an event counts toward the size of an incident. */
enum fog_standing {
    FOG_SUSPECT,
    FOG_ORDINARY, /* Only where ordinary_counts() says so. */
    FOG_UNCOUNTED,
};

struct fog_scope {
    const char *name;
    bool of_flows, of_packets;  /* The events that it wants. */
    bool any_actor, any_target; /* Subjects span many of them, which the last sketch counts. */
    int64_t long_window;
    size_t n_sums, n_peaks, n_sketches, memory_size;
    unsigned budget_share;

    /* 'key' comes with the addresses and the network. */
    enum fog_concern (*concern)(const struct fog_event *event, struct fog_subject_key *key);
    enum fog_standing (*add)(const struct fog_window *window, const struct fog_event *event, int64_t now);
    /* Optional.  Called as a short window closes; returns whether something goes on even without packets. */
    bool (*goes_on)(const struct fog_window *window, int64_t now);
    /* Whether there is enough evidence to ask a model.  This only saves work: keep it well below any attack. */
    bool (*has_evidence)(const struct fog_window *window);
    void (*describe)(const struct fog_window *window, struct fog_features *row);
    /* Optional.  Whether an attack in this window would be made of ordinary events too. */
    bool (*ordinary_counts)(const struct fog_window *window);
    /* Writes a line or two of plain words on why the window looks like 'kind'. */
    void (*explain)(const struct fog_window *window, const char *kind, struct fog_buffer *lines);
    /* Optional.  For a kind whose words are about a peak and not about a stretch of time: that peak.  Or else 0. */
    float (*told_peak)(const struct fog_window *window, const char *kind);
    /* Optional.  What the subject is about, in printable ASCII, where addresses and a port do not say it all. */
    const char *(*topic)(const struct fog_window *window);
};

extern const struct fog_scope fog_scope_ports, fog_scope_hosts, fog_scope_client, fog_scope_service, fog_scope_logins,
    fog_scope_guesses, fog_scope_domain, fog_scope_echoes;

enum { FOG_N_SCOPES = 8 };
extern const struct fog_scope *const fog_scopes[FOG_N_SCOPES];

/* Its place in fog_scopes. */
size_t fog_scope_number(const struct fog_scope *scope);
/* Fills 'columns' with the features of 'scope' and returns their number. */
size_t fog_scope_columns(const struct fog_scope *scope, struct fog_feature_column columns[FOG_MOST_FEATURES]);

static inline void fog_feature_protocol(struct fog_features *row, uint32_t protocol)
{
    fog_feature_category(row, "proto", fog_protocol_names, fog_protocol_plain_code(protocol));
}

/* 'value', or a missing one if the window's source has any of 'lacks'. */
static inline float fog_unless(const struct fog_window *window, unsigned lacks, float value)
{
    return window->sight.lacks & lacks ? NAN : value;
}

enum {
    FOG_LACKS_OUTCOME = FOG_LACKS_FLAGS | FOG_LACKS_UNSAMPLED /* How an attempt failed. */
};

/* The packets that each one seen stands for. */
static inline float fog_sampling(const struct fog_window *window)
{
    return window->sight.sampling ? (float)window->sight.sampling : 1;
}

/* Per second.  A burst counts as lasting a second, so that a few packets close together make no high rate. */
static inline float fog_rate(const struct fog_window *window, float count)
{
    return fog_per(count, window->span > 1 ? window->span : 1);
}

/* From 0 for equal sizes toward 1 for very different ones. */
static inline float fog_difference(float a, float b)
{
    return a == b ? 0 : fabsf(a - b) / (a > b ? a : b);
}

/* 1 if a flow came to show any of 'facts', -1 if it ceased to. */
static inline float fog_event_change(const struct fog_event *event, unsigned facts)
{
    return (float)fog_flow_change(event->flow, facts);
}
