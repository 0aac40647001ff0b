/* A feature that drove a verdict, in plain words and as JSON. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* Text, or else a number, or else missing. */
struct fog_feature_value {
    float number;
    const char *text;
};

struct fog_named_driver {
    const char *feature;
    struct fog_feature_value value, usual;
    float contribution;
};

/* Adds such as "ports tried in 2 s: 1,000 (usually 12)".  'rows' is a scope's name or "flows"; with NULL, the feature
 * goes by its column's name.  'span' is the seconds that the row covers, or NaN. */
void fog_driver_text(const struct fog_named_driver *driver, const char *rows, float span, struct fog_buffer *out);
/* {"feature", "value", "usual", "contribution"} */
json_t *fog_driver_json(const struct fog_named_driver *driver);
/* Printed with 9 digits or more, a number reads back as the same float. */
json_t *fog_feature_value_json(struct fog_feature_value value);
