/* Batches that a second thread fills, and that its starter takes in the same order.  They go round in a ring, so the
 * filler waits when it is far enough ahead. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct fog_conveyor;

typedef void fog_filler(void *context, struct fog_conveyor *conveyor);

/* Runs 'filler' on a new thread.  Returns NULL if there is none to be had. */
struct fog_conveyor *fog_conveyor_start(size_t batch_size, size_t n_batches, fog_filler *filler, void *context);
/* Tells the filler to stop, and waits for it to return.  NULL is fine. */
void fog_conveyor_stop(struct fog_conveyor *conveyor);

/* For the filler: the batch to fill now. */
void *fog_conveyor_batch(const struct fog_conveyor *conveyor);
/* Hands that batch over.  A taker that sleeps is woken once several have gathered, or if 'is_urgent'.  Returns false
 * when the filler is to stop; what it fills after that is thrown away. */
bool fog_conveyor_put(struct fog_conveyor *conveyor, bool is_urgent);

/* Gives back the last batch and waits for the next.  Returns NULL after the last, once the filler has returned. */
void *fog_conveyor_take(struct fog_conveyor *conveyor);
