#include "fuzz.h"

#include <omp.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "console/folder.h"
#include "detect/detector.h"
#include "detect/devices/baseline.h"
#include "learn/envelope.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    omp_set_num_threads(1);
    fuzz(fog_cursor_over(bytes, size));
    return 0;
}

void broken(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
    abort();
}

bool next_piece(struct fog_cursor *input, struct fog_cursor *piece)
{
    static const char mark[] = "-8<-";
    static void *copy;
    if (!input->left) {
        return false;
    }
    const uint8_t *end = memmem(input->next, input->left, mark, strlen(mark));
    size_t size = end ? (size_t)(end - input->next) : input->left;
    copy = fog_resize(copy, size, 1);
    fog_cursor_copy(input, copy, size);
    fog_cursor_take(input, strlen(mark));
    *piece = fog_cursor_over(copy, size);
    return true;
}

const char *as_text(struct fog_cursor bytes)
{
    static char *text;
    free(text);
    return text = strndup((const char *)bytes.next, bytes.left);
}

const char *as_file(struct fog_cursor bytes, unsigned number)
{
    static struct {
        int descriptor;
        char path[32];
    } files[2];
    if (!files[number].descriptor) {
        files[number].descriptor = memfd_create("input", 0);
        snprintf(files[number].path, sizeof files->path, "/proc/self/fd/%d", files[number].descriptor);
    }
    REQUIRE(pwrite(files[number].descriptor, bytes.next, bytes.left, 0) == (ssize_t)bytes.left);
    REQUIRE(ftruncate(files[number].descriptor, (off_t)bytes.left) == 0);
    return files[number].path;
}

static char scratch[] = "/dev/shm/fogbell-fuzz-XXXXXX"; /* In memory, since databases are synced. */

static void remove_scratch(void)
{
    fog_folder_remove(scratch);
}

const char *in_scratch(const char *name)
{
    static char path[64];
    REQUIRE(*path || (mkdtemp(scratch) && atexit(remove_scratch) == 0));
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

struct fog_buffer with_checksum(struct fog_cursor file)
{
    struct fog_buffer copy = {0};
    fog_buffer_add(&copy, file.next, file.left - FOG_MIN(file.left, sizeof(uint64_t)));
    fog_envelope_seal(&copy, 0);
    return copy;
}

struct fog_link_frame frame_of(struct fog_cursor piece, int64_t time)
{
    uint16_t link_type = fog_cursor_be16(&piece);
    uint32_t uncaptured = fog_cursor_u8(&piece);
    uint32_t on_wire = uncaptured == UINT8_MAX ? UINT32_MAX : piece.left + uncaptured * uncaptured;
    return (struct fog_link_frame){time, piece.next, piece.left, on_wire, link_type};
}

static void check_packets(void *context, const struct fog_packet *packets, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(packets[i].time >= 0 && packets[i].tuple.protocol <= FOG_PROTOCOL_ARP);
    }
}

static void check_records(void *context, const struct fog_record *records, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        struct fog_record record = records[i];
        fog_record_complete(&record);
        REQUIRE(record.first > 0 && record.first <= record.last && record.tuple.protocol <= FOG_PROTOCOL_ARP);
    }
}

const struct fog_traffic_sink checking_sink = {NULL, check_packets, check_records};

void check_devices(const struct fog_detector *detector)
{
    static const struct fog_home home;
    json_t *devices = fog_detector_devices(detector);
    struct fog_buffer file = {0};
    struct fog_error err;
    fog_baseline_to_bytes(fog_detector_baseline(detector), &file);
    struct fog_baseline *again =
        fog_baseline_from_bytes(fog_cursor_over(file.bytes, file.size), "fuzz", 1, &home, &err);
    REQUIRE(devices && again);
    fog_baseline_free(again);
    fog_buffer_free(&file);
    json_decref(devices);
}
