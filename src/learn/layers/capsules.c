/* Capsules with routing by agreement, after Sabour, Frosst and Hinton.  Every primary capsule votes for each class's
 * vector through a matrix of its own and the class's bias.  A class sums its votes by their couplings and squashes the
 * sum, and a vote that agrees with the result is coupled more strongly in the next round.
 *
 * The primary capsules are the innermost index everywhere, so that each is a lane of the vector unit.  The parameters
 * are the matrices, by class, output and input, and then the biases.  The gradient goes through every round. */
#include <math.h>

#include "learn/layers/layer.h"

enum { LANES = FOG_PRIMARY_CAPSULES, SIZE = FOG_CAPSULE_SIZE };

typedef float lanes[LANES];
#define FOR_EACH(i) _Pragma("GCC unroll 1") for (size_t i = 0; (i) < LANES; (i)++)

/* One row's way through the layer. */
struct routing {
    size_t n_classes, rounds;
    lanes primary[SIZE];
    lanes *votes;     /* By class and element. */
    lanes *logits;    /* By class. */
    lanes *couplings; /* By round and class. */
    float *sums;      /* By round, class and element, */
    float *results;   /* and the same squashed. */
};

static struct routing new_routing(const struct fog_layer_run *run)
{
    size_t n_classes = run->layer->out.length, rounds = run->layer->routings;
    return (struct routing){
        n_classes,
        rounds,
        .votes = fog_arena_take(run->scratch, n_classes * SIZE, sizeof(lanes)),
        .logits = fog_arena_take(run->scratch, n_classes, sizeof(lanes)),
        .couplings = fog_arena_take(run->scratch, rounds * n_classes, sizeof(lanes)),
        .sums = fog_arena_take(run->scratch, rounds * n_classes * SIZE, sizeof(float)),
        .results = fog_arena_take(run->scratch, rounds * n_classes * SIZE, sizeof(float)),
    };
}

FOG_INLINE float dot(const float *a, const float *b, size_t stride, size_t count)
{
    float sum = 0;
    for (size_t e = 0; e < count; e++) {
        sum += a[e * stride] * b[e * stride];
    }
    return sum;
}

/* Adds in halves, which vectorises. */
FOG_INLINE float dot_lanes(const float *a, const float *b)
{
    typedef float quarter __attribute__((vector_size(sizeof(lanes) / 4), aligned(sizeof(float))));
    const quarter *x = (const quarter *)a, *y = (const quarter *)b;
    quarter sum = (x[0] * y[0] + x[1] * y[1]) + (x[2] * y[2] + x[3] * y[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

FOG_INLINE float root(float square)
{
    return sqrtf(square + 1e-12F);
}

/* Keeps a capsule's direction, and takes its length n to n² / (1 + n²). */
FOG_INLINE void squash(const float *restrict in, size_t stride, float *restrict out)
{
    float square = dot(in, in, stride, SIZE), factor = root(square) / (1 + square);
    for (size_t e = 0; e < SIZE; e++) {
        out[e * stride] = factor * in[e * stride];
    }
}

FOG_INLINE void squash_backward(const float *restrict in, const float *restrict by_out, size_t stride,
                                float *restrict by_in)
{
    float square = dot(in, in, stride, SIZE), length = root(square), factor = length / (1 + square);
    float along = dot(in, by_out, stride, SIZE) * (1 - square) / (length * (1 + square) * (1 + square));
    for (size_t e = 0; e < SIZE; e++) {
        by_in[e * stride] = factor * by_out[e * stride] + along * in[e * stride];
    }
}

FOG_INLINE void add_product(float *restrict sum, const float *restrict a, const float *restrict b)
{
    FOR_EACH (i) {
        sum[i] += a[i] * b[i];
    }
}

FOG_INLINE void add_times(float *restrict sum, const float *restrict a, float times)
{
    FOR_EACH (i) {
        sum[i] += a[i] * times;
    }
}

/* A softmax over the classes, for each primary capsule. */
FOG_INLINE void couple(lanes *restrict logits, size_t n_classes, lanes *restrict couplings)
{
    lanes total = {0};
    for (size_t k = 0; k < n_classes; k++) {
        FOR_EACH (i) {
            couplings[k][i] = fog_exp(fog_clamp(logits[k][i], -20, 20));
            total[i] += couplings[k][i];
        }
    }
    for (size_t k = 0; k < n_classes; k++) {
        FOR_EACH (i) {
            couplings[k][i] /= total[i];
        }
    }
}

/* Returns the classes' capsules. */
FOG_VECTORISED static const float *route(struct routing *way, const float *parameters, const float *in)
{
    size_t n_classes = way->n_classes, count = n_classes * SIZE;
    FOR_EACH (i) {
        squash(in + i, LANES, (float *)way->primary + i);
    }
    for (size_t v = 0; v < count; v++) {
        lanes vote;
        FOR_EACH (i) {
            vote[i] = parameters[count * SIZE * LANES + v];
        }
        for (size_t e = 0; e < SIZE; e++) {
            add_product(vote, parameters + (v * SIZE + e) * LANES, way->primary[e]);
        }
        memcpy(way->votes[v], vote, sizeof vote);
    }
    memset(way->logits, 0, n_classes * sizeof(lanes));
    for (size_t round = 0;; round++) {
        float *sums = way->sums + round * count, *results = way->results + round * count;
        lanes *couplings = way->couplings + round * n_classes;
        couple(way->logits, n_classes, couplings);
        for (size_t v = 0; v < count; v++) {
            sums[v] = dot_lanes(couplings[v / SIZE], way->votes[v]);
        }
        for (size_t v = 0; v < count; v += SIZE) {
            squash(sums + v, 1, results + v);
        }
        if (round + 1 == way->rounds) {
            return results;
        }
        for (size_t v = 0; v < count; v++) {
            add_times(way->logits[v / SIZE], way->votes[v], results[v]);
        }
    }
}

static void start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    fog_start_uniform(parameters, layer->n_penalised, 0.1 * (double)FOG_MIN(layer->out.length, 10), random);
}

static void forward(struct fog_layer_run *run)
{
    struct routing way = new_routing(run);
    for (size_t row = 0, count = way.n_classes * SIZE; row < run->n_rows; row++) {
        memcpy(run->out + row * count, route(&way, run->parameters, run->in + row * SIZE * LANES),
               count * sizeof *run->out);
    }
}

/* Takes the gradient back through the rounds to the votes.  The logits' room holds the gradient by them. */
FOG_VECTORISED static void unroute(const struct routing *way, const float *by_out, lanes *by_couplings, lanes *by_votes)
{
    size_t n_classes = way->n_classes, count = n_classes * SIZE;
    lanes *by_logits = way->logits;
    memset(by_logits, 0, n_classes * sizeof(lanes));
    memset(by_votes, 0, count * sizeof(lanes));
    for (size_t round = way->rounds; round-- > 0;) {
        lanes *couplings = way->couplings + round * n_classes, mean = {0};
        memset(by_couplings, 0, n_classes * sizeof(lanes));
        for (size_t k = 0, v = 0; k < n_classes; k++, v += SIZE) {
            float by_result[SIZE], by_sum[SIZE];
            for (size_t e = 0; e < SIZE; e++) {
                by_result[e] = round + 1 == way->rounds ? by_out[v + e] : dot_lanes(by_logits[k], way->votes[v + e]);
            }
            squash_backward(way->sums + round * count + v, by_result, 1, by_sum);
            for (size_t e = 0; e < SIZE; e++) {
                add_times(by_votes[v + e], by_logits[k], way->results[round * count + v + e]);
                add_times(by_votes[v + e], couplings[k], by_sum[e]);
                add_times(by_couplings[k], way->votes[v + e], by_sum[e]);
            }
            add_product(mean, couplings[k], by_couplings[k]);
        }
        for (size_t k = 0; k < n_classes; k++) {
            FOR_EACH (i) {
                by_logits[k][i] += couplings[k][i] * (by_couplings[k][i] - mean[i]);
            }
        }
    }
}

/* Routes each row again, which costs less than keeping every row's votes. */
FOG_VECTORISED static void backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters,
                                    float *by_in)
{
    struct routing way = new_routing(run);
    size_t count = way.n_classes * SIZE;
    lanes *by_votes = fog_arena_take(run->scratch, count + way.n_classes, sizeof(lanes));
    lanes *by_biases = fog_arena_alloc(run->scratch, count, sizeof(lanes));
    memset(by_parameters, 0, run->layer->n_parameters * sizeof *by_parameters);
    for (size_t row = 0; row < run->n_rows; row++) {
        const float *in = run->in + row * SIZE * LANES;
        route(&way, run->parameters, in);
        unroute(&way, by_out + row * count, by_votes + count, by_votes);
        lanes by_primary[SIZE] = {{0}};
        for (size_t v = 0; v < count; v++) {
            add_times(by_biases[v], by_votes[v], 1);
            for (size_t e = 0; e < SIZE; e++) {
                add_product(by_parameters + (v * SIZE + e) * LANES, by_votes[v], way.primary[e]);
                add_product(by_primary[e], by_votes[v], run->parameters + (v * SIZE + e) * LANES);
            }
        }
        FOR_EACH (i) {
            squash_backward(in + i, (float *)by_primary + i, LANES, by_in + row * SIZE * LANES + i);
        }
    }
    for (size_t i = 0; i < count * LANES; i++) {
        by_parameters[run->layer->n_penalised + i / LANES] += by_biases[i / LANES][i % LANES];
    }
}

struct fog_layer fog_layer_capsules(size_t n_classes, size_t routings)
{
    static const struct fog_layer_type type = {.start = start, .forward = forward, .backward = backward};
    size_t count = n_classes * SIZE, n_weights = count * SIZE * LANES;
    return (struct fog_layer){&type,
                              .in = {SIZE, LANES},
                              .out = {n_classes, SIZE},
                              .n_parameters = n_weights + count,
                              .n_penalised = n_weights,
                              .routings = routings};
}

static void lengths_forward(struct fog_layer_run *run)
{
    for (size_t i = 0, width = run->layer->in.channels; i < run->n_rows * run->layer->in.length; i++) {
        run->out[i] = root(dot(run->in + i * width, run->in + i * width, 1, width));
    }
}

static void lengths_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    for (size_t i = 0, width = run->layer->in.channels; i < run->n_rows * run->layer->in.length; i++) {
        const float *in = run->in + i * width;
        float factor = by_out[i] / root(dot(in, in, 1, width));
        for (size_t e = 0; e < width; e++) {
            by_in[i * width + e] = factor * in[e];
        }
    }
}

struct fog_layer fog_layer_lengths(struct fog_extent in)
{
    static const struct fog_layer_type type = {.forward = lengths_forward, .backward = lengths_backward};
    return (struct fog_layer){&type, in, .out = {1, in.length}};
}
