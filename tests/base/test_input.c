#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "base/input.h"
#include "support/testing.h"

/* Several windows long, so that refills are exercised. */
static struct fog_buffer sample(void)
{
    struct fog_buffer text = {0};
    for (int i = 0; i < 100000; i++) {
        fog_buffer_printf(&text, "line %d\n", i * 7919);
    }
    return text;
}

static void add_zstd(struct fog_buffer *out, const char *bytes, size_t size)
{
    size_t room = ZSTD_compressBound(size);
    char *to = fog_buffer_room(out, room);
    out->size += ZSTD_compress(to, room, bytes, size, 1);
}

static void add_gzip(struct fog_buffer *out, const char *bytes, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)bytes, .avail_in = size, .avail_out = size + 1024};
    stream.next_out = (Bytef *)fog_buffer_room(out, stream.avail_out);
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out->size += stream.total_out;
    deflateEnd(&stream);
}

/* Returns how many bytes came, having checked that they start 'expected'. */
static size_t read_back(const struct fog_buffer *file, const struct fog_buffer *expected, bool *cut_short)
{
    struct fog_error err;
    struct fog_input *input = fog_input_open(scratch_file(file->bytes, file->size), &err);
    assert_non_null(input);
    size_t total = 0;
    struct fog_cursor bytes;
    do {
        assert_true(fog_input_peek(input, 1000, &bytes, &err));
        fog_cursor_limit(&bytes, 777);
        assert_true(total + bytes.left <= expected->size);
        assert_memory_equal(bytes.next, expected->bytes + total, bytes.left);
        fog_input_skip(input, bytes.left);
        total += bytes.left;
    } while (bytes.left);
    *cut_short = fog_input_cut_short(input);
    fog_input_close(input);
    return total;
}

static void check_packing(void (*pack)(struct fog_buffer *, const char *, size_t))
{
    struct fog_buffer text = sample(), file = {0};
    pack(&file, text.bytes, 1000);
    pack(&file, text.bytes + 1000, text.size - 1000);
    bool cut_short;
    assert_int_equal(read_back(&file, &text, &cut_short), text.size);
    assert_false(cut_short);

    file.size /= 2;
    assert_in_range(read_back(&file, &text, &cut_short), 1000, text.size - 1);
    assert_true(cut_short);
    struct fog_error err;
    assert_false(fog_file_read(scratch_file(file.bytes, file.size), SIZE_MAX, &text, &err));
    assert_contains(err.message, "cut short");
    fog_buffer_free(&text);
    fog_buffer_free(&file);
}

TEST(gzip_reads_whole_or_says_it_was_cut)
{
    check_packing(add_gzip);
}

TEST(zstd_reads_whole_or_says_it_was_cut)
{
    check_packing(add_zstd);
}

TEST(a_missing_file_is_named)
{
    struct fog_error err;
    assert_null(fog_input_open("/no/such.pcap", &err));
    assert_string_equal(err.message, "/no/such.pcap: No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_reads_whole_or_says_it_was_cut),
        cmocka_unit_test(zstd_reads_whole_or_says_it_was_cut),
        cmocka_unit_test(a_missing_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
