/* The labelled rows that a candidate must not lose, in two halves: it is fitted to one, and scored on the other. */
#pragma once

#include "detect/evidence/evidence.h"
#include "detect/models.h"

struct fog_reference {
    struct fog_classes classes; /* The model's trained ones, and then any that only the table has. */
    struct fog_reference_half {
        struct fog_frame inputs;
        uint8_t *labels;
    } fitted, scored;
    struct fog_table table; /* Holds the rest. */
};

/* The rows for one of 'models', which reads those of 'witness', from the table at 'path' or, for NULL, from the
 * built-in set.  Start from {0}, and call fog_table_free() on the table either way. */
bool fog_reference_read(struct fog_reference *reference, const struct fog_models *models, unsigned witness,
                        const char *path, struct fog_error *err);

/* NULL where none applies. */
static inline const struct fog_model *fog_model_of(const struct fog_models *models, unsigned witness)
{
    return witness < FOG_N_SCOPES ? models->of_scope[witness] : witness == FOG_WITNESS_FLOW ? models->of_flows : NULL;
}
