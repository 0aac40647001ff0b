#include "wire/fleet/signature.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lazy_library.h"

/* clang-format off */
#define SIGNING_FUNCTIONS(F)                                                                                           \
    F(sodium_init) F(sodium_bin2hex) F(sodium_hex2bin) F(randombytes_buf) F(crypto_sign_seed_keypair)                  \
    F(crypto_sign_detached) F(crypto_sign_verify_detached)
/* clang-format on */
FOG_LAZY_LIBRARY(signing, "libsodium.so.23", SIGNING_FUNCTIONS)

static const char heading[] = "fogbell signed 1\n";

enum { SIGNATURE_AT = sizeof heading - 1, BODY_AT = SIGNATURE_AT + crypto_sign_BYTES, KEY_BYTES = 32 };

_Static_assert(crypto_sign_SEEDBYTES == KEY_BYTES && crypto_sign_PUBLICKEYBYTES == KEY_BYTES, "both keys read alike");

static bool start(struct fog_error *err)
{
    return load_signing(err) && (signing.sodium_init() >= 0 || fog_fail(err, "cannot start libsodium"));
}

static bool parse_key(const char *text, unsigned char key[KEY_BYTES])
{
    size_t size;
    return signing.sodium_hex2bin(key, KEY_BYTES, text, strlen(text), "\r\n", &size, NULL) == 0 && size == KEY_BYTES;
}

static bool make_secret(const char *path, struct fog_error *err)
{
    unsigned char seed[KEY_BYTES];
    char text[FOG_KEY_TEXT];
    signing.randombytes_buf(seed, sizeof seed);
    signing.sodium_bin2hex(text, sizeof text, seed, sizeof seed);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = (file >= 0 && dprintf(file, "%s\n", text) == FOG_KEY_TEXT && fsync(file) == 0) ||
              fog_fail_at(err, path, 0, "cannot write: %s", strerror(errno));
    if (file >= 0 && !ok) {
        unlink(path);
    }
    close(file);
    return ok;
}

bool fog_signer_open(struct fog_signer *signer, const char *path, struct fog_error *err)
{
    struct fog_buffer text = {0};
    unsigned char seed[KEY_BYTES], key[KEY_BYTES];
    bool ok = start(err) && (access(path, F_OK) == 0 || make_secret(path, err)) &&
              fog_file_read(path, 1024, &text, err) &&
              (parse_key(fog_buffer_text(&text), seed) || fog_fail_at(err, path, 0, "this is not a console's key"));
    if (ok) {
        signing.crypto_sign_seed_keypair(key, signer->secret, seed);
        signing.sodium_bin2hex(signer->key, sizeof signer->key, key, sizeof key);
    }
    fog_buffer_free(&text);
    return ok;
}

void fog_sign(const struct fog_signer *signer, const json_t *body, struct fog_span attached, struct fog_buffer *out)
{
    size_t start = out->size;
    char *text = json_dumps(body, JSON_COMPACT);
    fog_buffer_add_text(out, heading);
    fog_buffer_add(out, (char[crypto_sign_BYTES]){0}, crypto_sign_BYTES);
    fog_buffer_add(out, text, strlen(text) + 1);
    if (attached.size) {
        fog_buffer_add(out, attached.bytes, attached.size);
    }
    free(text);
    unsigned char *message = (unsigned char *)out->bytes + start;
    signing.crypto_sign_detached(message + SIGNATURE_AT, NULL, message + BODY_AT, out->size - start - BODY_AT,
                                 signer->secret);
}

static bool read_key(const char *text, unsigned char key[KEY_BYTES], struct fog_error *err)
{
    return start(err) &&
           (parse_key(text, key) || fog_fail(err, "a console's key is the 64 hex digits in its file console.pub"));
}

bool fog_key_check(const char *key, struct fog_error *err)
{
    return read_key(key, (unsigned char[KEY_BYTES]){0}, err);
}

static bool is_signed_by(struct fog_span message, const char *key_text, struct fog_error *err)
{
    unsigned char key[KEY_BYTES];
    const unsigned char *bytes = (const unsigned char *)message.bytes;
    if (message.size < BODY_AT || memcmp(bytes, heading, SIGNATURE_AT) != 0) {
        return fog_fail(err, "it is not signed");
    }
    return read_key(key_text, key, err) &&
           (signing.crypto_sign_verify_detached(bytes + SIGNATURE_AT, bytes + BODY_AT, message.size - BODY_AT, key) ==
                0 ||
            fog_fail(err, "it was not signed with the console's key, or was changed since"));
}

json_t *fog_signed_open(struct fog_span message, const char *key, struct fog_span *attached, struct fog_error *err)
{
    if (!is_signed_by(message, key, err)) {
        return NULL;
    }
    const char *text = message.bytes + BODY_AT, *end = memchr(text, '\0', message.size - BODY_AT);
    json_t *body = end ? json_loads(text, 0, NULL) : NULL;
    if (!body) {
        fog_error_set(err, "it is malformed");
        return NULL;
    }
    *attached = (struct fog_span){end + 1, (size_t)(message.bytes + message.size - end - 1)};
    return body;
}
