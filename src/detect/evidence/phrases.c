#include "detect/evidence/phrases.h"

#include <string.h>

#include "base/memory.h"

/* clang-format off */
#define IN(rows, feature, unit, words) {feature, words, FOG_UNIT_##unit, rows}
#define ANY(feature, unit, words) IN(NULL, feature, unit, words)
#define BOTH_WAYS(feature, unit, words) \
    ANY(feature "_toserver", unit, words " from the client"), ANY(feature "_toclient", unit, words " from the server")

static const struct fog_feature_phrase phrases[] = {
    /* Meanings that hold in one sort of row come first. */
    IN("ports", "ports", TALLY, "ports tried"),
    IN("ports", "refused_share", SHARE, "attempts that were refused"),
    IN("hosts", "refused_share", SHARE, "attempts that were refused"),
    IN("hosts", "private_share", SHARE, "attempts aimed at local addresses"),
    IN("logins", "refused_share", SHARE, "logins that were refused"),
    IN("logins", "flow_rate", PLAIN, "connections a second"),
    IN("logins", "size_change", SHARE, "change in what was sent from one session to the next"),
    IN("logins", "reply_size_change", SHARE, "change in what was received from one session to the next"),

    /* Any scope. */
    ANY("span", SECONDS, "time that the activity lasted"),
    ANY("proto", PLAIN, "protocol"),
    ANY("service", PLAIN, "service"),
    ANY("payload_per_packet", BYTES, "data in a packet"),
    ANY("packet_rate", PLAIN, "packets a second"),
    ANY("stray_share", SHARE, "failed traffic that belonged to no connection"),
    ANY("bare_share", SHARE, "failed traffic opened without TCP options, as tools do"),
    ANY("familiar_share", SHARE, "failed attempts on a service that had served this client before"),

    /* Scans. */
    ANY("probes", TALLY, "attempts that led nowhere"),
    ANY("probe_share", SHARE, "share of its flows that led nowhere"),
    ANY("failed_share", SHARE, "attempts that were refused or unanswered"),
    ANY("in_order_share", SHARE, "attempts made in numerical order"),
    ANY("same_size_share", SHARE, "attempts of the same size as the one before"),
    ANY("packets_per_probe", PLAIN, "packets in an attempt"),
    ANY("port_rate", PLAIN, "new ports a second"),
    ANY("probes_per_port", PLAIN, "attempts on each port"),
    ANY("tcp_share", SHARE, "attempts over TCP"),
    ANY("udp_share", SHARE, "attempts over UDP"),
    ANY("service_port_share", SHARE, "attempts on the ports of known services"),
    ANY("ephemeral_port_share", SHARE, "attempts on the high ports that clients use"),
    ANY("traceroute_port_share", SHARE, "attempts on traceroute's ports"),
    ANY("hosts", TALLY, "addresses tried"),
    ANY("host_rate", PLAIN, "new addresses a second"),
    ANY("probes_per_host", PLAIN, "attempts on each address"),
    ANY("hosts_per_subnet", PLAIN, "addresses tried in each subnet"),
    ANY("serving_host_share", SHARE, "addresses that it went on to use"),

    /* Load. */
    ANY("flows", TALLY, "new flows"),
    ANY("flow_rate", PLAIN, "new flows a second"),
    ANY("request_rate", PLAIN, "requests a second"),
    ANY("reply_per_request", BYTES, "data in an answer"),
    ANY("ports", TALLY, "ports that were hit"),
    ANY("flows_per_port", PLAIN, "flows to each port"),
    ANY("wasted_flows", TALLY, "flows that served no one"),
    ANY("wasted_flow_rate", PLAIN, "flows a second that served no one"),
    ANY("wasted_flow_share", SHARE, "share of flows that served no one"),
    ANY("wasted_packets", TALLY, "packets that served no one"),
    ANY("wasted_packet_rate", PLAIN, "packets a second that served no one"),
    ANY("packets_per_wasted_flow", PLAIN, "packets in a flow that served no one"),
    ANY("payload_per_wasted_packet", BYTES, "data in a packet that served no one"),
    ANY("half_open_share", SHARE, "failed traffic that left a handshake half open"),
    ANY("refused_share", SHARE, "failed traffic that was refused"),
    ANY("unsolicited_share", SHARE, "failed traffic that answered nobody's question"),
    ANY("echo_share", SHARE, "packets that were pings"),
    ANY("recognised_share", SHARE, "traffic in a recognised protocol"),
    ANY("web_share", SHARE, "traffic that was plain HTTP"),
    ANY("login_share", SHARE, "traffic in sessions with a login"),
    ANY("repeated_share", SHARE, "payloads identical to the one before"),
    ANY("same_lead_share", SHARE, "payloads that differed but began alike"),
    ANY("size_change", SHARE, "change in size from one request to the next"),
    ANY("reply_size_change", SHARE, "change in size from one answer to the next"),
    ANY("held", PLAIN, "connections open at once"),
    ANY("held_silent", PLAIN, "open connections in which one side had said nothing"),
    ANY("held_waiting", PLAIN, "open connections in which the client spoke last"),
    ANY("held_stalled", PLAIN, "open connections whose client took no more data"),
    ANY("silent_share", SHARE, "share of open connections in which one side had said nothing"),
    ANY("waiting_share", SHARE, "share of open connections in which the client spoke last"),
    ANY("held_seconds", SECONDS, "age of the open connections"),
    ANY("sources", TALLY, "source addresses"),
    ANY("sources_per_subnet", PLAIN, "sources in each subnet"),
    ANY("sources_per_range", PLAIN, "sources in each large network"),
    ANY("private_share", SHARE, "flows from local addresses"),
    ANY("flow_rate_per_source", PLAIN, "new flows a second from each source"),
    ANY("packet_rate_per_source", PLAIN, "packets a second from each source"),
    ANY("request_rate_per_source", PLAIN, "requests a second from each source"),
    ANY("held_per_source", PLAIN, "open connections for each source"),

    /* Logins. */
    ANY("offers", TALLY, "logins offered"),
    ANY("passwords", TALLY, "different logins"),
    ANY("password_rate", PLAIN, "different logins a second"),
    ANY("passwords_per_source", PLAIN, "different logins from each source"),
    ANY("offers_per_password", PLAIN, "times that each login was offered"),
    ANY("accepted_share", SHARE, "logins that were accepted"),
    ANY("refusals", TALLY, "refused logins"),
    ANY("unredeemed_refusals", TALLY, "refused logins that no success made up for"),
    ANY("unredeemed_refusal_rate", PLAIN, "refused logins a second that no success made up for"),
    ANY("sessions", TALLY, "finished sessions"),
    ANY("same_replies", TALLY, "answers of the same size as the one before"),
    ANY("readable_share", SHARE, "sessions whose content was captured"),
    ANY("session_seconds", SECONDS, "length of a session"),
    ANY("session_turns", PLAIN, "requests in a session"),
    ANY("session_same_replies", PLAIN, "answers in a session of the same size as the one before"),
    ANY("session_sent", BYTES, "data sent in a session"),
    ANY("session_received", BYTES, "data received in a session"),
    ANY("session_last_reply", BYTES, "size of a session's last answer"),

    /* Tunnels. */
    ANY("names", TALLY, "different names looked up"),
    ANY("name_rate", PLAIN, "new names a second"),
    ANY("new_characters", TALLY, "characters in new names"),
    ANY("new_character_rate", PLAIN, "characters a second in new names"),
    ANY("lookups_per_name", PLAIN, "look-ups of each name"),
    ANY("name_length", PLAIN, "characters in a name, before its domain"),
    ANY("longest_label", PLAIN, "characters in a name's longest part"),
    ANY("digit_share", SHARE, "share of digits in the names"),
    ANY("vowel_share", SHARE, "share of vowels in the names"),
    ANY("digit_switch_share", SHARE, "places where a name switches between letters and digits"),
    ANY("data_type_share", SHARE, "look-ups for records that can carry data, such as TXT"),
    ANY("pointer_type_share", SHARE, "reverse look-ups"),
    ANY("no_such_name_share", SHARE, "answers that there is no such name"),
    ANY("answer_size", BYTES, "size of an answer"),
    ANY("packets", TALLY, "pings"),
    ANY("sizes", TALLY, "different sizes of ping"),
    ANY("packets_per_size", PLAIN, "pings of each size"),
    ANY("resized_share", SHARE, "pings of another size than the one before"),
    ANY("filler_share", SHARE, "pings that held only filler"),
    ANY("altered_reply_share", SHARE, "replies that did not echo what was sent"),
    ANY("reply_share", SHARE, "pings that were replies"),

    /* Flows, and their names in the KDD tables. */
    ANY("dest_port", PORT, "destination port"),
    ANY("conn_state", PLAIN, "state of the connection"),
    ANY("duration", SECONDS, "length of the flow"),
    ANY("pkts_per_second", PLAIN, "packets a second"),
    ANY("bytes_per_second", BYTES, "traffic a second"),
    BOTH_WAYS("pkts", PLAIN, "packets"),
    BOTH_WAYS("bytes", BYTES, "traffic"),
    BOTH_WAYS("payload", BYTES, "data"),
    BOTH_WAYS("size_min", BYTES, "smallest packet"),
    BOTH_WAYS("size_max", BYTES, "largest packet"),
    BOTH_WAYS("size_mean", BYTES, "mean size of a packet"),
    BOTH_WAYS("size_std", BYTES, "spread in the size of packets"),
    BOTH_WAYS("fin", FLAG, "a FIN"),
    BOTH_WAYS("syn", FLAG, "a SYN"),
    BOTH_WAYS("rst", FLAG, "a reset"),
    BOTH_WAYS("psh", FLAG, "a PSH flag"),
    BOTH_WAYS("ack", FLAG, "an ACK"),
    BOTH_WAYS("urg", FLAG, "an URG flag"),
    ANY("gap_min", SECONDS, "shortest gap between packets"),
    ANY("gap_max", SECONDS, "longest gap between packets"),
    ANY("gap_mean", SECONDS, "mean gap between packets"),
    ANY("gap_std", SECONDS, "spread in the gaps between packets"),
    ANY("requests", PLAIN, "requests in the flow"),
    ANY("same_size_replies", PLAIN, "answers of the same size as the one before"),
    ANY("to_group", FLAG, "sent to a broadcast or multicast address"),
    ANY("unreachable", FLAG, "answered by an ICMP error"),
    ANY("recent_to_host", PLAIN, "recent flows to the same host"),
    ANY("recent_to_service", PLAIN, "recent flows to the same service"),
    ANY("recent_from_client", PLAIN, "recent flows from the same client"),
    ANY("protocol_type", PLAIN, "protocol"),
    ANY("flag", PLAIN, "state of the connection"),
    ANY("src_bytes", BYTES, "data from the client"),
    ANY("dst_bytes", BYTES, "data from the server"),
    ANY("count", PLAIN, "recent flows to the same host"),
    ANY("srv_count", PLAIN, "recent flows to the same service"),
};
/* clang-format on */

const struct fog_feature_phrase *fog_feature_phrase(const char *rows, const char *feature)
{
    for (const struct fog_feature_phrase *phrase = phrases; phrase < phrases + FOG_COUNT(phrases); phrase++) {
        if (strcmp(phrase->feature, feature) == 0 && (!phrase->rows || strcmp(phrase->rows, rows) == 0)) {
            return phrase;
        }
    }
    return NULL;
}
