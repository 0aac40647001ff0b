/* Kinds of service, told by port or by content.  They are coarse, so that a model learns "a login service" and not
 * the port numbers of one test bed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum fog_service {
    FOG_SERVICE_OTHER,
    FOG_SERVICE_SSH, /* From here to FOG_SERVICE_DATABASE, every session starts with a login. */
    FOG_SERVICE_TELNET,
    FOG_SERVICE_FTP,
    FOG_SERVICE_DESKTOP,
    FOG_SERVICE_FILES,
    FOG_SERVICE_MAIL,
    FOG_SERVICE_DATABASE,
    FOG_SERVICE_HTTP,
    FOG_SERVICE_TLS,
    FOG_SERVICE_MQTT,
    FOG_SERVICE_COAP,
    FOG_SERVICE_RTSP,
    FOG_SERVICE_SIP,
    FOG_SERVICE_SNMP,
    FOG_SERVICE_INDUSTRIAL,
    FOG_SERVICE_DNS,
    FOG_SERVICE_NTP,
    FOG_SERVICE_DISCOVERY,
    FOG_SERVICE_VPN,
    FOG_SERVICE_LOGGING,
    FOG_N_SERVICES,
};

/* Ends with NULL. */
extern const char *const fog_service_names[];
extern const uint8_t fog_service_of_port[UINT16_MAX + 1];

/* Adds "port 23 (telnet)" or the like. */
void fog_service_describe_port(uint16_t port, enum fog_service service, struct fog_buffer *out);

/* Whether servers listen there, and clients seldom send from there. */
static inline bool fog_port_is_service(uint16_t port)
{
    return port < 1024 || fog_service_of_port[port] != FOG_SERVICE_OTHER;
}

/* Whether today's systems pick their clients' ports from there. */
static inline bool fog_port_is_ephemeral(uint16_t port)
{
    return port >= 32768;
}

/* The higher, the likelier that a server is behind the port. */
static inline int fog_port_rank(uint16_t port)
{
    return (port < 1024) + fog_port_is_service(port) + !fog_port_is_ephemeral(port);
}

static inline bool fog_service_has_logins(enum fog_service service)
{
    return service >= FOG_SERVICE_SSH && service <= FOG_SERVICE_DATABASE;
}

/* What every device does now and then, with whichever server it is given. */
static inline bool fog_service_is_housekeeping(enum fog_service service)
{
    return service == FOG_SERVICE_DNS || service == FOG_SERVICE_NTP || service == FOG_SERVICE_DISCOVERY;
}
