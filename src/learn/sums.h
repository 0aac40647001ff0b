/* Fitting a stage to rows that lie on many machines, where all that it needs of them is sums.
 *
 * Such a method passes each sum over its rows through fog_sums_total().  The first time, that stops the fit, and the
 * sums of all machines are joined.  The fit is then run again from its start: it gets that total, and goes on to the
 * next sum.  So the method is written once, for one machine and for many. */
#pragma once

#include "learn/method.h"

typedef void fog_sums_join(double *into, const double *from, size_t count);
fog_sums_join fog_sums_add;

/* Start from {0}. */
struct fog_sums {
    double *known; /* The totals so far, end to end. */
    size_t n_known, n_used;
    double *asked; /* The sums at which the fit stopped, or NULL. */
    size_t n_asked;
    fog_sums_join *join;
    bool is_first; /* The one machine that makes choices for all. */
};

/* Replaces 'values' with their totals, or returns false to stop the fit.  With no 'sums' they are the totals already.
 */
bool fog_sums_total(struct fog_sums *sums, double *values, size_t count, fog_sums_join *join);
/* Whether the next total is known, so that working out its sums can be skipped. */
bool fog_sums_are_known(const struct fog_sums *sums);
/* Once every machine's sums have joined 'asked': makes them known to the next fit. */
void fog_sums_settle(struct fog_sums *sums);
void fog_sums_free(struct fog_sums *sums);

/* Whether the recipe's first stage, with all of its members, is fitted in this way. */
bool fog_is_summed(const struct fog_recipe *recipe);
