#include "traffic/collect/elements.h"

#include <math.h>

#include "base/simd.h"
#include "traffic/flow/flow.h"

/* A pair is the source's and then the destination's, or the start and then the end. */
enum element {
    UNUSED,
    ADDRESS,
    PORT = ADDRESS + 2,
    PACKETS = PORT + 2,
    BYTES = PACKETS + 2,
    TOTAL_PACKETS = BYTES + 2, /* These count only where there is no count since the last record. */
    TOTAL_BYTES = TOTAL_PACKETS + 2,
    PAYLOAD = TOTAL_BYTES + 2,
    FLAGS = PAYLOAD + 2,
    UPTIME = FLAGS + 2,
    SECONDS = UPTIME + 2,
    MILLISECONDS = SECONDS + 2,
    NTP_TIME = MILLISECONDS + 2,
    MICROSECONDS_AGO = NTP_TIME + 2,
    DURATION = MICROSECONDS_AGO + 2,
    EVENT_TIME,
    BOOT_TIME,
    PROTOCOL,
    ICMP_TYPE_AND_CODE,
    ICMP_TYPE,
    ICMP_CODE,
    FIREWALL_EVENT,
    INTERFACE,
    SAMPLER,
    RATE,
    SAMPLED, /* Packets in a row, before... */
    PASSED,  /* ...so many that are not. */
    POPULATION,
    PROBABILITY, /* The bits of a float64, or of a float32. */
    N_ELEMENTS
};

enum {
    REVERSE_ENTERPRISE = 29305, /* RFC 5103: IANA's elements, for the other direction. */
    CERT_ENTERPRISE = 6871,     /* YAF gives the first packet's flags apart from the others'. */
    CERT_REVERSE = 0x4000,
    CERT_FIRST_FLAGS = 14,
    CERT_OTHER_FLAGS = 15,
    CISCO_FIREWALL_EVENT = 40005,
    FLOW_CREATED = 1,
    FLOW_DENIED = 3,
};

#define NTP_EPOCH UINT32_C(2208988800) /* 1970, in seconds since 1900. */

/* clang-format off */
static const uint8_t of_iana[] = {
    [8] = ADDRESS, [12] = ADDRESS + 1, [27] = ADDRESS, [28] = ADDRESS + 1,
    [7] = PORT, [11] = PORT + 1, [180] = PORT, [181] = PORT + 1, [182] = PORT, [183] = PORT + 1,
    [2] = PACKETS, [298] = PACKETS, [299] = PACKETS + 1, [86] = TOTAL_PACKETS, [24] = TOTAL_PACKETS,
    [1] = BYTES, [85] = TOTAL_BYTES, [23] = TOTAL_BYTES, [231] = PAYLOAD, [232] = PAYLOAD + 1,
    [6] = FLAGS, /* Not the counts of each flag, which Open vSwitch fills with those of the whole bridge. */
    [22] = UPTIME, [21] = UPTIME + 1, [150] = SECONDS, [151] = SECONDS + 1,
    [152] = MILLISECONDS, [153] = MILLISECONDS + 1,
    [154] = NTP_TIME, [155] = NTP_TIME + 1, [156] = NTP_TIME, [157] = NTP_TIME + 1,
    [158] = MICROSECONDS_AGO, [159] = MICROSECONDS_AGO + 1, [161] = DURATION, [323] = EVENT_TIME, [160] = BOOT_TIME,
    [4] = PROTOCOL, [32] = ICMP_TYPE_AND_CODE, [139] = ICMP_TYPE_AND_CODE,
    [176] = ICMP_TYPE, [177] = ICMP_CODE, [178] = ICMP_TYPE, [179] = ICMP_CODE, [233] = FIREWALL_EVENT,
    [10] = INTERFACE, [48] = SAMPLER, [302] = SAMPLER, [34] = RATE, [50] = RATE,
    [305] = SAMPLED, [306] = PASSED, [309] = SAMPLED, [310] = POPULATION, [311] = PROBABILITY,
};
/* clang-format on */

uint8_t fog_element_meaning(uint32_t enterprise, uint16_t id)
{
    uint8_t meaning = id < FOG_COUNT(of_iana) ? of_iana[id] : id == CISCO_FIREWALL_EVENT ? FIREWALL_EVENT : UNUSED;
    if (enterprise == REVERSE_ENTERPRISE) {
        bool is_count = meaning == PACKETS || meaning == BYTES || meaning == TOTAL_PACKETS || meaning == TOTAL_BYTES;
        return is_count || meaning == FLAGS ? meaning + 1 : UNUSED;
    }
    if (enterprise == CERT_ENTERPRISE) {
        int own = id & ~CERT_REVERSE;
        return own == CERT_FIRST_FLAGS || own == CERT_OTHER_FLAGS ? FLAGS + (own != id) : UNUSED;
    }
    return enterprise ? UNUSED : meaning;
}

struct values {
    uint64_t present;
    uint64_t of[N_ELEMENTS];
    struct fog_address address[2];
};

static bool has(const struct values *values, enum element element)
{
    return values->present >> element & 1;
}

/* An exporter may send a number in fewer bytes than its type has (RFC 7011, section 6.2). */
static uint64_t number_in(struct fog_cursor field)
{
    if (field.left == sizeof(uint32_t)) {
        return fog_cursor_be32(&field);
    }
    uint64_t number = 0;
    while (field.left) {
        number = number << 8 | fog_cursor_u8(&field);
    }
    return number;
}

/* A template can have two fields of one meaning, as for IPv4 and IPv6, with zeros in the one that does not apply. */
static void set_number(struct values *values, enum element element, struct fog_cursor field)
{
    if (field.left <= sizeof(uint64_t)) {
        bool is_flags = element == FLAGS || element == FLAGS + 1;
        values->of[element] |= is_flags || !values->of[element] ? number_in(field) : 0;
        values->present |= UINT64_C(1) << element;
    }
}

/* Likewise.  The element's number says whether the address is other than zeros. */
static void set_address(struct values *values, enum element element, struct fog_cursor field)
{
    struct fog_address *address = &values->address[element - ADDRESS];
    if (field.left == sizeof(uint32_t)) {
        if (!values->of[element]) {
            values->of[element] = fog_cursor_be32(&field);
            *address = fog_address_v4(values->of[element]);
        }
    } else if (field.left == sizeof *address) {
        bool is_filled = memcmp(field.next, &in6addr_any, sizeof *address) != 0;
        if (is_filled || !has(values, element)) {
            values->of[element] = is_filled;
            fog_cursor_copy(&field, address, sizeof *address);
        }
    } else {
        return;
    }
    values->present |= UINT64_C(1) << element;
}

static uint64_t rate_of_probability(uint64_t bits)
{
    double probability = fog_float_from_bits((uint32_t)bits);
    if (bits > UINT32_MAX) {
        memcpy(&probability, &bits, sizeof probability);
    }
    return probability > 1e-9 && probability <= 1 ? (uint64_t)llround(1 / probability) : 0;
}

static uint32_t rate_in(const struct values *values)
{
    const uint64_t *of = values->of;
    uint64_t rate = of[PROBABILITY] ? rate_of_probability(of[PROBABILITY]) : of[RATE];
    if (!rate && of[SAMPLED]) {
        /* Some give the rate itself as the interval, with no space. */
        rate = of[POPULATION]        ? of[POPULATION] / of[SAMPLED]
               : has(values, PASSED) ? 1 + of[PASSED] / of[SAMPLED]
                                     : of[SAMPLED];
    }
    return FOG_MIN(rate, UINT32_MAX);
}

static void note_options(const struct fog_message *message, const struct values *values)
{
    uint32_t rate = rate_in(values);
    if (rate && has(values, SAMPLER)) {
        fog_setting_keep(message, FOG_SETTING_SAMPLER_RATE, values->of[SAMPLER], rate);
    }
    if (rate && has(values, INTERFACE)) {
        fog_setting_keep(message, FOG_SETTING_INTERFACE_RATE, values->of[INTERFACE], rate);
    }
    if (rate) {
        fog_setting_keep(message, FOG_SETTING_RATE, 0, rate);
    }
    if (has(values, BOOT_TIME)) {
        fog_setting_keep(message, FOG_SETTING_BOOT_TIME, 0, (int64_t)values->of[BOOT_TIME]);
    }
}

static uint32_t rate_of(const struct fog_message *message, const struct values *values)
{
    int64_t rate = rate_in(values);
    if (!rate && has(values, SAMPLER)) {
        rate = fog_setting_find(message, FOG_SETTING_SAMPLER_RATE, values->of[SAMPLER]);
    }
    if (!rate && has(values, INTERFACE)) {
        rate = fog_setting_find(message, FOG_SETTING_INTERFACE_RATE, values->of[INTERFACE]);
    }
    return rate ? rate : fog_setting_find(message, FOG_SETTING_RATE, 0);
}

/* On the exporter's clock, or 0 if the record does not give it. */
static int64_t moment(const struct fog_message *message, const struct values *values, int end)
{
    const uint64_t *of = values->of;
    uint64_t milliseconds = of[MILLISECONDS + end] ? of[MILLISECONDS + end] : end ? of[EVENT_TIME] : 0;
    if (milliseconds) {
        return (int64_t)FOG_MIN(milliseconds, UINT32_MAX * UINT64_C(1000)) * FOG_MILLISECOND;
    }
    if (of[NTP_TIME + end]) {
        uint32_t seconds = (uint32_t)(of[NTP_TIME + end] >> 32) - NTP_EPOCH;
        return seconds * FOG_SECOND + (int64_t)((of[NTP_TIME + end] & UINT32_MAX) * FOG_SECOND >> 32);
    }
    if (has(values, MICROSECONDS_AGO + end)) {
        return message->sent - (uint32_t)of[MICROSECONDS_AGO + end] * FOG_MICROSECOND;
    }
    return (uint32_t)of[SECONDS + end] * FOG_SECOND;
}

static void set_times(const struct fog_message *message, const struct values *values, struct fog_record *record)
{
    const uint64_t *of = values->of;
    int64_t first = moment(message, values, 0), last = moment(message, values, 1);
    if (!(first && last) && has(values, UPTIME) && has(values, UPTIME + 1)) {
        uint32_t uptime = message->uptime;
        if (message->exporter.version == FOG_IPFIX) {
            uint64_t boot =
                has(values, BOOT_TIME) ? of[BOOT_TIME] : (uint64_t)fog_setting_find(message, FOG_SETTING_BOOT_TIME, 0);
            uptime = boot ? (uint64_t)(message->sent / FOG_MILLISECOND) - boot : of[UPTIME + 1];
        }
        fog_message_time_by_uptime(message, uptime, of[UPTIME], of[UPTIME + 1], record);
        return;
    }
    int64_t duration = (uint32_t)of[DURATION] * FOG_MILLISECOND;
    record->last = last ? last : first ? first + duration : message->sent;
    record->first = first ? FOG_MIN(first, record->last) : record->last - duration;
}

static void set_counts(const struct values *values, struct fog_record *record)
{
    const uint64_t *of = values->of;
    /* Firewalls count payload alone. */
    record->has_payload = has(values, PAYLOAD) && !has(values, BYTES) && !has(values, TOTAL_BYTES);
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        record->packets[side] = of[(has(values, PACKETS) ? PACKETS : TOTAL_PACKETS) + side];
        record->bytes[side] = of[(record->has_payload ? PAYLOAD : has(values, BYTES) ? BYTES : TOTAL_BYTES) + side];
        record->payload[side] = of[PAYLOAD + side];
        record->tcp_flags[side] = of[FLAGS + side];
    }
    record->has_tcp_flags = has(values, FLAGS);
}

static void yield_flow(const struct fog_message *message, const struct values *values)
{
    const uint64_t *of = values->of;
    if (!has(values, ADDRESS) || !has(values, ADDRESS + 1)) {
        message->decoder->totals->skipped++;
        return;
    }
    struct fog_record record = {
        .tuple = {{values->address[FOG_SOURCE], values->address[FOG_DESTINATION]}, .protocol = (uint8_t)of[PROTOCOL]},
        .sampling = rate_of(message, values),
    };
    uint16_t icmp = of[ICMP_TYPE_AND_CODE] | of[ICMP_TYPE] << 8 | of[ICMP_CODE];
    if (fog_protocol_is_icmp(record.tuple.protocol) && (icmp || has(values, ICMP_TYPE))) {
        fog_record_set_ports(&record, 0, icmp);
    } else {
        fog_record_set_ports(&record, of[PORT], of[PORT + 1]);
    }
    set_counts(values, &record);
    set_times(message, values, &record);
    /* A firewall tells of a flow again when it ends. */
    bool has_traffic = record.packets[0] | record.packets[1] | record.bytes[0] | record.bytes[1];
    if (has_traffic || (of[FIREWALL_EVENT] > FLOW_CREATED && of[FIREWALL_EVENT] <= FLOW_DENIED)) {
        fog_message_yield(message, &record);
    }
}

void fog_elements_read(const struct fog_message *message, const struct fog_template *template, struct fog_cursor *in)
{
    struct values values = {0};
    for (const struct fog_template_field *field = template->fields; field < template->fields + template->n_fields;
         field++) {
        size_t size = field->size;
        if (size == FOG_VARIABLE_SIZE && (size = fog_cursor_u8(in)) == UINT8_MAX) {
            size = fog_cursor_be16(in);
        }
        struct fog_cursor bytes = fog_cursor_part(in, size);
        if (field->meaning >= PORT) {
            set_number(&values, field->meaning, bytes);
        } else if (field->meaning != UNUSED) {
            set_address(&values, field->meaning, bytes);
        }
    }
    if (in->overrun) {
        fog_message_trouble(message, FOG_EXPORT_MALFORMED);
    } else if (template->is_of_options) {
        note_options(message, &values);
    } else {
        yield_flow(message, &values);
    }
}
