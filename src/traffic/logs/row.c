#include "traffic/logs/row.h"

#include <ctype.h>
#include <math.h>

#include "traffic/flow/flow.h"
#include "traffic/logs/zeek_flags.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

#define BOTH_WAYS(name) name "_toserver", name "_toclient"

/* clang-format off */
const char *const fog_log_field_names[] = {
    [FOG_LOG_EVENT] = "event_type",
    [FOG_LOG_START] = "start,ts",
    [FOG_LOG_END] = "end",
    [FOG_LOG_DURATION] = "duration",
    [FOG_LOG_ADDRESS] = "src_ip,orig_h", "dest_ip,resp_h",
    [FOG_LOG_PORT] = "src_port,orig_p", "dest_port,resp_p",
    [FOG_LOG_PACKETS] = "pkts_toserver,orig_pkts", "pkts_toclient,resp_pkts",
    [FOG_LOG_IP_BYTES] = "orig_ip_bytes", "resp_ip_bytes",
    [FOG_LOG_FRAME_BYTES] = BOTH_WAYS("bytes"),
    [FOG_LOG_PAYLOAD] = "payload_toserver,orig_bytes", "payload_toclient,resp_bytes",
    [FOG_LOG_VLAN] = "vlan", "inner_vlan",
    [FOG_LOG_HEX_FLAGS] = "tcp_flags_ts", "tcp_flags_tc",
    [FOG_LOG_FLAG] = BOTH_WAYS("fin"), BOTH_WAYS("syn"), BOTH_WAYS("rst"), BOTH_WAYS("psh"), BOTH_WAYS("ack"), BOTH_WAYS("urg"),
    [FOG_LOG_PROTOCOL] = "proto",
    [FOG_LOG_PROTOCOL_NUMBER] = "ip_proto",
    [FOG_LOG_SERVICE] = "service,app_proto",
    [FOG_LOG_STATE] = "conn_state",
    [FOG_LOG_HISTORY] = "history",
    [FOG_LOG_MISSED_BYTES] = "missed_bytes",
    [FOG_LOG_NETWORK] = "network",
    [FOG_LOG_ICMP_TYPE] = "icmp_type",
    [FOG_LOG_ICMP_CODE] = "icmp_code",
    [FOG_LOG_TO_GROUP] = "to_group",
    [FOG_LOG_UNREACHABLE] = "unreachable",
    [FOG_LOG_LABEL] = "label",
    [FOG_LOG_LABEL_DETAIL] = "detailed-label,detailedlabel,detailed_label,det_label",
    [FOG_LOG_JOINED_LABELS] = "tunnel_parents   label   detailed-label,tunnel_parents   label   det_label",
};
/* clang-format on */

enum { LONGEST_VALUE = 64, SAFE_DIGITS = 19 /* They fit in 64 bits. */, LEAST_HEADERS = 40, MOST_VLAN = 4095 };

#define LAST_SECOND 7e9 /* In the year 2191.  A later time is in milliseconds, as Zeek can write it. */

/* The first fault is kept, so a whole row is read and then tested once. */
struct reading {
    const struct fog_log_row *row;
    struct fog_known_minutes *minutes;
    struct fog_error *err;
    bool failed;
};

static bool has(const struct reading *reading, enum fog_log_field field)
{
    return fog_log_has(reading->row->present, field);
}

/* Both are empty for a field that is not there. */
static struct fog_span span_of(const struct fog_log_row *row, enum fog_log_field field)
{
    return fog_log_has(row->present, field) ? row->values[field] : fog_span_of("");
}

static char *text_of(const struct reading *reading, enum fog_log_field field, char text[LONGEST_VALUE])
{
    struct fog_span value = span_of(reading->row, field);
    *(char *)mempcpy(text, value.bytes, FOG_MIN(value.size, LONGEST_VALUE - 1)) = '\0';
    return text;
}

static bool is_word(struct fog_span value, const char *word)
{
    return value.size && *value.bytes == *word && value.size == strlen(word) &&
           memcmp(value.bytes, word, value.size) == 0;
}

static void refuse(struct reading *reading, enum fog_log_field field, const char *wanted)
{
    if (!reading->failed) {
        char text[LONGEST_VALUE];
        struct fog_buffer clean = {0};
        const char *names = fog_log_field_names[field];
        int length = (int)strcspn(names, ",");
        fog_error_set(reading->err, "%.*s%s%s is '%s', which is not %s", length, names, names[length] ? " or " : "",
                      names + length + !!names[length],
                      fog_text_clean(fog_span_of(text_of(reading, field, text)), &clean), wanted);
        fog_buffer_free(&clean);
    }
    reading->failed = true;
}

/* Appends the digits from 'at' on to '*number', and returns where they end. */
static size_t add_digits(struct fog_span text, size_t at, uint64_t *number)
{
    for (; at < text.size && (unsigned)(text.bytes[at] - '0') < 10; at++) {
        *number = *number * 10 + (unsigned)(text.bytes[at] - '0');
    }
    return at;
}

/* NaN if it is not one.  Where a double holds all the digits, one division gives just what strtod() would. */
static double number_of(const struct reading *reading, enum fog_log_field field)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    struct fog_span value = reading->row->values[field];
    uint64_t digits = 0;
    size_t point = add_digits(value, 0, &digits);
    size_t end =
        point && point < value.size && value.bytes[point] == '.' ? add_digits(value, point + 1, &digits) : point;
    if (end == value.size && end <= FOG_COUNT(scales) + 1 && digits < UINT64_C(1) << 53) {
        return end == point ? (double)digits : (double)digits / scales[end - point - 1];
    }
    char text[LONGEST_VALUE], *rest;
    double number = strtod(text_of(reading, field, text), &rest);
    return (size_t)(rest - text) == value.size ? number : NAN;
}

static uint64_t checked_count(struct reading *reading, enum fog_log_field field, uint64_t most)
{
    double number = number_of(reading, field);
    if (!(number >= 0 && number <= (double)most && number == floor(number))) {
        refuse(reading, field, most < FOG_MOST_COUNTED ? "a whole number in its range" : "a count");
        return 0;
    }
    return (uint64_t)number;
}

/* 0 for a field that is not there. */
static inline uint64_t count_of(struct reading *reading, enum fog_log_field field, uint64_t most)
{
    struct fog_span value = span_of(reading->row, field);
    uint64_t count = 0;
    bool is_plain = add_digits(value, 0, &count) == value.size && value.size <= SAFE_DIGITS && count <= most;
    return is_plain ? count : checked_count(reading, field, most);
}

/* To the microsecond, which is all that a double holds of a moment. */
static int64_t nanoseconds(double seconds)
{
    return llround(seconds * 1e6) * FOG_MICROSECOND;
}

static int64_t time_of(struct reading *reading, enum fog_log_field field)
{
    struct fog_span value = span_of(reading->row, field);
    bool is_date = value.size > 4 && value.bytes[4] == '-';
    double seconds = value.size && !is_date ? number_of(reading, field) : NAN;
    int64_t time = 0;
    if (seconds >= 0 && seconds < LAST_SECOND * 1000) {
        return nanoseconds(seconds < LAST_SECOND ? seconds : seconds / 1000);
    }
    if (!fog_log_time_parse(reading->minutes, value, &time)) {
        refuse(reading, field, "a time in seconds or as in 2026-03-01T10:00:02+0100");
    }
    return time;
}

static void read_times(struct reading *reading, struct fog_record *record)
{
    record->last = record->first = time_of(reading, FOG_LOG_START);
    if (has(reading, FOG_LOG_END)) {
        record->last = time_of(reading, FOG_LOG_END);
    } else if (has(reading, FOG_LOG_DURATION)) {
        double seconds = number_of(reading, FOG_LOG_DURATION);
        if (isnan(seconds)) {
            refuse(reading, FOG_LOG_DURATION, "a number of seconds");
        } else if (seconds > 0) {
            record->last += nanoseconds(FOG_MIN(seconds, LAST_SECOND / 10));
        }
    }
    if (record->last - record->first > FOG_LONGEST_RECORD) {
        refuse(reading, has(reading, FOG_LOG_END) ? FOG_LOG_END : FOG_LOG_DURATION, "within a year of the start");
    }
}

static uint32_t protocol_of(struct reading *reading, bool is_v4)
{
    enum { RESERVED = 255 };
    char text[LONGEST_VALUE];
    uint32_t protocol = RESERVED; /* For the names that stand for any other. */
    struct fog_span name = span_of(reading->row, FOG_LOG_PROTOCOL);
    if (isdigit((unsigned char)*name.bytes)) {
        protocol = count_of(reading, FOG_LOG_PROTOCOL, UINT8_MAX);
    } else if (is_word(name, "unknown_transport") || is_word(name, "other")) {
        uint64_t number = count_of(reading, FOG_LOG_PROTOCOL_NUMBER, UINT16_MAX);
        protocol = number && number < RESERVED ? number : RESERVED;
    } else if (!fog_protocol_parse(text_of(reading, FOG_LOG_PROTOCOL, text), &protocol)) {
        refuse(reading, FOG_LOG_PROTOCOL, "a protocol");
    }
    return protocol == IPPROTO_ICMP && !is_v4 ? IPPROTO_ICMPV6 : protocol; /* Zeek has one name for both. */
}

/* `fogbell flows` writes both tags in one cell. */
static void read_vlans(struct reading *reading, uint16_t vlan[2])
{
    struct fog_span tags = span_of(reading->row, FOG_LOG_VLAN);
    uint64_t outer = 0, inner = 0;
    size_t blank = add_digits(tags, 0, &outer);
    bool is_pair = blank < tags.size && tags.bytes[blank] == ' ' && add_digits(tags, blank + 1, &inner) == tags.size &&
                   outer <= MOST_VLAN && inner <= MOST_VLAN;
    vlan[0] = is_pair ? outer : count_of(reading, FOG_LOG_VLAN, MOST_VLAN);
    vlan[1] = is_pair ? inner : count_of(reading, FOG_LOG_VLAN + 1, MOST_VLAN);
}

static void read_tuple(struct reading *reading, struct fog_record *record)
{
    struct fog_tuple *tuple = &record->tuple;
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        char text[LONGEST_VALUE];
        if (!fog_address_parse(text_of(reading, FOG_LOG_ADDRESS + side, text), &tuple->address[side])) {
            refuse(reading, FOG_LOG_ADDRESS + side, "an IP address");
        }
        tuple->port[side] = count_of(reading, FOG_LOG_PORT + side, UINT16_MAX);
    }
    tuple->protocol = protocol_of(reading, fog_address_is_v4(tuple->address));
    if (has(reading, FOG_LOG_ICMP_TYPE) && !(tuple->port[FOG_SOURCE] | tuple->port[FOG_DESTINATION])) {
        fog_record_set_icmp(record, count_of(reading, FOG_LOG_ICMP_TYPE, UINT8_MAX),
                            count_of(reading, FOG_LOG_ICMP_CODE, UINT8_MAX));
    }
    read_vlans(reading, tuple->vlan);
    tuple->network = count_of(reading, FOG_LOG_NETWORK, UINT32_MAX);
}

static void read_counts(struct reading *reading, struct fog_record *record)
{
    record->counts_frames = has(reading, FOG_LOG_FRAME_BYTES);
    /* Zeek leaves the payload of a flow unset where its headers say it all. */
    record->has_payload = has(reading, FOG_LOG_PAYLOAD) && has(reading, FOG_LOG_PAYLOAD + 1);
    enum fog_log_field bytes = record->counts_frames ? FOG_LOG_FRAME_BYTES : FOG_LOG_IP_BYTES;
    uint64_t missed = count_of(reading, FOG_LOG_MISSED_BYTES, INT64_MAX);
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        uint64_t payload = count_of(reading, FOG_LOG_PAYLOAD + side, INT64_MAX);
        record->packets[side] = count_of(reading, FOG_LOG_PACKETS + side, FOG_MOST_COUNTED);
        record->bytes[side] = has(reading, bytes + side) ? count_of(reading, bytes + side, FOG_MOST_COUNTED)
                              : payload                  ? payload + LEAST_HEADERS
                                                         : 0;
        /* Zeek goes by sequence numbers, which a stray packet throws off by gigabytes. */
        record->payload[side] = payload <= record->bytes[side] + missed ? payload : 0;
        record->has_payload &= record->payload[side] == payload;
    }
}

static void read_tcp_flags(struct reading *reading, struct fog_record *record)
{
    char text[LONGEST_VALUE];
    uint8_t *flags = record->tcp_flags;
    record->has_tcp_flags = true;
    if (has(reading, FOG_LOG_FLAG)) {
        for (int i = 0; i < FOG_LOG_PROTOCOL - FOG_LOG_FLAG; i++) {
            flags[i % 2] |= count_of(reading, FOG_LOG_FLAG + i, 1) << i / 2;
        }
    } else if (has(reading, FOG_LOG_HEX_FLAGS)) {
        flags[FOG_SOURCE] = strtoul(text_of(reading, FOG_LOG_HEX_FLAGS, text), NULL, 16);
        flags[FOG_DESTINATION] = strtoul(text_of(reading, FOG_LOG_HEX_FLAGS + 1, text), NULL, 16);
    } else if (has(reading, FOG_LOG_HISTORY)) {
        fog_flags_of_history(reading->row->values[FOG_LOG_HISTORY], flags);
    } else {
        record->has_tcp_flags = fog_flags_of_state(text_of(reading, FOG_LOG_STATE, text), flags);
    }
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        if (has(reading, FOG_LOG_PACKETS + side)) {
            flags[side] = record->packets[side] ? flags[side] : 0;
        } else if (flags[side] && !record->bytes[side]) {
            record->bytes[side] = LEAST_HEADERS;
        }
    }
}

/* Zeek lists every protocol that it met.  The first will do. */
static uint8_t service_of(const struct reading *reading)
{
    struct fog_span name = span_of(reading->row, FOG_LOG_SERVICE);
    const char *comma = memchr(name.bytes, ',', name.size);
    name.size = comma ? (size_t)(comma - name.bytes) : name.size;
    for (uint8_t service = 0; name.size && fog_service_names[service]; service++) {
        if (is_word(name, fog_service_names[service])) {
            return service;
        }
    }
    return is_word(name, "ssl") ? FOG_SERVICE_TLS : FOG_SERVICE_OTHER;
}

bool fog_log_has_flow_fields(uint64_t present)
{
    return fog_log_has(present, FOG_LOG_PACKETS) || fog_log_has(present, FOG_LOG_STATE);
}

/* What follows the first three blanks in 'text', which is cut there. */
static struct fog_span split_joined(struct fog_span *text)
{
    const char *blanks = text->size ? memmem(text->bytes, text->size, "   ", 3) : NULL;
    if (!blanks) {
        return (struct fog_span){0};
    }
    struct fog_span rest = {blanks, text->size - (size_t)(blanks - text->bytes)};
    text->size -= rest.size;
    return fog_span_trim(rest);
}

struct fog_span fog_log_row_label(const struct fog_log_row *row)
{
    struct fog_span label = span_of(row, FOG_LOG_LABEL), detail = span_of(row, FOG_LOG_LABEL_DETAIL);
    struct fog_span joined = span_of(row, FOG_LOG_JOINED_LABELS);
    if (joined.size) {
        label = split_joined(&joined);
        detail = split_joined(&label);
    }
    bool has_detail =
        !fog_text_same_name(detail, fog_span_of("-")) && !fog_text_same_name(detail, fog_span_of("(empty)"));
    return has_detail && fog_text_same_name(label, fog_span_of("malicious")) ? detail : label;
}

bool fog_log_row_record(const struct fog_log_row *row, struct fog_known_minutes *minutes, struct fog_record *record,
                        struct fog_error *err)
{
    struct reading reading = {row, minutes, err, false};
    *record = (struct fog_record){.is_whole = true, .service = service_of(&reading)};
    read_times(&reading, record);
    read_tuple(&reading, record);
    read_counts(&reading, record);
    if (record->tuple.protocol == IPPROTO_TCP) {
        read_tcp_flags(&reading, record);
    }
    record->to_group = count_of(&reading, FOG_LOG_TO_GROUP, 1);
    record->unreachable = count_of(&reading, FOG_LOG_UNREACHABLE, 1);
    fog_record_complete(record);
    return !reading.failed;
}
