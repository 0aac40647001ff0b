/* Limits guesses at passwords.  Strangers share allowances: by name and address together, by address, and by name.  A
 * browser in which the user has logged in before has one of its own, so no stranger can lock that user out. */
#pragma once

#include "traffic/address.h"

struct fog_guess {
    const char *name;
    struct fog_address from;
    const char *browser; /* The secret of a browser that is known to be this user's, or NULL. */
    int64_t time;        /* By the steady clock. */
};

struct fog_throttle;

/* Threads may share it. */
struct fog_throttle *fog_throttle_new(void);
void fog_throttle_free(struct fog_throttle *throttle);

/* Counts the guess and returns 0, or returns how long it has to wait. */
int64_t fog_throttle_take(struct fog_throttle *throttle, const struct fog_guess *guess);
/* The guess was right, so it does not count. */
void fog_throttle_give_back(struct fog_throttle *throttle, const struct fog_guess *guess);
