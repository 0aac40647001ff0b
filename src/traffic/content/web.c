/* Logins over HTTP and its relatives RTSP and SIP: Authorization headers, password fields, and status codes. */
#include <strings.h>

#include "base/memory.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

enum { LONGEST_FORM = 512 };

static bool is_letter(uint8_t byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static struct fog_cursor take_part(struct fog_cursor *text, size_t size)
{
    struct fog_cursor part = fog_cursor_over(text->next, size);
    fog_cursor_take(text, size);
    return part;
}

/* Consumes up to the next of 'ends', or all that is left, and returns that part. */
static struct fog_cursor take_until(struct fog_cursor *text, const char *ends)
{
    size_t size = 0;
    while (size < text->left && !strchr(ends, text->next[size])) {
        size++;
    }
    return take_part(text, size);
}

static struct fog_cursor take_line(struct fog_cursor *text)
{
    const uint8_t *end = memchr(text->next, '\n', text->left);
    size_t size = end ? (size_t)(end - text->next) + 1 : text->left;
    return take_part(text, size);
}

static bool starts_in_any_case(struct fog_cursor text, const char *start)
{
    return text.left >= strlen(start) && (text.next[0] | 0x20) == start[0] &&
           strncasecmp((const char *)text.next, start, strlen(start)) == 0;
}

/* Digests the values of the user and password fields of a query string, form or JSON object.  0 without a password. */
static uint32_t digest_fields(struct fog_cursor text)
{
    uint32_t digest = 0;
    bool has_password = false;
    fog_cursor_limit(&text, LONGEST_FORM);
    for (uint8_t before = '&'; text.left; before = fog_cursor_u8(&text)) {
        if (is_letter(before)) {
            continue; /* A field's name does not start inside a word. */
        }
        bool is_password = starts_in_any_case(text, "pass") || starts_in_any_case(text, "pwd");
        if (!is_password && !starts_in_any_case(text, "user") && !starts_in_any_case(text, "email")) {
            continue;
        }
        take_until(&text, "=:& /\r");
        uint8_t separator = fog_cursor_u8(&text);
        if (separator == '=' || separator == ':') {
            struct fog_cursor value = take_until(&text, separator == '=' ? "& \r" : ",}");
            digest = fog_digest(value.next, value.left, digest);
            has_password |= is_password;
        }
    }
    return has_password ? digest : 0;
}

static uint32_t digest_request(struct fog_cursor request)
{
    struct fog_cursor line = take_line(&request);
    const uint8_t *query = memchr(line.next, '?', line.left);
    uint32_t digest = query ? digest_fields(fog_cursor_over(query, line.left - (size_t)(query - line.next))) : 0;

    while (!digest && (line = take_line(&request)).left > 2) {
        if (starts_in_any_case(line, "authorization: basic")) {
            digest = fog_digest(line.next, line.left, 0);
        } else if (starts_in_any_case(line, "authorization: digest")) {
            /* The proof changes with every nonce, even for one password, so only the user's name can be compared. */
            line = take_until(&line, ",");
            digest = fog_digest(line.next, line.left, 0);
        }
    }
    return digest ? digest : digest_fields(request);
}

static uint16_t marks_of_status(struct fog_cursor response)
{
    take_until(&response, " ");
    if (fog_starts_with(response, " 401") || fog_starts_with(response, " 403") || fog_starts_with(response, " 407")) {
        return FOG_MARK_REFUSAL;
    }
    return fog_starts_with(response, " 2") ? FOG_MARK_ACCEPTANCE : 0;
}

static uint8_t service_of_request(struct fog_cursor payload)
{
    if (fog_starts_with(payload, "GET /") || fog_starts_with(payload, "POST /") || fog_starts_with(payload, "HEAD /") ||
        fog_starts_with(payload, "PUT /")) {
        return FOG_SERVICE_HTTP;
    }
    if (fog_starts_with(payload, "DESCRIBE ") || fog_starts_with(payload, "OPTIONS rtsp:")) {
        return FOG_SERVICE_RTSP;
    }
    return fog_starts_with(payload, "REGISTER sip") ? FOG_SERVICE_SIP : FOG_SERVICE_OTHER;
}

bool fog_content_read_web(struct fog_packet *packet, struct fog_cursor payload)
{
    struct fog_content *content = &packet->content;
    if ((packet->kind == FOG_PACKET_TCP && fog_starts_with(payload, "HTTP/1.")) ||
        fog_starts_with(payload, "RTSP/1.") || fog_starts_with(payload, "SIP/2.0")) {
        content->marks = marks_of_status(payload);
        return true;
    }
    content->service = service_of_request(payload);
    if (content->service) {
        content->password = digest_request(payload);
        return true;
    }
    /* Many clients send the body of a request in a packet of its own. */
    if (fog_service_of_port[packet->tuple.port[FOG_DESTINATION]] == FOG_SERVICE_HTTP && payload.left <= LONGEST_FORM &&
        (is_letter(content->lead) || content->lead == '{' || content->lead == '[')) {
        content->password = digest_fields(payload);
    }
    return content->password != 0;
}
