#include "traffic/collect/message.h"

#include "base/error.h"
#include "traffic/collect/exporters.h"

#define WARNING_PAUSE (10 * FOG_MINUTE)
/* Headers give whole seconds, and datagrams queue. */
#define CLOCK_TOLERANCE (3 * FOG_SECOND)

enum { MOST_SAMPLING = 1 << 24 };

void fog_message_trouble(const struct fog_message *message, enum fog_export_trouble trouble)
{
    static const char *const words[] = {
        [FOG_EXPORT_MALFORMED] = "a message that is cut short or malformed; the rest of it is skipped",
        [FOG_EXPORT_UNKNOWN_FORMAT] = "something that is not NetFlow v5 or v9, IPFIX or sFlow v5",
        [FOG_EXPORT_NO_TEMPLATE] = "data before its template; the latest such data is held until that comes",
        [FOG_EXPORT_BAD_TEMPLATE] = "data for a template with no fields or too many; it is skipped",
    };
    struct fog_export_decoder *decoder = message->decoder;
    decoder->totals->skipped += trouble != FOG_EXPORT_NO_TEMPLATE;
    if (message->arrival >= decoder->next_warning[trouble]) {
        char text[FOG_ADDRESS_TEXT];
        fog_warn("exporter %s sent %s", fog_address_text(&message->exporter.address, text), words[trouble]);
        decoder->next_warning[trouble] = message->arrival + WARNING_PAUSE;
    }
}

void fog_message_set_clock(struct fog_message *message, int64_t sent)
{
    message->sent = sent;
    message->offset = fog_setting_find(message, FOG_SETTING_CLOCK_OFFSET, 0);
    if (llabs(message->arrival - sent - message->offset) > CLOCK_TOLERANCE) {
        message->offset = message->arrival - sent;
        fog_setting_keep(message, FOG_SETTING_CLOCK_OFFSET, 0, message->offset);
    }
}

void fog_message_time_by_uptime(const struct fog_message *message, uint32_t uptime, uint32_t first, uint32_t last,
                                struct fog_record *record)
{
    enum {
        SLIGHTLY_AHEAD = 60 * 1000 /* A line card's uptime can be ahead of the header's. */
    };
    uint32_t age = last - uptime < SLIGHTLY_AHEAD ? 0 : uptime - last;
    record->last = message->sent - age * FOG_MILLISECOND;
    record->first = record->last - FOG_MAX((int32_t)(last - first), 0) * FOG_MILLISECOND;
}

void fog_message_yield(const struct fog_message *message, struct fog_record *record)
{
    int64_t shift = record->last + message->offset > message->arrival + CLOCK_TOLERANCE
                        ? message->arrival - record->last
                        : message->offset;
    record->first += shift;
    record->last += shift;
    uint64_t scale = record->sampling = FOG_MIN(FOG_MAX(record->sampling, 1), MOST_SAMPLING);
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        record->packets[side] = FOG_MIN(record->packets[side], FOG_MOST_COUNTED / scale) * scale;
        record->bytes[side] = FOG_MIN(record->bytes[side], FOG_MOST_COUNTED / scale) * scale;
        record->payload[side] = FOG_MIN(record->payload[side], FOG_MOST_COUNTED / scale) * scale;
    }
    message->decoder->totals->records++;
    message->sink->records(message->sink->context, record, 1);
}
