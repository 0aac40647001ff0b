#include "base/memory.h"
#include "base/random.h"
#include "support/testing.h"
#include "traffic/records/order.h"

struct item {
    uint64_t key;
    uint32_t rank, place;
};

static uint64_t key_of(const void *item)
{
    return ((const struct item *)item)->key;
}

static int by_rank(const void *left, const void *right)
{
    return (int)((const struct item *)left)->rank - (int)((const struct item *)right)->rank;
}

static int by_all(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    if (a->key != b->key) {
        return a->key < b->key ? -1 : 1;
    }
    return a->rank != b->rank ? by_rank(a, b) : (int)a->place - (int)b->place;
}

TEST(items_go_by_key_then_by_comparison_then_as_they_came)
{
    const uint64_t masks[] = {0, 3, 0xff00ff000000, UINT64_MAX};
    const size_t counts[] = {0, 1, 2, 1000};
    struct fog_random random = fog_random_start(1, 0);
    for (size_t round = 0; round < FOG_COUNT(masks) * FOG_COUNT(counts); round++) {
        static struct item items[1000], expected[1000];
        size_t count = counts[round / FOG_COUNT(masks)];
        for (uint32_t i = 0; i < count; i++) {
            uint64_t key = fog_random_bits(&random) & masks[round % FOG_COUNT(masks)];
            expected[i] = items[i] = (struct item){key, fog_random_below(&random, 3), i};
        }
        qsort(expected, count, sizeof *expected, by_all);
        fog_sort_by_key(items, count, sizeof *items, key_of, by_rank);
        assert_memory_equal(items, expected, sizeof items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(items_go_by_key_then_by_comparison_then_as_they_came)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
