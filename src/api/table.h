#pragma once

#include "table/table.h"

/* Its texts are as they were spelt.  A task or a model reads them through fog_table_append(). */
struct fogbell_table {
    struct fog_table cells;
    struct fog_words names;
};
