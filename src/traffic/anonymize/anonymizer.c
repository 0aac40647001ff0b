#include "traffic/anonymize/anonymizer.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/lazy_library.h"

#define CRYPTO_FUNCTIONS(F)                                                                                            \
    F(EVP_CIPHER_CTX_new)                                                                                              \
    F(EVP_CIPHER_CTX_free)                                                                                             \
    F(EVP_aes_128_ecb)                                                                                                 \
    F(EVP_CipherInit_ex) F(EVP_CIPHER_CTX_set_padding) F(EVP_CipherUpdate) F(EVP_sha256) F(HMAC) F(SHA256)
FOG_LAZY_LIBRARY(crypto, "libcrypto.so.3", CRYPTO_FUNCTIONS)

enum { BLOCK = 16, LARGEST_KEY_FILE = 4096 };

enum direction { DECRYPT, ENCRYPT };

struct fog_anonymizer {
    uint8_t key[FOG_ANONYMIZER_KEY]; /* AES's, and then the seed of the pad. */
    uint8_t pad[BLOCK];
    EVP_CIPHER_CTX *ciphers[2]; /* By enum direction. */
    pthread_mutex_t lock;       /* On those. */
    bool filters_messages;
};

static bool random_key(uint8_t key[FOG_ANONYMIZER_KEY], struct fog_error *err)
{
    return getentropy(key, FOG_ANONYMIZER_KEY) == 0 || fog_fail(err, "cannot make a key: %s", strerror(errno));
}

/* Not through fog_file_read(), which would take some keys for compressed files. */
static bool read_key(const char *path, uint8_t key[FOG_ANONYMIZER_KEY], struct fog_error *err)
{
    char bytes[LARGEST_KEY_FILE + 1];
    int file = fog_host_has_files() ? fog_file_open(path, O_RDONLY) : open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, bytes, sizeof bytes);
    if (size < 0) {
        fog_error_set_at(err, path, 0, "cannot read the key: %s", strerror(errno));
    }
    close(file);
    while (size > FOG_ANONYMIZER_KEY && size <= LARGEST_KEY_FILE && isspace((unsigned char)bytes[size - 1])) {
        size--;
    }
    if (size < FOG_ANONYMIZER_KEY || size > LARGEST_KEY_FILE) {
        return size >= 0 &&
               fog_fail_at(err, path, 0, "a key has 32 to 4,096 bytes; 'head -c 32 /dev/urandom' makes one");
    }
    if (size == FOG_ANONYMIZER_KEY) {
        memcpy(key, bytes, FOG_ANONYMIZER_KEY);
    } else {
        crypto.SHA256((const uint8_t *)bytes, (size_t)size, key);
    }
    return true;
}

bool fog_anonymizer_make_key(const char *path, struct fog_error *err)
{
    uint8_t key[FOG_ANONYMIZER_KEY];
    if (access(path, F_OK) == 0) {
        return true;
    }
    mode_t mask = umask(077);
    bool ok = random_key(key, err) && fog_file_write(path, &(struct fog_buffer){(char *)key, sizeof key, 0}, err);
    umask(mask);
    return ok;
}

static void run_cipher(struct fog_anonymizer *anonymizer, enum direction direction, uint8_t (*blocks)[BLOCK], int count)
{
    int size;
    pthread_mutex_lock(&anonymizer->lock);
    if (!crypto.EVP_CipherUpdate(anonymizer->ciphers[direction], *blocks, &size, *blocks, count * BLOCK)) {
        abort(); /* It cannot fail once it has its key, and going on would print real addresses. */
    }
    pthread_mutex_unlock(&anonymizer->lock);
}

struct fog_anonymizer *fog_anonymizer_open(const char *key_path, struct fog_error *err)
{
    struct fog_anonymizer *anonymizer = fog_alloc(1, sizeof *anonymizer);
    pthread_mutex_init(&anonymizer->lock, NULL);
    if (!load_crypto(err) ||
        !(key_path ? read_key(key_path, anonymizer->key, err) : random_key(anonymizer->key, err))) {
        free(anonymizer);
        return NULL;
    }
    for (int direction = DECRYPT; direction <= ENCRYPT; direction++) {
        EVP_CIPHER_CTX *cipher = anonymizer->ciphers[direction] = crypto.EVP_CIPHER_CTX_new();
        if (!cipher ||
            !crypto.EVP_CipherInit_ex(cipher, crypto.EVP_aes_128_ecb(), NULL, anonymizer->key, NULL, direction)) {
            fog_error_set(err, "this system's OpenSSL does not offer AES");
            fog_anonymizer_free(anonymizer);
            return NULL;
        }
        crypto.EVP_CIPHER_CTX_set_padding(cipher, false);
    }
    memcpy(anonymizer->pad, anonymizer->key + BLOCK, BLOCK);
    run_cipher(anonymizer, ENCRYPT, &anonymizer->pad, 1);
    return anonymizer;
}

void fog_anonymizer_free(struct fog_anonymizer *anonymizer)
{
    if (anonymizer) {
        if (anonymizer->filters_messages) {
            fog_filter_messages(NULL, NULL);
        }
        crypto.EVP_CIPHER_CTX_free(anonymizer->ciphers[DECRYPT]);
        crypto.EVP_CIPHER_CTX_free(anonymizer->ciphers[ENCRYPT]);
        explicit_bzero(anonymizer, sizeof *anonymizer);
        free(anonymizer);
    }
}

/* Each bit is flipped or not by a cipher of the bits before it, filled up from the pad. */
struct fog_address fog_anonymize_address(struct fog_anonymizer *anonymizer, const struct fog_address *address)
{
    struct fog_address result = *address;
    bool is_v4 = fog_address_is_v4(address);
    int n_bits = is_v4 ? 32 : 128;
    uint8_t blocks[128][BLOCK];
    uint64_t block[2],
        own[2] = {is_v4 ? (uint64_t)fog_address_low(address) << 32 : be64toh(fog_address_half(address, 0)),
                  be64toh(fog_address_half(address, 1))};
    memcpy(block, anonymizer->pad, BLOCK);
    for (int half = 0, bit = 0; bit < n_bits; half++) {
        uint64_t mixed = be64toh(block[half]), differing = mixed ^ own[half];
        for (uint64_t place = UINT64_C(1) << 63; place && bit < n_bits; place >>= 1, bit++) {
            memcpy(blocks[bit], block, BLOCK);
            memcpy(blocks[bit] + half * sizeof mixed, &(uint64_t){htobe64(mixed)}, sizeof mixed);
            mixed ^= differing & place;
        }
        block[half] = htobe64(mixed);
    }
    run_cipher(anonymizer, ENCRYPT, blocks, n_bits);
    for (int at = 0; at < n_bits / 8; at++) {
        unsigned flips = 0;
        for (int bit = 8 * at; bit < 8 * at + 8; bit++) {
            flips = flips << 1 | blocks[bit][0] >> 7;
        }
        result.bytes[BLOCK - n_bits / 8 + at] ^= flips;
    }
    return result;
}

/* The first bit in which a guess's replacement is wrong is the first in which the guess is. */
const char *fog_reveal_prefix(struct fog_anonymizer *anonymizer, const char *text, char real[FOG_PREFIX_TEXT])
{
    struct fog_prefix shown;
    if (!fog_prefix_parse(text, &shown)) {
        snprintf(real, FOG_PREFIX_TEXT, "%s", text);
        return real;
    }
    struct fog_address guess = shown.address;
    for (int bit = fog_address_is_v4(&guess) ? 96 : 0; bit < 128; bit++) {
        struct fog_address replacement = fog_anonymize_address(anonymizer, &guess);
        guess.bytes[bit / 8] ^= (replacement.bytes[bit / 8] ^ shown.address.bytes[bit / 8]) & 0x80 >> bit % 8;
    }
    struct fog_prefix prefix = fog_prefix_of(&guess, shown.bits);
    return fog_prefix_text(&prefix, real);
}

/* 'sort' keeps the tokens of names and of MACs apart. */
static void sign(const struct fog_anonymizer *anonymizer, char sort, struct fog_span text,
                 uint8_t digest[SHA256_DIGEST_LENGTH])
{
    struct fog_buffer message = {0};
    fog_buffer_add_char(&message, sort);
    for (size_t i = 0; i < text.size; i++) {
        fog_buffer_add_char(&message, (char)tolower((unsigned char)text.bytes[i]));
    }
    if (!crypto.HMAC(crypto.EVP_sha256(), anonymizer->key, sizeof anonymizer->key, (const uint8_t *)message.bytes,
                     message.size, digest, NULL)) {
        abort();
    }
    fog_buffer_free(&message);
}

struct fog_mac fog_anonymize_mac(struct fog_anonymizer *anonymizer, const struct fog_mac *mac)
{
    char text[FOG_ADDRESS_TEXT];
    uint8_t digest[SHA256_DIGEST_LENGTH];
    sign(anonymizer, 'm', fog_span_of(fog_mac_text(mac, text)), digest);
    struct fog_mac token;
    memcpy(&token, digest, sizeof token);
    token.bytes[0] = (token.bytes[0] & ~1) | 2; /* Locally administered, so that it names no vendor. */
    return token;
}

static struct fog_token token_of(const char *lead, const uint8_t *bytes, int count)
{
    struct fog_token token;
    char *to = stpcpy(token.text, lead);
    for (int i = 0; i < count; i++) {
        to += snprintf(to, 3, "%02x", bytes[i]);
    }
    return token;
}

struct fog_token fog_anonymize_name(struct fog_anonymizer *anonymizer, struct fog_span name)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    sign(anonymizer, 'n', name, digest);
    return token_of("name-", digest, 6);
}

/* An incident's id is one block of AES.  Returns false for any other text. */
static bool turn_id(struct fog_anonymizer *anonymizer, enum direction direction, const char *id,
                    struct fog_token *turned)
{
    uint8_t block[BLOCK];
    if (strlen(id) != 2 * sizeof block || id[strspn(id, "0123456789abcdef")]) {
        return false;
    }
    for (size_t i = 0; i < sizeof block; i++) {
        block[i] = (uint8_t)strtoul((char[]){id[2 * i], id[2 * i + 1], '\0'}, NULL, 16);
    }
    run_cipher(anonymizer, direction, &block, 1);
    *turned = token_of("", block, BLOCK);
    return true;
}

struct fog_token fog_anonymize_id(struct fog_anonymizer *anonymizer, const char *id)
{
    struct fog_token token;
    return turn_id(anonymizer, ENCRYPT, id, &token) ? token : fog_anonymize_name(anonymizer, fog_span_of(id));
}

struct fog_token fog_reveal_id(struct fog_anonymizer *anonymizer, const char *id)
{
    struct fog_token token;
    if (!turn_id(anonymizer, DECRYPT, id, &token)) {
        snprintf(token.text, sizeof token.text, "%s", id);
    }
    return token;
}

static void filter_message(void *anonymizer, struct fog_error *message)
{
    struct fog_buffer text = {0};
    fog_anonymize_text(anonymizer, message->message, 0, &text);
    fog_error_set(message, "%s", fog_buffer_text(&text));
    fog_buffer_free(&text);
}

void fog_anonymize_messages(struct fog_anonymizer *anonymizer)
{
    anonymizer->filters_messages = true;
    fog_filter_messages(filter_message, anonymizer);
}
