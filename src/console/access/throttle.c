#include "console/access/throttle.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "console/access/crypto.h"

enum { BY_BROWSER, BY_PAIR, BY_ADDRESS, BY_NAME, N_ALLOWANCES, SLOTS = 1 << 14 };

static const struct {
    int64_t burst, interval;
} allowances[N_ALLOWANCES] = {
    [BY_BROWSER] = {5, FOG_MINUTE},
    [BY_PAIR] = {5, FOG_MINUTE},
    [BY_ADDRESS] = {30, 10 * FOG_SECOND},
    [BY_NAME] = {50, 10 * FOG_SECOND},
};

/* Keys that collide share a slot, so nothing is ever evicted, and the seed keeps a stranger from choosing with whom. */
struct fog_throttle {
    pthread_mutex_t lock;
    uint64_t seed;
    int64_t full_again_at[N_ALLOWANCES][SLOTS];
};

struct fog_throttle *fog_throttle_new(void)
{
    struct fog_throttle *throttle = fog_alloc(1, sizeof *throttle);
    pthread_mutex_init(&throttle->lock, NULL);
    struct fog_secret secret = fog_secret_new();
    throttle->seed = fog_hash(&secret, sizeof secret, 0);
    return throttle;
}

void fog_throttle_free(struct fog_throttle *throttle)
{
    if (throttle) {
        pthread_mutex_destroy(&throttle->lock);
        free(throttle);
    }
}

/* NULL if the allowance does not apply to the guess. */
static int64_t *slot_of(struct fog_throttle *throttle, const struct fog_guess *guess, int allowance)
{
    if ((allowance == BY_BROWSER) != (guess->browser != NULL)) {
        return NULL;
    }
    const char *text = guess->browser ? guess->browser : allowance == BY_ADDRESS ? "" : guess->name;
    bool has_address = allowance == BY_PAIR || allowance == BY_ADDRESS;
    uint64_t seed = throttle->seed ^ (has_address ? fog_address_prefix_hash(&guess->from, 32, 64) : 0);
    return &throttle->full_again_at[allowance][fog_hash(text, strlen(text), seed) % SLOTS];
}

static void charge(struct fog_throttle *throttle, const struct fog_guess *guess, int guesses)
{
    for (int i = 0; i < N_ALLOWANCES; i++) {
        int64_t *slot = slot_of(throttle, guess, i);
        if (slot) {
            *slot = FOG_MAX(*slot, guess->time) + guesses * allowances[i].interval;
        }
    }
}

int64_t fog_throttle_take(struct fog_throttle *throttle, const struct fog_guess *guess)
{
    pthread_mutex_lock(&throttle->lock);
    int64_t wait = 0;
    for (int i = 0; i < N_ALLOWANCES; i++) {
        const int64_t *slot = slot_of(throttle, guess, i);
        if (slot) {
            wait = FOG_MAX(wait, *slot - guess->time - (allowances[i].burst - 1) * allowances[i].interval);
        }
    }
    if (!wait) {
        charge(throttle, guess, 1);
    }
    pthread_mutex_unlock(&throttle->lock);
    return wait;
}

void fog_throttle_give_back(struct fog_throttle *throttle, const struct fog_guess *guess)
{
    pthread_mutex_lock(&throttle->lock);
    charge(throttle, guess, -1);
    pthread_mutex_unlock(&throttle->lock);
}
