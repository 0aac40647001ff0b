#include "detect/dialect/quantities.h"

#include "base/memory.h"
#include "traffic/flow/outcome.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

enum { ETHERNET_HEADER = 14, VLAN_TAG = 4, LEAST_FRAME = 60, MOST_KDD_COUNT = 511 };
enum { LEAST, MOST, MEAN, DEVIATION }; /* The columns of a spread. */

/* KDD's services by protocol and port, where ICMP's "port" is its type.  Others are "other" or "private". */
/* clang-format off */
#define KDD_SERVICES(X) \
    X(TCP, 20, "ftp_data") X(TCP, 21, "ftp") X(TCP, 22, "ssh") X(TCP, 23, "telnet") X(TCP, 25, "smtp") \
    X(TCP, 37, "time") X(TCP, 53, "domain") X(TCP, 79, "finger") X(TCP, 80, "http") X(TCP, 110, "pop_3") \
    X(TCP, 111, "sunrpc") X(TCP, 113, "auth") X(TCP, 139, "netbios_ssn") X(TCP, 143, "imap4") X(TCP, 179, "bgp") \
    X(TCP, 389, "ldap") X(TCP, 443, "http_443") X(TCP, 6000, "X11") X(TCP, 6667, "IRC") X(UDP, 53, "domain_u") \
    X(UDP, 69, "tftp_u") X(UDP, 123, "ntp_u") X(ICMP, 0, "ecr_i") X(ICMP, 3, "urp_i") X(ICMP, 8, "eco_i")
/* clang-format on */
#define NAME(protocol, port, name) name,
#define PLACE(protocol, port, name) IPPROTO_##protocol << 16 | (port),

static const char *const kdd_services[] = {"other", "private", KDD_SERVICES(NAME) NULL};

static double kdd_service(const struct fog_tuple *tuple)
{
    static const uint32_t places[] = {KDD_SERVICES(PLACE)};
    uint32_t port = tuple->port[tuple->protocol == IPPROTO_ICMP ? FOG_CLIENT : FOG_SERVER];
    for (size_t i = 0; i < FOG_COUNT(places); i++) {
        if (places[i] == (tuple->protocol << 16 | port)) {
            return (double)(i + 2);
        }
    }
    return fog_port_is_ephemeral(port);
}

static const char *const zeek_services[] = {"http", "ssl", "dns", "ftp", "ssh", "smtp", "dhcp", "snmp", "smb", NULL};

/* Zeek names a service by its content, so a flow that carried none has none. */
static double zeek_service(const struct fog_flow *flow)
{
    uint16_t port = flow->tuple.port[FOG_SERVER];
    const bool is[] = {flow->service == FOG_SERVICE_HTTP,
                       flow->service == FOG_SERVICE_TLS,
                       flow->service == FOG_SERVICE_DNS || port == 137 || port == 5353 || port == 5355,
                       flow->service == FOG_SERVICE_FTP,
                       flow->service == FOG_SERVICE_SSH,
                       port == 25,
                       port == 67 || port == 68,
                       flow->service == FOG_SERVICE_SNMP,
                       port == 139 || port == 445};
    for (size_t i = 0; flow->payload[FOG_CLIENT] + flow->payload[FOG_SERVER] && i < FOG_COUNT(is); i++) {
        if (is[i]) {
            return (double)i;
        }
    }
    return NAN;
}

enum { INT, REQ, ACC, CON, FIN, RST, ECO };
static const char *const argus_states[] = {"INT", "REQ", "ACC", "CON", "FIN", "RST", "ECO", NULL};

static double argus_state(const struct fog_flow *flow)
{
    const uint8_t *flags = flow->tcp_flags;
    if (flow->tuple.protocol != IPPROTO_TCP) {
        return fog_tuple_is_echo(&flow->tuple)                          ? ECO
               : flow->packets[FOG_CLIENT] && flow->packets[FOG_SERVER] ? CON
                                                                        : INT;
    }
    if (!fog_flow_has_state(flow)) {
        return NAN;
    }
    if (fog_flow_is_closed(flow)) {
        return flags[FOG_CLIENT] & flags[FOG_SERVER] & FOG_FIN ? FIN : RST;
    }
    if ((flags[FOG_CLIENT] | flags[FOG_SERVER]) & FOG_FIN) {
        return FIN;
    }
    return flags[FOG_CLIENT] != FOG_SYN ? CON : flags[FOG_SERVER] & FOG_SYN ? ACC : REQ;
}

/* These datasets write 0 where there is nothing to divide by. */
static double per(double amount, double count)
{
    return count > 0 ? amount / count : 0;
}

static double link_header(const struct fog_flow *flow)
{
    int n_tags = !!flow->tuple.vlan[0] + !!flow->tuple.vlan[1];
    return flow->lacks & FOG_LACKS_FRAMES ? 0 : ETHERNET_HEADER + VLAN_TAG * n_tags;
}

/* All that Ethernet added to a side's short frames.  It shows only where all of them are short. */
static double padding(const struct fog_flow *flow, unsigned side)
{
    bool is_tcp = flow->tuple.protocol == IPPROTO_TCP;
    double packets = (double)flow->packets[side];
    if (flow->lacks & FOG_LACKS_FRAMES || flow->bytes[side] != LEAST_FRAME * flow->packets[side]) {
        return 0;
    }
    bool has_option = flow->tcp_flags[side] & FOG_SYN && !(flow->signs & FOG_SIGN_BARE);
    double headers = link_header(flow) + 20 + (is_tcp ? 20 + 4 * has_option : 8);
    return fmax(packets * (LEAST_FRAME - headers) - (double)flow->payload[side], 0);
}

static void derive_side(const struct fog_flow *flow, unsigned side, double *values)
{
    double packets = (double)flow->packets[side], duration = values[FOG_FEATURE_DURATION], padded = padding(flow, side);
    double added = link_header(flow) + per(padded, packets), gaps = fmax(packets - 1, 0);
    values[FOG_IP_BYTES + side] = fmax((double)flow->bytes[side] - added * packets, 0);
    double mean_size = per(values[FOG_IP_BYTES + side], packets);
    values[FOG_MEAN_IP_SIZE + side] = round(mean_size);
    values[FOG_LEAST_IP_SIZE] = fmin(values[FOG_LEAST_IP_SIZE], values[FOG_FEATURE_SIZES + 4 * side + LEAST] - added);
    values[FOG_MOST_IP_SIZE] = fmax(values[FOG_MOST_IP_SIZE], values[FOG_FEATURE_SIZES + 4 * side + MOST] - added);

    values[FOG_ARGUS_SIDE_RATE + side] = per(gaps, duration);
    values[FOG_ARGUS_LOAD + side] = per(8 * mean_size * gaps, duration);

    values[FOG_CIC_PAYLOAD + side] = (double)flow->payload[side] + padded;
    values[FOG_CIC_MEAN_PAYLOAD + side] = per(values[FOG_CIC_PAYLOAD + side], packets);
    values[FOG_CIC_SIDE_RATE + side] = per(packets, duration);
}

static void derive_flags(const struct fog_flow *flow, double *values)
{
    /* A flow does not keep the ACK of a reset, which every refusal has. */
    bool is_refused = flow->tuple.protocol == IPPROTO_TCP && fog_flow_conn_state(flow) == FOG_STATE_REJ;
    unsigned client = flow->tcp_flags[FOG_CLIENT], server = flow->tcp_flags[FOG_SERVER] | (is_refused ? FOG_ACK : 0);
    bool is_known = fog_flow_has_state(flow);
    values[FOG_SIDE_FLAGS + FOG_CLIENT] = is_known ? (double)client : NAN;
    values[FOG_SIDE_FLAGS + FOG_SERVER] = is_known ? (double)server : NAN;
    values[FOG_ALL_FLAGS] = is_known ? (double)(client | server) : NAN;
}

static void derive_cic(double *values)
{
    double duration = values[FOG_FEATURE_DURATION], gaps = values[FOG_ALL_PACKETS] - 1;
    values[FOG_CIC_DURATION] = round(duration * 1e6);
    for (int i = LEAST; i <= DEVIATION; i++) {
        values[FOG_CIC_GAPS + i] = gaps ? values[FOG_FEATURE_GAPS + i] * 1e6 : 0;
    }
    values[FOG_CIC_GAPS + DEVIATION] *= sqrt(per(gaps, gaps - 1)); /* It is that of a sample. */
    values[FOG_CIC_PAYLOAD_RATE] =
        duration > 0 ? (values[FOG_CIC_PAYLOAD] + values[FOG_CIC_PAYLOAD + 1]) / duration : NAN;
    values[FOG_CIC_DOWN_UP] =
        floor(per(values[FOG_FEATURE_PACKETS + FOG_SERVER], values[FOG_FEATURE_PACKETS + FOG_CLIENT]));
}

void fog_quantities_derive(const struct fog_flow *flow, double values[FOG_N_QUANTITIES])
{
    const struct fog_tuple *tuple = &flow->tuple;
    values[FOG_PROTOCOL_NUMBER] = tuple->protocol;
    values[FOG_PLAIN_PROTOCOL] = fog_protocol_plain_code(tuple->protocol);
    values[FOG_IS_LAND] = fog_address_equal(&tuple->address[0], &tuple->address[1]) && tuple->port[0] == tuple->port[1];
    values[FOG_ALL_PACKETS] = values[FOG_FEATURE_PACKETS] + values[FOG_FEATURE_PACKETS + 1];
    values[FOG_ALL_BYTES] = values[FOG_FEATURE_BYTES] + values[FOG_FEATURE_BYTES + 1];
    values[FOG_LEAST_IP_SIZE] = values[FOG_MOST_IP_SIZE] = NAN;
    derive_side(flow, FOG_CLIENT, values);
    derive_side(flow, FOG_SERVER, values);
    derive_flags(flow, values);
    derive_cic(values);

    values[FOG_KDD_DURATION] = floor(values[FOG_FEATURE_DURATION]);
    values[FOG_KDD_SERVICE] = kdd_service(tuple);
    values[FOG_KDD_COUNT] = fmin(values[FOG_FEATURE_TO_HOST], MOST_KDD_COUNT);
    values[FOG_KDD_SERVICE_COUNT] = fmin(values[FOG_FEATURE_TO_SERVICE], MOST_KDD_COUNT);
    values[FOG_ZEEK_SERVICE] = zeek_service(flow);
    values[FOG_ARGUS_STATE] = argus_state(flow);
    values[FOG_ARGUS_RATE] = per(values[FOG_ALL_PACKETS] - 1, values[FOG_FEATURE_DURATION]);
}

const char *const *fog_quantity_categories(unsigned quantity)
{
    switch (quantity) {
    case FOG_PLAIN_PROTOCOL:
        return fog_protocol_names;
    case FOG_KDD_SERVICE:
        return kdd_services;
    case FOG_ZEEK_SERVICE:
        return zeek_services;
    case FOG_ARGUS_STATE:
        return argus_states;
    default:
        return quantity < FOG_FLOW_FEATURES ? fog_flow_features[quantity].categories : NULL;
    }
}

#define PAIR(quantity, feature) [quantity] = (feature), [(quantity) + 1] = (feature)

const char *fog_quantity_doubt(unsigned quantity, unsigned lacks)
{
    /* The feature that each is as doubtful as.  The others are as sure as the protocol. */
    static const uint8_t basis[FOG_N_QUANTITIES] = {
        [FOG_ALL_PACKETS] = FOG_FEATURE_PACKETS,         [FOG_ALL_BYTES] = FOG_FEATURE_BYTES,
        PAIR(FOG_IP_BYTES, FOG_FEATURE_PACKETS),         PAIR(FOG_MEAN_IP_SIZE, FOG_FEATURE_PACKETS),
        PAIR(FOG_LEAST_IP_SIZE, FOG_FEATURE_SIZES),      [FOG_ALL_FLAGS] = FOG_FEATURE_FLAGS,
        PAIR(FOG_SIDE_FLAGS, FOG_FEATURE_FLAGS),         [FOG_KDD_DURATION] = FOG_FEATURE_DURATION,
        [FOG_KDD_COUNT] = FOG_FEATURE_TO_HOST,           [FOG_KDD_SERVICE_COUNT] = FOG_FEATURE_TO_SERVICE,
        [FOG_ARGUS_STATE] = FOG_FEATURE_STATE,           [FOG_ARGUS_RATE] = FOG_FEATURE_DURATION,
        PAIR(FOG_ARGUS_SIDE_RATE, FOG_FEATURE_DURATION), PAIR(FOG_ARGUS_LOAD, FOG_FEATURE_DURATION),
        [FOG_CIC_DURATION] = FOG_FEATURE_DURATION,       PAIR(FOG_CIC_GAPS, FOG_FEATURE_GAPS),
        [FOG_CIC_GAPS + MEAN] = FOG_FEATURE_DURATION,    [FOG_CIC_GAPS + DEVIATION] = FOG_FEATURE_GAPS,
        PAIR(FOG_CIC_PAYLOAD, FOG_FEATURE_PAYLOAD),      PAIR(FOG_CIC_MEAN_PAYLOAD, FOG_FEATURE_PAYLOAD),
        PAIR(FOG_CIC_SIDE_RATE, FOG_FEATURE_DURATION),   [FOG_CIC_PAYLOAD_RATE] = FOG_FEATURE_PAYLOAD,
        [FOG_CIC_DOWN_UP] = FOG_FEATURE_PACKETS,
    };
    const char *doubt = fog_flow_feature_doubt(quantity < FOG_FLOW_FEATURES ? quantity : basis[quantity], lacks);
    if (!doubt && quantity == FOG_KDD_SERVICE_COUNT) {
        return "is approximated by protocol and port, where KDD goes by named service";
    }
    return doubt;
}
