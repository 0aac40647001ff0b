/* Shares the work of a flow table between two threads.
 *
 *   second thread     feed() -> table -> copies of what the reader is told
 *                                                  |
 *   caller's thread                                +-> reader -> goes_on()
 *
 * Nothing that a reader does bears on the table, so it hears the same in the same order as on one thread. */
#pragma once

#include "traffic/flow/table.h"

struct fog_flow_feed {
    void *context;
    /* Adds some more to the table, without waiting for a pipe.  Returns false at the end. */
    bool (*feed)(void *context);
    /* Asked now and then. */
    bool (*goes_on)(void *context);
};

/* Returns once the reader has heard all, or goes_on() has said no.  Returns false, with nothing done, if there is no
 * second thread to be had. */
bool fog_flow_relay(struct fog_flow_table *table, const struct fog_flow_feed *feed);
