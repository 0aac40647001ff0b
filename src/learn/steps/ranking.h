/* Columns in the order of what they tell about the class. */
#pragma once

#include "learn/method.h"

/* By information gain in bits, or by Quinlan's gain ratio.  '*order' gets the columns' numbers, the best first. */
struct fog_finding fog_rank_columns(const struct fog_rows *rows, bool by_ratio, uint32_t **order,
                                    struct fog_arena *arena);
