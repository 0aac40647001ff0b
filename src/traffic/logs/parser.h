/* Turns the lines of a flow log into records: Zeek's conn.log as TSV or JSON, Suricata's EVE, and the CSV and JSON of
 * `fogbell flows`.  Each line is told by its content, so joined files and repeated headers need no care. */
#pragma once

#include "base/input.h"
#include "base/text.h"
#include "traffic/record.h"

enum {
    FOG_LOG_HEAD = 1024, /* Bytes that tell a log from other files. */
    FOG_LONGEST_LOG_LINE = 1 << 20
};

struct fog_log_totals {
    uint64_t records;
    uint64_t refused; /* Lines that could not be read.  The first few get a warning each. */
    uint64_t others;  /* Lines about something else than a flow. */
};

struct fog_log_parser;

typedef void fog_record_handler(void *context, const struct fog_record *record);

bool fog_log_matches(struct fog_cursor head);

/* 'name' is for messages, and must outlast the parser.  The records that 'handler' gets are complete. */
struct fog_log_parser *fog_log_parser_new(const char *name, fog_record_handler *handler, void *context);
void fog_log_parser_free(struct fog_log_parser *parser);

/* Reads the whole lines of 'text' and returns their size.  If 'is_last', what follows them is a line too.  Of a line
 * that is too long it takes all that there is. */
size_t fog_log_parse(struct fog_log_parser *parser, struct fog_span text, bool is_last);
/* Reads 'input' to its end. */
bool fog_log_parse_input(struct fog_log_parser *parser, struct fog_input *input, struct fog_error *err);

struct fog_log_label {
    struct fog_span text; /* Empty for none. */
    size_t line;
};

/* For the handler: the class that the log gives its record. */
struct fog_log_label fog_log_parser_label(const struct fog_log_parser *parser);

/* Numbers the lines from 1 again, for a file that was emptied. */
void fog_log_parser_rewind(struct fog_log_parser *parser);

struct fog_log_totals fog_log_parser_totals(const struct fog_log_parser *parser);
/* Whether it has met the header of a table of flows. */
bool fog_log_parser_has_header(const struct fog_log_parser *parser);
