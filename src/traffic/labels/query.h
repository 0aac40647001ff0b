/* What the two sources of labels share. */
#pragma once

#include "base/text.h"
#include "base/words.h"
#include "traffic/activity/subject.h"

enum { FOG_BENIGN_CLASS = 0 };

/* A row that needs a class. */
struct fog_label_query {
    struct fog_address address[2]; /* Of the actor and the target; the busiest, where they are many. */
    bool is_many[2];
    struct fog_mac mac; /* The actor's, where that is known. */
    struct fog_destination destination;
    int64_t first, last;
    const struct fog_tuple *tuple; /* NULL for an activity row. */
};

/* The number of a class, which is added to 'classes' if it is new; or FOG_NONE for a name that means "unknown". */
size_t fog_label_class(struct fog_words *classes, struct fog_span name);
