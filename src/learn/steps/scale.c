#include "learn/steps/scale.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "base/simd.h"

struct fog_scale fog_scale_by(double centre, double spread)
{
    return (struct fog_scale){isfinite(centre) ? (float)centre : 0, spread > 1e-30 ? (float)(1 / spread) : 0};
}

FOG_VECTORISED struct fog_moments fog_moments_of(const float *values, const float *weights, size_t count)
{
    enum {
        WAYS = 8 /* Separate sums, which vectorise. */
    };
    size_t first = 0;
    while (first < count && isnan(values[first])) {
        first++;
    }
    double origin = first < count ? values[first] : 0, total[WAYS] = {0}, sum[WAYS] = {0}, squares[WAYS] = {0};
    for (size_t i = 0; i < count; i += WAYS) {
        for (size_t way = 0; way < FOG_MIN(WAYS, count - i); way++) {
            double weight = isnan(values[i + way]) ? 0 : weights[i + way];
            double offset = isnan(values[i + way]) ? 0 : values[i + way] - origin;
            total[way] += weight;
            sum[way] += weight * offset;
            squares[way] += weight * offset * offset;
        }
    }
    for (size_t way = 1; way < WAYS; way++) {
        total[0] += total[way];
        sum[0] += sum[way];
        squares[0] += squares[way];
    }
    double mean = sum[0] / total[0];
    return (struct fog_moments){total[0], origin + mean, squares[0] / total[0] - mean * mean};
}

/* Chan, Golub and LeVeque's formula, which loses nothing where the mean is far from 0. */
void fog_moments_join(double *into, const double *from, size_t count)
{
    for (size_t i = 0; i < count / FOG_MOMENTS; i++) {
        struct fog_moments *a = (struct fog_moments *)into + i, b = ((const struct fog_moments *)from)[i];
        double share = b.weight / (a->weight + b.weight), gap = b.mean - a->mean;
        if (a->weight > 0 && b.weight > 0) {
            *a = (struct fog_moments){a->weight + b.weight, a->mean + share * gap,
                                      (1 - share) * (a->variance + share * gap * gap) + share * b.variance};
        } else if (b.weight > 0) {
            *a = b;
        }
    }
}

struct fog_scale fog_scale_standard(struct fog_moments moments)
{
    return fog_scale_by(moments.mean, sqrt(moments.variance));
}

FOG_VECTORISED void fog_scale_apply(struct fog_scale scale, const float *values, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        float offset = fog_clamp(values[i] - scale.centre, -FLT_MAX, FLT_MAX);
        out[i] = isnan(values[i]) ? NAN : fog_clamp(offset * scale.factor, -FLT_MAX, FLT_MAX);
    }
}

FOG_VECTORISED void fog_signed_log(const float *values, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(values[i]);
        float logarithm = size < 1e-3F ? size - size * size / 2 : fog_log(1 + size);
        out[i] = isnan(values[i]) ? NAN : copysignf(logarithm, values[i]);
    }
}

/* The binary searches go side by side, so that none waits for its own loads. */
FOG_VECTORISED void fog_count_below(const float *restrict rising, size_t n_rising, const float *restrict values,
                                    size_t count, float *restrict out)
{
    enum { ABREAST = 64 };
    for (size_t first = 0; first < count; first += ABREAST) {
        size_t n = FOG_MIN(ABREAST, count - first);
        int below[ABREAST] = {0};
        for (int left = (int)n_rising; left > 1; left -= left / 2) {
            for (size_t i = 0; i < n; i++) {
                below[i] += (rising[below[i] + left / 2 - 1] < values[first + i]) * (left / 2);
            }
        }
        for (size_t i = 0; i < n; i++) {
            out[first + i] = (float)(below[i] + (rising[below[i]] < values[first + i]));
        }
    }
}
