/* Other people's text: making it safe to show, and matching it as they would. */
#pragma once

#include "base/buffer.h"

struct fog_span {
    const char *bytes;
    size_t size;
};

struct fog_texts {
    const char **items;
    size_t count;
};

static inline struct fog_span fog_span_of(const char *text)
{
    return (struct fog_span){text, strlen(text)};
}

/* Without the blanks, tabs, returns, and wide, no-break or invisible spaces at either end. */
struct fog_span fog_span_trim(struct fog_span span);
/* Takes the next trimmed item off a comma-separated list.  Returns false at its end. */
bool fog_span_next_item(const char **list, struct fog_span *item);

/* Replaces the contents of 'out' with 'raw' as valid UTF-8 in which control characters are blanks, and returns that.
 * What is not UTF-8 is taken as Windows-1252. */
const char *fog_text_clean(struct fog_span raw, struct fog_buffer *out);

/* Whether two names are the same but for spelling.h's forms, blanks, hyphens and underscores: "Src IP" is "src_ip". */
bool fog_text_same_name(struct fog_span a, struct fog_span b);
/* Replaces the contents of 'out' with what counts in that comparison, and returns that. */
const char *fog_text_plain_name(const char *name, struct fog_buffer *out);
/* Whether a comma-separated list, which may be NULL, has such a name. */
bool fog_text_listed(const char *list, const char *name);

/* Finds what a mistyped name was meant to be.  Start from {.typed = ...} and offer every valid name. */
struct fog_suggestion {
    struct fog_span typed;
    size_t distance;
    char hint[160]; /* "; did you mean 'x'?", or empty when nothing is close. */
};
void fog_suggestion_offer(struct fog_suggestion *suggestion, const char *name);

/* Adds one CSV cell, quoted as needed.  An apostrophe goes before text that a spreadsheet would run as a formula. */
void fog_text_add_csv(struct fog_buffer *out, const char *text);
