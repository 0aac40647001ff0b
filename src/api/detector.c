/* Packets and flows in, alert records out. */
#include "detect/detector.h"
#include "api/call.h"
#include "base/text.h"
#include "respond/eve_alert.h"
#include "traffic/decode/decoder.h"
#include "traffic/protocol.h"

static const int64_t latest_time = INT64_MAX / 4 * 3; /* In 2189: sums of times and timeouts cannot overflow. */

struct fogbell_detector {
    struct fog_models models;
    struct fog_decoder *decoder;
    struct fog_detector *detector;
    struct fog_buffer sensor;
    fogbell_alert_handler *handler;
    void *context;
    int64_t now;
    bool has_flows, is_finished;
    struct fog_packet packets[FOG_DECODER_BURST];
};

static void tell(void *context, const struct fog_incident *incident)
{
    struct fogbell_detector *detector = context;
    json_t *alert = fog_eve_alert(incident, fog_buffer_text(&detector->sensor));
    char *json = json_dumps(alert, JSON_COMPACT | JSON_REAL_PRECISION(12));
    json_decref(alert);
    if (json) {
        detector->handler(detector->context, json);
    }
    free(json);
}

static struct fogbell_detector *new_detector(const char *const *model_paths, size_t n_models, const char *sensor,
                                             fogbell_alert_handler *handler, void *context, struct fog_error *err)
{
    bool ok = API_GIVEN(sensor) && API_GIVEN(handler);
    for (size_t i = 0; ok && i < n_models; i++) {
        ok = API_GIVEN(model_paths) && API_GIVEN(model_paths[i]);
    }
    struct fogbell_detector *detector = fog_alloc(1, sizeof *detector);
    if (!ok || !fog_models_open(&detector->models, model_paths, n_models, err)) {
        fogbell_detector_free(detector);
        return NULL;
    }
    fog_text_clean(fog_span_of(sensor), &detector->sensor);
    detector->handler = handler;
    detector->context = context;
    detector->decoder = fog_decoder_new();
    detector->detector = fog_detector_new(&detector->models, FOG_DETECTOR_BUDGET,
                                          &(struct fog_listener){detector, .opened = tell, .closed = tell});
    return detector;
}

struct fogbell_detector *fogbell_detector_new(const char *const *model_paths, size_t n_models, const char *sensor,
                                              fogbell_alert_handler *handler, void *context,
                                              struct fogbell_messages *messages)
{
    API_RETURN(messages, new_detector(model_paths, n_models, sensor, handler, context, err));
}

static bool check(const struct fogbell_detector *detector, int64_t time, struct fog_error *err)
{
    return API_GIVEN(detector) && (!detector->is_finished || fog_fail(err, "the detector has finished")) &&
           ((time >= 0 && time <= latest_time) ||
            fog_fail(err, "%lld is no time in nanoseconds since 1970", (long long)time));
}

static bool advance(struct fogbell_detector *detector, int64_t now)
{
    if (now > detector->now) {
        fog_detector_advance(detector->detector, detector->now = now);
    }
    return true;
}

static bool flush(struct fogbell_detector *detector)
{
    fog_detector_add(detector->detector, detector->packets, fog_decoder_flush(detector->decoder, detector->packets));
    return true;
}

static bool add_packet(struct fogbell_detector *detector, int64_t time, unsigned link_type, const void *frame,
                       size_t captured, size_t on_wire, struct fog_error *err)
{
    if (!check(detector, time, err) || !API_GIVEN(frame)) {
        return false;
    }
    if (link_type > UINT16_MAX || !fog_link_is_supported((uint16_t)link_type)) {
        return fog_fail(err, "link type %u is not supported", link_type);
    }
    if (captured > on_wire || on_wire > INT32_MAX) {
        return fog_fail(err, "a frame cannot have %zu bytes captured of %zu on the wire", captured, on_wire);
    }
    struct fog_link_frame whole = {time, frame, (uint32_t)captured, (uint32_t)on_wire, (uint16_t)link_type};
    fog_detector_add(detector->detector, detector->packets,
                     fog_decoder_push(detector->decoder, &whole, detector->packets));
    return !detector->has_flows || advance(detector, time); /* Flows wait a while, by this clock. */
}

bool fogbell_detector_add_packet(struct fogbell_detector *detector, int64_t time, unsigned link_type, const void *frame,
                                 size_t captured, size_t on_wire, struct fogbell_messages *messages)
{
    API_RETURN(messages, add_packet(detector, time, link_type, frame, captured, on_wire, err));
}

static bool add_flow(struct fogbell_detector *detector, const struct fogbell_flow *flow, struct fog_error *err)
{
    if (!API_GIVEN(flow) || !check(detector, flow->first, err) || !check(detector, flow->last, err)) {
        return false;
    }
    struct fog_record record = {.tuple.protocol = flow->protocol,
                                .first = flow->first,
                                .last = flow->last,
                                .has_tcp_flags = flow->tcp_flags[0] || flow->tcp_flags[1]};
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        const char *address = flow->address[side] ? flow->address[side] : "";
        if (!fog_address_parse(address, &record.tuple.address[side])) {
            return fog_fail(err, "'%s' is not an IP address", address);
        }
        record.packets[side] = flow->packets[side];
        record.bytes[side] = flow->bytes[side];
        record.tcp_flags[side] = flow->tcp_flags[side];
    }
    if (fog_protocol_is_icmp(flow->protocol)) {
        fog_record_set_icmp(&record, (uint8_t)flow->port[0], (uint8_t)flow->port[1]);
    } else {
        fog_record_set_ports(&record, flow->port[0], flow->port[1]);
    }
    detector->has_flows = true;
    advance(detector, flow->last);
    fog_detector_add_records(detector->detector, &record, 1);
    return true;
}

bool fogbell_detector_add_flow(struct fogbell_detector *detector, const struct fogbell_flow *flow,
                               struct fogbell_messages *messages)
{
    API_RETURN(messages, add_flow(detector, flow, err));
}

bool fogbell_detector_advance(struct fogbell_detector *detector, int64_t now, struct fogbell_messages *messages)
{
    API_RETURN(messages, check(detector, now, err) && flush(detector) && advance(detector, now));
}

static bool finish(struct fogbell_detector *detector)
{
    fog_detector_finish(detector->detector);
    detector->is_finished = true;
    return true;
}

bool fogbell_detector_finish(struct fogbell_detector *detector, struct fogbell_messages *messages)
{
    API_RETURN(messages, check(detector, 0, err) && flush(detector) && finish(detector));
}

void fogbell_detector_free(struct fogbell_detector *detector)
{
    if (detector) {
        fog_detector_free(detector->detector);
        fog_decoder_free(detector->decoder);
        fog_models_free(&detector->models);
        fog_buffer_free(&detector->sensor);
        free(detector);
    }
}
