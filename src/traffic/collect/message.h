/* What the readers of each export format share. */
#pragma once

#include "base/pool.h"
#include "traffic/collect/decoder.h"
#include "traffic/decode/decoder.h"

enum { FOG_NETFLOW_5 = 5, FOG_NETFLOW_9 = 9, FOG_IPFIX = 10, FOG_MOST_HELD_SETS = 128 };

enum fog_export_trouble {
    FOG_EXPORT_MALFORMED,
    FOG_EXPORT_UNKNOWN_FORMAT,
    FOG_EXPORT_NO_TEMPLATE,
    FOG_EXPORT_BAD_TEMPLATE,
    FOG_EXPORT_TROUBLES
};

/* Whose templates and settings apply.  It has no padding, so it hashes as bytes. */
struct fog_exporter {
    struct fog_address address;
    uint32_t domain;
    uint16_t port, version;
};

/* One message and its header. */
struct fog_message {
    struct fog_export_decoder *decoder;
    const struct fog_traffic_sink *sink;
    struct fog_exporter exporter;
    int64_t arrival;
    int64_t sent;    /* By the exporter's clock. */
    int64_t offset;  /* From that clock to ours. */
    uint32_t uptime; /* In milliseconds, as it was sent.  IPFIX has none. */
};

/* Data that came before its template. */
struct fog_held_set {
    struct fog_message message;
    uint16_t id;
    uint8_t *bytes; /* NULL in a free place. */
    size_t size;
};

struct fog_export_decoder {
    struct fog_source_totals *totals;
    struct fog_pool templates, settings;
    struct fog_held_set held[FOG_MOST_HELD_SETS];
    size_t n_ever_held;
    struct fog_decoder *frames; /* For sFlow. */
    int64_t next_warning[FOG_EXPORT_TROUBLES];
};

/* Each consumes one message, or all that is left. */
void fog_netflow5_read(struct fog_message *message, struct fog_cursor *in);
void fog_netflow9_read(struct fog_message *message, struct fog_cursor *in);
void fog_ipfix_read(struct fog_message *message, struct fog_cursor *in);
void fog_sflow_read(struct fog_message *message, struct fog_cursor *in);

/* Warns, but seldom of the same trouble.  All but a missing template count as skipped. */
void fog_message_trouble(const struct fog_message *message, enum fog_export_trouble trouble);
/* Sets 'sent' and 'offset'.  The exporter must be set. */
void fog_message_set_clock(struct fog_message *message, int64_t sent);
/* Sets a record's times from the exporter's uptime, a counter that wraps every 50 days. */
void fog_message_time_by_uptime(const struct fog_message *message, uint32_t uptime, uint32_t first, uint32_t last,
                                struct fog_record *record);
/* Takes times on the exporter's clock and counts as they were sampled, and passes the record on. */
void fog_message_yield(const struct fog_message *message, struct fog_record *record);

/* Consumes 'size' bytes as a cursor of their own, which is empty if 'in' runs out. */
static inline struct fog_cursor fog_cursor_part(struct fog_cursor *in, size_t size)
{
    const uint8_t *bytes = fog_cursor_take(in, size);
    return fog_cursor_over(bytes, bytes ? size : 0);
}
