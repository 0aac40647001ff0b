#include "learn/nets/product.h"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "base/arena.h"
#include "base/simd.h"

enum { ROWS = 6 };

/* Copies 'across' columns of k rows that lie 'apart', and pads each with zeros to 'columns'. */
FOG_INLINE void pack(const float *from, size_t k, size_t apart, size_t across, size_t columns, float *panel)
{
    if (across < columns) {
        memset(panel, 0, k * columns * sizeof *panel);
    }
    for (size_t i = 0; i < k; i++) {
        if (across == columns) { /* A constant, and so no call. */
            memcpy(panel + i * columns, from + i * apart, columns * sizeof *panel);
        } else {
            memcpy(panel + i * columns, from + i * apart, across * sizeof *panel);
        }
    }
}

#define FOR_EACH(i, count) _Pragma("GCC unroll 6") for (size_t i = 0; (i) < (count); (i)++)

#define FOR_EACH_SUM(r, v)                                                                                             \
    FOR_EACH (r, ROWS)                                                                                                 \
        FOR_EACH (v, VECTORS)

/* Defines a product that goes through b in panels, a few vectors wide, and keeps ROWS rows of sums for a panel in
 * registers.  A block at the edge of c goes through 'spare'.  It is a macro because the vector's type must suit the
 * registers. */
#define PRODUCT(name, target, n_lanes, n_vectors, multiply_add)                                                        \
    target static void name(size_t m, size_t n, size_t k, const float *a, const float *b, struct fog_finish finish,    \
                            float *c)                                                                                  \
    {                                                                                                                  \
        typedef float lanes __attribute__((vector_size((n_lanes) * sizeof(float)), aligned(sizeof(float))));           \
        typedef int32_t words __attribute__((vector_size(sizeof(lanes))));                                             \
        enum { VECTORS = (n_vectors), COLUMNS = (n_lanes)*VECTORS };                                                   \
        struct fog_arena arena = {0};                                                                                  \
        lanes *panel = fog_arena_take(&arena, (k + 2 + ROWS) * VECTORS, sizeof(lanes));                                \
        lanes *factors = panel + k * VECTORS, *shifts = factors + VECTORS;                                             \
        float *spare = (float *)(shifts + VECTORS);                                                                    \
        for (size_t left = 0; left < n; left += COLUMNS) {                                                             \
            size_t across = FOG_MIN(COLUMNS, n - left);                                                                \
            pack(b + left, k, n, across, COLUMNS, (float *)panel);                                                     \
            if (finish.factors) {                                                                                      \
                pack(finish.factors + left, 1, n, across, COLUMNS, (float *)factors);                                  \
            }                                                                                                          \
            if (finish.shifts) {                                                                                       \
                pack(finish.shifts + left, 1, n, across, COLUMNS, (float *)shifts);                                    \
            }                                                                                                          \
            for (size_t top = 0; top < m; top += ROWS) {                                                               \
                size_t down = FOG_MIN(ROWS, m - top), corner = top * n + left;                                         \
                bool is_edge = down < ROWS || across < COLUMNS;                                                        \
                const float *added = finish.added ? finish.added + corner : NULL, *rows[ROWS];                         \
                if (added && is_edge) {                                                                                \
                    pack(added, down, n, across, COLUMNS, spare);                                                      \
                    added = spare;                                                                                     \
                }                                                                                                      \
                lanes sums[ROWS][VECTORS];                                                                             \
                FOR_EACH_SUM (r, v) {                                                                                  \
                    rows[r] = a + FOG_MIN(top + r, m - 1) * k;                                                         \
                    sums[r][v] = (lanes){0};                                                                           \
                }                                                                                                      \
                for (size_t i = 0; i < k; i++) {                                                                       \
                    FOR_EACH_SUM (r, v) {                                                                              \
                        sums[r][v] = multiply_add(panel[i * VECTORS + v], rows[r][i] - (lanes){0}, sums[r][v]);        \
                    }                                                                                                  \
                }                                                                                                      \
                size_t apart = is_edge ? COLUMNS : n;                                                                  \
                float *out = is_edge ? spare : c + corner;                                                             \
                FOR_EACH_SUM (r, v) {                                                                                  \
                    lanes sum = finish.factors ? sums[r][v] * factors[v] : sums[r][v];                                 \
                    sum = finish.shifts ? sum + shifts[v] : sum;                                                       \
                    sum = finish.rectify ? (lanes)((words)sum & (sum > 0)) : sum;                                      \
                    ((lanes *)(out + r * apart))[v] = added ? sum + ((const lanes *)(added + r * apart))[v] : sum;     \
                }                                                                                                      \
                for (size_t r = 0; is_edge && r < down; r++) {                                                         \
                    memcpy(c + corner + r * n, spare + r * COLUMNS, across * sizeof *c);                               \
                }                                                                                                      \
            }                                                                                                          \
        }                                                                                                              \
        fog_arena_free(&arena);                                                                                        \
    }

#define MULTIPLY_THEN_ADD(a, b, c) ((a) * (b) + (c))
#define NEON_MULTIPLY_ADD(a, b, c) vfmaq_f32(c, a, b)

#ifdef __x86_64__
PRODUCT(avx512_product, __attribute__((target("avx512f"))), 16, 2, _mm512_fmadd_ps)
PRODUCT(avx2_product, __attribute__((target("avx2,fma"))), 8, 2, _mm256_fmadd_ps)
#endif
#ifdef __aarch64__
PRODUCT(plain_product, , 4, 3, NEON_MULTIPLY_ADD)
#else
PRODUCT(plain_product, , 4, 2, MULTIPLY_THEN_ADD)
#endif

void fog_product(size_t m, size_t n, size_t k, const float *a, const float *b, struct fog_finish finish, float *c)
{
    __typeof__(fog_product) *product = plain_product;
#ifdef __x86_64__
    if (n > 16 && __builtin_cpu_supports("avx512f")) {
        product = avx512_product;
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        product = avx2_product;
    }
#endif
    product(m, n, k, a, b, finish, c);
}
