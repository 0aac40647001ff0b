/* Zeek's, Suricata's and our own flow logs.  Where a read happens to end must change nothing. */
#include "fuzz.h"
#include "traffic/logs/parser.h"

static void check_record(void *context, const struct fog_record *record)
{
    checking_sink.records(context, record, 1);
}

static struct fog_log_totals parse(struct fog_cursor input, size_t first_read)
{
    const char *text = (const char *)input.next;
    struct fog_log_parser *parser = fog_log_parser_new("fuzz", check_record, NULL);
    size_t used = fog_log_parse(parser, (struct fog_span){text, first_read}, false);
    fog_log_parse(parser, (struct fog_span){text + used, input.left - used}, true);
    struct fog_log_totals totals = fog_log_parser_totals(parser);
    fog_log_parser_free(parser);
    return totals;
}

void fuzz(struct fog_cursor input)
{
    fog_log_matches(input);
    struct fog_log_totals whole = parse(input, 0), halves = parse(input, input.left / 2);
    REQUIRE(memcmp(&whole, &halves, sizeof whole) == 0);
}
