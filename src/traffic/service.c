#include "traffic/service.h"

#include <stddef.h>

const char *const fog_service_names[] = {
    [FOG_SERVICE_OTHER] = "other",
    [FOG_SERVICE_SSH] = "ssh",
    [FOG_SERVICE_TELNET] = "telnet",
    [FOG_SERVICE_FTP] = "ftp",
    [FOG_SERVICE_DESKTOP] = "desktop",
    [FOG_SERVICE_FILES] = "files",
    [FOG_SERVICE_MAIL] = "mail",
    [FOG_SERVICE_DATABASE] = "database",
    [FOG_SERVICE_HTTP] = "http",
    [FOG_SERVICE_TLS] = "tls",
    [FOG_SERVICE_MQTT] = "mqtt",
    [FOG_SERVICE_COAP] = "coap",
    [FOG_SERVICE_RTSP] = "rtsp",
    [FOG_SERVICE_SIP] = "sip",
    [FOG_SERVICE_SNMP] = "snmp",
    [FOG_SERVICE_INDUSTRIAL] = "industrial",
    [FOG_SERVICE_DNS] = "dns",
    [FOG_SERVICE_NTP] = "ntp",
    [FOG_SERVICE_DISCOVERY] = "discovery",
    [FOG_SERVICE_VPN] = "vpn",
    [FOG_SERVICE_LOGGING] = "logging",
    [FOG_N_SERVICES] = NULL,
};

void fog_service_describe_port(uint16_t port, enum fog_service service, struct fog_buffer *out)
{
    fog_buffer_printf(out, "port %u", port);
    if (service != FOG_SERVICE_OTHER) {
        fog_buffer_printf(out, " (%s)", fog_service_names[service]);
    }
}

#define IS(service) = FOG_SERVICE_##service

/* clang-format off */
const uint8_t fog_service_of_port[] = {
    [22] IS(SSH), [2222] IS(SSH),
    [23] IS(TELNET), [2323] IS(TELNET),
    [21] IS(FTP), [2121] IS(FTP),
    [3389] IS(DESKTOP), [5900] IS(DESKTOP), [5901] IS(DESKTOP), [5902] IS(DESKTOP),
    [139] IS(FILES), [445] IS(FILES), [548] IS(FILES), [873] IS(FILES), [2049] IS(FILES),
    [25] IS(MAIL), [110] IS(MAIL), [143] IS(MAIL), [587] IS(MAIL),
    [1433] IS(DATABASE), [1521] IS(DATABASE), [3306] IS(DATABASE), [5432] IS(DATABASE), [6379] IS(DATABASE),
    [11211] IS(DATABASE), [27017] IS(DATABASE),
    [80] IS(HTTP), [81] IS(HTTP), [3128] IS(HTTP), [7547] IS(HTTP), [8000] IS(HTTP), [8008] IS(HTTP), [8080] IS(HTTP),
    [8081] IS(HTTP), [8888] IS(HTTP),
    [443] IS(TLS), [465] IS(TLS), [853] IS(TLS), [993] IS(TLS), [995] IS(TLS), [5223] IS(TLS), [8443] IS(TLS),
    [1883] IS(MQTT), [8883] IS(MQTT), [5671] IS(MQTT), [5672] IS(MQTT),
    [5683] IS(COAP), [5684] IS(COAP),
    [554] IS(RTSP), [8554] IS(RTSP),
    [5060] IS(SIP), [5061] IS(SIP),
    [161] IS(SNMP), [162] IS(SNMP),
    [102] IS(INDUSTRIAL), [502] IS(INDUSTRIAL), [1911] IS(INDUSTRIAL), [2404] IS(INDUSTRIAL), [4712] IS(INDUSTRIAL),
    [4713] IS(INDUSTRIAL), [4840] IS(INDUSTRIAL), [5094] IS(INDUSTRIAL), [9600] IS(INDUSTRIAL), [20000] IS(INDUSTRIAL),
    [44818] IS(INDUSTRIAL), [47808] IS(INDUSTRIAL), [48898] IS(INDUSTRIAL),
    [53] IS(DNS),
    [123] IS(NTP),
    [67] IS(DISCOVERY), [68] IS(DISCOVERY), [137] IS(DISCOVERY), [138] IS(DISCOVERY), [546] IS(DISCOVERY),
    [547] IS(DISCOVERY), [1900] IS(DISCOVERY), [3702] IS(DISCOVERY), [5353] IS(DISCOVERY), [5355] IS(DISCOVERY),
    [500] IS(VPN), [1194] IS(VPN), [1701] IS(VPN), [3478] IS(VPN), [4500] IS(VPN), [5246] IS(VPN), [5247] IS(VPN),
    [51820] IS(VPN),
    [514] IS(LOGGING), [1700] IS(LOGGING), [2055] IS(LOGGING), [4739] IS(LOGGING), [6343] IS(LOGGING),
    [8125] IS(LOGGING),
};
/* clang-format on */
