/* cmocka with the headers that it needs first, and scratch files for tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* Writes 'bytes' to a file that vanishes with the process.  Returns its path, which lasts as long. */
const char *scratch_file(const void *bytes, size_t size);

#define assert_contains(text, part)                                                                                    \
    do {                                                                                                               \
        if (!strstr((text), (part))) {                                                                                 \
            fail_msg("\"%s\" lacks \"%s\"", (text), (part));                                                           \
        }                                                                                                              \
    } while (0)

/* Starts a test function, which seldom needs the state that cmocka passes. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* The folder of the public data sets.  Without it the test is skipped, or in CI fails. */
const char *need_data(void);
