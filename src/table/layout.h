/* Works out from the head of a file how its table is written: CSV of some kind or ARFF, where the rows start, and what
 * the columns are called. */
#pragma once

#include "base/words.h"
#include "table/syntax.h"

struct fog_layout {
    struct fog_dialect dialect;
    struct fog_words names; /* Trimmed, and made distinct. */
    struct fog_span header; /* The line that named them, or empty.  It points into the head. */
    size_t skipped_bytes;   /* Before the first row. */
    size_t skipped_lines;
};

/* Fails on a file that is no plain table, and says what it is. */
bool fog_layout_check_text(const char *path, struct fog_span head, struct fog_error *err);
/* 'whole' says that 'head' is all of the file.  The caller frees 'layout->names', also after a failure. */
bool fog_layout_detect(const char *path, struct fog_span head, bool whole, struct fog_layout *layout,
                       struct fog_error *err);
/* Adds a column's name, or one made from it where it is empty or taken. */
void fog_layout_add_name(struct fog_words *names, const char *name);
