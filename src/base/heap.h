/* Binary heaps in arrays of any type, with the least item first.  'compare' takes two pointers, as for qsort(). */
#pragma once

#include <stddef.h>

/* Restores the order after the first item has changed. */
#define FOG_HEAP_SINK(items, count, compare)                                                                           \
    do {                                                                                                               \
        __typeof__((items)[0]) sinking = (items)[0];                                                                   \
        size_t at = 0;                                                                                                 \
        for (size_t child = 1; child < (count); at = child, child = 2 * at + 1) {                                      \
            child += child + 1 < (count) && compare(&(items)[child + 1], &(items)[child]) < 0;                         \
            if (compare(&(items)[child], &sinking) >= 0) {                                                             \
                break;                                                                                                 \
            }                                                                                                          \
            (items)[at] = (items)[child];                                                                              \
        }                                                                                                              \
        (items)[at] = sinking;                                                                                         \
    } while (0)

/* Restores the order after an item was added at the end. */
#define FOG_HEAP_RAISE(items, count, compare)                                                                          \
    do {                                                                                                               \
        size_t at = (count)-1;                                                                                         \
        __typeof__((items)[0]) rising = (items)[at];                                                                   \
        for (; at > 0 && compare(&rising, &(items)[(at - 1) / 2]) < 0; at = (at - 1) / 2) {                            \
            (items)[at] = (items)[(at - 1) / 2];                                                                       \
        }                                                                                                              \
        (items)[at] = rising;                                                                                          \
    } while (0)
