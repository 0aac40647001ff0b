#include "report/capture.h"

#include <stdio.h>

#include "base/phrase.h"
#include "report/totals.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

struct census {
    int64_t first, last;
    struct use {
        uint32_t protocol;
        uint8_t service;
        uint64_t flows, packets, bytes;
    } uses[FOG_PROTOCOL_ARP + 1][FOG_N_SERVICES];
};

static void count_flow(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    (void)detail;
    struct census *census = context;
    struct use *use = &census->uses[flow->tuple.protocol][flow->service];
    *use = (struct use){flow->tuple.protocol, flow->service, use->flows + 1,
                        use->packets + flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER],
                        use->bytes + flow->bytes[FOG_CLIENT] + flow->bytes[FOG_SERVER]};
    census->first = FOG_MIN(census->first, flow->first);
    census->last = FOG_MAX(census->last, flow->last);
}

static int by_packets(const void *a, const void *b)
{
    const struct use *x = a, *y = b;
    if (x->packets != y->packets) {
        return x->packets < y->packets ? 1 : -1;
    }
    return x->protocol != y->protocol ? (int)(x->protocol - y->protocol) : x->service - y->service;
}

static json_t *describe(struct census *census, const struct fog_input_totals *totals, struct fog_flow_totals flows)
{
    struct use *uses = (struct use *)census->uses;
    size_t n_uses = sizeof census->uses / sizeof *uses;
    qsort(uses, n_uses, sizeof *uses, by_packets);
    json_t *services = json_array();
    for (const struct use *use = uses; use < uses + n_uses && use->flows; use++) {
        char protocol[FOG_PROTOCOL_TEXT];
        json_array_append_new(services,
                              json_pack("{ss ss sI sI sI}", "proto", fog_protocol_text(use->protocol, protocol),
                                        "service", fog_service_names[use->service], "flows", (json_int_t)use->flows,
                                        "packets", (json_int_t)use->packets, "bytes", (json_int_t)use->bytes));
    }
    char first[FOG_TIME_TEXT], last[FOG_TIME_TEXT];
    struct fog_buffer summary = {0};
    fog_report_totals(&summary, totals, flows);
    json_t *description =
        json_pack("{ss sI sI sI ss? ss? so}", "summary", fog_buffer_text(&summary), "packets",
                  (json_int_t)totals->packets.decoded.frames, "bytes", (json_int_t)totals->packets.decoded.bytes,
                  "flows", (json_int_t)flows.flows, "first", flows.flows ? fog_time_text(census->first, first) : NULL,
                  "last", flows.flows ? fog_time_text(census->last, last) : NULL, "services", services);
    fog_buffer_free(&summary);
    return description;
}

json_t *fog_describe_capture(const char *path, size_t threads, struct fog_error *err)
{
    struct fog_inputs *inputs = fog_inputs_open(&path, 1, threads, err);
    struct census *census = fog_alloc(1, sizeof *census);
    census->first = INT64_MAX;
    struct fog_flow_table *table =
        fog_flow_table_new(FOG_FLOW_TABLE_BUDGET, &(struct fog_flow_reader){census, .end = count_flow});
    bool ok = inputs && fog_inputs_pass_all(inputs, NULL, table, NULL, NULL, err);
    json_t *description = NULL;
    if (ok) {
        fog_flow_table_finish(table);
        struct fog_input_totals totals = fog_inputs_totals(inputs);
        description = describe(census, &totals, fog_flow_table_totals(table));
    }
    fog_flow_table_free(table);
    fog_inputs_close(inputs);
    free(census);
    return description;
}

void fog_print_capture(const json_t *description)
{
    const char *summary, *first = NULL, *last = NULL;
    json_t *services;
    json_unpack((json_t *)description, "{ss so}", "summary", &summary, "services", &services);
    printf("A capture of %s.\n", summary);
    if (json_unpack((json_t *)description, "{ss ss}", "first", &first, "last", &last) != 0) {
        return;
    }
    printf("From %s to %s.\n\n%-10s %-11s %12s %14s %8s\n", first, last, "PROTOCOL", "SERVICE", "FLOWS", "PACKETS",
           "BYTES");
    for (size_t i = 0; i < json_array_size(services); i++) {
        const char *protocol, *service;
        double flows, packets, bytes;
        json_unpack(json_array_get(services, i), "{ss ss sF sF sF}", "proto", &protocol, "service", &service, "flows",
                    &flows, "packets", &packets, "bytes", &bytes);
        printf("%-10s %-11s %12s %14s %8s\n", protocol, service, fog_phrase_count(flows).text,
               fog_phrase_count(packets).text, fog_phrase_bytes(bytes).text);
    }
}
