#include "report/totals.h"

#include "base/phrase.h"

static void add_count(struct fog_buffer *out, const char *lead, uint64_t count, const char *noun, const char *rest)
{
    fog_buffer_printf(out, "%s%s %s%s%s", lead, fog_phrase_count((double)count).text, noun, count == 1 ? "" : "s",
                      rest);
}

static void add_skipped(struct fog_buffer *out, const uint64_t skipped[FOG_SKIP_CAUSES])
{
    uint64_t all = 0;
    for (enum fog_skip cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        all += skipped[cause];
    }
    if (!all) {
        return;
    }
    fog_buffer_printf(out, ", %s skipped", fog_phrase_count((double)all).text);
    const char *lead = " (";
    for (enum fog_skip cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        if (skipped[cause]) {
            fog_buffer_printf(out, "%s%s %s", lead, fog_phrase_count((double)skipped[cause]).text,
                              fog_skip_label(cause));
            lead = ", ";
        }
    }
    fog_buffer_add_char(out, ')');
}

void fog_report_totals(struct fog_buffer *out, const struct fog_input_totals *inputs, struct fog_flow_totals flows)
{
    const struct fog_packet_totals *packets = &inputs->packets;
    if (inputs->n_captures) {
        add_count(out, "", packets->decoded.frames, "packet", "");
    }
    if (inputs->n_logs) {
        add_count(out, inputs->n_captures ? ", " : "", inputs->logs.records, "record", "");
    }
    add_count(out, ", ", flows.flows, "flow", "");
    add_skipped(out, packets->decoded.skipped);
    if (inputs->logs.refused) {
        add_count(out, ", ", inputs->logs.refused, "line", " refused");
    }
    if (inputs->logs.others) {
        add_count(out, ", ", inputs->logs.others, "line", " not about a flow");
    }
    if (packets->restamped) {
        add_count(out, ", ", packets->restamped, "stray time", " repaired");
    }
    if (flows.evicted) {
        add_count(out, ", ", flows.evicted, "flow", " ended early to make room");
    }
}
