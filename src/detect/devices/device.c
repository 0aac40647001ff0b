#include "detect/devices/device.h"

#include <stdio.h>

#include "base/embedded.h"
#include "traffic/service.h"

/* Sorted lines of one width: six hexadecimal digits, then the name padded with blanks.  See cmake/vendors.sh. */
extern const struct fog_embedded_file fog_vendor_list[];
enum { PREFIX_DIGITS = 6, VENDOR_LINE = PREFIX_DIGITS + FOG_VENDOR_TEXT };

const struct fog_address *fog_device_address(const struct fog_device *device)
{
    for (size_t i = 0; i < device->n_addresses; i++) {
        if (fog_address_is_v4(&device->addresses[i])) {
            return &device->addresses[i];
        }
    }
    return device->addresses;
}

const char *fog_device_role(const struct fog_device *device)
{
    static const struct {
        enum fog_service service;
        const char *role;
    } roles[] = {
        {FOG_SERVICE_DNS, "resolver"},
        {FOG_SERVICE_MQTT, "broker"},
        {FOG_SERVICE_RTSP, "camera"},
        {FOG_SERVICE_INDUSTRIAL, "controller"},
    };
    if (device->is_router) {
        return "router";
    }
    for (size_t i = 0; i < FOG_COUNT(roles); i++) {
        if (device->serves >> roles[i].service & 1) {
            return roles[i].role;
        }
    }
    return device->serves & ~(1U << FOG_SERVICE_DISCOVERY) ? "server" : "client";
}

static int by_prefix(const void *prefix, const void *line)
{
    return memcmp(prefix, line, PREFIX_DIGITS);
}

const char *fog_vendor_of(const struct fog_mac *mac, char text[FOG_VENDOR_TEXT])
{
    char prefix[PREFIX_DIGITS + 1];
    snprintf(prefix, sizeof prefix, "%02X%02X%02X", mac->bytes[0], mac->bytes[1], mac->bytes[2]);
    size_t n_lines = (size_t)(fog_vendor_list->end - fog_vendor_list->start) / VENDOR_LINE;
    const char *line = bsearch(prefix, fog_vendor_list->start, n_lines, VENDOR_LINE, by_prefix);
    if (!line || !fog_mac_is_known(mac)) {
        return NULL;
    }
    int length = FOG_VENDOR_TEXT - 1;
    while (length && line[PREFIX_DIGITS + length - 1] == ' ') {
        length--;
    }
    snprintf(text, FOG_VENDOR_TEXT, "%.*s", length, line + PREFIX_DIGITS);
    return text;
}

void fog_vendors_put_away(void)
{
    fog_embedded_put_away(fog_vendor_list);
}
