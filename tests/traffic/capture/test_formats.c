#include "base/memory.h"
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/capture/file.h"

/* le() or be(), for the file being built. */
static struct bytes (*number)(uint64_t, size_t) = le;

static struct bytes block(uint32_t type, struct bytes body)
{
    struct bytes padding = le(0, -body.size % 4), size = number(12 + body.size + padding.size, 4);
    return join(number(type, 4), size, body, padding, size);
}

static struct bytes section(void)
{
    return block(0x0a0d0d0a, join(number(0x1a2b3c4d, 4), number(1, 2), number(0, 2), number(UINT64_MAX, 8)));
}

static struct bytes interface(uint16_t link_type, uint8_t resolution, int64_t offset)
{
    return block(1,
                 join(number(link_type, 2), number(0, 2), number(21, 4), number(2, 2), number(3, 2), filler(4),
                      number(9, 2), number(1, 2), le(resolution, 4), number(14, 2), number(8, 2), number(offset, 8)));
}

static struct bytes timed_frame(uint64_t ticks)
{
    return join(number(ticks >> 32, 4), number(ticks, 4), number(21, 4), number(60, 4), filler(21));
}

static struct bytes enhanced(uint32_t index, uint64_t ticks)
{
    return block(6, join(number(index, 4), timed_frame(ticks)));
}

struct reading {
    struct fog_link_frame frames[8];
    size_t count;
    enum fog_read ending;
    struct fog_error err;
};

static struct reading read_all(struct bytes file)
{
    struct reading got = {.ending = FOG_READ_FAILED};
    const char *path = scratch_file(file.data, file.size);
    struct fog_capture_file *capture = fog_capture_open(fog_input_open(path, &got.err), &got.err);
    while (capture &&
           (got.ending = fog_capture_next(capture, -1, &got.frames[got.count], &got.err)) == FOG_READ_FRAME) {
        assert_memory_equal(got.frames[got.count].bytes, filler(21).data, 21);
        assert_int_equal(got.frames[got.count++].captured, 21);
    }
    fog_capture_close(capture);
    if (got.ending == FOG_READ_FAILED) {
        assert_contains(got.err.message, path);
    }
    return got;
}

static void assert_refused(struct bytes file, const char *cause)
{
    struct reading got = read_all(file);
    assert_int_equal(got.ending, FOG_READ_FAILED);
    assert_contains(got.err.message, cause);
}

TEST(pcap_in_every_variant)
{
    static const uint32_t magics[] = {0xa1b2c3d4, 0xa1b23c4d, 0xa1b2cd34};
    for (size_t i = 0; i < 2 * FOG_COUNT(magics); i++) {
        number = i % 2 ? be : le;
        struct bytes header = join(number(magics[i / 2], 4), number(2, 2), number(4, 2), number(0, 8), number(21, 4),
                                   number(0x24000071, 4));
        struct bytes record = join(number(4000000000, 4), number(999, 4), number(21, 4), number(60, 4),
                                   le(0, i / 2 == 2 ? 8 : 0), filler(21));
        struct reading got = read_all(join(header, record, record));
        assert_int_equal(got.ending, FOG_READ_END);
        assert_int_equal(got.count, 2);
        assert_int_equal(got.frames[1].time, 4000000000 * FOG_SECOND + (i / 2 == 1 ? 999 : 999000));
        assert_int_equal(got.frames[1].on_wire, 60);
        assert_int_equal(got.frames[1].link_type, LINK_COOKED);
    }
}

TEST(pcap_files_joined_by_cat)
{
    struct bytes record = pcap_record(START, filler(21));
    struct reading got = read_all(join(pcap_header(LINK_ETHERNET), record, pcap_header(LINK_RAW), record));
    assert_int_equal(got.count, 2);
    assert_int_equal(got.frames[1].link_type, LINK_RAW);
}

TEST(pcapng_sections_have_their_own_order_clocks_and_links)
{
    number = be;
    struct bytes first = join(section(), interface(1, 9, 0), interface(195, 0x80 | 10, 1000), block(0xbad, filler(5)),
                              enhanced(0, START + 7), enhanced(1, 1024 + 512));
    number = le;
    struct bytes second = join(section(), interface(101, 12, -1), block(2, join(le(0, 2), le(5, 2), timed_frame(3e12))),
                               block(3, join(le(60, 4), filler(21))), enhanced(0, 5));
    struct reading got = read_all(join(first, second, interface(1, 0, 0), enhanced(1, UINT64_MAX)));
    assert_int_equal(got.ending, FOG_READ_END);

    const struct {
        int64_t time;
        uint16_t link_type;
    } expected[] = {{START + 7, 1}, {1001500 * FOG_MILLISECOND, 195}, {2 * FOG_SECOND, 101}, {2 * FOG_SECOND, 101},
                    {0, 101},       {UINT32_MAX * FOG_SECOND, 1}};
    assert_int_equal(got.count, FOG_COUNT(expected));
    for (size_t i = 0; i < got.count; i++) {
        assert_int_equal(got.frames[i].time, expected[i].time);
        assert_int_equal(got.frames[i].link_type, expected[i].link_type);
        assert_int_equal(got.frames[i].on_wire, 60);
    }
}

TEST(a_file_cut_anywhere_yields_its_whole_frames)
{
    number = le;
    const struct bytes files[][2] = {{pcap_header(LINK_RAW), pcap_record(START, filler(21))},
                                     {join(section(), interface(1, 6, 0)), enhanced(0, 1)}};
    for (size_t i = 0; i < FOG_COUNT(files); i++) {
        struct bytes header = files[i][0], record = files[i][1];
        for (size_t kept = 0; kept < record.size; kept++) {
            struct reading got = read_all(join(header, record, slice(record, 0, kept)));
            assert_int_equal(got.ending, FOG_READ_END);
            assert_int_equal(got.count, 1);
        }
        assert_int_equal(read_all(join(header, record, le(0, 4096))).count, 1);
        assert_refused(slice(header, 0, 20), "cut short inside its header");
    }
}

TEST(damage_is_refused_with_its_place)
{
    number = le;
    assert_refused(join(pcap_header(LINK_RAW), pcap_record(START, filler(21)), filler(16)), "byte 61: a packet claims");
    struct bytes start = join(section(), interface(1, 6, 0)), unequal = enhanced(0, 1), overlong = enhanced(0, 1);
    unequal.data[unequal.size - 4]++;
    overlong.data[20] = 99;
    assert_refused(join(start, unequal), "byte 76: a block of 56 bytes ends with another length");
    assert_refused(join(start, overlong), "does not fit its block");
    assert_refused(join(start, filler(12)), "a block claims");
    assert_refused(join(start, enhanced(1, 1)), "interface 1, but the section has 1");
    assert_refused(join(section(), interface(1, 20, 0)), "clock is too fine");
}

TEST(what_cannot_be_read_is_named)
{
    number = le;
    assert_refused(filler(0), "is empty");
    assert_refused(filler(100), "it looks like text");
    assert_refused(hex("504b0304 0000"), "zip archive");
    assert_refused(pcap_header(195), "link type 195 (IEEE 802.15.4) is not supported");
    assert_refused(join(section(), interface(220, 6, 0), enhanced(0, 1)), "link type 220 (USB) is not supported");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pcap_in_every_variant),
        cmocka_unit_test(pcap_files_joined_by_cat),
        cmocka_unit_test(pcapng_sections_have_their_own_order_clocks_and_links),
        cmocka_unit_test(a_file_cut_anywhere_yields_its_whole_frames),
        cmocka_unit_test(damage_is_refused_with_its_place),
        cmocka_unit_test(what_cannot_be_read_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
