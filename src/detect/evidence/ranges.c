#include "detect/evidence/ranges.h"

_Static_assert(FOG_MOST_FEATURES <= 64, "each feature has a bit");

/* NULL if there is no room for another witness. */
static struct fog_range *range_of(struct fog_ranges *ranges, unsigned witness, unsigned dialect)
{
    for (struct fog_range *range = ranges->items; range < ranges->items + ranges->count; range++) {
        if (range->witness == witness && range->dialect == dialect) {
            return range;
        }
    }
    if (ranges->count == FOG_MOST_RANGES) {
        return NULL;
    }
    struct fog_range *range = &ranges->items[ranges->count++];
    range->witness = witness;
    range->dialect = dialect;
    for (size_t i = 0; i < FOG_MOST_FEATURES; i++) {
        range->low[i] = range->high[i] = NAN;
    }
    return range;
}

static void widen(struct fog_range *range, size_t feature, float low, float high)
{
    range->low[feature] = low < range->low[feature] || isnan(range->low[feature]) ? low : range->low[feature];
    range->high[feature] = high > range->high[feature] || isnan(range->high[feature]) ? high : range->high[feature];
}

void fog_ranges_add(struct fog_ranges *ranges, unsigned witness, unsigned dialect, const float *values, size_t count)
{
    struct fog_range *range = range_of(ranges, witness, dialect);
    for (size_t i = 0; range && i < count; i++) {
        range->missing |= (uint64_t)(isnan(values[i]) != 0) << i;
        widen(range, i, values[i], values[i]);
    }
}

void fog_ranges_merge(struct fog_ranges *into, const struct fog_ranges *from)
{
    for (const struct fog_range *other = from->items; other < from->items + from->count; other++) {
        struct fog_range *range = range_of(into, other->witness, other->dialect);
        for (size_t i = 0; range && i < FOG_MOST_FEATURES; i++) {
            range->missing |= other->missing;
            widen(range, i, other->low[i], other->high[i]);
        }
    }
}

static json_t *extremes_of(const struct fog_range *range, size_t feature, const struct fog_feature_column *column)
{
    float low = range->low[feature], high = range->high[feature];
    if (column->categories && low < high) {
        return NULL;
    }
    json_t *extremes = json_array();
    if (!isnan(low)) {
        const char *text = column->categories ? column->categories[(size_t)low] : NULL;
        json_array_append_new(extremes, fog_feature_value_json((struct fog_feature_value){low, text}));
    }
    if (low < high) {
        json_array_append_new(extremes, fog_feature_value_json((struct fog_feature_value){high, NULL}));
    }
    if (range->missing >> feature & 1) {
        json_array_append_new(extremes, json_null());
    }
    return extremes;
}

json_t *fog_ranges_json(const struct fog_ranges *ranges)
{
    json_t *all = json_object();
    for (const struct fog_range *range = ranges->items; range < ranges->items + ranges->count; range++) {
        struct fog_feature_column columns[FOG_MOST_FEATURES];
        size_t count = fog_witness_columns(range->witness, range->dialect, columns);
        json_t *features = json_object();
        for (size_t i = 0; i < count; i++) {
            json_object_set_new(features, columns[i].name, extremes_of(range, i, &columns[i]));
        }
        json_object_set_new(all, fog_witness_rows(range->witness), features);
    }
    return all;
}
