/* Offers, refusals and acceptances of passwords in the protocols that show them in the clear. */
#include "base/memory.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

enum { LONGEST_MESSAGE = 400 };

static bool contains(struct fog_cursor payload, const char *text)
{
    return memmem(payload.next, payload.left, text, strlen(text)) != NULL;
}

FOG_INLINE bool has_at(struct fog_cursor payload, size_t offset, const char *text)
{
    fog_cursor_take(&payload, offset);
    return fog_starts_with(payload, text);
}

static uint32_t mqtt_length(struct fog_cursor *message)
{
    uint32_t length = 0;
    for (int shift = 0; shift < 28; shift += 7) {
        uint8_t byte = fog_cursor_u8(message);
        length |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return length;
}

static void skip_mqtt_field(struct fog_cursor *message)
{
    fog_cursor_take(message, fog_cursor_be16(message));
}

/* MQTT 3.1 to 5.  The user name and password come last, after the client's id and will. */
static bool read_mqtt_connect(struct fog_content *content, struct fog_cursor message)
{
    enum { WILL = 0x04, PASSWORD = 0x40 };
    fog_cursor_u8(&message);
    uint32_t length = mqtt_length(&message);
    fog_cursor_limit(&message, length);
    if (!has_at(message, 2, "MQTT") && !has_at(message, 2, "MQIsdp")) {
        return false;
    }
    content->service = FOG_SERVICE_MQTT;
    skip_mqtt_field(&message);
    bool has_properties = fog_cursor_u8(&message) == 5;
    uint8_t flags = fog_cursor_u8(&message);
    fog_cursor_be16(&message);
    fog_cursor_take(&message, has_properties ? mqtt_length(&message) : 0);
    skip_mqtt_field(&message);
    if (flags & WILL) {
        fog_cursor_take(&message, has_properties ? mqtt_length(&message) : 0);
        skip_mqtt_field(&message);
        skip_mqtt_field(&message);
    }
    if (flags & PASSWORD && message.left) {
        content->password = fog_digest(message.next, message.left, 0);
    }
    return true;
}

static bool read_mqtt_connack(struct fog_content *content, struct fog_cursor message)
{
    fog_cursor_u8(&message);
    bool fits = mqtt_length(&message) == message.left && fog_cursor_u8(&message) <= 1;
    uint8_t code = fog_cursor_u8(&message);
    if (!fits || message.overrun) {
        return false;
    }
    bool refused = code == 4 || code == 5 || code == 0x86 || code == 0x87; /* Bad credentials, or not authorised. */
    content->marks = refused ? FOG_MARK_REFUSAL : code == 0 ? FOG_MARK_ACCEPTANCE : 0;
    return true;
}

/* Versions 1 and 2c, where the community is the password.  A wrong one gets no answer. */
static bool read_snmp(struct fog_content *content, struct fog_cursor message)
{
    enum { SEQUENCE = 0x30, STRING = 0x04, RESPONSE = 0xa2, TRAP_V1 = 0xa4, TRAP_V2 = 0xa7 };
    bool is_sequence = fog_cursor_u8(&message) == SEQUENCE;
    uint8_t length = fog_cursor_u8(&message);
    fog_cursor_take(&message, (length & 0x80 ? length & 0x7f : 0) + 3);
    if (!is_sequence || fog_cursor_u8(&message) != STRING) {
        return false;
    }
    uint8_t size = fog_cursor_u8(&message);
    const uint8_t *community = fog_cursor_take(&message, size);
    uint8_t type = fog_cursor_u8(&message);
    if (message.overrun) {
        return false;
    }
    content->service = FOG_SERVICE_SNMP;
    if (type == RESPONSE) {
        content->marks = FOG_MARK_ACCEPTANCE;
    } else if (type != TRAP_V1 && type != TRAP_V2) {
        content->password = fog_digest(community, size, 0);
    }
    return true;
}

/* FTP, SMTP, POP3 and Redis, which are known by their first words on any port. */
static bool read_words(struct fog_content *content, struct fog_cursor message)
{
    if (fog_starts_with(message, "PASS ") || fog_starts_with(message, "AUTH PLAIN ") ||
        (content->lead == '*' && has_at(message, 2, "\r\n$4\r\nAUTH"))) {
        content->password = fog_digest(message.next, message.left, 0);
    } else if (fog_starts_with(message, "530 ") || fog_starts_with(message, "535 ") ||
               fog_starts_with(message, "-WRONGPASS") || fog_starts_with(message, "-ERR invalid password") ||
               fog_starts_with(message, "-ERR [AUTH]")) {
        content->marks = FOG_MARK_REFUSAL;
    } else if (fog_starts_with(message, "230") || fog_starts_with(message, "235 ")) {
        content->marks = FOG_MARK_ACCEPTANCE;
    }
    return content->password || content->marks;
}

/* Refusals that are too short or too free in form to be trusted away from their service's port. */
static bool is_refusal(uint8_t service, struct fog_cursor message)
{
    switch (service) {
    case FOG_SERVICE_TELNET:
        return contains(message, "ncorrect") || contains(message, "ogin failed") || contains(message, "ogin invalid") ||
               contains(message, "ication failed") || contains(message, "ccess denied") ||
               contains(message, "ad password") || contains(message, "nvalid password");
    case FOG_SERVICE_MAIL:
        return contains(message, " NO [AUTHENTICATIONFAILED]") || contains(message, " NO LOGIN");
    case FOG_SERVICE_DATABASE: /* MySQL's error 1045, and PostgreSQL's 28P01. */
        return has_at(message, 4, "\xff\x15\x04") || (message.next[0] == 'E' && contains(message, "C28P01"));
    case FOG_SERVICE_FILES: /* STATUS_LOGON_FAILURE in SMB 2 and SMB 1. */
        return (has_at(message, 4, "\xfeSMB") && message.left >= 16 && !memcmp(message.next + 12, "\x6d\0\0\xc0", 4)) ||
               (has_at(message, 4, "\xffSMB") && message.left >= 13 && !memcmp(message.next + 9, "\x6d\0\0\xc0", 4));
    case FOG_SERVICE_DESKTOP: /* VNC's security result. */
        return message.left >= 4 && !memcmp(message.next, "\0\0\0\1", 4) &&
               (message.left == 4 || contains(message, "uthentication") || contains(message, "assword"));
    default:
        return false;
    }
}

static uint8_t service_of_greeting(struct fog_cursor message)
{
    enum { IAC = 0xff, WILL = 0xfb, DONT = 0xfe, LAST_COMMON_OPTION = 39 };
    if (fog_starts_with(message, "SSH-")) {
        return FOG_SERVICE_SSH;
    }
    if (fog_starts_with(message, "RFB 00")) {
        return FOG_SERVICE_DESKTOP;
    }
    const uint8_t *bytes = message.next;
    bool negotiates = message.left >= 6 && bytes[0] == IAC && bytes[1] >= WILL && bytes[1] <= DONT &&
                      bytes[2] <= LAST_COMMON_OPTION && bytes[3] == IAC;
    return negotiates ? FOG_SERVICE_TELNET : FOG_SERVICE_OTHER;
}

bool fog_content_read_login(struct fog_packet *packet, struct fog_cursor payload)
{
    enum { MQTT_CONNECT = 0x10, MQTT_CONNACK = 0x20 };
    struct fog_content *content = &packet->content;
    uint8_t from = fog_service_of_port[packet->tuple.port[FOG_SOURCE]];
    if (packet->kind != FOG_PACKET_TCP) {
        uint8_t to = fog_service_of_port[packet->tuple.port[FOG_DESTINATION]];
        return (from == FOG_SERVICE_SNMP || to == FOG_SERVICE_SNMP) && read_snmp(content, payload);
    }
    content->service = service_of_greeting(payload);
    if (content->service || packet->payload > LONGEST_MESSAGE) {
        return content->service;
    }
    if (is_refusal(fog_starts_with(payload, "\r\nLogin ") || fog_starts_with(payload, "Login ") ? FOG_SERVICE_TELNET
                                                                                                : from,
                   payload)) {
        content->marks = FOG_MARK_REFUSAL;
        return true;
    }
    return (content->lead == MQTT_CONNECT && read_mqtt_connect(content, payload)) ||
           (content->lead == MQTT_CONNACK && read_mqtt_connack(content, payload)) || read_words(content, payload);
}
