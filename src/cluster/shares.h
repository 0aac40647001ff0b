/* Deals a labelled spread table into shares, each of which a worker can hold.
 *
 * The rows of a class are dealt like cards, with a hash choosing who comes first in each turn.  So every share has its
 * part of every class, keeps the table's order, and is the same however the files were cut. */
#pragma once

#include "cluster/spread.h"

/* How many rows a worker can learn from, and into how many shares that divides the table. */
uint64_t fog_share_rows(const struct fog_spread_table *spread, size_t n_features);
size_t fog_shares_needed(const struct fog_spread_table *spread, size_t n_features);

/* The engine keeps the first 'n_kept' of 'n_shares'. */
bool fog_spread_deal(struct fog_spread_table *spread, size_t n_shares, size_t n_kept, uint64_t seed,
                     struct fog_error *err);
/* Brings the first of 'n_shares' into the spread's own table.  Returns the class of each row, or NULL. */
uint8_t *fog_spread_gather(struct fog_spread_table *spread, size_t n_shares, uint64_t seed, struct fog_error *err);

bool fog_work_deal(struct fog_work *work, struct fog_error *err);
/* Fills the rows and labels of a task that fog_pass_task() has loaded, from the worker's share. */
bool fog_work_read_share(struct fog_work *work, struct fog_task *task, struct fog_error *err);
