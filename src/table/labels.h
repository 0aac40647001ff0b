/* From the labels in a file to classes.  A model keeps its labelling, so that it is scored as it was trained. */
#pragma once

#include "table/table.h"

enum { FOG_MOST_CLASSES = 255 };

struct fog_labelling {
    const char *target; /* The column. */
    const char *benign; /* That class, or "" to go by the usual names. */
    bool binary;
    const char **renames; /* Pairs of a label and its class. */
    size_t n_renames;
};

/* Fills 'renames' from a file with a label and its class on each line or, for no file, from the known dataset. */
bool fog_labelling_set_renames(struct fog_labelling *labelling, const char *path, const struct fog_dataset *dataset,
                               struct fog_arena *arena, struct fog_error *err);
bool fog_labelling_is_benign(const struct fog_labelling *labelling, const char *class);
const char *fog_labelling_class(const struct fog_labelling *labelling, const char *label);

/* Names are distinct in more than their spelling. */
struct fog_classes {
    const char *names[FOG_MOST_CLASSES];
    size_t count;
    size_t benign; /* Or FOG_NONE. */
};

size_t fog_classes_find(const struct fog_classes *classes, const char *name);

/* Returns the class of each row, or NULL.  'column' was read as text.  Classes that '*classes' lacks are added, the
 * benign one first and the others in alphabetical order. */
uint8_t *fog_labels_read(const struct fog_table *table, size_t column, const struct fog_labelling *labelling,
                         struct fog_classes *classes, struct fog_arena *arena, struct fog_error *err);
