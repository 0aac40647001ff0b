/* What the decoder's tests share. */
#pragma once

#include "base/memory.h"
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/decode/decoder.h"

/* Decodes the first 'captured' bytes, and checks that they end as exactly one packet or one skip. */
static inline enum fog_skip decode_part(uint16_t link_type, struct bytes frame, size_t captured,
                                        struct fog_packet *packet)
{
    struct fog_decoder *decoder = fog_decoder_new();
    struct fog_packet out[FOG_DECODER_BURST] = {0};
    struct bytes part = slice(frame, 0, captured);
    size_t count =
        fog_decoder_push(decoder, &(struct fog_link_frame){START, part.data, part.size, frame.size, link_type}, out);
    count += fog_decoder_flush(decoder, out);
    *packet = out[0];

    enum fog_skip skip = FOG_SKIP_NONE;
    for (enum fog_skip cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        count += fog_decoder_totals(decoder)->skipped[cause];
        skip = fog_decoder_totals(decoder)->skipped[cause] ? cause : skip;
    }
    fog_decoder_free(decoder);
    assert_int_equal(count, 1);
    return skip;
}

static inline enum fog_skip skip_of(uint16_t link_type, struct bytes frame)
{
    struct fog_packet packet;
    return decode_part(link_type, frame, frame.size, &packet);
}

static inline struct fog_packet decode(uint16_t link_type, struct bytes frame)
{
    struct fog_packet packet;
    assert_int_equal(decode_part(link_type, frame, frame.size, &packet), FOG_SKIP_NONE);
    return packet;
}

static inline void assert_tuple(const struct fog_tuple *tuple, uint32_t protocol, const char *from, uint16_t from_port,
                                const char *to, uint16_t to_port)
{
    char text[FOG_ADDRESS_TEXT];
    assert_string_equal(fog_address_text(&tuple->address[FOG_SOURCE], text), from);
    assert_string_equal(fog_address_text(&tuple->address[FOG_DESTINATION], text), to);
    assert_int_equal(tuple->protocol, protocol);
    assert_int_equal(tuple->port[FOG_SOURCE], from_port);
    assert_int_equal(tuple->port[FOG_DESTINATION], to_port);
}

/* The packet that the tests wrap in every way. */
static inline struct bytes request(void)
{
    return ipv4(CLIENT, SERVER, IPPROTO_TCP, tcp(40000, 80, FOG_PSH | FOG_ACK, 1000, 2000, filler(100)));
}

static inline struct bytes between_routers(uint8_t protocol, struct bytes payload)
{
    return ipv4("172.16.0.1", "172.16.0.2", protocol, payload);
}
