#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/host.h"

static void (*warning_handler)(const char *message), (*note_handler)(const char *message);

static struct fog_message_filter *current_filter(void)
{
    static struct fog_message_filter own;
    return fog_host ? &fog_host->filter : &own;
}

void fog_error_set(struct fog_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
}

void fog_error_set_at(struct fog_error *err, const char *path, size_t line, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    if (line) {
        fog_error_set(err, "%s:%zu: %s", path, line, cause);
    } else {
        fog_error_set(err, "%s: %s", path, cause);
    }
}

void fog_on_warning(void (*handler)(const char *message))
{
    warning_handler = handler;
}

void fog_on_note(void (*handler)(const char *message))
{
    note_handler = handler;
}

void fog_filter_messages(void (*filter)(void *context, struct fog_error *message), void *context)
{
    *current_filter() = (struct fog_message_filter){filter, context};
}

bool fog_messages_are_filtered(void)
{
    return current_filter()->apply != NULL;
}

void fog_error_filter(struct fog_error *err)
{
    const struct fog_message_filter *filter = current_filter();
    if (filter->apply) {
        filter->apply(filter->context, err);
    }
}

FOG_PRINTF(2, 0) static void tell(bool is_warning, const char *format, va_list arguments)
{
    struct fog_error told;
    vsnprintf(told.message, sizeof told.message, format, arguments);
    fog_error_filter(&told);
    void (*handler)(const char *message) = is_warning ? warning_handler : note_handler;
    if (fog_host) {
        fog_host->tell(fog_host, is_warning, told.message);
    } else if (handler) {
        handler(told.message);
    }
}

void fog_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(true, format, arguments);
    va_end(arguments);
}

void fog_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell(false, format, arguments);
    va_end(arguments);
}
