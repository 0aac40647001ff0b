/* One finding of a model or a rule.  Verdicts add up to incidents. */
#pragma once

#include "detect/classifier.h"
#include "detect/party.h"
#include "traffic/activity/subject.h"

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
    float told_size;     /* The packets that they tell of, or the peak that they quote; or 0. */
    float told_rank;     /* Of one witness's reasons with the same size, the highest stand, and of equals the latest. */
    const char *domain;  /* That all of its packets look up, or NULL. */
    const struct fog_flow_sample *samples;
    size_t n_samples;
    /* Where a model decided: the row that it scored, of the witness's columns, and the class. */
    struct fog_classifier *classifier;
    const float *features;
    size_t n_features, class;
    const float *spared_features; /* Of a longer window, which it spares the model; or NULL. */
};

/* Otherwise it is about all who came to one victim. */
static inline bool fog_verdict_names_attacker(const struct fog_verdict *verdict)
{
    return verdict->witness >= FOG_N_SCOPES || !fog_scopes[verdict->witness]->any_actor;
}
