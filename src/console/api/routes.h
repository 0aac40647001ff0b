/* Takes a request under /api/ to its handler. */
#pragma once

#include "console/api/call.h"

enum { FOG_LARGEST_BODY = 64 << 10 };

/* Fills the call's reply, as one unit of work. */
void fog_api_answer(struct fog_call *call);
