/* The question of a DNS message (RFC 1035), split into the registered domain and the part that its owner chooses. */
#include <libpsl.h>

#include "base/memory.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

enum {
    LONGEST_NAME = 255,
    LONGEST_LABEL = 63,
    LONGEST_SUFFIX = 18, /* A longer last label is data: some tunnels talk to their server with no domain at all. */
    RESPONSE = 0x8000,
    OPCODE = 0x7800,
    CLASS_INTERNET = 1,
};

/* Writes the name with dots and in lower case, as resolvers vary the case at random.  Returns its length, or -1. */
static int read_name(struct fog_cursor *message, char name[LONGEST_NAME + 1])
{
    int length = 0;
    for (uint8_t size; (size = fog_cursor_u8(message)) != 0;) {
        const uint8_t *label = fog_cursor_take(message, size);
        if (!label || size > LONGEST_LABEL || length + size >= LONGEST_NAME) {
            return -1;
        }
        for (int i = 0; i < size; i++) {
            uint8_t byte = label[i];
            name[length++] = (char)(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte && byte != '.' ? byte : '?');
        }
        name[length++] = '.';
    }
    length -= length > 0;
    name[length] = '\0';
    return length;
}

static char printable(char character)
{
    return character > ' ' && character <= '~' ? character : '?';
}

/* Returns where the registered domain starts.  The list is slow, and devices ask for the same few names all day. */
static int ask_list(const char *name, size_t length)
{
    static _Thread_local struct answer {
        char name[47];
        uint8_t start;
    } answers[512];
    struct answer *answer = &answers[fog_hash(name, length, 0) % FOG_COUNT(answers)];
    bool fits = length < sizeof answer->name;
    if (fits && strcmp(answer->name, name) == 0) {
        return answer->start;
    }
    const char *domain = psl_registrable_domain(psl_builtin(), name);
    int start = domain ? (int)(domain - name) : 0;
    if (fits) {
        memcpy(answer->name, name, length + 1);
        answer->start = start;
    }
    return start;
}

/* Returns where the registered domain starts, which is at 'length' if there is none. */
static int find_domain(const char *name, int length)
{
    const char *last_dot = memrchr(name, '.', length);
    if (!last_dot || name + length - last_dot - 1 > LONGEST_SUFFIX) {
        return length;
    }
    /* Only the last few labels matter, and the list is slow on long names and refuses bytes outside ASCII. */
    char tail[2 * LONGEST_LABEL];
    int start = length, dots = 0;
    while (start > 0 && length - start < (int)sizeof tail - 1 && (dots += name[start - 1] == '.') < 4) {
        start--;
    }
    for (int i = start; i < length; i++) {
        tail[i - start] = printable(name[i]);
    }
    tail[length - start] = '\0';
    return start + ask_list(tail, length - start);
}

static void describe_labels(struct fog_dns *dns, const char *labels, int length)
{
    int label = 0;
    bool after_digit = false;
    for (int i = 0; i < length; i++) {
        char character = labels[i];
        bool is_digit = character >= '0' && character <= '9';
        label = character == '.' ? 0 : label + 1;
        dns->length += character != '.';
        dns->longest_label = FOG_MAX(dns->longest_label, label);
        dns->digits += is_digit;
        dns->vowels += character == 'a' || character == 'e' || character == 'i' || character == 'o' || character == 'u';
        dns->switches += label > 1 && is_digit != after_digit;
        after_digit = is_digit;
    }
}

bool fog_content_read_dns(struct fog_packet *packet, struct fog_cursor payload)
{
    fog_cursor_take(&payload, 2);
    uint16_t flags = fog_cursor_be16(&payload);
    uint16_t questions = fog_cursor_be16(&payload);
    uint16_t answers = fog_cursor_be16(&payload);
    fog_cursor_take(&payload, 4);
    if (questions != 1 || payload.overrun || flags & OPCODE) {
        return false;
    }
    /* Local discovery shares the format, but asks no server about any domain. */
    uint8_t from = fog_service_of_port[packet->tuple.port[FOG_SOURCE]];
    uint8_t to = fog_service_of_port[packet->tuple.port[FOG_DESTINATION]];
    bool on_dns_port = from == FOG_SERVICE_DNS || to == FOG_SERVICE_DNS;
    if (!on_dns_port && (from == FOG_SERVICE_DISCOVERY || to == FOG_SERVICE_DISCOVERY)) {
        return false;
    }

    char name[LONGEST_NAME + 1] = "";
    int length = read_name(&payload, name);
    uint16_t type = fog_cursor_be16(&payload);
    bool whole = length > 0 && fog_cursor_be16(&payload) == CLASS_INTERNET && type;
    if (!whole && !(on_dns_port && (payload.overrun || length == 0))) {
        return false;
    }
    packet->role = flags & RESPONSE ? FOG_ROLE_ANSWERS : FOG_ROLE_ASKS;
    packet->content.service = FOG_SERVICE_DNS;
    if (whole) {
        struct fog_dns *dns = &packet->dns;
        int domain = find_domain(name, length);
        dns->type = type;
        dns->response_code = flags & 0xf;
        dns->name_digest = fog_digest(name, length, 0);
        dns->domain_digest = fog_digest(name + domain, length - domain, 0);
        describe_labels(dns, name, domain);
        fog_content_read_answers(dns, payload, flags & RESPONSE ? answers : 0);
        for (int i = 0; i < length - domain && i < (int)sizeof dns->domain - 1; i++) {
            dns->domain[i] = printable(name[domain + i]);
        }
    }
    return true;
}
