/* The state of one subject: a short window, which events update, and a long one that the short ones add up to. */
#pragma once

#include "traffic/activity/peers.h"
#include "traffic/activity/scope.h"
#include "traffic/flow/sample.h"

enum { FOG_SUBJECT_SAMPLES = 2 };

enum fog_length { FOG_SHORT, FOG_LONG };

/* Where traffic went, as far as it all went to one place. */
struct fog_destination {
    uint32_t protocol;
    uint16_t port;
    bool many_protocols, many_ports;
};

/* What shows whether the actor's address is its own. */
struct fog_proof {
    uint32_t flows, verified;
    struct fog_mac mac; /* That its flows came from... */
    bool many_macs;     /* ...unless they differ. */
};

struct fog_subject {
    struct fog_slot slot;
    struct fog_subject_key key;
    struct fog_destination destination;
    struct fog_proof proof;
    uint32_t next_look; /* The packets at which the short window is judged early. */
    bool flagged[2];    /* Whether the last short window, and any part of the long one, was judged an attack. */
    uint8_t n_samples;
    bool has_old_samples; /* They are of an earlier short window. */
    struct fog_sight sight[2];
    int64_t due;
    int64_t lag; /* How late its latest event was told of.  Only records come late. */
    int64_t long_first, long_last;
    int64_t story_first; /* When the attack that the long window tells of began. */
    float story_packets; /* Of that attack, in the rows flagged so far. */
    /* By length and standing.  The long window's hold only what no incident has counted yet. */
    struct fog_tally tally[2][2];
    struct fog_peers peers; /* The many actors or targets. */
    int64_t data[];         /* The scope's memory, the two windows, and the samples. */
};

size_t fog_subject_size(const struct fog_scope *scope);
/* The part that events touch. */
size_t fog_subject_size_without_long(const struct fog_scope *scope);
struct fog_window fog_subject_window(struct fog_subject *subject, const struct fog_scope *scope,
                                     enum fog_length length);

/* Flows of the latest short window that had any to note. */
const struct fog_flow_sample *fog_subject_samples(const struct fog_subject *subject, const struct fog_scope *scope);

/* All that its short window holds. */
struct fog_tally fog_subject_recent(const struct fog_subject *subject);

void fog_subject_add(struct fog_subject *subject, const struct fog_scope *scope, const struct fog_event *event,
                     int64_t now);
/* Adds the short window to the long one.  Returns whether that held anything before. */
bool fog_subject_merge(struct fog_subject *subject, const struct fog_scope *scope);
void fog_subject_clear(struct fog_subject *subject, const struct fog_scope *scope, enum fog_length length);

void fog_tally_add(struct fog_tally *into, const struct fog_tally *from);
/* Of what 'actor' sent in 'flow'. */
struct fog_destination fog_destination_of(const struct fog_flow *flow, unsigned actor);
void fog_destination_merge(struct fog_destination *into, const struct fog_destination *from);

static inline bool fog_destination_has_port(const struct fog_destination *destination)
{
    return !destination->many_protocols && !destination->many_ports && fog_protocol_has_ports(destination->protocol);
}
