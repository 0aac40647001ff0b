/* The matrix product for scoring.  Every sum is made in the same order, whatever its place and the processor, and with
 * fused multiply-adds.  Only a processor without those, such as an x86 before AVX2, rounds differently. */
#include <math.h>
#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "base/arena.h"
#include "base/simd.h"
#include "learn/nets/matrix.h"

enum { ROWS = 6 };

/* Defines a product that goes through b in panels, VECTORS vectors of LANES floats wide, and keeps ROWS rows of sums
 * for a panel in registers.  It is a macro because the vector's type must suit the registers. */
#define PRODUCT(name, LANES, VECTORS, multiply_add)                                                                    \
    static void name(size_t m, size_t n, size_t k, const float *a, const float *b, bool keep, float *c)                \
    {                                                                                                                  \
        typedef float lanes __attribute__((vector_size((LANES) * sizeof(float)), aligned(sizeof(float))));             \
        enum { COLUMNS = (LANES) * (VECTORS) };                                                                        \
        struct fog_arena arena = {0};                                                                                  \
        float *panel = fog_arena_take(&arena, k * COLUMNS, sizeof *panel);                                             \
        for (size_t left = 0; left < n; left += COLUMNS) {                                                             \
            size_t across = FOG_MIN(COLUMNS, n - left);                                                                \
            pack(b + left, k, n, across, COLUMNS, panel);                                                              \
            for (size_t top = 0; top < m; top += ROWS) {                                                               \
                const float *rows[ROWS];                                                                               \
                lanes sums[ROWS][VECTORS];                                                                             \
                FOR_EACH (r, ROWS) {                                                                                   \
                    rows[r] = a + FOG_MIN(top + r, m - 1) * k;                                                         \
                    FOR_EACH (v, VECTORS) {                                                                            \
                        sums[r][v] = (lanes){0};                                                                       \
                    }                                                                                                  \
                }                                                                                                      \
                for (size_t i = 0; i < k; i++) {                                                                       \
                    FOR_EACH (r, ROWS) {                                                                               \
                        FOR_EACH (v, VECTORS) {                                                                        \
                            lanes column = ((const lanes *)(panel + i * COLUMNS))[v];                                  \
                            sums[r][v] = multiply_add(column, rows[r][i] - (lanes){0}, sums[r][v]);                    \
                        }                                                                                              \
                    }                                                                                                  \
                }                                                                                                      \
                lanes block[ROWS][VECTORS];                                                                            \
                FOR_EACH (r, ROWS) {                                                                                   \
                    FOR_EACH (v, VECTORS) {                                                                            \
                        block[r][v] = sums[r][v];                                                                      \
                    }                                                                                                  \
                }                                                                                                      \
                put_block((const float *)block, FOG_MIN(ROWS, m - top), across, COLUMNS, n, keep, c + top * n + left); \
            }                                                                                                          \
        }                                                                                                              \
        fog_arena_free(&arena);                                                                                        \
    }
#define FOR_EACH(i, count) _Pragma("GCC unroll 6") for (size_t i = 0; (i) < (count); (i)++)

FOG_INLINE void pack(const float *b, size_t k, size_t n, size_t across, size_t columns, float *panel)
{
    if (across < columns) {
        memset(panel, 0, k * columns * sizeof *panel);
    }
    for (size_t i = 0; i < k; i++) {
        if (across == columns) { /* A constant, and so no call. */
            memcpy(panel + i * columns, b + i * n, columns * sizeof *panel);
        } else {
            memcpy(panel + i * columns, b + i * n, across * sizeof *panel);
        }
    }
}

FOG_INLINE void put_row(const float *restrict sums, size_t count, bool keep, float *restrict c)
{
    for (size_t j = 0; j < count; j++) {
        c[j] = keep ? c[j] + sums[j] : sums[j];
    }
}

FOG_INLINE void put_block(const float *block, size_t down, size_t across, size_t columns, size_t n, bool keep, float *c)
{
    for (size_t r = 0; r < down; r++) {
        if (across == columns) {
            put_row(block + r * columns, columns, keep, c + r * n);
        } else {
            put_row(block + r * columns, across, keep, c + r * n);
        }
    }
}

#define MULTIPLY_THEN_ADD(a, b, c) ((a) * (b) + (c))
#define NEON_MULTIPLY_ADD(a, b, c) vfmaq_f32(c, a, b)

/* clang-format off */
#ifdef __x86_64__
__attribute__((target("avx512f"))) PRODUCT(wide_product, 16, 2, _mm512_fmadd_ps)
__attribute__((target("avx2,fma"))) PRODUCT(middling_product, 8, 2, _mm256_fmadd_ps)
#endif
#ifdef __aarch64__
PRODUCT(narrow_product, 4, 3, NEON_MULTIPLY_ADD)
#else
PRODUCT(narrow_product, 4, 2, MULTIPLY_THEN_ADD)
#endif

void fog_matrix_apply(size_t m, size_t n, size_t k, const float *a, const float *b, bool keep, float *c)
/* clang-format on */
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        (n >= 32 && __builtin_cpu_supports("avx512f") ? wide_product : middling_product)(m, n, k, a, b, keep, c);
        return;
    }
#endif
    narrow_product(m, n, k, a, b, keep, c);
}
