/* Prints records in order, on a thread of its own, so that a slow reader holds nothing up.  A few wait in memory, and
 * the rest are read back from the store when their turn comes. */
#pragma once

#include "base/buffer.h"
#include "respond/store.h"

struct fog_printing {
    int descriptor;
    /* Adds what to print.  Two threads may call it at once. */
    void (*format)(struct fog_buffer *out, const json_t *record);
    bool has_failed; /* Set, with a warning, if something was not printed.  Read it after the printer has ended. */
};

struct fog_printer;

/* Once the reader has gone, as in `fogbell watch | head`, it sends the process SIGTERM. */
struct fog_printer *fog_printer_start(struct fog_printing *printing, struct fog_store *store);
/* Prints what waits, for as long as the reader keeps reading. */
void fog_printer_stop(struct fog_printer *printer);

/* Never waits.  'number' is the record's in the store, or 0 if it is not there. */
void fog_printer_add(struct fog_printer *printer, const json_t *record, int64_t number);
