/* Builds a row of features.  A describer adds the same features in the same order every time, so one line defines a
 * feature's name and value together, and running the describer once on nothing lists the columns. */
#pragma once

#include <math.h>
#include <stddef.h>

enum { FOG_MOST_FEATURES = 64 };

struct fog_feature_column {
    const char *name;
    const char *const *categories; /* The texts of its codes, ending with NULL; or NULL for a number. */
};

struct fog_features {
    size_t count;
    float values[FOG_MOST_FEATURES];    /* NaN where unknown, and never infinite. */
    struct fog_feature_column *columns; /* Filled too, if not NULL. */
};

static inline void fog_feature_category(struct fog_features *row, const char *name, const char *const *categories,
                                        float code)
{
    if (row->columns) {
        row->columns[row->count] = (struct fog_feature_column){name, categories};
    }
    row->values[row->count++] = code;
}

static inline void fog_feature(struct fog_features *row, const char *name, float value)
{
    fog_feature_category(row, name, NULL, value);
}

/* Unknown when there is nothing to divide by.  A late correction can leave a sum below zero, which reads as zero. */
static inline float fog_per(float amount, float count)
{
    return count <= 0 ? NAN : amount > 0 ? amount / count : 0;
}

static inline float fog_share(float part, float whole)
{
    return fog_per(part < whole ? part : whole, whole);
}
