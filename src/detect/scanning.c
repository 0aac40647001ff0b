#include "detect/scanning.h"

static void add_packets(void *detector, const struct fog_packet *packets, size_t count)
{
    fog_detector_add(detector, packets, count);
}

static void add_slices(void *detector, const struct fog_record *slices, size_t count)
{
    fog_detector_add_slices(detector, slices, count);
}

bool fog_detector_scan(struct fog_detector *detector, struct fog_inputs *inputs, struct fog_error *err)
{
    struct fog_traffic_sink sink = {detector, add_packets, add_slices};
    bool ok = fog_inputs_pass_all(inputs, &sink, fog_detector_flows(detector), NULL, NULL, err);
    fog_detector_finish(detector);
    return ok;
}
