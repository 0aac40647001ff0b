/* One row of a flow log, whatever its format, and the record that it makes.  Zeek, Suricata and `fogbell flows` name
 * their fields differently but never in conflict, so one table of names serves them all. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "traffic/logs/times.h"
#include "traffic/record.h"

/* A pair is the client's field and then the server's. */
enum fog_log_field {
    FOG_LOG_EVENT,
    FOG_LOG_START,
    FOG_LOG_END,
    FOG_LOG_DURATION,
    FOG_LOG_ADDRESS,
    FOG_LOG_PORT = FOG_LOG_ADDRESS + 2,
    FOG_LOG_PACKETS = FOG_LOG_PORT + 2,
    FOG_LOG_IP_BYTES = FOG_LOG_PACKETS + 2,
    FOG_LOG_FRAME_BYTES = FOG_LOG_IP_BYTES + 2,
    FOG_LOG_PAYLOAD = FOG_LOG_FRAME_BYTES + 2,
    FOG_LOG_VLAN = FOG_LOG_PAYLOAD + 2, /* The outer and the inner one. */
    FOG_LOG_HEX_FLAGS = FOG_LOG_VLAN + 2,
    FOG_LOG_FLAG = FOG_LOG_HEX_FLAGS + 2, /* A pair for each of TCP's six flags. */
    FOG_LOG_PROTOCOL = FOG_LOG_FLAG + 2 * 6,
    FOG_LOG_PROTOCOL_NUMBER,
    FOG_LOG_SERVICE,
    FOG_LOG_STATE,
    FOG_LOG_HISTORY,
    FOG_LOG_MISSED_BYTES,
    FOG_LOG_NETWORK,
    FOG_LOG_ICMP_TYPE,
    FOG_LOG_ICMP_CODE,
    FOG_LOG_TO_GROUP,
    FOG_LOG_UNREACHABLE,
    FOG_LOG_LABEL,
    FOG_LOG_LABEL_DETAIL,
    FOG_LOG_JOINED_LABELS, /* IoT-23 adds both to Zeek's last field, with three blanks before each. */
    FOG_LOG_FIELDS
};

/* Start from {0}. */
struct fog_log_row {
    uint64_t present; /* A bit for each field.  The others' values mean nothing. */
    struct fog_span values[FOG_LOG_FIELDS];
};

/* The names of each field, separated by commas.  Zeek's are without their "id." or "id_". */
extern const char *const fog_log_field_names[FOG_LOG_FIELDS];

static inline bool fog_log_has(uint64_t present, enum fog_log_field field)
{
    return present >> field & 1;
}

/* Whether a row with these fields is about a flow's traffic, unlike one of Zeek's other logs. */
bool fog_log_has_flow_fields(uint64_t present);
/* Its class: the detail of a malicious flow, or else the label.  Empty if it has none. */
struct fog_span fog_log_row_label(const struct fog_log_row *row);
/* Makes a complete record, or says which field is at fault. */
bool fog_log_row_record(const struct fog_log_row *row, struct fog_known_minutes *minutes, struct fog_record *record,
                        struct fog_error *err);
