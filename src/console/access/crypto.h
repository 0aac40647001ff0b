/* Random secrets and password hashes. */
#pragma once

#include "base/error.h"

/* Call it before the rest. */
bool fog_crypto_start(struct fog_error *err);

/* 256 bits, in URL-safe base 64. */
struct fog_secret {
    char text[44];
};

struct fog_secret fog_secret_new(void);
/* Tells nothing of 'secret', nor of its digest for another purpose. */
struct fog_secret fog_secret_digest(const char *secret, const char *purpose);
/* Takes the same time wherever they differ.  'text' may be NULL. */
bool fog_secret_is(const struct fog_secret *secret, const char *text);

struct fog_password_hash {
    char text[128];
};

/* Argon2id.  It fails only for lack of memory. */
bool fog_password_hash(const char *password, struct fog_password_hash *hash);
/* With a 'hash' of NULL it takes as long to say no, so that the time does not tell who has an account. */
bool fog_password_matches(const char *password, const char *hash);
