/* What the verdicts on one attack add up to.  A lead becomes an incident once it has enough evidence. */
#pragma once

#include "detect/incidents.h"

/* Verdicts come some seconds after the packets that they are about. */
#define FOG_VERDICT_DELAY FOG_MINUTE

struct fog_lead {
    struct fog_incident incident;
    struct fog_party crowd; /* Attackers as seen from the victim, where its ordinary clients can slip in. */
    struct fog_lead_size {
        uint64_t flows, packets, bytes;
    } seen[FOG_N_WITNESSES];
    uint64_t named_packets; /* In verdicts that name one attacker. */
    float evidence;         /* The sum over verdicts on separate stretches of time... */
    float long_evidence;    /* ...and the best of those that overlap. */
    bool is_large_enough;   /* For its vertical. */
    uint32_t topic;
    unsigned reasons_witness;
    float told_rank[FOG_N_WITNESSES]; /* The most so far. */
    float told_size;
    /* The model's strongest verdict. */
    struct fog_strongest {
        float confidence;
        uint32_t packets;
        struct fog_classifier *classifier; /* NULL once it is explained. */
        size_t class;
        struct fog_scored_row row;
    } strongest;
    int64_t closes;
};

/* Sets what is fixed from its first verdict on.  That verdict has yet to join it. */
void fog_lead_begin(struct fog_lead *lead, const struct fog_verdict *verdict);
void fog_lead_join(struct fog_lead *lead, const struct fog_verdict *verdict, struct fog_verticals verticals);

bool fog_lead_is_confirmed(const struct fog_lead *lead);
/* As the witness that has seen most has it. */
struct fog_lead_size fog_lead_size(const struct fog_lead *lead);
/* Works out the drivers of its strongest verdict, which takes long, if that is not yet done. */
void fog_lead_explain(struct fog_lead *lead);
struct fog_incident fog_lead_incident(const struct fog_lead *lead);
