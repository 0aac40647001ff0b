#include "traffic/logs/parser.h"

#include <ctype.h>

#include "base/words.h"
#include "table/syntax.h"
#include "traffic/logs/json_line.h"
#include "traffic/logs/row.h"

enum { MOST_COLUMNS = 256, MOST_NAMES = 2 * FOG_LOG_FIELDS, MOST_WARNINGS = 10, IGNORED = FOG_LOG_FIELDS };

struct fog_log_parser {
    const char *name;
    fog_record_handler *handler;
    void *context;
    struct fog_log_totals totals;
    size_t line;
    const struct fog_log_row *row; /* That the handler has been given. */
    bool in_long_line;

    struct fog_words names;
    uint8_t field_of_name[MOST_NAMES];

    struct fog_json_line json;
    struct fog_known_minutes minutes;

    struct fog_dialect dialect;
    size_t n_columns; /* 0 until the header of a table of flows. */
    uint8_t field_of_column[MOST_COLUMNS];
};

static bool starts_with(struct fog_span span, const char *start)
{
    return span.size >= strlen(start) && memcmp(span.bytes, start, strlen(start)) == 0;
}

static bool is_visible(char character)
{
    return character > ' ' && character <= '~';
}

static bool contains(struct fog_span span, const char *part)
{
    return memmem(span.bytes, span.size, part, strlen(part));
}

static struct fog_span without(struct fog_span span, const char *start)
{
    size_t size = starts_with(span, start) ? strlen(start) : 0;
    return (struct fog_span){span.bytes + size, span.size - size};
}

static struct fog_span without_blanks(struct fog_span span)
{
    span = without(span, "\xef\xbb\xbf");
    while (span.size && isspace((unsigned char)*span.bytes)) {
        span = (struct fog_span){span.bytes + 1, span.size - 1};
    }
    return span;
}

static bool names_an_address(struct fog_span text)
{
    return contains(text, "orig_h") || contains(text, "dest_ip");
}

bool fog_log_matches(struct fog_cursor head)
{
    struct fog_span text = without_blanks((struct fog_span){(const char *)head.next, FOG_MIN(head.left, FOG_LOG_HEAD)});
    return !memchr(text.bytes, '\0', text.size) &&
           (starts_with(text, "#separator") || (starts_with(text, "{") && contains(text, "\"event_type\"")) ||
            (names_an_address(text) && (starts_with(text, "{") || contains(text, "proto"))));
}

struct fog_log_parser *fog_log_parser_new(const char *name, fog_record_handler *handler, void *context)
{
    struct fog_log_parser *parser = fog_alloc(1, sizeof *parser);
    *parser = (struct fog_log_parser){.name = name, .handler = handler, .context = context};
    for (size_t field = 0; field < FOG_LOG_FIELDS; field++) {
        const char *list = fog_log_field_names[field];
        for (struct fog_span item; fog_span_next_item(&list, &item);) {
            parser->field_of_name[fog_words_add(&parser->names, item.bytes, item.size)] = field;
        }
    }
    return parser;
}

void fog_log_parser_free(struct fog_log_parser *parser)
{
    if (parser) {
        fog_words_free(&parser->names);
        fog_json_line_free(&parser->json);
        free(parser);
    }
}

static unsigned field_named(const struct fog_log_parser *parser, struct fog_span name)
{
    name = without(without(name, "id."), "id_");
    size_t number = fog_words_find(&parser->names, name.bytes, name.size);
    return number == FOG_NONE ? IGNORED : parser->field_of_name[number];
}

static void refuse(struct fog_log_parser *parser, const char *cause)
{
    if (++parser->totals.refused <= MOST_WARNINGS) {
        struct fog_buffer clean = {0};
        cause = fog_messages_are_filtered() ? "the cause would quote it" : cause;
        fog_warn("%s:%zu: line refused: %s%s", parser->name, parser->line, fog_text_clean(fog_span_of(cause), &clean),
                 parser->totals.refused == MOST_WARNINGS ? "; further ones are only counted" : "");
        fog_buffer_free(&clean);
    }
}

static void take_row(struct fog_log_parser *parser, const struct fog_log_row *row)
{
    struct fog_record record;
    struct fog_error err;
    if (fog_log_row_record(row, &parser->minutes, &record, &err)) {
        parser->totals.records++;
        parser->row = row;
        parser->handler(parser->context, &record);
    } else {
        refuse(parser, err.message);
    }
}

/* Zeek writes "-" for what is unset. */
static void set_text(struct fog_log_row *row, unsigned field, struct fog_span text)
{
    if (field < IGNORED && text.size && !(text.size == 1 && *text.bytes == '-')) {
        row->present |= UINT64_C(1) << field;
        row->values[field] = text;
    }
}

struct json_row {
    const struct fog_log_parser *parser;
    struct fog_log_row row;
};

static void set_member(void *context, struct fog_span name, size_t place, struct fog_span value)
{
    struct json_row *json = context;
    unsigned field = field_named(json->parser, name);
    if (place == FOG_NOT_IN_ARRAY) {
        set_text(&json->row, field, value);
    } else if (field == FOG_LOG_VLAN && place < 2) {
        set_text(&json->row, field + (unsigned)place, value);
    }
}

static void read_json(struct fog_log_parser *parser, struct fog_span line)
{
    if (contains(line, "\"event_type\":\"") && !contains(line, "\"event_type\":\"flow\"")) {
        parser->totals.others++; /* Most of an EVE file, and not worth parsing. */
        return;
    }
    struct json_row json;
    json.parser = parser;
    json.row.present = 0;
    const struct fog_log_row *row = &json.row;
    const char *problem = fog_json_line_read(&parser->json, line, set_member, &json);
    if (problem) {
        refuse(parser, problem);
    } else if (fog_log_has(row->present, FOG_LOG_EVENT)
                   ? fog_text_same_name(row->values[FOG_LOG_EVENT], fog_span_of("flow"))
                   : fog_log_has_flow_fields(row->present)) {
        take_row(parser, row);
    } else {
        parser->totals.others++;
    }
}

static void read_header(struct fog_log_parser *parser, struct fog_span line)
{
    const char *delimiter = "\t;|,";
    while (delimiter[1] && !memchr(line.bytes, *delimiter, line.size)) {
        delimiter++;
    }
    parser->dialect = (struct fog_dialect){.delimiter = *delimiter, .quote = '"'};
    uint64_t present = 0;
    size_t count = 0;
    bool escaped;
    if (starts_with(line, "#fields")) {
        fog_next_field(&parser->dialect, &line, &escaped);
    }
    while (line.bytes && count < MOST_COLUMNS) {
        unsigned field = parser->field_of_column[count++] =
            field_named(parser, fog_next_field(&parser->dialect, &line, &escaped));
        present |= UINT64_C(1) << field;
    }
    parser->n_columns = fog_log_has_flow_fields(present) ? count : 0;
}

/* These two return how many of the header's columns the line has. */
static size_t split_quoted(const struct fog_log_parser *parser, struct fog_span line, struct fog_log_row *row)
{
    size_t count = 0;
    for (bool escaped; line.bytes && count < parser->n_columns; count++) {
        set_text(row, parser->field_of_column[count], fog_next_field(&parser->dialect, &line, &escaped));
    }
    return count;
}

/* It first finds all the delimiters, which takes no branch that a processor could not foresee. */
static size_t split_plain(const struct fog_log_parser *parser, struct fog_span line, struct fog_log_row *row)
{
    size_t ends[MOST_COLUMNS], count = 0;
    for (size_t at = 0; at < line.size && count < parser->n_columns; at++) {
        ends[count] = at;
        count += line.bytes[at] == parser->dialect.delimiter;
    }
    if (count < parser->n_columns) {
        ends[count++] = line.size;
    }
    for (size_t column = 0, start = 0; column < count; start = ends[column++] + 1) {
        struct fog_span cell = {line.bytes + start, ends[column] - start};
        if (parser->field_of_column[column] != IGNORED && cell.size) {
            bool is_trim = is_visible(cell.bytes[0]) && is_visible(cell.bytes[cell.size - 1]);
            set_text(row, parser->field_of_column[column], is_trim ? cell : fog_span_trim(cell));
        }
    }
    return count;
}

static void read_cells(struct fog_log_parser *parser, struct fog_span line)
{
    struct fog_log_row row;
    row.present = 0;
    size_t count =
        memchr(line.bytes, '"', line.size) ? split_quoted(parser, line, &row) : split_plain(parser, line, &row);
    if (!row.present) {
        return; /* A spreadsheet's empty row. */
    }
    if (count < parser->n_columns) {
        struct fog_error err;
        fog_error_set(&err, "it has %zu fields, but the header names %zu", count, parser->n_columns);
        refuse(parser, err.message);
    } else {
        take_row(parser, &row);
    }
}

static void read_line(struct fog_log_parser *parser, struct fog_span line)
{
    line = without(line, "\xef\xbb\xbf");
    struct fog_span start = without_blanks(line);
    const char *carriage_return = memchr(start.bytes, '\r', start.size);
    if (carriage_return &&
        fog_span_trim((struct fog_span){carriage_return, (size_t)(start.bytes + start.size - carriage_return)}).size) {
        refuse(parser, "it holds a carriage return; save the log with line feeds between its lines");
    } else if (starts_with(start, "{")) {
        read_json(parser, start);
    } else if (start.size && !isdigit((unsigned char)*start.bytes) && names_an_address(start)) {
        read_header(parser, line);
    } else if (start.size && *start.bytes != '#') {
        if (parser->n_columns) {
            read_cells(parser, line);
        } else {
            parser->totals.others++;
        }
    }
}

size_t fog_log_parse(struct fog_log_parser *parser, struct fog_span text, bool is_last)
{
    size_t used = 0;
    while (used < text.size) {
        const char *start = text.bytes + used, *end = memchr(start, '\n', text.size - used);
        size_t size = end ? (size_t)(end - start) : text.size - used;
        if (!end && !is_last && size < FOG_LONGEST_LOG_LINE) {
            break;
        }
        if (!parser->in_long_line) {
            parser->line++;
            if (size < FOG_LONGEST_LOG_LINE) {
                read_line(parser, (struct fog_span){start, size});
            } else {
                refuse(parser, "it is longer than 1 MB");
            }
        }
        parser->in_long_line = !end;
        used += size + (end != NULL);
    }
    return used;
}

bool fog_log_parse_input(struct fog_log_parser *parser, struct fog_input *input, struct fog_error *err)
{
    size_t left = 0;
    do {
        struct fog_cursor text;
        if (!fog_input_peek(input, left + 1, &text, err)) {
            return false;
        }
        size_t used =
            fog_log_parse(parser, (struct fog_span){(const char *)text.next, text.left}, fog_input_ended(input));
        fog_input_skip(input, used);
        left = text.left - used;
    } while (!fog_input_ended(input));
    return true;
}

struct fog_log_label fog_log_parser_label(const struct fog_log_parser *parser)
{
    return (struct fog_log_label){fog_log_row_label(parser->row), parser->line};
}

void fog_log_parser_rewind(struct fog_log_parser *parser)
{
    parser->line = 0;
    parser->in_long_line = false;
}

struct fog_log_totals fog_log_parser_totals(const struct fog_log_parser *parser)
{
    return parser->totals;
}

bool fog_log_parser_has_header(const struct fog_log_parser *parser)
{
    return parser->n_columns;
}
