/* What `predict --explain` adds to the line of each row of a table: its reasons in words, and its drivers. */
#pragma once

#include "learn/explain/explainer.h"

struct fog_explanation {
    const struct fog_model *model;
    const struct fog_table *table;
    const size_t *binding;
    const char *rows; /* What the model reads, if that is traffic; or NULL. */
};

struct fog_explanation fog_explanation_of(const struct fog_model *model, const struct fog_table *table,
                                          const size_t *binding);

/* Each continues a line, and so starts with a comma. */
void fog_explanation_csv_header(struct fog_buffer *out);
void fog_explanation_csv(const struct fog_explanation *explanation, size_t row, const struct fog_drivers *drivers,
                         struct fog_buffer *out);
void fog_explanation_json(const struct fog_explanation *explanation, size_t row, const struct fog_drivers *drivers,
                          struct fog_buffer *out);
