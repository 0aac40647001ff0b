/* A net is a list of layers over one array of parameters, so that one trainer and one file form serve every net. */
#pragma once

#include "learn/layers/layer.h"

/* Start from {0}, add the layers, and then give it 'n_parameters' parameters. */
struct fog_net {
    struct fog_layer *layers;
    size_t n_layers;
    size_t widest; /* Of their outputs. */
    float *parameters;
    size_t n_parameters;
};

/* Adds a layer that reads the last one, or that branches off after the first 'source' layers. */
void fog_net_add(struct fog_net *net, struct fog_layer layer, struct fog_arena *arena);
void fog_net_branch(struct fog_net *net, size_t source, struct fog_layer layer, struct fog_arena *arena);
/* A residual link: adds the output of the first 'source' layers to that of the last. */
void fog_net_link(struct fog_net *net, size_t source);
struct fog_extent fog_net_output(const struct fog_net *net);

/* Returns a run for each layer.  The last one's 'out' is the net's output.  'training' is NULL for scoring. */
struct fog_layer_run *fog_net_forward(const struct fog_net *net, const float *in, size_t n_rows,
                                      struct fog_random *training, struct fog_arena *scratch);
/* Writes the loss's gradient by every parameter, from that by the output.  It uses up the runs. */
void fog_net_backward(const struct fog_net *net, const struct fog_layer_run *runs, const float *by_out,
                      struct fog_arena *scratch, float *by_parameters);
/* Writes the output for any number of rows, which go through 'tile_rows' at a time. */
void fog_net_score(const struct fog_net *net, const float *in, size_t n_rows, size_t tile_rows,
                   struct fog_arena *scratch, float *out);
