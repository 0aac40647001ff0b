#pragma once

#include "learn/method.h"

/* An even vote of fitted stages that read the same columns.  They must outlast it. */
struct fog_stage *fog_vote_of(struct fog_stage **members, size_t count, struct fog_arena *arena);
