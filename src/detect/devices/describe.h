/* Devices, and what is normal for each, in plain words. */
#pragma once

#include <jansson.h>

#include "detect/devices/suspicion.h"
#include "traffic/anonymize/anonymizer.h"

/* These add "uses TCP port 443 (tls) outside" and "calls 2 of its neighbours" or the like, and return whether there are
 * any.  'way' is FOG_USE_LOCAL, FOG_USE_SERVED, both or neither. */
bool fog_describe_uses(const struct fog_profile *profile, uint32_t way, struct fog_buffer *out);
bool fog_describe_neighbours(const struct fog_profile *profile, struct fog_buffer *out);

/* {"devices": [...]}, in the order of their addresses.  The caller owns the result. */
json_t *fog_describe_baseline(const struct fog_baseline *baseline);
/* The same, in far less memory.  'anonymizer' may be NULL. */
void fog_describe_baseline_as_text(const struct fog_baseline *baseline, struct fog_anonymizer *anonymizer,
                                   struct fog_buffer *out);
/* Sets "mac", "vendor" and "name", where they are known. */
void fog_describe_identity(json_t *object, const struct fog_mac *mac, const char *name);
