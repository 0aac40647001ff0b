#include "base/words.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"

struct fog_word_slot {
    uint32_t hash; /* With it, a search seldom reads another word's text, and growing reads none. */
    uint32_t size;
    uint32_t serial; /* The word's number plus 1, or 0 while the slot is free. */
};

static struct fog_word_slot *slot_for(const struct fog_words *words, uint32_t hash, const char *text, size_t size)
{
    for (size_t at = hash;; at++) {
        struct fog_word_slot *slot = &words->slots[at & (words->n_slots - 1)];
        if (!slot->serial ||
            (slot->hash == hash && slot->size == size && memcmp(words->items[slot->serial - 1], text, size) == 0)) {
            return slot;
        }
    }
}

static void double_slots(struct fog_words *words)
{
    size_t n_slots = FOG_MAX(2 * words->n_slots, 32);
    struct fog_word_slot *slots = fog_alloc(n_slots, sizeof *slots);
    for (size_t i = 0; i < words->n_slots; i++) {
        if (words->slots[i].serial) {
            size_t at = words->slots[i].hash;
            while (slots[at & (n_slots - 1)].serial) {
                at++;
            }
            slots[at & (n_slots - 1)] = words->slots[i];
        }
    }
    free(words->slots);
    words->slots = slots;
    words->n_slots = n_slots;
}

size_t fog_words_find(const struct fog_words *words, const char *text, size_t size)
{
    uint32_t serial = words->count ? slot_for(words, fog_hash(text, size, words->seed), text, size)->serial : 0;
    return serial ? serial - 1 : FOG_NONE;
}

size_t fog_words_add(struct fog_words *words, const char *text, size_t size)
{
    if (!words->count) {
        words->seed = (uint64_t)fog_clock_steady(); /* So that no file can be made whose words collide. */
    }
    if (2 * words->count >= words->n_slots) {
        double_slots(words);
    }
    uint32_t hash = fog_hash(text, size, words->seed);
    struct fog_word_slot *slot = slot_for(words, hash, text, size);
    if (!slot->serial) {
        words->items = fog_grow(words->items, &words->capacity, words->count + 1, sizeof *words->items);
        words->items[words->count++] = fog_arena_text(&words->text, text, size);
        *slot = (struct fog_word_slot){hash, size, words->count};
    }
    return slot->serial - 1;
}

void fog_words_free(struct fog_words *words)
{
    free(words->items);
    free(words->slots);
    fog_arena_free(&words->text);
    *words = (struct fog_words){0};
}
