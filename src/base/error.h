/* Errors and warnings.  The library never prints: it fills a fog_error, which the subcommand prints once, and it
 * passes warnings to a handler. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FOG_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

struct fog_error {
    char message[1024];
};

struct fog_message_filter {
    void (*apply)(void *context, struct fog_error *message);
    void *context;
};

void fog_error_set(struct fog_error *err, const char *format, ...) FOG_PRINTF(2, 3);
/* Starts the message with "path:line: ", or with "path: " when 'line' is 0. */
void fog_error_set_at(struct fog_error *err, const char *path, size_t line, const char *format, ...) FOG_PRINTF(4, 5);

/* These yield false, for `return fog_fail(...)`.  They are macros so that the static analyser sees that too. */
#define fog_fail(...) (fog_error_set(__VA_ARGS__), false)
#define fog_fail_at(...) (fog_error_set_at(__VA_ARGS__), false)

/* Warnings are dropped until a handler is set.  Any thread may call it. */
void fog_on_warning(void (*handler)(const char *message));
void fog_warn(const char *format, ...) FOG_PRINTF(1, 2);
/* Likewise for what a daemon logs of its ordinary work. */
void fog_on_note(void (*handler)(const char *message));
void fog_note(const char *format, ...) FOG_PRINTF(1, 2);

/* Has 'filter' rewrite every warning and note, until NULL is set.  Set it while no other thread runs. */
void fog_filter_messages(void (*filter)(void *context, struct fog_error *message), void *context);
/* If so, a message must not quote the input, since the filter can only tell addresses. */
bool fog_messages_are_filtered(void);
/* For an error that is about to be printed. */
void fog_error_filter(struct fog_error *err);
