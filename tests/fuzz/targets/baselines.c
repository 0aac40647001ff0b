/* Baseline files with their checksum put right.  One that loads must be described, saved, and judge traffic. */
#include "detect/detector.h"
#include "detect/devices/baseline.h"
#include "fuzz.h"

static void ignore(void *context, const struct fog_incident *incident)
{
    (void)context, (void)incident;
}

/* It uploads now and then, to a server outside and to a neighbour. */
static void add_calls(struct fog_detector *detector, const struct fog_device *device)
{
    struct fog_address address = *fog_device_address(device);
    struct fog_mac mac = device->mac;
    for (int call = 0; call < 24; call++) {
        struct fog_packet packet = {
            .time = START + call * FOG_MINUTE,
            .tuple = {{address, fog_address_v4(call % 2 ? 0xc0000201 : 0x0a000009)},
                      {40000 + call, 443},
                      .protocol = IPPROTO_UDP},
            .mac = {mac},
            .on_wire = call < 22 ? 100 : 30000000,
            .payload = call < 22 ? 50 : 30000000,
        };
        fog_detector_add(detector, &packet, 1);
    }
}

void fuzz(struct fog_cursor input)
{
    struct fog_buffer file = with_checksum(input);
    struct fog_error err;
    struct fog_detector *detector =
        fog_detector_new(&(struct fog_models){0}, SMALL_BUDGET, &(struct fog_listener){.closed = ignore});
    struct fog_learning learning = {as_file(fog_cursor_over(file.bytes, file.size), 0), .time = FOG_MINUTE};
    if (fog_detector_learn(detector, &learning, &err)) {
        const struct fog_device *device = fog_inventory_next(fog_detector_baseline(detector)->inventory, NULL);
        check_devices(detector);
        if (device && device->n_addresses) {
            add_calls(detector, device);
        }
        fog_detector_finish(detector);
        check_devices(detector);
    }
    fog_detector_free(detector);
    fog_buffer_free(&file);
}
