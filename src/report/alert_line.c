#include "report/alert_line.h"

#include "base/phrase.h"
#include "base/text.h"
#include "report/members.h"

static void add_party(struct fog_buffer *out, const char *lead, const json_t *busiest, double count)
{
    const char *first = json_string_value(json_array_get(busiest, 0));
    if (count > (double)json_array_size(busiest)) {
        fog_buffer_printf(out, " %s about %s addresses", lead, fog_phrase_count(count).text);
    } else if (first) {
        fog_buffer_printf(out, count > 1 ? " %s %s and %.0f more" : " %s %s", lead, first, count - 1);
    }
}

static void add_block(struct fog_buffer *out, const json_t *block)
{
    const char *reason = text_at(block, "reason");
    if (json_object_get(block, "traffic")) {
        fog_buffer_printf(out, "    %s %s %s for %s%s%s\n",
                          json_is_true(json_object_get(block, "enforced")) ? "block:" : "not enforced:",
                          text_at(block, "action"), text_at(block, "traffic"),
                          fog_phrase_duration(number_at(block, "seconds")).text, *reason ? "; " : "", reason);
    } else if (block) {
        fog_buffer_printf(out, "    no block: %s\n", reason);
    }
}

void fog_report_alert(struct fog_buffer *out, const json_t *record)
{
    const json_t *details = json_object_get(record, "fogbell"), *reason;
    bool is_open = strcmp(text_at(details, "state"), "open") == 0;
    const char *time = text_at(details, is_open ? "first" : "last");
    fog_buffer_printf(out, "%.10s %.8s UTC  %s  %s", time, time + strcspn(time, "T") + (strchr(time, 'T') != NULL),
                      is_open ? "opened" : "closed", text_at(details, "kind"));
    add_party(out, "from", json_object_get(details, "attackers"), number_at(details, "attacker_count"));
    add_party(out, "on", json_object_get(details, "victims"), number_at(details, "victim_count"));
    if (json_object_get(record, "dest_port")) {
        fog_buffer_printf(out, " port %.0f", number_at(record, "dest_port"));
    }
    if (json_object_get(details, "vertical")) {
        fog_buffer_printf(out, " in %s", text_at(details, "vertical"));
    }
    if (!is_open) {
        double packets = number_at(details, "packets");
        fog_buffer_printf(out, ": %s packet%s, %s", fog_phrase_count(packets).text, packets == 1 ? "" : "s",
                          fog_phrase_bytes(number_at(details, "bytes")).text);
    }
    fog_buffer_add_char(out, '\n');

    struct fog_buffer clean = {0};
    size_t i;
    json_array_foreach (json_object_get(details, "reasons"), i, reason) {
        fog_buffer_printf(out, "    %s\n", fog_text_clean(fog_span_of(json_string_value(reason)), &clean));
    }
    fog_buffer_free(&clean);
    add_block(out, json_object_get(details, "block"));
}
