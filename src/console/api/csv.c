#include "console/api/csv.h"

#include "base/text.h"

bool fog_csv_begin(struct fog_call *call, const char *name, const char *columns, size_t n_rows)
{
    if (n_rows > FOG_MOST_CSV_ROWS) {
        return fog_deny(call, 400, "An export holds at most %d rows. Narrow it with a filter.", FOG_MOST_CSV_ROWS);
    }
    call->reply->type = "text/csv; charset=utf-8";
    fog_http_add_header(call->reply, "Content-Disposition", "attachment; filename=\"%s.csv\"", name);
    fog_buffer_printf(&call->reply->body, "%s\r\n", columns);
    return true;
}

static void add_value(struct fog_buffer *text, const json_t *value)
{
    if (json_is_string(value)) {
        fog_buffer_add_text(text, json_string_value(value));
    } else if (json_is_number(value)) {
        fog_buffer_printf(text, "%.15g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        fog_buffer_add_text(text, json_is_true(value) ? "true" : "false");
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        fog_buffer_add_text(text, i ? " | " : "");
        add_value(text, json_array_get(value, i));
    }
}

static const json_t *member_at(const json_t *row, struct fog_span path)
{
    const char *dot = memchr(path.bytes, '.', path.size);
    size_t size = dot ? (size_t)(dot - path.bytes) : path.size;
    const json_t *member = json_object_getn(row, path.bytes, size);
    return dot ? json_object_getn(member, dot + 1, path.size - size - 1) : member;
}

void fog_csv_add_row(struct fog_call *call, const char *columns, const json_t *row)
{
    struct fog_buffer raw = {0}, clean = {0};
    for (struct fog_span column; fog_span_next_item(&columns, &column); raw.size = 0) {
        add_value(&raw, member_at(row, column));
        const char *text = fog_text_clean(fog_span_of(fog_buffer_text(&raw)), &clean);
        fog_text_add_csv(&call->reply->body, text + strspn(text, " "));
        fog_buffer_add_text(&call->reply->body, *columns ? "," : "\r\n");
    }
    fog_buffer_free(&raw);
    fog_buffer_free(&clean);
}
