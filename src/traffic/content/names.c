/* What ties names to addresses: the answers of DNS, the announcements of mDNS (RFC 6762), and DHCP (RFC 2131). */
#include "base/memory.h"
#include "traffic/content/content.h"

enum {
    DNS_HEADER = 12,
    POINTER = 0xc0,
    TYPE_A = 1,
    TYPE_AAAA = 28,
    MOST_RECORDS = 32,
};

static void skip_name(struct fog_cursor *message)
{
    uint8_t size;
    while ((size = fog_cursor_u8(message)) != 0 && size < POINTER) {
        fog_cursor_take(message, size);
    }
    fog_cursor_take(message, size != 0);
}

/* Consumes a record, and returns whether it gave an address. */
static bool read_record(struct fog_cursor *message, struct fog_address *address)
{
    skip_name(message);
    uint16_t type = fog_cursor_be16(message);
    fog_cursor_take(message, 6);
    uint16_t size = fog_cursor_be16(message);
    if (type == TYPE_A && size == 4) {
        *address = fog_address_v4(fog_cursor_be32(message));
    } else if (type == TYPE_AAAA && size == sizeof *address) {
        fog_cursor_copy(message, address, size);
    } else {
        fog_cursor_take(message, size);
        return false;
    }
    return !message->overrun;
}

void fog_content_read_answers(struct fog_dns *dns, struct fog_cursor records, unsigned count)
{
    size_t kept = 0;
    for (count = FOG_MIN(count, MOST_RECORDS); count && records.left && kept < FOG_COUNT(dns->networks); count--) {
        struct fog_address address;
        if (read_record(&records, &address)) {
            uint32_t network = fog_network_digest(&address);
            if (!kept || network != dns->networks[kept - 1]) {
                dns->networks[kept++] = network;
            }
        }
    }
}

/* Cuts it short at a dot or a NUL, and keeps printable ASCII only. */
static void set_name(struct fog_packet *packet, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; bytes && i < FOG_MIN(size, FOG_NAME_TEXT - 1) && bytes[i] && bytes[i] != '.'; i++) {
        packet->naming.name[i] = (char)(bytes[i] >= ' ' && bytes[i] <= '~' ? bytes[i] : '?');
    }
}

static void set_name_to_first_label(struct fog_packet *packet, struct fog_cursor message, struct fog_cursor name)
{
    if (name.next[0] >= POINTER) {
        fog_cursor_take(&message, fog_cursor_be16(&name) & 0x3fff);
        name = message;
    }
    uint8_t size = fog_cursor_u8(&name);
    set_name(packet, fog_cursor_take(&name, size), size < POINTER ? size : 0);
}

/* A host's own name is that of the record with its own address. */
static bool read_mdns(struct fog_packet *packet, struct fog_cursor message)
{
    struct fog_cursor rest = message;
    fog_cursor_take(&rest, 2);
    bool is_response = fog_cursor_be16(&rest) >> 15, has_questions = fog_cursor_be16(&rest);
    fog_cursor_take(&rest, DNS_HEADER - 6);
    for (int i = 0; is_response && !has_questions && i < MOST_RECORDS && rest.left; i++) {
        struct fog_cursor name = rest;
        struct fog_address address;
        if (read_record(&rest, &address) && fog_address_equal(&address, &packet->tuple.address[FOG_SOURCE])) {
            packet->naming.address = address;
            set_name_to_first_label(packet, message, name);
            return true;
        }
    }
    return false;
}

static bool read_dhcp(struct fog_packet *packet, struct fog_cursor message)
{
    enum { REQUEST_ON_ETHERNET = 0x0101, REPLY_ON_ETHERNET = 0x0201, COOKIE = 0x63825363 };
    enum { PAD = 0, HOST_NAME = 12, MESSAGE_TYPE = 53, END = 255, ACKNOWLEDGEMENT = 5 };
    uint16_t kind = fog_cursor_be16(&message);
    fog_cursor_take(&message, 14);
    uint32_t leased = fog_cursor_be32(&message);
    fog_cursor_take(&message, 8);
    struct fog_mac mac;
    fog_cursor_copy(&message, &mac, sizeof mac);
    fog_cursor_take(&message, 202);
    if ((kind != REQUEST_ON_ETHERNET && kind != REPLY_ON_ETHERNET) || fog_cursor_be32(&message) != COOKIE) {
        return false;
    }
    packet->naming.mac = mac;
    for (uint8_t code; message.left && (code = fog_cursor_u8(&message)) != END;) {
        uint8_t size = code == PAD ? 0 : fog_cursor_u8(&message);
        const uint8_t *value = fog_cursor_take(&message, size);
        if (code == HOST_NAME && !packet->naming.name[0]) {
            set_name(packet, value, size);
        } else if (code == MESSAGE_TYPE && value && size && *value == ACKNOWLEDGEMENT && leased) {
            packet->naming.address = fog_address_v4(leased);
        }
    }
    return true;
}

bool fog_content_read_naming(struct fog_packet *packet, struct fog_cursor payload)
{
    enum { DHCP_SERVER = 67, DHCP_CLIENT = 68, MDNS = 5353 };
    uint16_t port = packet->tuple.port[FOG_SOURCE];
    bool names = port == MDNS ? read_mdns(packet, payload)
                              : (port == DHCP_SERVER || port == DHCP_CLIENT) && read_dhcp(packet, payload);
    packet->kind = names ? FOG_PACKET_NAMING : packet->kind;
    return names;
}
