#include "base/words.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"

struct fog_word_slot {
    const char *text; /* NULL while the slot is free. */
    uint32_t size;
    uint32_t number;
};

static struct fog_word_slot *slot_for(const struct fog_words *words, const char *text, size_t size)
{
    for (size_t at = fog_hash(text, size, words->seed);; at++) {
        struct fog_word_slot *slot = &words->slots[at & (words->n_slots - 1)];
        if (!slot->text || (slot->size == size && memcmp(slot->text, text, size) == 0)) {
            return slot;
        }
    }
}

static void double_slots(struct fog_words *words)
{
    struct fog_word_slot *old = words->slots;
    size_t n_old = words->n_slots;
    words->n_slots = FOG_MAX(2 * n_old, 32);
    words->slots = fog_alloc(words->n_slots, sizeof *words->slots);
    words->seed = (uint64_t)fog_clock_steady();
    for (size_t i = 0; i < n_old; i++) {
        if (old[i].text) {
            *slot_for(words, old[i].text, old[i].size) = old[i];
        }
    }
    free(old);
}

size_t fog_words_find(const struct fog_words *words, const char *text, size_t size)
{
    const struct fog_word_slot *slot = words->count ? slot_for(words, text, size) : NULL;
    return slot && slot->text ? slot->number : FOG_NONE;
}

size_t fog_words_add(struct fog_words *words, const char *text, size_t size)
{
    if (3 * words->count >= words->n_slots) {
        double_slots(words);
    }
    struct fog_word_slot *slot = slot_for(words, text, size);
    if (!slot->text) {
        *slot = (struct fog_word_slot){fog_arena_text(&words->text, text, size), size, words->count};
        words->items = fog_grow(words->items, &words->capacity, words->count + 1, sizeof *words->items);
        words->items[words->count++] = slot->text;
    }
    return slot->number;
}

void fog_words_free(struct fog_words *words)
{
    free(words->items);
    free(words->slots);
    fog_arena_free(&words->text);
    *words = (struct fog_words){0};
}
