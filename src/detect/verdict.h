/* One finding of a model or a rule.  Verdicts add up to incidents. */
#pragma once

#include "detect/classifier.h"
#include "traffic/activity/subject.h"

/* The attackers, or the victims. */
struct fog_party {
    struct fog_peers busiest;
    struct fog_sketch all;
};

struct fog_verdict {
    const char *kind;
    float probability;
    unsigned witness;
    bool is_late;   /* It is about records, so more on the same attack can come long after its end. */
    bool overlaps;  /* The next verdict may rest on the same evidence. */
    int64_t reach;  /* How far into the past the next one may reach. */
    uint32_t topic; /* A tunnel's domain. */
    struct fog_party attackers, victims;
    struct fog_mac attacker_mac; /* Set where that is the attacker. */
    struct fog_destination destination;
    uint32_t network;
    struct fog_proof proof;
    struct fog_tally tally;
    const char *reasons; /* Lines of plain words. */
    float told_seconds;  /* How much of the attack they cover... */
    float told_size;     /* ...and its packets, or the peak that they quote; or 0. */
    const char *domain;  /* That all of its packets look up, or NULL. */
    const struct fog_flow_sample *samples;
    size_t n_samples;
    /* Where a model decided: the row that it scored, of the witness's columns, and the class. */
    struct fog_classifier *classifier;
    const float *features;
    size_t n_features, class;
    const float *spared_features; /* Of a longer window, which it spares the model; or NULL. */
};

void fog_party_add(struct fog_party *party, const struct fog_address *address, uint32_t weight);
void fog_party_merge(struct fog_party *into, const struct fog_party *from);
/* Exact up to FOG_PEERS, and an estimate beyond.  It is 'flows' where each flow seems to have had its own address. */
size_t fog_party_count(const struct fog_party *party, uint64_t flows);
