/* A net is a chain of layers over one array of parameters, so that one trainer and one file form serve every net.  A
 * batch is row-major, with the layer's 'n_in' or 'n_out' floats to a row. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/random.h"

struct fog_layer;

/* One batch's way through a layer. */
struct fog_layer_run {
    const struct fog_layer *layer;
    const float *parameters; /* The layer's own. */
    size_t n_rows;
    bool training; /* Otherwise each row's output must not depend on the other rows. */
    const float *in;
    float *out;
};

struct fog_layer_type {
    /* Optional: the parameters start as zeros. */
    void (*start)(const struct fog_layer *layer, float *parameters, struct fog_random *random);
    void (*forward)(const struct fog_layer_run *run);
    /* From the loss's gradient by 'out', writes those by the parameters and, unless 'by_in' is NULL, by 'in'. */
    void (*backward)(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in);
};

struct fog_layer {
    const struct fog_layer_type *type;
    size_t n_in, n_out;
    size_t n_parameters;
    size_t n_penalised; /* The first so many are weights, which the L2 penalty shrinks. */
    size_t offset;      /* Of its parameters in the net's. */
};

struct fog_layer fog_layer_dense(size_t n_in, size_t n_out);
struct fog_layer fog_layer_relu(size_t width);

/* Start from {0}, add the layers, and then give it 'n_parameters' parameters. */
struct fog_net {
    struct fog_layer *layers;
    size_t n_layers;
    float *parameters;
    size_t n_parameters;
};

void fog_net_add(struct fog_net *net, struct fog_layer layer, struct fog_arena *arena);
/* Returns a run for each layer.  The last one's 'out' is the net's output. */
struct fog_layer_run *fog_net_forward(const struct fog_net *net, const float *in, size_t n_rows, bool training,
                                      struct fog_arena *scratch);
/* Writes the loss's gradient by every parameter, from that by the output. */
void fog_net_backward(const struct fog_net *net, const struct fog_layer_run *runs, const float *by_out,
                      struct fog_arena *scratch, float *by_parameters);
