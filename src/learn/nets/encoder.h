/* Columns as the dense matrix that distances and nets need.  A number that no step has scaled is logged and
 * standardised, a missing one becomes the mean, and a category becomes a 0 or 1 for each of its commonest values. */
#pragma once

#include "learn/method.h"
#include "learn/steps/scale.h"

enum {
    FOG_TILE_ROWS = 96 /* Rows that go through a layer together, and stay in the cache. */
};

struct fog_encoder {
    struct fog_shape shape;
    struct fog_scale *scales;
    size_t width;
};

struct fog_encoder fog_encoder_fit(const struct fog_rows *rows, struct fog_arena *arena);
/* Returns false where fog_sums_total() does. */
bool fog_encoder_fit_summed(struct fog_encoder *encoder, const struct fog_rows *rows, struct fog_sums *sums,
                            struct fog_arena *arena);
void fog_encoder_pass(struct fog_encoder *encoder, struct fog_shape shape, struct fog_archive *archive);
/* Returns the rows one after another.  Many rows take all threads. */
float *fog_encode(const struct fog_encoder *encoder, struct fog_frame in, struct fog_arena *arena);
/* Some cells of a column that is a number.  'out' may be 'cells'. */
void fog_encode_numbers(const struct fog_encoder *encoder, size_t column, const float *cells, size_t count, float *out);
/* How many cells of an encoded row a column takes, and the value that they come closest to standing for. */
size_t fog_encoded_width(const struct fog_field *field);
float fog_decode(const struct fog_encoder *encoder, size_t column, const float *cells);
