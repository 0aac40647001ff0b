/* Carries the store's records to one output, in order, on a thread of its own.  It keeps its position in the store, so
 * after an outage or a restart it goes on where it was.  Each record arrives at least once. */
#pragma once

#include "respond/outputs/output.h"
#include "respond/store.h"

struct fog_courier_totals {
    const char *name;
    uint64_t sent, failures;
    uint64_t lost;    /* Rejected by the receiver, or pruned before their turn. */
    uint64_t backlog; /* Records that it has yet to look at. */
    bool is_failing;
};

struct fog_courier;

/* Copies the settings.  An output that the store does not know starts with the next record. */
struct fog_courier *fog_courier_new(const struct fog_output *output, struct fog_store *store);
void fog_courier_start(struct fog_courier *courier);
/* Lets it deliver for a moment more, and returns at once. */
void fog_courier_stop(struct fog_courier *courier);
/* Waits for it, if it was started and stopped. */
void fog_courier_free(struct fog_courier *courier);

/* None of these waits. */
void fog_courier_wake(struct fog_courier *courier);
/* Health records are not stored: it sends the latest one when the next is due. */
void fog_courier_offer_health(struct fog_courier *courier, json_t *record);
struct fog_courier_totals fog_courier_totals(const struct fog_courier *courier);
