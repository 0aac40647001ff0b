/* Activity rows as CSV.  The columns are those of all the scopes given, and a row leaves the others' cells empty. */
#pragma once

#include "traffic/activity/activity.h"
#include "traffic/anonymize/anonymizer.h"

struct fog_activity_csv {
    struct fog_anonymizer *anonymizer; /* Optional. */
    size_t n_columns;
    struct fog_feature_column columns[FOG_N_SCOPES * FOG_MOST_FEATURES];
    /* For each scope and column: the place of that feature in the scope's rows plus one, or 0. */
    uint8_t place[FOG_N_SCOPES][FOG_N_SCOPES * FOG_MOST_FEATURES];
};

void fog_activity_csv_init(struct fog_activity_csv *csv, const struct fog_scope *const *scopes, size_t count);

/* Neither ends the line, so that the caller can add a label. */
void fog_activity_csv_header(const struct fog_activity_csv *csv, struct fog_buffer *out);
void fog_activity_csv_row(const struct fog_activity_csv *csv, const struct fog_activity_row *row,
                          struct fog_buffer *out);
