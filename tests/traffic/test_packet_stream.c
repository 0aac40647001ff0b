#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/packet_stream.h"

enum {
    PACKETS = 40000 /* Several times round the ring. */
};

static struct bytes datagram(void)
{
    return ipv4(CLIENT, SERVER, IPPROTO_UDP, udp(40000, 9, filler(10)));
}

static const char *long_file(const char *ending)
{
    struct fog_buffer file = {0};
    fog_buffer_add(&file, pcap_header(LINK_RAW).data, pcap_header(LINK_RAW).size);
    struct bytes frame = datagram();
    for (int i = 0; i < PACKETS; i++) {
        struct bytes record = pcap_record(START + i * FOG_MICROSECOND, frame);
        fog_buffer_add(&file, record.data, record.size);
    }
    fog_buffer_add_text(&file, ending);
    const char *path = scratch_file(file.bytes, file.size);
    fog_buffer_free(&file);
    return path;
}

TEST(every_packet_comes_in_order_and_then_any_fault)
{
    const char *paths[] = {long_file(""), long_file("this is no record header")};
    for (size_t run = 0; run < 4; run++) {
        bool damaged = run / 2, ok;
        struct fog_error err;
        struct fog_packet_stream *stream = fog_packet_stream_open(&paths[damaged], 1, NULL, run % 2 ? 3 : 1, &err);
        const struct fog_packet *packets;
        size_t count, seen = 0;
        while ((ok = fog_packet_stream_next(stream, &packets, &count, &err)) && count) {
            for (size_t i = 0; i < count; i++) {
                assert_int_equal(packets[i].time, START + seen++ * FOG_MICROSECOND);
            }
        }
        assert_int_equal(ok, !damaged);
        assert_int_equal(seen, PACKETS);
        assert_int_equal(fog_packet_stream_totals(stream)->decoded.bytes, PACKETS * datagram().size);
        fog_packet_stream_close(stream);
    }
}

TEST(a_silent_pipe_holds_nothing_back_and_does_not_block_closing)
{
    alarm(60); /* A failure here is a hang. */
    struct bytes record = pcap_record(START, datagram());
    const struct bytes parts[] = {join(pcap_header(LINK_RAW), record, slice(record, 0, 20)), slice(record, 20, 999)};
    for (size_t threads = 1; threads <= 2; threads++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
        const char *paths[] = {path};
        struct fog_error err;
        struct fog_packet_stream *stream = NULL;
        for (size_t i = 0; i < FOG_COUNT(parts); i++) {
            assert_int_equal(write(ends[1], parts[i].data, parts[i].size), parts[i].size);
            stream = stream ? stream : fog_packet_stream_open(paths, 1, NULL, threads, &err);
            const struct fog_packet *packets;
            size_t count;
            assert_true(fog_packet_stream_next(stream, &packets, &count, &err));
            assert_int_equal(count, 1);
        }
        fog_packet_stream_close(stream);
        close(ends[0]);
        close(ends[1]);
    }
    alarm(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_packet_comes_in_order_and_then_any_fault),
        cmocka_unit_test(a_silent_pipe_holds_nothing_back_and_does_not_block_closing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
