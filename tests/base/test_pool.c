#include "base/pool.h"
#include "base/random.h"
#include "support/testing.h"

struct item {
    struct fog_slot slot;
    uint32_t key;
};

static bool has_key(const void *slot, const void *key)
{
    return ((const struct item *)slot)->key == *(const uint32_t *)key;
}

/* Few hashes, next to the end of the index, so that runs are long and wrap around. */
static uint32_t poor_hash(uint32_t key)
{
    return UINT32_MAX - key % 7;
}

TEST(it_finds_just_what_it_holds_through_many_changes)
{
    enum { KEYS = 200 };
    struct fog_pool pool;
    fog_pool_init(&pool, sizeof(struct item), 6000);
    struct fog_random random = fog_random_start(1, 0);
    bool held[KEYS] = {0};
    for (int step = 0; step < 20000; step++) {
        uint32_t key = fog_random_below(&random, KEYS);
        struct item *item = fog_pool_find(&pool, poor_hash(key), has_key, &key);
        assert_int_equal(item != NULL, held[key]);
        if (item) {
            fog_pool_remove(&pool, &item->slot);
            held[key] = false;
        } else if (!fog_pool_is_full(&pool)) {
            ((struct item *)fog_pool_add(&pool, poor_hash(key), key % 2))->key = key;
            held[key] = true;
        }
        assert_int_equal(pool.queues[0].count + pool.queues[1].count, pool.count);
    }
    fog_pool_free(&pool);
}

TEST(queues_are_first_in_first_out)
{
    struct fog_pool pool;
    fog_pool_init(&pool, sizeof(struct item), 1000);
    struct item *first = fog_pool_add(&pool, 1, 0), *second = fog_pool_add(&pool, 2, 0);
    assert_ptr_equal(fog_pool_oldest(&pool, 0), first);
    fog_pool_move(&pool, &first->slot, 0);
    assert_ptr_equal(fog_pool_oldest(&pool, 0), second);
    fog_pool_move(&pool, &second->slot, 1);
    fog_pool_remove(&pool, &first->slot);
    assert_null(fog_pool_oldest(&pool, 0));
    assert_ptr_equal(fog_pool_oldest(&pool, 1), second);
    fog_pool_free(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_just_what_it_holds_through_many_changes),
        cmocka_unit_test(queues_are_first_in_first_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
