/* A set of strings, numbered in the order of their arrival.  Start from {0}. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

#define FOG_NONE SIZE_MAX /* From any search that finds nothing. */

struct fog_words {
    const char **items;
    size_t count;

    size_t capacity;
    struct fog_word_slot *slots;
    size_t n_slots;
    uint64_t seed;
    struct fog_arena text;
};

/* Returns the word's number, or FOG_NONE.  Threads may search together while none adds. */
size_t fog_words_find(const struct fog_words *words, const char *text, size_t size);
/* Returns the word's number, whether it is new or not. */
size_t fog_words_add(struct fog_words *words, const char *text, size_t size);
void fog_words_free(struct fog_words *words);
