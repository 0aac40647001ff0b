/* The warden is the one process that stays root.  It is forked before anything is read from the network, and never
 * sees a packet:
 *
 *              calls: open a file, start a tap, reload
 *   sensor  <------------------------------------------>  warden ---runs---> nft
 *     ^        changes to blocks, and listings              |
 *     |                                                   forks
 *     `------------------- packets ------------------------ tap, one for each interface
 *
 * This is the sensor's end.  While it is open, fog_file_open() goes through the warden. */
#pragma once

#include "respond/enforcer.h"
#include "sensor/config/config.h"
#include "sensor/warden/account.h"

struct fog_warden;

/* Call it before any thread starts.  The warden holds the signals that are blocked now. */
struct fog_warden *fog_warden_start(const struct fog_config_origin *origin, struct fog_config *config,
                                    const struct fog_account *account, struct fog_error *err);
/* Waits for it to end.  Close the taps first. */
void fog_warden_stop(struct fog_warden *warden);

/* Turns readable when a listing has come, or the warden has died.  fog_warden_run() returns false in that case. */
int fog_warden_descriptor(const struct fog_warden *warden);
bool fog_warden_run(struct fog_warden *warden);

/* 'warden' has no type so that this can be a callback.  Returns the tap's socket, or -1. */
int fog_warden_start_tap(void *warden, const char *interface, struct fog_error *err);
bool fog_warden_reload(struct fog_warden *warden, struct fog_error *err);
void fog_warden_undo_reload(struct fog_warden *warden);
/* For a sensor that does not block with nftables: lifts the blocks of an earlier one that did. */
bool fog_warden_clear_firewall(struct fog_warden *warden, struct fog_error *err);

/* The firewall, by way of the warden.  It lasts as long.  Without 'guards' nothing is touched until a rule is set. */
struct fog_enforcer *fog_warden_firewall(struct fog_warden *warden, bool guards, struct fog_error *err);
