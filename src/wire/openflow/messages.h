/* The few OpenFlow 1.3 messages that a second controller needs: it reads the flow tables, and adds and deletes rules
 * and meters of its own.  Names and numbers are those of the Switch Specification 1.3.5, section 7. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum { FOG_OF_VERSION = 4, FOG_OF_HEADER = 8 };

enum fog_of_type {
    FOG_OF_HELLO = 0,
    FOG_OF_ERROR = 1,
    FOG_OF_ECHO_REQUEST = 2,
    FOG_OF_ECHO_REPLY = 3,
    FOG_OF_FEATURES_REQUEST = 5,
    FOG_OF_FEATURES_REPLY = 6,
    FOG_OF_FLOW_REMOVED = 11,
    FOG_OF_FLOW_MOD = 14,
    FOG_OF_MULTIPART_REQUEST = 18,
    FOG_OF_MULTIPART_REPLY = 19,
    FOG_OF_BARRIER_REQUEST = 20,
    FOG_OF_BARRIER_REPLY = 21,
    FOG_OF_SET_ASYNC = 28,
    FOG_OF_METER_MOD = 29,
};

enum fog_of_part { FOG_OF_FLOWS = 1, FOG_OF_METER_FEATURES = 11 };

struct fog_of_message {
    uint8_t version, type;
    uint32_t xid;
    struct fog_cursor body;
};

/* What we can say of a packet.  Each pair is of the source and the destination.  Zero matches anything. */
struct fog_of_match {
    uint16_t ether_type;
    uint8_t address[2][16]; /* IPv4 is in the last four bytes. */
    uint8_t bits[2];        /* Of 32 or 128.  As read, it is all of them or none. */
    uint8_t protocol;
    bool has_port[2];
    uint16_t port[2]; /* For ICMP, the type and the code. */
    bool lacks_ack;   /* Of TCP.  It is written as the ONF's extension 109, and never read. */
};

struct fog_of_flow {
    uint64_t cookie;
    uint8_t table;
    uint16_t priority, hard_timeout;
    struct fog_of_match match;
    /* With neither of these, a rule that we write drops. */
    uint32_t meter; /* Never read. */
    uint8_t next_table;

    /* As read: */
    struct fog_cursor fields; /* All of the match. */
    bool only_goes_on;        /* To 'next_table', with no other instruction. */
    int64_t age;
    uint64_t packets, bytes; /* UINT64_MAX where the switch does not count. */
};

/* Takes the first message off a stream.  Returns false if it is not all there, with 'stream->overrun' set if it can
 * never be. */
bool fog_of_next_message(struct fog_cursor *stream, struct fog_of_message *message);
bool fog_of_hello_agrees(struct fog_of_message hello);
/* Each fails on a malformed entry. */
bool fog_of_read_flow_stats(struct fog_cursor *entries, struct fog_of_flow *flow);
bool fog_of_read_flow_removed(struct fog_cursor body, struct fog_of_flow *flow);

/* Each adds one message. */
void fog_of_write(struct fog_buffer *out, enum fog_of_type type, uint32_t xid, struct fog_cursor body);
void fog_of_write_hello(struct fog_buffer *out);
void fog_of_write_hello_failed(struct fog_buffer *out, struct fog_of_message hello);
/* Asks to be told of removed rules, and of no packet or port. */
void fog_of_write_set_async(struct fog_buffer *out);
void fog_of_write_request(struct fog_buffer *out, uint32_t xid, enum fog_of_part part);
void fog_of_write_flow_add(struct fog_buffer *out, uint32_t xid, const struct fog_of_flow *flow);
/* Of the rules with exactly this cookie. */
void fog_of_write_flow_delete(struct fog_buffer *out, uint64_t cookie);
/* 'rate' is in packets a second. */
void fog_of_write_meter(struct fog_buffer *out, uint32_t xid, uint32_t meter, uint32_t rate, bool is_new);

/* "table full". */
void fog_of_explain_error(struct fog_cursor body, struct fog_error *err);
