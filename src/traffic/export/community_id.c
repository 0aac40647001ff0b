#include "traffic/export/community_id.h"

#include <resolv.h>
#include <sha1.h>

#include "traffic/decode/icmp.h"
#include "traffic/flow/flow.h"

enum { DIGEST_WORDS = SHA1_DIGEST_LENGTH / sizeof(uint32_t) };

/* The end that is hashed first: the lesser one, unless the flow is ICMP of a type that has no reply. */
static unsigned first_end(const struct fog_tuple *tuple)
{
    uint16_t partner;
    if (fog_protocol_is_icmp(tuple->protocol) &&
        fog_icmp_role(tuple->protocol, tuple->port[FOG_SOURCE], &partner) == FOG_ROLE_UNKNOWN) {
        return FOG_SOURCE;
    }
    int order = memcmp(&tuple->address[0], &tuple->address[1], sizeof *tuple->address);
    return order ? order > 0 : tuple->port[0] > tuple->port[1];
}

/* SHA1Final() adds its padding a byte at a time, which takes longer than the hashing.  'block' ends in zeros. */
static void hash_short(uint8_t block[SHA1_BLOCK_LENGTH], size_t size, uint32_t digest[DIGEST_WORDS])
{
    block[size] = 0x80;
    memcpy(block + SHA1_BLOCK_LENGTH - sizeof(uint64_t), &(uint64_t){htobe64(8 * size)}, sizeof(uint64_t));
    SHA1_CTX context;
    SHA1Init(&context);
    SHA1Transform(context.state, block);
    for (size_t i = 0; i < DIGEST_WORDS; i++) {
        digest[i] = htonl(context.state[i]);
    }
}

const char *fog_community_id(const struct fog_tuple *tuple, uint16_t seed, char text[FOG_COMMUNITY_ID_TEXT])
{
    text[0] = '\0';
    if (tuple->protocol == FOG_PROTOCOL_ARP) {
        return text;
    }
    unsigned first = first_end(tuple);
    size_t size = fog_address_is_v4(&tuple->address[0]) && fog_address_is_v4(&tuple->address[1]) ? 4 : 16;
    uint8_t message[SHA1_BLOCK_LENGTH] = {0};
    uint8_t *end = mempcpy(message, &(uint16_t){htons(seed)}, 2);
    end = mempcpy(end, tuple->address[first].bytes + 16 - size, size);
    end = mempcpy(end, tuple->address[!first].bytes + 16 - size, size);
    end = mempcpy(end, (uint8_t[]){(uint8_t)tuple->protocol, 0}, 2);
    if (fog_protocol_has_ports(tuple->protocol) || fog_protocol_is_icmp(tuple->protocol)) {
        end = mempcpy(end, (uint16_t[]){htons(tuple->port[first]), htons(tuple->port[!first])}, 4);
    }

    uint32_t digest[DIGEST_WORDS];
    hash_short(message, (size_t)(end - message), digest);
    b64_ntop((const uint8_t *)digest, sizeof digest, stpcpy(text, "1:"), FOG_COMMUNITY_ID_TEXT - 2);
    return text;
}
