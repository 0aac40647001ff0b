#pragma once

#include "table/table.h"

/* Its texts are as they were spelt.  A task or a model reads them through fog_table_append(). */
struct fogbell_table {
    struct fog_table cells; /* First, since a cluster's worker reads it through a cast. */
    struct fog_words names;
};
