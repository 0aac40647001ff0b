/* All that is known of a network's devices, and the file that holds it. */
#pragma once

#include "base/cursor.h"
#include "detect/devices/inventory.h"
#include "detect/devices/lookups.h"
#include "detect/devices/profile.h"

enum { FOG_MOST_DEVICES = 1 << 18 };

struct fog_baseline {
    struct fog_inventory *inventory;
    struct fog_lookups lookups;
};

/* 'home' must outlast it.  A loaded one has room for the stored devices even where they are more than 'most_devices'.
 */
struct fog_baseline *fog_baseline_new(size_t most_devices, const struct fog_home *home);
struct fog_baseline *fog_baseline_from_bytes(struct fog_cursor file, const char *name, size_t most_devices,
                                             const struct fog_home *home, struct fog_error *err);
struct fog_baseline *fog_baseline_load(const char *path, size_t most_devices, const struct fog_home *home,
                                       struct fog_error *err);
void fog_baseline_free(struct fog_baseline *baseline);

/* Whether a file that starts with these bytes is meant to be a baseline. */
bool fog_baseline_recognise(struct fog_cursor head);
void fog_baseline_to_bytes(const struct fog_baseline *baseline, struct fog_buffer *out);

/* Makes every device learn again, on top of what it knows. */
void fog_baseline_reopen(struct fog_baseline *baseline);
/* Ends the time of learning for each device that enough was seen of. */
void fog_baseline_conclude(struct fog_baseline *baseline);
