#include "learn/nets/encoder.h"

#include <float.h>

#include "learn/sums.h"

enum {
    MOST_FLAGS = 32 /* Rarer values share the last.  The step 'onehot' has no such limit. */
};

static const float farthest = 1000; /* So that no product overflows. */

size_t fog_encoded_width(const struct fog_field *field)
{
    return field->levels ? FOG_MIN(field->levels, MOST_FLAGS) : 1;
}

static size_t width_of(struct fog_shape shape)
{
    size_t width = 0;
    for (size_t c = 0; c < shape.count; c++) {
        width += fog_encoded_width(&shape.fields[c]);
    }
    return width;
}

bool fog_encoder_fit_summed(struct fog_encoder *encoder, const struct fog_rows *rows, struct fog_sums *sums,
                            struct fog_arena *arena)
{
    struct fog_moments *moments = fog_alloc(rows->shape.count, sizeof *moments);
    size_t n_rows = rows->frame.n_rows;
#pragma omp parallel if (n_rows > 5000)
    {
        float *logs = fog_resize(NULL, n_rows, sizeof *logs);
#pragma omp for schedule(dynamic)
        for (size_t c = 0; c < rows->shape.count; c++) {
            const float *values = rows->frame.columns[c];
            if (rows->shape.fields[c].levels) {
                continue;
            }
            if (!rows->shape.fields[c].scaled) {
                fog_signed_log(values, n_rows, logs);
                values = logs;
            }
            moments[c] = fog_moments_of(values, rows->weights, n_rows);
        }
        free(logs);
    }
    bool ok = fog_sums_total(sums, (double *)moments, FOG_MOMENTS * rows->shape.count, fog_moments_join);
    *encoder = (struct fog_encoder){rows->shape, fog_arena_take(arena, rows->shape.count, sizeof *encoder->scales),
                                    width_of(rows->shape)};
    for (size_t c = 0; c < rows->shape.count; c++) {
        encoder->scales[c] = fog_scale_standard(moments[c]);
        encoder->scales[c].factor = rows->shape.fields[c].scaled ? 1 : encoder->scales[c].factor;
    }
    free(moments);
    return ok;
}

struct fog_encoder fog_encoder_fit(const struct fog_rows *rows, struct fog_arena *arena)
{
    struct fog_encoder encoder;
    fog_encoder_fit_summed(&encoder, rows, NULL, arena);
    return encoder;
}

void fog_encoder_pass(struct fog_encoder *encoder, struct fog_shape shape, struct fog_archive *archive)
{
    float *scales = fog_archive_floats(archive, (float *)encoder->scales, 2 * shape.count);
    *encoder = (struct fog_encoder){shape, (struct fog_scale *)scales, width_of(shape)};
}

FOG_VECTORISED void fog_encode_numbers(const struct fog_encoder *encoder, size_t column, const float *cells,
                                       size_t count, float *out)
{
    if (!encoder->shape.fields[column].scaled) {
        fog_signed_log(cells, count, out);
        cells = out;
    }
    fog_scale_apply(encoder->scales[column], cells, count, out);
    for (size_t i = 0; i < count; i++) {
        out[i] = isnan(out[i]) ? 0 : fog_clamp(out[i], -farthest, farthest);
    }
}

static void encode_tile(const struct fog_encoder *encoder, struct fog_frame in, size_t first, float *out)
{
    size_t count = FOG_MIN(FOG_TILE_ROWS, in.n_rows - first), width = encoder->width;
    memset(out, 0, count * width * sizeof *out);
    for (size_t c = 0; c < encoder->shape.count; c++) {
        const float *values = in.columns[c] + first;
        size_t n_flags = FOG_MIN(encoder->shape.fields[c].levels, MOST_FLAGS);
        if (n_flags) {
            for (size_t i = 0; i < count; i++) {
                if (values[i] >= 0) {
                    out[i * width + (uint32_t)FOG_MIN(values[i], (float)(n_flags - 1))] = 1;
                }
            }
            out += n_flags;
            continue;
        }
        float numbers[FOG_TILE_ROWS];
        fog_encode_numbers(encoder, c, values, count, numbers);
        for (size_t i = 0; i < count; i++) {
            out[i * width] = numbers[i];
        }
        out++;
    }
}

float *fog_encode(const struct fog_encoder *encoder, struct fog_frame in, struct fog_arena *arena)
{
    float *matrix = fog_arena_take(arena, in.n_rows * encoder->width, sizeof *matrix);
#pragma omp parallel for if (in.n_rows > FOG_BATCH_ROWS)
    for (size_t row = 0; row < in.n_rows; row += FOG_TILE_ROWS) {
        encode_tile(encoder, in, row, matrix + row * encoder->width);
    }
    return matrix;
}

float fog_decode(const struct fog_encoder *encoder, size_t column, const float *cells)
{
    const struct fog_field *field = &encoder->shape.fields[column];
    if (field->levels) {
        return (float)fog_argmax(cells, fog_encoded_width(field));
    }
    struct fog_scale scale = encoder->scales[column];
    float number = fog_clamp(scale.centre + (scale.factor ? cells[0] / scale.factor : 0), -FLT_MAX, FLT_MAX);
    return field->scaled ? number : copysignf(fog_exp(fabsf(number)) - 1, number);
}
