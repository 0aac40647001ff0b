/* The TCP flags that each side of a connection sent, from Zeek's accounts of it. */
#pragma once

#include "base/text.h"

/* From letters such as "ShADadFf". */
void fog_flags_of_history(struct fog_span history, uint8_t flags[2]);
/* The usual flags of a state such as "SF".  Returns false if 'name' is not one. */
bool fog_flags_of_state(const char *name, uint8_t flags[2]);
