/* Sorts large items quickly, where one number nearly settles their order. */
#pragma once

#include "traffic/record.h"

/* As qsort(), but by rising key.  'compare' sees only items with the same key, and its ties keep their order. */
void fog_sort_by_key(void *items, size_t count, size_t size, uint64_t (*key_of)(const void *item),
                     int (*compare)(const void *left, const void *right));

/* In the order of fog_record_compare().  Each item starts with a complete record. */
void fog_sort_by_start(void *items, size_t count, size_t size);
