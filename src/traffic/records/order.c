#include "traffic/records/order.h"

#include "base/memory.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

struct entry {
    uint64_t key;
    char *item;
};

/* A radix sort, by those digits in which the keys differ.  Returns the array that holds the result. */
static struct entry *sort_keys(struct entry *from, struct entry *to, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++) {
        differing |= from[i].key ^ from->key;
    }
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0) {
            continue;
        }
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[(from[i].key >> shift) % DIGITS + 1]++;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (size_t i = 0; i < count; i++) {
            to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
        }
        struct entry *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

struct tie_breaker {
    int (*compare)(const void *left, const void *right);
};

static int by_item(const void *left, const void *right, void *breaker)
{
    const struct entry *a = left, *b = right;
    int order = ((struct tie_breaker *)breaker)->compare(a->item, b->item);
    return order ? order : (a->item > b->item) - (a->item < b->item);
}

static void break_ties(struct entry *entries, size_t count, struct tie_breaker breaker)
{
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && entries[end].key == entries[start].key) {
            end++;
        }
        if (end - start > 1) {
            qsort_r(entries + start, end - start, sizeof *entries, by_item, &breaker);
        }
    }
}

/* Each item leaves a hole for the one that belongs there, until the first to be taken out closes the cycle. */
static void move_items(char *items, size_t count, size_t size, struct entry *entries)
{
    char *taken = fog_alloc(1, size);
    for (size_t i = 0; i < count; i++) {
        char *start = items + i * size;
        if (entries[i].item == start) {
            continue;
        }
        memcpy(taken, start, size);
        for (char *hole = start, *next = NULL; next != start; hole = next) {
            struct entry *entry = &entries[(size_t)(hole - items) / size];
            next = entry->item;
            entry->item = memcpy(hole, next == start ? taken : next, size);
        }
    }
    free(taken);
}

void fog_sort_by_key(void *items, size_t count, size_t size, uint64_t (*key_of)(const void *item),
                     int (*compare)(const void *left, const void *right))
{
    struct entry *room = fog_resize(NULL, 2 * count + 1, sizeof *room);
    for (size_t i = 0; i < count; i++) {
        char *item = (char *)items + i * size;
        room[i] = (struct entry){key_of(item), item};
    }
    struct entry *entries = sort_keys(room, room + count, count);
    break_ties(entries, count, (struct tie_breaker){compare});
    move_items(items, count, size, entries);
    free(room);
}

static uint64_t start_of(const void *record)
{
    return (uint64_t)((const struct fog_record *)record)->first;
}

void fog_sort_by_start(void *items, size_t count, size_t size)
{
    fog_sort_by_key(items, count, size, start_of, fog_record_compare);
}
