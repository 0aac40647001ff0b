#include "table/layout.h"

#include <strings.h>

#include "table/datasets.h"
#include "table/table.h"

enum {
    SAMPLE_LINES = 64,   /* For the delimiter. */
    DECIMAL_LINES = 1000 /* For the decimal mark. */
};

static bool starts_with(struct fog_span text, const char *start)
{
    return text.size >= strlen(start) && strncasecmp(text.bytes, start, strlen(start)) == 0;
}

bool fog_layout_check_text(const char *path, struct fog_span head, struct fog_error *err)
{
    static const struct {
        const char *magic, *what;
    } foreign[] = {
        {"\xff\xfe", "UTF-16 text; save it as \"CSV UTF-8\""},
        {"\xfe\xff", "UTF-16 text; save it as \"CSV UTF-8\""},
        {"PK\3\4", "an Excel workbook (.xlsx) or a zip archive; save the sheet as \"CSV UTF-8\", or unzip it"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook (.xls); save the sheet as \"CSV UTF-8\""},
        {"PAR1\x15", "a Parquet file; save it as CSV"},
        {"\xd4\xc3\xb2\xa1", "a packet capture; 'fogbell flows' turns it into a table"},
        {"\n\r\r\n", "a packet capture; 'fogbell flows' turns it into a table"},
        {"\211FOGBELL", "a model, where a table belongs"},
        {"#separator", "a Zeek log, where a CSV, TSV or ARFF table belongs"},
        {"{\"", "JSON; save it as CSV"},
    };
    for (size_t i = 0; i < FOG_COUNT(foreign); i++) {
        if (starts_with(head, foreign[i].magic)) {
            return fog_fail_at(err, path, 0, "this is %s", foreign[i].what);
        }
    }
    if (memchr(head.bytes, 0, FOG_MIN(head.size, 512))) {
        return fog_fail_at(err, path, 0, "this is binary data or UTF-16 text; save the table as \"CSV UTF-8\"");
    }
    return true;
}

void fog_layout_add_name(struct fog_words *names, const char *name)
{
    struct fog_buffer distinct = {0};
    size_t place = names->count + 1;
    if (*name) {
        fog_buffer_add_text(&distinct, name);
    } else {
        fog_buffer_printf(&distinct, "column%zu", place);
    }
    /* A second "x" becomes "x.1", as pandas would have saved it. */
    size_t size = distinct.size;
    for (size_t copy = 1; fog_words_find(names, distinct.bytes, distinct.size) != FOG_NONE;
         copy += copy < 9 ? 1 : place) {
        distinct.size = size;
        fog_buffer_printf(&distinct, ".%zu", copy);
    }
    fog_words_add(names, distinct.bytes, distinct.size);
    fog_buffer_free(&distinct);
}

static void add_field_as_name(struct fog_layout *layout, const struct fog_dialect *dialect, struct fog_span *line)
{
    bool escaped;
    struct fog_span field = fog_next_field(dialect, line, &escaped);
    fog_layout_add_name(&layout->names, fog_field_text(dialect, field, escaped, &layout->names.text));
}

static bool is_arff(const struct fog_dialect *dialect, struct fog_span text)
{
    struct fog_dialect plain = {.newline = dialect->newline, .arff = true};
    for (struct fog_span line; fog_next_line(&plain, &text, true, &line);) {
        line = fog_span_trim(line);
        if (line.size && *line.bytes != '%') {
            return starts_with(line, "@relation");
        }
    }
    return false;
}

static bool read_arff_header(const char *path, struct fog_span *text, struct fog_layout *layout, struct fog_error *err)
{
    struct fog_dialect *dialect = &layout->dialect;
    *dialect = (struct fog_dialect){',', dialect->newline, '\'', '.', true};
    for (struct fog_span line; fog_next_line(dialect, text, true, &line);) {
        layout->skipped_lines++;
        line = fog_span_trim(line);
        if (starts_with(line, "@data")) {
            return layout->names.count || fog_fail_at(err, path, layout->skipped_lines, "no @attribute before @data");
        }
        if (starts_with(line, "@attribute")) {
            if (layout->names.count == FOG_MOST_COLUMNS) {
                return fog_fail_at(err, path, 0, "more than the limit of %d columns", FOG_MOST_COLUMNS);
            }
            size_t skip = strlen("@attribute");
            line = fog_span_trim((struct fog_span){line.bytes + skip, line.size - skip});
            const char *tab = memchr(line.bytes, '\t', line.size);
            line.size = tab ? (size_t)(tab - line.bytes) : line.size;
            add_field_as_name(layout, &(struct fog_dialect){.delimiter = ' ', .quote = '\'', .arff = true}, &line);
        }
    }
    return fog_fail_at(err, path, 0, "the ARFF header has no @data line");
}

struct line_survey {
    size_t fields, filled, numbers;
};

static struct line_survey survey(const struct fog_dialect *dialect, struct fog_span line)
{
    struct line_survey found = {0};
    for (bool escaped; line.bytes; found.fields++) {
        float number;
        struct fog_span field = fog_next_field(dialect, &line, &escaped);
        found.filled += field.size > 0;
        found.numbers += fog_field_parse(dialect, field, &number) == FOG_FIELD_NUMBER;
    }
    return found;
}

/* Returns on how many of the first lines the commonest number of fields above 1, '*width', is found. */
static size_t agreeing_lines(const struct fog_dialect *dialect, struct fog_span text, bool whole, size_t *width)
{
    size_t widths[SAMPLE_LINES], n_lines = 0, most = 0;
    if (!memchr(text.bytes, dialect->delimiter, text.size)) {
        return 0;
    }
    for (struct fog_span line; n_lines < SAMPLE_LINES && fog_next_line(dialect, &text, whole, &line);) {
        bool parted = memchr(line.bytes, dialect->delimiter, line.size);
        struct line_survey found = parted ? survey(dialect, line) : (struct line_survey){0};
        if (found.filled && found.fields > 1) {
            widths[n_lines++] = found.fields;
            size_t same = 0;
            for (size_t i = 0; i < n_lines; i++) {
                same += widths[i] == found.fields;
            }
            if (same > most) {
                most = same;
                *width = found.fields;
            }
        }
    }
    return most;
}

/* Returns the usual number of fields.  The comma comes last, since it may be a decimal mark between the others. */
static size_t choose_delimiter(struct fog_dialect *dialect, struct fog_span text, bool whole)
{
    size_t most = 0, best_width = 1;
    struct fog_dialect trial = *dialect;
    for (const char *delimiter = "\t;|,"; *delimiter; delimiter++) {
        size_t width = 0;
        trial.delimiter = *delimiter;
        size_t agreeing = agreeing_lines(&trial, text, whole, &width);
        if (agreeing > most) {
            most = agreeing;
            best_width = width;
            dialect->delimiter = *delimiter;
        }
    }
    return best_width;
}

static char choose_decimal_mark(const struct fog_dialect *dialect, struct fog_span text, bool whole)
{
    size_t commas = 0, points = 0;
    struct fog_span line;
    for (size_t n = 0; n < DECIMAL_LINES && commas + points < 100 && fog_next_line(dialect, &text, whole, &line); n++) {
        for (bool escaped; line.bytes;) {
            char mark = fog_field_decimal_mark(fog_next_field(dialect, &line, &escaped));
            commas += mark == ',';
            points += mark == '.';
        }
    }
    return commas > points ? ',' : points ? '.' : '\0';
}

static bool is_title(const struct fog_dialect *dialect, struct fog_span line, size_t width)
{
    struct line_survey found = survey(dialect, line);
    bool comment = line.size && *line.bytes == '#' && found.fields != width;
    bool sparse = found.fields == width ? found.filled == 1 && width > 2 : 2 * found.filled <= width;
    return !found.filled || comment || (sparse && width > 1 && (found.fields != width || !found.numbers));
}

/* A line with numbers in it is a header only when they count the columns, or when its text stands over numbers and
 * never over the same text. */
static bool is_header(const struct fog_dialect *dialect, struct fog_span line, struct fog_span next)
{
    size_t numbers = 0, counting = 0, over_numbers = 0, repeated = 0;
    float previous = -1;
    for (bool escaped; line.bytes;) {
        float number, ignored;
        struct fog_span field = fog_next_field(dialect, &line, &escaped);
        struct fog_span below = next.bytes ? fog_next_field(dialect, &next, &escaped) : fog_span_of("");
        enum fog_field_kind kind = fog_field_parse(dialect, field, &number);
        if (kind == FOG_FIELD_TEXT) {
            over_numbers += fog_field_parse(dialect, below, &ignored) == FOG_FIELD_NUMBER;
            repeated += fog_text_same_name(field, below);
        } else if (kind == FOG_FIELD_NUMBER) {
            counting += number == previous + 1;
            previous = number;
            numbers++;
        }
    }
    return !numbers || (!repeated && (2 * over_numbers >= numbers || (numbers > 3 && counting + 1 >= numbers)));
}

static void name_headerless(struct fog_layout *layout, struct fog_span line)
{
    struct fog_buffer kinds = {0};
    for (bool escaped; line.bytes;) {
        float number;
        struct fog_span field = fog_next_field(&layout->dialect, &line, &escaped);
        fog_buffer_add_char(&kinds, fog_field_parse(&layout->dialect, field, &number) == FOG_FIELD_TEXT ? 't' : 'n');
    }
    const char *known = fog_dataset_header(fog_buffer_text(&kinds));
    for (size_t c = 0; c < kinds.size; c++) {
        struct fog_span name = {"", 0};
        fog_span_next_item(&known, &name);
        fog_layout_add_name(&layout->names, fog_arena_text(&layout->names.text, name.bytes, name.size));
    }
    fog_buffer_free(&kinds);
}

/* Whether every line ends with a delimiter, which then starts no column. */
static bool has_trailing_delimiters(const struct fog_dialect *dialect, struct fog_span text, bool whole)
{
    for (struct fog_span line; fog_next_line(dialect, &text, whole, &line);) {
        if (line.size && line.bytes[line.size - 1] != dialect->delimiter) {
            return false;
        }
    }
    return true;
}

static bool is_second_header(const struct fog_dialect *dialect, struct fog_span text, bool whole)
{
    struct fog_span line, next;
    if (!fog_next_line(dialect, &text, whole, &line) || !fog_next_line(dialect, &text, whole, &next)) {
        return false;
    }
    size_t over_numbers = 0;
    struct line_survey own = survey(dialect, line);
    bool has_gaps = own.filled < survey(dialect, next).filled; /* Few columns may have a unit. */
    for (bool escaped; line.bytes && next.bytes;) {
        float number;
        enum fog_field_kind above = fog_field_parse(dialect, fog_next_field(dialect, &line, &escaped), &number);
        enum fog_field_kind below = fog_field_parse(dialect, fog_next_field(dialect, &next, &escaped), &number);
        over_numbers += above == FOG_FIELD_TEXT && below == FOG_FIELD_NUMBER;
    }
    return over_numbers + has_gaps > 1 + 2 * own.numbers;
}

static bool read_csv_header(const char *path, struct fog_span *text, bool whole, struct fog_layout *layout,
                            struct fog_error *err)
{
    struct fog_dialect *dialect = &layout->dialect;
    size_t width = choose_delimiter(dialect, *text, whole), n_lines;
    dialect->decimal = choose_decimal_mark(dialect, *text, whole);

    struct fog_span rest = *text, line, next = {0};
    while ((n_lines = fog_next_line(dialect, &rest, whole, &line)) && is_title(dialect, line, width)) {
        *text = rest;
        layout->skipped_lines += n_lines;
    }
    if (!n_lines) {
        return fog_fail_at(err, path, 0, whole ? "the file holds no table" : "no whole line in the first megabytes");
    }
    if (survey(dialect, line).fields > FOG_MOST_COLUMNS) {
        return fog_fail_at(err, path, 0, "more than the limit of %d columns", FOG_MOST_COLUMNS);
    }
    struct fog_span after = rest;
    fog_next_line(dialect, &after, whole, &next);
    struct fog_span whole_line = line;
    line.size -= has_trailing_delimiters(dialect, *text, whole);
    if (!is_header(dialect, line, next)) {
        name_headerless(layout, line);
        return true;
    }
    layout->header = whole_line;
    layout->skipped_lines += n_lines;
    *text = rest;
    while (line.bytes) {
        add_field_as_name(layout, dialect, &line);
    }
    bool repeated =
        whole_line.bytes && next.size == whole_line.size && memcmp(next.bytes, whole_line.bytes, next.size) == 0;
    return repeated || !is_second_header(dialect, rest, whole) ||
           fog_fail_at(err, path, layout->skipped_lines + 1,
                       "this looks like a second header or a row of units; keep one line of column names");
}

bool fog_layout_detect(const char *path, struct fog_span head, bool whole, struct fog_layout *layout,
                       struct fog_error *err)
{
    bool old_mac = !memchr(head.bytes, '\n', head.size) && memchr(head.bytes, '\r', head.size);
    *layout = (struct fog_layout){.dialect = {.delimiter = ',', .newline = old_mac ? '\r' : '\n', .quote = '"'}};
    struct fog_span text = head;
    while (starts_with(text, "\ufeff")) {
        text = (struct fog_span){text.bytes + 3, text.size - 3};
    }
    bool ok = fog_layout_check_text(path, text, err) &&
              (is_arff(&layout->dialect, text) ? read_arff_header(path, &text, layout, err)
                                               : read_csv_header(path, &text, whole, layout, err));
    layout->skipped_bytes = head.size - text.size;
    return ok;
}
