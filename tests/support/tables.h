/* Tables and models from CSV text, for tests. */
#pragma once

#include "learn/train.h"
#include "support/testing.h"

/* The last column is the target, and one named "weight" weighs the rows. */
struct fog_task task_of(const char *csv);
struct fog_model *model_of(const char *csv, const char *recipe);
/* The model's probability of a class for one row, given in the order of its inputs. */
float probability_of(const struct fog_model *model, const char *class, const float *row);

/* Rows of x, y, noise, proto and label.  The class is "flood" where x + y > 100, else "scan" for two of 40 protocols,
 * else "benign".  Some noise is missing.  The text lasts until the next call. */
const char *mixed_table(size_t n_rows);
