#include "console/api/call.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* Cutting a text short can split a character, which JSON would refuse. */
static void print_clean(char *out, size_t room, const char *format, va_list arguments) FOG_PRINTF(3, 0);
static void print_clean(char *out, size_t room, const char *format, va_list arguments)
{
    struct fog_buffer clean = {0};
    vsnprintf(out, room / 3, format, arguments);
    snprintf(out, room, "%s", fog_text_clean(fog_span_of(out), &clean));
    fog_buffer_free(&clean);
}

void fog_call_set_error(struct fog_call *call, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_clean(call->error, sizeof call->error, format, arguments);
    va_end(arguments);
    call->reply->status = status;
}

bool fog_call_read(struct fog_call *call, const char *expected, const char *format, ...)
{
    json_error_t mistake;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(call->body, &mistake, JSON_STRICT, format, arguments);
    va_end(arguments);
    return status == 0 || fog_deny(call, 400, "The body must be %s. %s.", expected, mistake.text);
}

bool fog_is_among(const char *list, const char *name)
{
    for (struct fog_span item; fog_span_next_item(&list, &item);) {
        if (item.size == strlen(name) && memcmp(item.bytes, name, item.size) == 0) {
            return true;
        }
    }
    return false;
}

/* -1 unless it is digits alone. */
static json_int_t whole_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits && digits < 19 && !text[digits] ? strtoll(text, NULL, 10) : -1;
}

bool fog_call_number(struct fog_call *call, const char *name, json_int_t least, json_int_t most, json_int_t *number)
{
    const char *text = fog_member_text(call->query, name);
    if (text && ((*number = whole_number(text)) < least || *number > most)) {
        return fog_deny(call, 400, "'%s' must be a whole number from %lld to %lld.", name, least, most);
    }
    return true;
}

json_int_t fog_call_part_number(const struct fog_call *call)
{
    return FOG_MAX(whole_number(call->part), 0);
}

bool fog_call_page(struct fog_call *call, json_int_t *limit, json_int_t *offset)
{
    *limit = FOG_USUAL_PAGE;
    *offset = 0;
    return fog_call_number(call, "limit", 1, FOG_LARGEST_PAGE, limit) &&
           fog_call_number(call, "offset", 0, INT32_MAX, offset);
}

json_int_t fog_call_log(struct fog_call *call, const char *action, json_int_t incident, const char *format, ...)
{
    char detail[1024], from[FOG_ADDRESS_TEXT];
    va_list arguments;
    va_start(arguments, format);
    print_clean(detail, sizeof detail, format, arguments);
    va_end(arguments);
    struct fog_address peer = fog_address_of_socket((const struct sockaddr *)&call->request->peer);
    return fog_db_number(call->db,
                         "INSERT INTO actions VALUES (NULL, unixepoch(), ?, ?, ?, ?, ?, nullif(?, 0)) RETURNING number",
                         "ss?sssI", call->user, fog_member_text(call->login, "name"), fog_address_text(&peer, from),
                         action, detail, incident);
}

bool fog_call_commit(struct fog_call *call)
{
    /* The end of the unit reports the cause. */
    return fog_db_commit(call->db) || fog_deny(call, 500, "The database failed.");
}
