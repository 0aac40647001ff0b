/* What is known about the field's public tables, and about columns that identify a row and do not describe it. */
#pragma once

#include "table/table.h"

/* Lists are comma-separated, and any but 'signature' may be NULL. */
struct fog_dataset {
    const char *name;
    const char *signature;   /* Columns by which it is recognised. */
    const char *header;      /* For files without one: all the columns, */
    const char *first_kinds; /* and how a row starts: 't' for text, 'n' for a number, '.' for either. */
    size_t least_columns;    /* Such a file may lack the labels at the end. */
    const char *labels;      /* The first that a file has is the target; the others are left out. */
    const char *bookkeeping; /* Further columns to leave out. */
    const char *families;    /* Pairs of a class and its labels: "dos: back land, probe: nmap". */
    const char *blank_label; /* The class of rows with no label. */
    bool is_activity;        /* Its rows are of several scopes, and a scope with no rows leaves its columns empty. */
    bool dotted_labels;      /* They may end in a full stop that is no part of them. */
};

const struct fog_dataset *fog_dataset_recognise(const struct fog_table *table);
/* The column names of a headerless file whose first row has fields of these kinds, or NULL. */
const char *fog_dataset_header(const char *kinds);

/* Why a column is no fair feature, such as "address", or NULL when it is one. */
const char *fog_dataset_unfair(const struct fog_table *table, size_t column);
/* Whether a column's name suggests that it holds labels. */
bool fog_dataset_names_labels(const char *name);
/* Whether a label is one of the usual names for harmless traffic. */
bool fog_dataset_benign_label(const char *label);
