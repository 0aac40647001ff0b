/* What every step that only picks columns has in common. */
#pragma once

#include "learn/method.h"

struct fog_choice {
    uint32_t *columns;
    size_t count;
};

/* Makes the stage pass on the columns for which 'chosen' is set, in their order. */
void fog_choice_set(struct fog_stage *stage, const bool *chosen, struct fog_arena *arena);
void fog_choice_pass(struct fog_stage *stage, struct fog_archive *archive);
void fog_choice_apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out);

/* The members of such a method, other than 'fit'. */
#define FOG_CHOICE_MEMBERS .state_size = sizeof(struct fog_choice), .pass = fog_choice_pass, .apply = fog_choice_apply
