#include <math.h>

#include "base/arena.h"
#include "base/random.h"
#include "learn/nets/product.h"
#include "support/testing.h"

static float *random_matrix(size_t size, struct fog_random *random, struct fog_arena *arena)
{
    float *matrix = fog_arena_take(arena, size, sizeof *matrix);
    for (size_t i = 0; i < size; i++) {
        matrix[i] = (float)fog_random_unit(random) - 0.5F;
    }
    return matrix;
}

/* The sizes fall on both sides of every kernel's panel. */
TEST(the_vector_product_gives_the_bits_of_a_plain_loop)
{
    struct fog_random random = fog_random_start(1, 0);
    struct fog_arena arena = {0};
    for (size_t n = 1; n < 140; n += 3) {
        size_t m = 1 + n % 17, k = 1 + n % 23;
        const float *a = random_matrix(m * k, &random, &arena), *b = random_matrix(k * n, &random, &arena);
        float *plain = random_matrix(m * n, &random, &arena), *c = fog_arena_copy(&arena, plain, m * n, sizeof *c);
        struct fog_finish finish = {n & 1 ? random_matrix(n, &random, &arena) : NULL,
                                    n & 2 ? random_matrix(n, &random, &arena) : NULL, n & 4, n & 8 ? c : NULL};
        for (size_t cell = 0; cell < m * n; cell++) {
            float sum = 0;
            for (size_t i = 0; i < k; i++) {
                sum = fmaf(a[cell / n * k + i], b[i * n + cell % n], sum);
            }
            sum *= finish.factors ? finish.factors[cell % n] : 1;
            sum += finish.shifts ? finish.shifts[cell % n] : 0;
            sum = finish.rectify && sum < 0 ? 0 : sum;
            plain[cell] = finish.added ? plain[cell] + sum : sum;
        }
        fog_product(m, n, k, a, b, finish, c);
        assert_memory_equal(c, plain, m * n * sizeof *c);
    }
    fog_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_vector_product_gives_the_bits_of_a_plain_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
