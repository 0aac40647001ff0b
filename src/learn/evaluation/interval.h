/* 95% intervals for the difference between two methods' scores on the same rows. */
#pragma once

#include <stddef.h>

struct fog_mean {
    double value, variance; /* The variance is of one sample, and 0 for fewer than two. */
    size_t count;
};

struct fog_mean fog_mean_of(const double *samples, size_t count);
/* Half the interval's width, from independent samples. */
double fog_margin(struct fog_mean mean);
/* The same from runs whose training rows overlap, widened as in Nadeau and Bengio's "Inference for the Generalization
 * Error".  'test_to_train' is the ratio of a run's rows. */
double fog_margin_resampled(struct fog_mean mean, double test_to_train);
