#include <sys/resource.h>

#include "base/memory.h"
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/capture/timeline.h"

#define T (START / FOG_SECOND)
#define DAY (FOG_DAY / FOG_SECOND)
#define Y2106 UINT32_MAX

struct times {
    int64_t seconds[8];
    size_t count;
};
#define TIMES(...) ((struct times){{__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

/* Each frame is one byte: 'first_byte', then counting up. */
static const char *file_of(struct times times, uint8_t first_byte)
{
    struct bytes file = pcap_header(LINK_RAW);
    for (size_t i = 0; i < times.count; i++) {
        file = join(file, pcap_record(times.seconds[i] * FOG_SECOND, le(first_byte + i, 1)));
    }
    return scratch_file(file.data, file.size);
}

/* Returns how many were restamped. */
static uint64_t assert_timeline(const char *const *paths, size_t count, struct times expected, const char *bytes)
{
    struct fog_error err;
    struct fog_link_frame frame;
    struct fog_timeline *timeline = fog_timeline_open(paths, count, NULL, &err);
    assert_non_null(timeline);
    for (size_t i = 0; i < expected.count; i++) {
        assert_int_equal(fog_timeline_next(timeline, &frame, &err), FOG_READ_FRAME);
        assert_int_equal(frame.time, expected.seconds[i] * FOG_SECOND);
        assert_int_equal(frame.bytes[0], bytes[i]);
    }
    assert_int_equal(fog_timeline_next(timeline, &frame, &err), FOG_READ_END);
    assert_int_equal(fog_timeline_next(timeline, &frame, &err), FOG_READ_END);
    uint64_t restamped = fog_timeline_restamped(timeline);
    fog_timeline_close(timeline);
    return restamped;
}

static void assert_repaired(struct times written, struct times expected, uint64_t restamped)
{
    assert_int_equal(assert_timeline((const char *[]){file_of(written, 'a')}, 1, expected, "abcdefgh"), restamped);
}

TEST(stray_times_take_their_neighbours)
{
    const int64_t strays[] = {0, 12345, INT32_MAX, Y2106};
    for (size_t i = 0; i < FOG_COUNT(strays); i++) {
        assert_repaired(TIMES(strays[i], T, T + 1), TIMES(T, T, T + 1), 1);
        assert_repaired(TIMES(T, strays[i], T + 1), TIMES(T, T, T + 1), 1);
        assert_repaired(TIMES(T, T + 1, strays[i]), TIMES(T, T + 1, T + 1), 1);
        assert_repaired(TIMES(strays[i], T), TIMES(T, T), 1);
        assert_repaired(TIMES(T, T + DAY, strays[i], T + 2 * DAY), TIMES(T, T + DAY, T + DAY, T + 2 * DAY), 1);
    }
    assert_repaired(TIMES(T, 0, Y2106, T + 1), TIMES(T, T, T, T + 1), 2);
    assert_repaired(TIMES(T, T + 30 * DAY, T + 1), TIMES(T, T, T + 1), 1);
    assert_repaired(TIMES(1, T, 2, 3), TIMES(1, 1, 2, 3), 1);
}

TEST(gaps_reorderings_and_steps_are_left_alone)
{
    const struct times cases[] = {
        TIMES(T, T + 3 * DAY, T + 6 * DAY, T + 900 * DAY),
        TIMES(T + 2, T, T + 3, T + 1),
        TIMES(1, 2, 3, 4, T, T + 1),
        TIMES(T, T + 1, 1, 2, 3, 4),
        TIMES(T, T + 1, T - DAY, T - DAY + 1),
        TIMES(0),
    };
    for (size_t i = 0; i < FOG_COUNT(cases); i++) {
        assert_repaired(cases[i], cases[i], 0);
    }
}

TEST(files_merge_by_time_in_any_order)
{
    const char *paths[] = {file_of(TIMES(T + 9), 'A'), file_of(TIMES(T, T + 2, T + 5), 'a'),
                           file_of((struct times){0}, 0), file_of(TIMES(0, T + 2, T + 3), 'x')};
    for (size_t i = 0; i < FOG_COUNT(paths); i++) {
        const char *turned[] = {paths[i], paths[(i + 3) % 4], paths[(i + 2) % 4], paths[(i + 1) % 4]};
        assert_int_equal(assert_timeline(turned, 4, TIMES(T, T + 2, T + 2, T + 2, T + 3, T + 5, T + 9), "abxyzcA"), 1);
    }
}

/* Reads 'count' names of one file.  They overlap if its frames span any time. */
static enum fog_read read_copies(struct times times, size_t count, size_t *frames, struct fog_error *err)
{
    const char **paths = fog_alloc(count, sizeof *paths);
    for (size_t i = 0; i < count; i++) {
        paths[i] = i ? paths[0] : file_of(times, 'a');
    }
    struct fog_timeline *timeline = fog_timeline_open(paths, count, NULL, err);
    assert_non_null(timeline);
    enum fog_read read;
    struct fog_link_frame frame;
    for (*frames = 0; (read = fog_timeline_next(timeline, &frame, err)) == FOG_READ_FRAME;) {
        ++*frames;
    }
    fog_timeline_close(timeline);
    free(paths);
    return read;
}

TEST(only_files_that_overlap_are_open_together)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 1024;
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);

    size_t frames;
    struct fog_error err;
    assert_int_equal(read_copies(TIMES(T), 2000, &frames, &err), FOG_READ_END);
    assert_int_equal(frames, 2000);
    assert_int_equal(read_copies(TIMES(T, T + 1), FOG_MOST_OVERLAPPING + 1, &frames, &err), FOG_READ_FAILED);
    assert_contains(err.message, "cover the same moment");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_times_take_their_neighbours),
        cmocka_unit_test(gaps_reorderings_and_steps_are_left_alone),
        cmocka_unit_test(files_merge_by_time_in_any_order),
        cmocka_unit_test(only_files_that_overlap_are_open_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
