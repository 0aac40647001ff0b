/* The flow table: packets go in, and reports of running and ended flows come out, in a fixed amount of memory.
 *
 *                 first packet                     next packet
 *   (no flow) ------------------> NEW ---1 s---> idle ------------> BUSY ---4 s---> idle ---timeout---> ended
 *                                       report                            report
 *
 * So a flow is reported once its outcome has had time to show, and then every few seconds while it has packets.  Its
 * readers work once per report and not once per packet, and a long flow counts while it runs.
 *
 * When the table is full, the flows of an address that has very many unproven ones go first.  A flood therefore
 * pushes out its own flows, and an ordinary connection outlasts it.  Flows that go early are reported like any other.
 */
#pragma once

#include "base/clock.h"
#include "traffic/flow/detail.h"
#include "traffic/record.h"

enum {
    FOG_FLOW_TABLE_BUDGET = 23 << 20,
    FOG_RECORD_BATCH = 256, /* Enough at once for the table to look ahead. */
};

/* Of an open TCP connection.  Devices send keep-alives as seldom as every 20 minutes. */
#define FOG_LONGEST_IDLE (30 * FOG_MINUTE)

/* Every member is optional.  What they are passed is valid only during the call. */
struct fog_flow_reader {
    void *context;
    /* The clock has reached 'now'.  It goes back only after a call of restart(). */
    void (*advance)(void *context, int64_t now);
    /* The input has ended, or its clock has stepped back.  No flow so far will be reported again. */
    void (*restart)(void *context);
    /* A packet that says more than its size: ARP, echoes, DNS, logins, and each side's first outside a crowd. */
    void (*packet)(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side);
    /* The flow has news or changed facts. */
    void (*report)(void *context, const struct fog_flow *flow);
    /* The flow is over, and its totals are final. */
    void (*end)(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail);
    /* A relay's notice that packet() will soon get these, or report() if 'packet' is NULL.  It only serves to prefetch.
     */
    void (*expect)(void *context, const struct fog_flow *flow, const struct fog_packet *packet, enum fog_notice notice);
};

struct fog_flow_totals {
    uint64_t packets, flows;
    uint64_t held;    /* In the table now. */
    uint64_t evicted; /* Flows that were still open when they had to make room. */
};

struct fog_flow_table;

struct fog_flow_table *fog_flow_table_new(size_t budget, const struct fog_flow_reader *reader);
void fog_flow_table_free(struct fog_flow_table *table);

struct fog_flow_reader fog_flow_table_reader(const struct fog_flow_table *table);
/* For a stand-in that has the same members set. */
void fog_flow_table_set_reader(struct fog_flow_table *table, const struct fog_flow_reader *reader);

void fog_flow_table_add(struct fog_flow_table *table, const struct fog_packet *packets, size_t count);
/* Reports complete records at once, however old they are, and leaves the clock alone.  See traffic/records. */
void fog_flow_table_add_records(struct fog_flow_table *table, const struct fog_record *records, size_t count);
/* The same for records in order of time, which do move the clock. */
void fog_flow_table_add_slices(struct fog_flow_table *table, const struct fog_record *slices, size_t count);
/* Moves the clock on where no packet does. */
void fog_flow_table_advance(struct fog_flow_table *table, int64_t now);
/* Ends every flow, in the order in which they began. */
void fog_flow_table_finish(struct fog_flow_table *table);

struct fog_flow_totals fog_flow_table_totals(const struct fog_flow_table *table);
