#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

void workload_write(FILE *pcap, int64_t time, const uint8_t *bytes, uint32_t captured, uint32_t on_wire)
{
    uint32_t header[] = {time / FOG_SECOND, time % FOG_SECOND / FOG_MICROSECOND, captured, on_wire};
    fwrite(header, sizeof header, 1, pcap);
    fwrite(bytes, 1, captured, pcap);
}

int main(int argc, char **argv)
{
    bool city = argc == 5 && strcmp(argv[1], "city") == 0;
    bool shape = argc == 5 && strcmp(argv[1], "shape") == 0;
    if (!city && !shape && (argc != 3 || strcmp(argv[1], "flood") != 0)) {
        fputs("Usage: fogbell-workload city OUT.pcap TRAFFIC_FOLDER TRUTH.json\n"
              "       fogbell-workload flood OUT.pcap\n"
              "       fogbell-workload shape OUT.pcap SHAPE PACKETS\n",
              stderr);
        return 2;
    }
    FILE *pcap = fopen(argv[2], "wb");
    if (!pcap) {
        perror(argv[2]);
        return 1;
    }
    const struct {
        uint32_t magic;
        uint16_t version[2];
        uint32_t unused[2], snap_length, link_type;
    } header = {.magic = 0xa1b2c3d4, .version = {2, 4}, .snap_length = 262144, .link_type = 1};
    fwrite(&header, sizeof header, 1, pcap);

    struct fog_error err;
    bool ok = true;
    if (city) {
        ok = workload_city(pcap, argv[3], argv[4], &err);
    } else if (shape) {
        ok = workload_shape(pcap, argv[3], strtoull(argv[4], NULL, 10), &err);
    } else {
        workload_flood(pcap);
    }
    if (ferror(pcap) | fclose(pcap)) {
        ok = fog_fail_at(&err, argv[2], 0, "%s", strerror(errno));
    }
    if (!ok) {
        fprintf(stderr, "fogbell-workload: %s\n", err.message);
        remove(argv[2]);
    }
    return !ok;
}
