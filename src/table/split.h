/* Dividing rows into parts for training and testing. */
#pragma once

#include "table/table.h"

/* Gives each row a place in [0, 1), such that any stretch of places holds its share of every class. */
float *fog_split_stratified(const uint8_t *labels, size_t n_rows, uint64_t seed, struct fog_arena *arena);
/* Likewise, but rows with the same word in 'groups' get the same place, and shares are of all rows. */
float *fog_split_grouped(const struct fog_column *groups, size_t n_rows, uint64_t seed, struct fog_arena *arena);

struct fog_split {
    struct fog_subset train, test;
};

/* The rows whose place is in [from, to) are the test part. */
struct fog_split fog_split_at(const float *places, size_t n_rows, double from, double to, struct fog_arena *arena);

/* Puts 'items' in a random order. */
struct fog_random;
void fog_shuffle(uint32_t *items, size_t count, struct fog_random *random);
/* Returns 0 to count - 1 in a random order. */
uint32_t *fog_permutation(size_t count, struct fog_random *random, struct fog_arena *arena);
