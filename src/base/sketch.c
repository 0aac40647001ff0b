#include "base/sketch.h"

#include <math.h>

#include "base/memory.h"

#define REGISTERS 128.0F
#define WITHIN_ERROR 0.8F /* About two standard errors. */

void fog_sketch_merge(struct fog_sketch *into, const struct fog_sketch *from)
{
    for (size_t i = 0; i < sizeof into->pairs; i++) {
        uint8_t a = into->pairs[i], b = from->pairs[i];
        into->pairs[i] = (uint8_t)(FOG_MAX(a & 0xf0, b & 0xf0) | FOG_MAX(a & 0x0f, b & 0x0f));
    }
}

float fog_sketch_count(const struct fog_sketch *sketch, float added)
{
    uint32_t weights = 0, empty = 0;
    for (size_t i = 0; i < sizeof sketch->pairs; i++) {
        unsigned high = sketch->pairs[i] >> 4, low = sketch->pairs[i] & 0xfU;
        weights += (0x8000U >> high) + (0x8000U >> low);
        empty += !high + !low;
    }
    float estimate = 0.7153F * REGISTERS * REGISTERS * 0x8000 / (float)weights;
    if (estimate <= 2.5F * REGISTERS && empty) {
        estimate = REGISTERS * logf(REGISTERS / (float)empty);
    }
    return estimate > WITHIN_ERROR * added ? FOG_MAX(added, 0) : roundf(estimate);
}

float fog_sketch_count_near(const struct fog_sketch *sketch, float guess)
{
    float estimate = fog_sketch_count(sketch, INFINITY);
    return estimate > WITHIN_ERROR * guess && WITHIN_ERROR * estimate < guess ? guess : estimate;
}
