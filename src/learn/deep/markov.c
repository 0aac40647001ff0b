#include "learn/deep/markov.h"

#include "learn/nets/encoder.h"
#include "learn/nets/product.h"

enum { MOST_PROTOTYPES = 1024 };

static void keep_prototypes(struct fog_markov *markov, const uint8_t *labels, const float *points,
                            struct fog_arena *arena)
{
    size_t count = markov->n_prototypes, width = markov->width;
    markov->prototypes = fog_arena_alloc(arena, (width + 1) * count, sizeof *markov->prototypes);
    markov->labels = fog_arena_take(arena, count, sizeof *markov->labels);
    for (size_t p = 0; p < count; p++) {
        markov->labels[p] = labels[p];
        for (size_t e = 0; e < width; e++) {
            float value = markov->prototypes[e * count + p] = points[p * width + e];
            markov->prototypes[width * count + p] -= value * value / 2;
        }
    }
}

static void reward_agreement(const struct fog_markov *markov, const float *closeness, float *probs)
{
    size_t nearest[FOG_MOST_NEIGHBOURS + 1], count = 0; /* The closest first. */
    float bar = -INFINITY, reward = fog_exp(markov->tau);
    for (size_t p = 0; p < markov->n_prototypes; p++) {
        if (closeness[p] > bar) {
            size_t at = count;
            for (; at > 0 && closeness[nearest[at - 1]] < closeness[p]; at--) {
                nearest[at] = nearest[at - 1];
            }
            nearest[at] = p;
            count += count < markov->neighbours;
            bar = count && count == markov->neighbours ? closeness[nearest[count - 1]] : bar;
        }
    }
    for (size_t i = 0; i < count; i++) {
        probs[markov->labels[nearest[i]]] *= reward;
    }
}

void fog_markov_apply(const struct fog_markov *markov, const float *points, size_t n_rows, struct fog_arena *scratch,
                      float *probs)
{
    size_t n_classes = markov->n_classes, width = markov->width, across = markov->n_prototypes;
    float *closeness = fog_arena_take(scratch, FOG_TILE_ROWS * across, sizeof *closeness);
    for (size_t first = 0; across && first < n_rows; first += FOG_TILE_ROWS) {
        size_t count = FOG_MIN(FOG_TILE_ROWS, n_rows - first);
        fog_product(count, across, width, points + first * width, markov->prototypes,
                    (struct fog_finish){.shifts = markov->prototypes + width * across}, closeness);
        for (size_t i = 0; i < count; i++) {
            reward_agreement(markov, closeness + i * across, probs + (first + i) * n_classes);
        }
    }
    for (size_t i = 0; i < n_rows * n_classes; i++) {
        probs[i] *= markov->ratios[i % n_classes];
    }
    fog_normalise(probs, n_rows, n_classes);
}

/* Each round's prior is the classes' share of the probabilities under the last.  Every class starts with one row's
 * worth, so that a rare one cannot vanish. */
static void estimate_priors(struct fog_markov *markov, const struct fog_rows *sample, const float *probs, size_t rounds)
{
    size_t n_classes = markov->n_classes;
    for (size_t round = 0; round < rounds; round++) {
        double given[FOG_MOST_CLASSES] = {0}, found[FOG_MOST_CLASSES] = {0};
        for (size_t row = markov->n_prototypes; row < sample->frame.n_rows; row++) {
            float posterior[FOG_MOST_CLASSES];
            for (size_t k = 0; k < n_classes; k++) {
                posterior[k] = probs[row * n_classes + k] * markov->ratios[k];
            }
            fog_normalise(posterior, 1, n_classes);
            for (size_t k = 0; k < n_classes; k++) {
                found[k] += sample->weights[row] * posterior[k];
            }
            given[sample->labels[row]] += sample->weights[row];
        }
        for (size_t k = 0; k < n_classes; k++) {
            markov->ratios[k] = (float)((found[k] + 1) / (given[k] + 1));
        }
    }
}

void fog_markov_fit(struct fog_markov *markov, const struct fog_rows *sample, const float *points, float *probs,
                    size_t rounds, const struct fog_fitting *fitting)
{
    /* The priors come from the other rows, since a prototype would be its own neighbour. */
    markov->n_prototypes = markov->tau > 0 ? FOG_MIN(sample->frame.n_rows / 2, MOST_PROTOTYPES) : 0;
    keep_prototypes(markov, sample->labels, points, fitting->arena);
    markov->ratios = fog_arena_take(fitting->arena, markov->n_classes, sizeof *markov->ratios);
    for (size_t k = 0; k < markov->n_classes; k++) {
        markov->ratios[k] = 1;
    }
    fog_markov_apply(markov, points, sample->frame.n_rows, fitting->scratch, probs);
    estimate_priors(markov, sample, probs, rounds);
}

void fog_markov_pass(struct fog_markov *markov, struct fog_archive *archive)
{
    fog_archive_count(archive, &markov->neighbours, FOG_MOST_NEIGHBOURS);
    fog_archive_count(archive, &markov->n_prototypes, MOST_PROTOTYPES);
    fog_archive_float(archive, &markov->tau);
    markov->ratios = fog_archive_floats(archive, markov->ratios, markov->n_classes);
    markov->prototypes = fog_archive_floats(archive, markov->prototypes, (markov->width + 1) * markov->n_prototypes);
    markov->labels = fog_archive_words(archive, markov->labels, markov->n_prototypes);
    for (size_t p = 0; p < markov->n_prototypes && !archive->damaged; p++) {
        fog_archive_check(archive, markov->labels[p] < markov->n_classes);
    }
}
