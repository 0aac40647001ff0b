/* The row behind a model's verdict, and the features that drove it. */
#pragma once

#include "detect/evidence/wording.h"
#include "learn/explain/explainer.h"
#include "traffic/activity/scope.h"

/* What a verdict was read from: one of fog_scopes, or one of these.  Two witnesses can see the same packets. */
enum { FOG_WITNESS_ARP = FOG_N_SCOPES, FOG_WITNESS_FLOW, FOG_WITNESS_DEVICE, FOG_N_WITNESSES };

struct fog_scored_row {
    unsigned witness;
    unsigned count; /* 0 where no model decided. */
    float values[FOG_MOST_FEATURES];
    unsigned dialect; /* Of a flow's row. */
};

struct fog_evidence {
    struct fog_scored_row row;
    unsigned n_drivers;
    struct fog_evidence_driver {
        unsigned place; /* In the row, whose codes 'usual' uses too. */
        float usual, contribution;
    } drivers[FOG_MOST_DRIVERS];
};

/* For a witness whose rows a model can read. */
const char *fog_witness_rows(unsigned witness);
size_t fog_witness_columns(unsigned witness, unsigned dialect, struct fog_feature_column columns[FOG_MOST_FEATURES]);

/* Adds a line of plain words for each driver, after 'indent'. */
void fog_evidence_lines(const struct fog_evidence *evidence, const char *indent, struct fog_buffer *out);
/* {"rows", "features", "drivers"}, or NULL if there is none. */
json_t *fog_evidence_json(const struct fog_evidence *evidence);
