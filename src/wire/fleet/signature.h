/* Signed messages: a line that names the format, an Ed25519 signature, and what that signs: a JSON object, a NUL, and
 * any attached bytes. */
#pragma once

#include <jansson.h>

#include "base/text.h"

enum { FOG_LARGEST_SIGNED = 32 << 20, FOG_KEY_TEXT = 2 * 32 + 1 };

struct fog_signer {
    unsigned char secret[64];
    char key[FOG_KEY_TEXT]; /* The public one, in hex. */
};

/* Reads the secret key, and makes one that only its owner can read if the file does not exist. */
bool fog_signer_open(struct fog_signer *signer, const char *path, struct fog_error *err);
/* Adds the signed message to 'out'. */
void fog_sign(const struct fog_signer *signer, const json_t *body, struct fog_span attached, struct fog_buffer *out);

bool fog_key_check(const char *key, struct fog_error *err);
/* Returns the body, which the caller owns, or NULL.  Nothing is parsed before the signature is found right. */
json_t *fog_signed_open(struct fog_span message, const char *key, struct fog_span *attached, struct fog_error *err);
