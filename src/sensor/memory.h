/* How the configured memory is shared out, and kept to. */
#pragma once

#include "sensor/config/config.h"

/* In bytes.  Between them the interfaces' rings get 8 of 64 MB, and 1 of 16. */
size_t fog_memory_for_ring(const struct fog_config *config);
size_t fog_memory_for_detector(const struct fog_config *config);
/* The megabytes that these sources and outputs need with the least tables. */
size_t fog_memory_needed(const struct fog_config *config);

/* Gives back what only starting needed.  Libraries run much of their code once, as they load, and never again. */
void fog_memory_release_unused(void);
