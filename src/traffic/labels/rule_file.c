/* Reads a file of label rules: CSV as a spreadsheet saves it, or words with blanks between them. */
#include "table/layout.h"
#include "traffic/labels/moment.h"
#include "traffic/labels/rules.h"

enum { LARGEST_FILE = 1 << 20, MOST_CELLS = 32, MOST_TITLE_LINES = 5 };

enum column { SOURCE, DESTINATION, START, END, CLASS, PORT, PROTOCOL, ZONE, NOTE, N_COLUMNS };

static const char *const column_names[] = {
    [SOURCE] = "source,src,src_ip,source_ip,attacker,attacker_ip,address,ip,host,mac",
    [DESTINATION] = "destination,dst,dest,dst_ip,dest_ip,destination_ip,victim,victim_ip,target",
    [START] = "start,from,begin,first,start_time",
    [END] = "end,to,until,last,stop,end_time",
    [CLASS] = "class,label,kind,attack,type",
    [PORT] = "port,dest_port,dst_port,destination_port",
    [PROTOCOL] = "protocol,proto",
    [ZONE] = "timezone,zone,tz",
    [NOTE] = "note,notes,comment,comments,remarks,description",
};

struct cells {
    const char *items[MOST_CELLS];
    size_t count; /* Up to the last that is not empty. */
    char delimiter;
};

struct reader {
    struct fog_label_rules *rules;
    struct fog_words *classes;
    struct fog_arena arena;
    const char *zone;
    enum column header[MOST_CELLS];
    size_t n_columns; /* 0 without a header. */
    char delimiter;   /* The header's. */
    size_t line, header_line;
};

static bool is_any(const char *text)
{
    return fog_text_listed("any,all,*,-", text); /* An empty text is the same name as "-". */
}

static bool is_date(const char *text)
{
    struct fog_moment moment;
    struct fog_error ignored;
    return fog_moment_parse(text, "", &moment, &ignored);
}

/* Blanks part the cells of such a line, and also a date from its time and zone. */
static void join_times(struct reader *reader, struct cells *cells)
{
    struct fog_buffer joined = {0};
    size_t kept = 0;
    for (size_t i = 0; i < cells->count; i++) {
        joined.size = 0;
        fog_buffer_printf(&joined, "%s %s", kept ? cells->items[kept - 1] : "", cells->items[i]);
        if (kept && is_date(fog_buffer_text(&joined))) {
            cells->items[kept - 1] = fog_arena_text(&reader->arena, joined.bytes, joined.size);
        } else {
            cells->items[kept++] = cells->items[i];
        }
    }
    cells->count = kept;
    fog_buffer_free(&joined);
}

/* A comment starts at a '#' that begins a word, outside quotes. */
static struct fog_span without_comment(struct fog_span line)
{
    bool is_quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        is_quoted ^= line.bytes[i] == '"';
        if (line.bytes[i] == '#' && (i == (size_t)is_quoted || (!is_quoted && strchr(" \t", line.bytes[i - 1])))) {
            line.size = i - is_quoted;
        }
    }
    return line;
}

static char delimiter_of(const struct reader *reader, struct fog_span line)
{
    if (reader->n_columns && reader->delimiter != ' ' && memchr(line.bytes, reader->delimiter, line.size)) {
        return reader->delimiter; /* A note may hold the others. */
    }
    /* Without a header, a run of tabs only lines the words up. */
    const char *delimiter = reader->n_columns ? "\t;|, " : ";|, ";
    while (delimiter[1] && !memchr(line.bytes, *delimiter, line.size)) {
        delimiter++;
    }
    return *delimiter;
}

static struct cells split(struct reader *reader, struct fog_span line)
{
    struct cells cells = {.delimiter = delimiter_of(reader, line)};
    struct fog_dialect dialect = {.delimiter = cells.delimiter, .quote = '"'};
    if (cells.delimiter == ' ') {
        line = fog_span_of(fog_field_text(&dialect, line, false, &reader->arena));
    }
    for (size_t next = 0; line.bytes && next < MOST_CELLS;) {
        bool escaped;
        struct fog_span field = fog_next_field(&dialect, &line, &escaped);
        if (field.size || cells.delimiter != ' ') {
            cells.items[next++] = fog_field_text(&dialect, field, escaped, &reader->arena);
            cells.count = field.size ? next : cells.count;
        }
    }
    if (cells.delimiter == ' ') {
        join_times(reader, &cells);
    }
    return cells;
}

static enum column column_named(const char *name)
{
    enum column column = SOURCE;
    while (column < N_COLUMNS && !fog_text_listed(column_names[column], name)) {
        column++;
    }
    return column;
}

static bool is_header(const struct cells *cells)
{
    size_t n_known = 0;
    for (size_t i = 0; i < cells->count; i++) {
        n_known += column_named(cells->items[i]) < N_COLUMNS;
    }
    return n_known >= 2;
}

/* A column that was passed over would widen every rule, so one that is not known is an error. */
static bool read_header(struct reader *reader, const struct cells *cells, struct fog_error *err)
{
    bool has[N_COLUMNS] = {0};
    for (size_t i = 0; i < cells->count; i++) {
        enum column column = reader->header[i] = *cells->items[i] ? column_named(cells->items[i]) : NOTE;
        if (column == N_COLUMNS) {
            return fog_fail(err,
                            "there is no column '%s'; the columns are source, destination, start, end, class, "
                            "port, protocol, timezone and note",
                            cells->items[i]);
        }
        if (has[column] && column != NOTE) {
            return fog_fail(err, "column '%s' means the same as an earlier one", cells->items[i]);
        }
        has[column] = true;
    }
    reader->n_columns = cells->count;
    reader->delimiter = cells->delimiter;
    return has[CLASS] || fog_fail(err, "the header has no column 'class'");
}

static bool assign_columns(const struct reader *reader, const struct cells *cells, const char *texts[N_COLUMNS],
                           struct fog_error *err)
{
    static const enum column usual[][5] = {[2] = {SOURCE, CLASS},
                                           [3] = {SOURCE, DESTINATION, CLASS},
                                           [4] = {SOURCE, START, END, CLASS},
                                           [5] = {SOURCE, DESTINATION, START, END, CLASS}};
    if (reader->n_columns && cells->count > reader->n_columns) {
        return fog_fail(err, "it has %zu fields, but the header names %zu", cells->count, reader->n_columns);
    }
    if (!reader->n_columns && (cells->count < 2 || cells->count >= FOG_COUNT(usual))) {
        return fog_fail(err, "expected SOURCE [DESTINATION] [START END] CLASS, or a header that names the columns; "
                             "a comment starts with #");
    }
    for (size_t i = 0; i < cells->count; i++) {
        texts[reader->n_columns ? reader->header[i] : usual[cells->count][i]] = cells->items[i];
    }
    return true;
}

static bool parse_parties(const char *const *texts, struct fog_label_rule *rule, struct fog_error *err)
{
    for (int role = FOG_ACTOR; role <= FOG_TARGET; role++) {
        const char *text = texts[SOURCE + role];
        struct fog_prefix prefix;
        if (is_any(text)) {
            continue;
        }
        if (fog_prefix_parse(text, &prefix)) {
            rule->prefix[role] = prefix;
        } else if (!fog_mac_parse(text, &rule->mac)) {
            return fog_fail(err, "'%s' is not an address, a range such as 10.0.0.0/24, or 'any'", text);
        } else if (role == FOG_TARGET) {
            return fog_fail(err, "only the source can be a MAC address");
        }
    }
    return true;
}

static bool check_zone(const char *text, struct fog_error *err)
{
    return fog_is_time_zone(text) || fog_fail(err, "'%s' is not a zone such as +02:00 or Europe/Prague", text);
}

static bool parse_times(const char *const *texts, const char *zone, struct fog_label_rule *rule, struct fog_error *err)
{
    zone = is_any(texts[ZONE]) ? zone : texts[ZONE];
    struct fog_moment start = {0}, end = {.last = INT64_MAX};
    if (!check_zone(zone, err) || (!is_any(texts[START]) && !fog_moment_parse(texts[START], zone, &start, err)) ||
        (!is_any(texts[END]) && !fog_moment_parse(texts[END], zone, &end, err))) {
        return false;
    }
    rule->first = start.first;
    rule->last = end.last;
    return rule->first <= rule->last || fog_fail(err, "the end is before the start");
}

static bool parse_service(const char *const *texts, struct fog_label_rule *rule, struct fog_error *err)
{
    if (!is_any(texts[PORT])) {
        char *end;
        long port = strtol(texts[PORT], &end, 10);
        if (*end || port < 0 || port > UINT16_MAX) {
            return fog_fail(err, "'%s' is not a port", texts[PORT]);
        }
        rule->port = (int32_t)port;
    }
    if (!is_any(texts[PROTOCOL])) {
        uint32_t protocol;
        if (!fog_protocol_parse(texts[PROTOCOL], &protocol)) {
            return fog_fail(err, "'%s' is not a protocol such as tcp, udp or icmp", texts[PROTOCOL]);
        }
        rule->protocol = (int32_t)protocol;
    }
    return true;
}

static bool read_rule(struct reader *reader, const struct cells *cells, struct fog_error *err)
{
    const char *texts[N_COLUMNS];
    for (size_t i = 0; i < N_COLUMNS; i++) {
        texts[i] = "";
    }
    struct fog_label_rule rule = {.port = -1, .protocol = -1, .line = reader->line};
    struct fog_prefix prefix;
    if (!assign_columns(reader, cells, texts, err) || !parse_parties(texts, &rule, err) ||
        !parse_times(texts, reader->zone, &rule, err) || !parse_service(texts, &rule, err)) {
        return false;
    }
    if (is_any(texts[CLASS]) || is_date(texts[CLASS]) || fog_prefix_parse(texts[CLASS], &prefix)) {
        return fog_fail(err, "this rule has no class");
    }
    rule.class = fog_label_class(reader->classes, fog_span_of(texts[CLASS]));
    fog_label_rules_add(reader->rules, rule);
    return true;
}

/* "timezone ZONE", with ':' or '=' between them if you like.  Returns NULL for any other line. */
static const char *zone_set_by(struct reader *reader, struct fog_span line)
{
    char *text = fog_arena_text(&reader->arena, line.bytes, line.size);
    if (strncasecmp(text, "timezone", strlen("timezone")) != 0) {
        return NULL;
    }
    text += strlen("timezone");
    text += strspn(text, " \t:=,;");
    text[strcspn(text, " \t,;")] = '\0';
    return text;
}

static bool read_line(struct reader *reader, struct fog_span line, struct fog_error *err)
{
    line = without_comment(line);
    struct cells cells = split(reader, line);
    if (is_header(&cells)) {
        return read_header(reader, &cells, err);
    }
    const char *zone = zone_set_by(reader, fog_span_trim(line));
    if (zone) {
        return check_zone(reader->zone = zone, err);
    }
    bool may_be_title = reader->line < reader->header_line && !reader->rules->count;
    return !cells.count || read_rule(reader, &cells, err) || may_be_title;
}

/* Its line, if it is among the first few; or 0. */
static size_t find_header(struct reader *reader, const struct fog_dialect *dialect, struct fog_span text)
{
    struct fog_span line;
    for (size_t number = 1; number <= MOST_TITLE_LINES + 1 && fog_next_line(dialect, &text, true, &line); number++) {
        struct cells cells = split(reader, without_comment(line));
        if (is_header(&cells)) {
            return number;
        }
    }
    return 0;
}

static bool read_text(struct reader *reader, const char *path, struct fog_span text, struct fog_error *err)
{
    if (text.size > LARGEST_FILE) {
        return fog_fail_at(err, path, 0, "this is no flow log, and a file of rules can be 1 MB at most");
    }
    if (!fog_layout_check_text(path, text, err)) {
        return false;
    }
    size_t mark = text.size >= 3 && memcmp(text.bytes, "\ufeff", 3) == 0 ? 3 : 0;
    text = (struct fog_span){text.bytes + mark, text.size - mark};
    struct fog_dialect dialect = {.newline = memchr(text.bytes, '\n', text.size) ? '\n' : '\r', .delimiter = ','};
    struct fog_span line;
    struct fog_error cause;
    reader->line = 1;
    reader->header_line = find_header(reader, &dialect, text);
    for (size_t n_lines; (n_lines = fog_next_line(&dialect, &text, true, &line)); reader->line += n_lines) {
        if (!read_line(reader, line, &cause)) {
            return fog_fail_at(err, path, reader->line, "%s", cause.message);
        }
    }
    return reader->rules->count || fog_fail_at(err, path, 0, "it has no rules");
}

struct fog_label_rules *fog_label_rules_read(struct fog_input *input, struct fog_words *classes, struct fog_error *err)
{
    struct reader reader = {fog_alloc(1, sizeof *reader.rules), classes, .zone = "UTC"};
    struct fog_cursor text;
    bool ok = fog_input_peek(input, LARGEST_FILE + 1, &text, err) &&
              read_text(&reader, fog_input_name(input), (struct fog_span){(const char *)text.next, text.left}, err);
    fog_arena_free(&reader.arena);
    if (!ok) {
        fog_label_rules_free(reader.rules);
        return NULL;
    }
    return reader.rules;
}
