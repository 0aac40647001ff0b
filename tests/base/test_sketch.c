#include <math.h>

#include "base/hash.h"
#include "base/sketch.h"
#include "support/testing.h"

static struct fog_sketch sketch_of(uint64_t first, uint64_t count)
{
    struct fog_sketch sketch = {0};
    for (uint64_t i = 0; i < 2 * count; i++) {
        fog_sketch_add(&sketch, fog_hash_number(first + i % count));
    }
    return sketch;
}

TEST(counts_are_close_at_every_size)
{
    for (uint64_t count = 1; count <= 1000000; count *= 10) {
        struct fog_sketch sketch = sketch_of(0, count);
        assert_float_equal(fog_sketch_count(&sketch, INFINITY), count, 0.25 * (double)count);
    }
    assert_float_equal(fog_sketch_count(&(struct fog_sketch){0}, 0), 0, 0);
}

TEST(items_that_all_differ_are_counted_exactly)
{
    struct fog_sketch sketch = sketch_of(0, 1000);
    assert_float_equal(fog_sketch_count(&sketch, 1000), 1000, 0);
}

TEST(merging_is_the_same_as_adding_both)
{
    struct fog_sketch low = sketch_of(0, 600), high = sketch_of(400, 600), both = sketch_of(0, 1000);
    fog_sketch_merge(&low, &high);
    assert_memory_equal(&low, &both, sizeof both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_close_at_every_size),
        cmocka_unit_test(items_that_all_differ_are_counted_exactly),
        cmocka_unit_test(merging_is_the_same_as_adding_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
