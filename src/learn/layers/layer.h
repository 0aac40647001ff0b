/* The layers that nets are made of.  A batch is row-major, and a row is a sequence of positions, each with its
 * channels side by side.  A plain vector is one position. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/random.h"
#include "base/simd.h"
#include "learn/nets/product.h"

struct fog_extent {
    size_t length, channels;
};

FOG_INLINE size_t fog_extent_size(struct fog_extent extent)
{
    return extent.length * extent.channels;
}

/* One batch's way through a layer. */
struct fog_layer_run {
    const struct fog_layer *layer;
    const float *parameters; /* The layer's own. */
    size_t n_rows;
    struct fog_random *training; /* NULL when scoring, and then a row's output must not depend on the other rows. */
    struct fog_arena *scratch;
    const float *in;
    float *out;
    void *kept;               /* What 'forward' leaves in 'scratch' for 'backward'. */
    struct fog_finish finish; /* Of a product. */
};

struct fog_layer_type {
    /* Optional: the parameters start as zeros. */
    void (*start)(const struct fog_layer *layer, float *parameters, struct fog_random *random);
    void (*forward)(struct fog_layer_run *run);
    /* From the loss's gradient by 'out', writes those by the parameters and by 'in'.  It must not read 'out'.  A net
     * begins with a dense layer or an embedding, and there 'by_in' is NULL. */
    void (*backward)(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in);
    /* Optional.  When scoring, a product does the work of the layers after it that only change each value, which saves
     * their passes through memory.  This adds the layer's part to the product's finish, or returns false. */
    bool (*fold)(const struct fog_layer_run *run, struct fog_finish *finish);
    bool is_product; /* Its 'fold' begins a finish, which its 'forward' applies. */
};

struct fog_layer {
    const struct fog_layer_type *type;
    struct fog_extent in, out;
    size_t n_parameters;
    size_t n_penalised; /* The first so many are weights, which the L2 penalty shrinks. */
    size_t n_tracked;   /* The last so many are running means: 'backward' gives a new value in place of a gradient. */
    bool sparse;        /* A row touches few of its parameters, so those learn at a higher rate. */
    union {
        size_t stride, slots, routings;
        float share, floor;
    };
    /* Set by the net: */
    size_t offset;      /* Of its parameters in the net's. */
    size_t source;      /* It reads the output of the net's first so many layers, */
    size_t link;        /* and unless this is 0, the output of the first so many is added to its own. */
    size_t last_reader; /* Of its output. */
};

/* The same affine map at every position: a dense layer, or a pointwise convolution. */
struct fog_layer fog_layer_dense(struct fog_extent in, size_t channels);
/* The same with no bias, which a normalisation after it would cancel. */
struct fog_layer fog_layer_linear(struct fog_extent in, size_t channels);
struct fog_layer fog_layer_relu(struct fog_extent in);
/* Zeroes this share of the values while training, and scales up the rest. */
struct fog_layer fog_layer_dropout(struct fog_extent in, float share);
/* Batch normalisation of each channel. */
struct fog_layer fog_layer_normalise(struct fog_extent in);

/* Each input is a place in its own table of 'slots' vectors, and gives the blend of the two nearest.  The vectors go
 * side by side into 'length' positions, and zeros fill the last ones. */
struct fog_layer fog_layer_embedding(size_t n_inputs, size_t slots, size_t channels, size_t length);

/* Puts an odd number of neighbours side by side, around every 'stride'th position, with zeros beyond the ends.  A dense
 * layer after it makes a standard convolution. */
struct fog_layer fog_layer_window(struct fog_extent in, size_t width, size_t stride);
/* Three taps for each channel.  A dense layer after it makes a separable convolution.  To 'rectify' is to take in a
 * ReLU before it, which saves a pass through memory. */
struct fog_layer fog_layer_depthwise(struct fog_extent in, bool rectify);
/* The larger of each two positions, and the mean of all. */
struct fog_layer fog_layer_max_pool(struct fog_extent in);
struct fog_layer fog_layer_mean_pool(struct fog_extent in);

/* An LSTM in each direction.  A position's output is the forward state, then the backward one. */
struct fog_layer fog_layer_bilstm(struct fog_extent in, size_t hidden);
/* The state in which each of those directions ends. */
struct fog_layer fog_layer_final_states(struct fog_extent in);

enum { FOG_PRIMARY_CAPSULES = 16, FOG_CAPSULE_SIZE = 8 };

/* Squashes its input into primary capsules, and routes their votes by agreement to one capsule for each class. */
struct fog_layer fog_layer_capsules(size_t n_classes, size_t routings);
/* The Euclidean length of each position. */
struct fog_layer fog_layer_lengths(struct fog_extent in);

/* For the layers themselves. */
void fog_start_uniform(float *parameters, size_t count, double bound, struct fog_random *random);
void fog_add_scaled(float *restrict sum, const float *restrict more, float times, size_t count);
void fog_sum_rows(const float *restrict rows, size_t n_rows, size_t width, float *restrict sums);
void fog_repeat_row(const float *row, size_t n_rows, size_t width, float *rows);
/* As fog_product(), but by BLAS while training, when the finish may only shift, or add what is in c. */
void fog_layer_multiply(const struct fog_layer_run *run, size_t m, size_t n, size_t k, const float *a, const float *b,
                        struct fog_finish finish, float *c);
