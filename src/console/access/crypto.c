#include "console/access/crypto.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

#include "base/lazy_library.h"

/* clang-format off */
#define SODIUM_FUNCTIONS(F)                                                                                            \
    F(sodium_init) F(randombytes_buf) F(sodium_bin2base64) F(sodium_memcmp) F(crypto_generichash)                      \
    F(crypto_pwhash_str) F(crypto_pwhash_str_verify)
/* clang-format on */
FOG_LAZY_LIBRARY(sodium, "libsodium.so.23", SODIUM_FUNCTIONS)

enum { SECRET_BYTES = 32 };

/* A hash takes 64 MB, so there is one at a time. */
static pthread_mutex_t hashing = PTHREAD_MUTEX_INITIALIZER;

bool fog_crypto_start(struct fog_error *err)
{
    return load_sodium(err) && (sodium.sodium_init() >= 0 || fog_fail(err, "libsodium does not start"));
}

static struct fog_secret encode(const unsigned char bytes[SECRET_BYTES])
{
    struct fog_secret secret;
    sodium.sodium_bin2base64(secret.text, sizeof secret.text, bytes, SECRET_BYTES,
                             sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return secret;
}

struct fog_secret fog_secret_new(void)
{
    unsigned char bytes[SECRET_BYTES];
    sodium.randombytes_buf(bytes, sizeof bytes);
    return encode(bytes);
}

struct fog_secret fog_secret_digest(const char *secret, const char *purpose)
{
    unsigned char bytes[SECRET_BYTES];
    sodium.crypto_generichash(bytes, sizeof bytes, (const unsigned char *)secret, strlen(secret),
                              (const unsigned char *)purpose, strlen(purpose));
    return encode(bytes);
}

bool fog_secret_is(const struct fog_secret *secret, const char *text)
{
    return text && strlen(text) == strlen(secret->text) && sodium.sodium_memcmp(secret->text, text, strlen(text)) == 0;
}

bool fog_password_hash(const char *password, struct fog_password_hash *hash)
{
    pthread_mutex_lock(&hashing);
    int status = sodium.crypto_pwhash_str(hash->text, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                                          crypto_pwhash_MEMLIMIT_INTERACTIVE);
    pthread_mutex_unlock(&hashing);
    return status == 0;
}

bool fog_password_matches(const char *password, const char *hash)
{
    if (!hash) {
        fog_password_hash(password, &(struct fog_password_hash){0});
        return false;
    }
    pthread_mutex_lock(&hashing);
    int status = sodium.crypto_pwhash_str_verify(hash, password, strlen(password));
    pthread_mutex_unlock(&hashing);
    return status == 0;
}
