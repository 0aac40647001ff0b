/* Columns as the dense matrix that distances and nets need.  A number that no step has scaled is logged and
 * standardised, a missing one becomes the mean, and a category becomes a 0 or 1 for each of its commonest values. */
#pragma once

#include "learn/method.h"
#include "learn/steps/scale.h"

enum {
    /* Products are always taken of this many rows, padded with zeros: BLAS rounds differently for other shapes, and a
     * row's result must not depend on how many are scored with it. */
    FOG_TILE_ROWS = 96
};

struct fog_encoder {
    struct fog_shape shape;
    struct fog_scale *scales;
    size_t width;
};

struct fog_encoder fog_encoder_fit(const struct fog_rows *rows, struct fog_arena *arena);
void fog_encoder_pass(struct fog_encoder *encoder, struct fog_shape shape, struct fog_archive *archive);
/* Returns the rows, padded with zeros to a multiple of FOG_TILE_ROWS.  Many rows take all threads. */
float *fog_encode(const struct fog_encoder *encoder, struct fog_frame in, struct fog_arena *arena);
