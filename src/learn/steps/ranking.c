/* Numbers are first cut into intervals by Fayyad and Irani's rule, as Weka's rankers do.  Missing is a value. */
#include "learn/steps/ranking.h"

#include "base/sort.h"
#include "learn/trees/bins.h"

enum {
    BINS = 64 /* Before that rule joins them.  More would let a column of near-unique values outshine the rest. */
};

/* For each bin, the weight of each class in all the bins before it. */
struct tally {
    double *before;
    size_t n_classes;
};

struct interval {
    double weight, entropy, n_present;
};

struct information {
    double within; /* Weight times entropy of the class, summed over the intervals. */
    double spread; /* Likewise of the intervals themselves, less the total's. */
};

static struct interval measure(struct tally tally, size_t first, size_t end)
{
    struct interval interval = {0};
    double sum = 0;
    for (size_t k = 0; k < tally.n_classes; k++) {
        double weight = tally.before[end * tally.n_classes + k] - tally.before[first * tally.n_classes + k];
        if (weight > 0) {
            interval.weight += weight;
            interval.n_present++;
            sum += weight * log2(weight);
        }
    }
    interval.entropy = interval.weight > 0 ? log2(interval.weight) - sum / interval.weight : 0;
    return interval;
}

/* Adds the bins from 'first' to 'end', cut wherever that pays for its own description. */
static void add_intervals(struct tally tally, size_t first, size_t end, struct information *information)
{
    struct interval whole = measure(tally, first, end), sides[2] = {0};
    double most = 0;
    size_t best = 0;
    for (size_t cut = first + 1; cut < end && whole.n_present > 1; cut++) {
        struct interval low = measure(tally, first, cut), high = measure(tally, cut, end);
        double gain = whole.weight * whole.entropy - low.weight * low.entropy - high.weight * high.entropy;
        if (gain > most) {
            most = gain;
            best = cut;
            sides[0] = low;
            sides[1] = high;
        }
    }
    double price = log2(FOG_MAX(whole.weight - 1, 1)) + log2(pow(3, whole.n_present) - 2) -
                   whole.n_present * whole.entropy + sides[0].n_present * sides[0].entropy +
                   sides[1].n_present * sides[1].entropy;
    if (best && most > price) {
        add_intervals(tally, first, best, information);
        add_intervals(tally, best, end, information);
    } else if (whole.weight > 0) {
        information->within += whole.weight * whole.entropy;
        information->spread -= whole.weight * log2(whole.weight);
    }
}

struct worth {
    float gain, ratio;
};

static struct worth worth_of(const struct fog_rows *rows, size_t column)
{
    struct fog_arena scratch = {0};
    struct fog_feature feature = fog_bin_column(rows, column, BINS, &scratch);
    size_t n_classes = rows->classes->count;
    struct tally tally = {fog_arena_alloc(&scratch, (feature.n_bins + 1) * n_classes, sizeof(double)), n_classes};
    for (size_t row = 0; row < rows->frame.n_rows; row++) {
        tally.before[(feature.bins[row] + 1) * n_classes + rows->labels[row]] += rows->weights[row];
    }
    for (size_t i = n_classes; i < (feature.n_bins + 1) * n_classes; i++) {
        tally.before[i] += tally.before[i - n_classes];
    }
    struct information information = {0};
    for (size_t bin = 0, end; bin < feature.n_bins; bin = end) {
        end = feature.category || bin == 0 ? bin + 1 : feature.n_bins;
        add_intervals(tally, bin, end, &information);
    }
    struct interval all = measure(tally, 0, feature.n_bins);
    fog_arena_free(&scratch);
    double gain = all.entropy - information.within / all.weight;
    double spread = log2(all.weight) + information.spread / all.weight;
    return gain < 1e-9 ? (struct worth){0} : (struct worth){(float)gain, (float)(gain / spread)};
}

struct fog_finding fog_rank_columns(const struct fog_rows *rows, bool by_ratio, uint32_t **order,
                                    struct fog_arena *arena)
{
    size_t count = rows->shape.count;
    float *values = fog_arena_take(arena, count, sizeof *values);
    struct worth *worths = fog_arena_take(arena, count, sizeof *worths);
#pragma omp parallel for schedule(dynamic)
    for (size_t c = 0; c < count; c++) {
        worths[c] = worth_of(rows, c);
    }
    double mean_gain = 0;
    for (size_t c = 0; c < count; c++) {
        mean_gain += worths[c].gain / (double)count;
    }
    for (size_t c = 0; c < count; c++) {
        /* A column that says little can have a high ratio, so Quinlan prefers any with at least average gain. */
        values[c] = by_ratio ? -worths[c].ratio - (worths[c].gain >= 0.999 * mean_gain ? 1.0F : 0) : -worths[c].gain;
    }
    const struct fog_ranked *sorted = fog_sort_floats(values, count, arena, &count);
    const char **names = fog_arena_take(arena, count, sizeof *names);
    *order = fog_arena_take(arena, count, sizeof **order);
    for (size_t i = 0; i < count; i++) {
        (*order)[i] = sorted[i].index;
        names[i] = rows->shape.fields[sorted[i].index].name;
        values[i] = by_ratio ? worths[sorted[i].index].ratio : worths[sorted[i].index].gain;
    }
    return (struct fog_finding){"Feature ranking",
                                by_ratio ? "gain ratio, those of at least average gain first"
                                         : "information gain (bits)",
                                names,
                                values,
                                count,
                                NULL};
}
