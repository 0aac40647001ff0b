#include "support/testing.h"

#include <stdio.h>

#include "base/clock.h"
#include "console/access/crypto.h"
#include "console/access/throttle.h"

static int make_throttle(void **state)
{
    return !fog_crypto_start(&(struct fog_error){0}) || !(*state = fog_throttle_new());
}

static int free_throttle(void **state)
{
    fog_throttle_free(*state);
    return 0;
}

static struct fog_guess guess_from(uint32_t address, const char *name)
{
    return (struct fog_guess){name, fog_address_v4(address), .time = FOG_HOUR};
}

static void five_wrong_guesses_earn_a_wait_and_right_ones_do_not(void **state)
{
    struct fog_guess guess = guess_from(1, "ada");
    for (int i = 0; i < 100; i++) {
        assert_int_equal(fog_throttle_take(*state, &guess), 0);
        if (i >= 4) {
            fog_throttle_give_back(*state, &guess);
        }
    }
    assert_int_equal(fog_throttle_take(*state, &guess), 0);
    assert_int_equal(fog_throttle_take(*state, &guess), FOG_MINUTE);
    guess.time += FOG_MINUTE;
    assert_int_equal(fog_throttle_take(*state, &guess), 0);
    assert_int_equal(fog_throttle_take(*state, &guess), FOG_MINUTE);
}

static void many_names_or_many_addresses_gain_little_and_lock_no_known_browser_out(void **state)
{
    int by_names = 0, by_addresses = 0;
    for (uint32_t i = 0; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "user%u", i);
        struct fog_guess of_name = guess_from(1, name), of_address = guess_from(2 + i, "ada");
        by_names += !fog_throttle_take(*state, &of_name);
        by_addresses += !fog_throttle_take(*state, &of_address);
    }
    assert_in_range(by_names, 25, 30);
    assert_in_range(by_addresses, 45, 50);
    struct fog_guess known = guess_from(1, "ada");
    known.browser = "secret";
    assert_int_equal(fog_throttle_take(*state, &known), 0);
}

#define WITH_THROTTLE(test) cmocka_unit_test_setup_teardown(test, make_throttle, free_throttle)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_THROTTLE(five_wrong_guesses_earn_a_wait_and_right_ones_do_not),
        WITH_THROTTLE(many_names_or_many_addresses_gain_little_and_lock_no_known_browser_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
