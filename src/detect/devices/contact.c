#include "detect/devices/contact.h"

#include "traffic/protocol.h"

/* A device may have looked an address up before the sensor began to listen. */
#define LOOKUPS_IN_VIEW (10 * FOG_MINUTE)

uint32_t fog_use_of(const struct fog_flow *flow, unsigned side, bool is_local)
{
    uint16_t port = fog_protocol_has_ports(flow->tuple.protocol) ? flow->tuple.port[FOG_SERVER] : 0;
    port = fog_port_is_ephemeral(port) && !fog_port_is_service(port) ? FOG_HIGH_PORTS : port;
    return FOG_USE_ANY | (side == FOG_SERVER ? FOG_USE_SERVED : 0) | (is_local ? FOG_USE_LOCAL : 0) |
           flow->tuple.protocol << 16 | port;
}

void fog_use_describe(uint32_t use, struct fog_buffer *out)
{
    char protocol[FOG_PROTOCOL_TEXT];
    uint16_t port = (uint16_t)use;
    fog_buffer_add_text(out, fog_protocol_text(fog_use_protocol(use), protocol));
    if (port == FOG_HIGH_PORTS) {
        fog_buffer_add_text(out, " on high ports");
    } else if (fog_protocol_has_ports(fog_use_protocol(use))) {
        fog_buffer_add_char(out, ' ');
        fog_service_describe_port(port, fog_use_service(use), out);
    }
}

bool fog_contact_is_unlooked(const struct fog_contact *contact)
{
    const struct fog_device *device = contact->device;
    return !contact->domain && !(contact->use & FOG_USE_LOCAL) && device && device->first_lookup &&
           contact->began - device->first_lookup > LOOKUPS_IN_VIEW;
}

void fog_contact_describe_peer(const struct fog_contact *contact, const char *domain, struct fog_buffer *out)
{
    char address[FOG_ADDRESS_TEXT];
    const char *name = contact->neighbour && contact->neighbour->name[0] ? contact->neighbour->name : domain;
    fog_buffer_add_text(out, fog_address_text(&contact->flow->tuple.address[!contact->side], address));
    if (name) {
        fog_buffer_printf(out, " (\"%s\")", name);
    }
}
