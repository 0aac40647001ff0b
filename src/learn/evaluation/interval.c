#include "learn/evaluation/interval.h"

#include <math.h>

#include "base/memory.h"

struct fog_mean fog_mean_of(const double *samples, size_t count)
{
    struct fog_mean mean = {.count = count};
    for (size_t i = 0; i < count; i++) {
        mean.value += samples[i];
    }
    mean.value /= (double)count;
    for (size_t i = 0; count > 1 && i < count; i++) {
        mean.variance += (samples[i] - mean.value) * (samples[i] - mean.value) / (double)(count - 1);
    }
    return mean;
}

/* The 97.5% point of Student's t: from a table, and then from its series in 1 / freedom. */
static double student(size_t freedom)
{
    static const double table[] = {0, 12.706, 4.303, 3.182, 2.776, 2.571};
    double f = (double)freedom;
    return freedom < FOG_COUNT(table) ? table[freedom] : 1.95996 + (2.3723 + (2.8225 + 2.556 / f) / f) / f;
}

double fog_margin(struct fog_mean mean)
{
    return fog_margin_resampled(mean, 0);
}

double fog_margin_resampled(struct fog_mean mean, double test_to_train)
{
    return student(mean.count - 1) * sqrt(mean.variance * (1 / (double)mean.count + test_to_train));
}
