#include "learn/layers/layer.h"

#include "learn/nets/matrix.h"

void fog_start_uniform(float *parameters, size_t count, double bound, struct fog_random *random)
{
    for (size_t i = 0; i < count; i++) {
        parameters[i] = (float)((2 * fog_random_unit(random) - 1) * bound);
    }
}

FOG_VECTORISED void fog_add_scaled(float *restrict sum, const float *restrict more, float times, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sum[i] += times * more[i];
    }
}

FOG_VECTORISED void fog_sum_rows(const float *restrict rows, size_t n_rows, size_t width, float *restrict sums)
{
    memset(sums, 0, width * sizeof *sums);
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t j = 0; j < width; j++) {
            sums[j] += rows[row * width + j];
        }
    }
}

void fog_repeat_row(const float *row, size_t n_rows, size_t width, float *rows)
{
    for (size_t i = 0; i < n_rows; i++) {
        memcpy(rows + i * width, row, width * sizeof *row);
    }
}

void fog_layer_multiply(const struct fog_layer_run *run, size_t m, size_t n, size_t k, const float *a, const float *b,
                        struct fog_finish finish, float *c)
{
    if (!run->training) {
        fog_product(m, n, k, a, b, finish, c);
        return;
    }
    if (finish.shifts) {
        fog_repeat_row(finish.shifts, m, n, c);
    }
    fog_matrix_multiply(FOG_AS_IS, m, n, k, a, b, finish.shifts || finish.added, c);
}
