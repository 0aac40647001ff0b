/* The state folder: the incident store, the ledger of blocks and the control socket.  One process at a time works in
 * it.  That process makes it its working directory, since once it has given up root it may have no way to it. */
#pragma once

#include "base/arena.h"
#include "sensor/warden/account.h"

#define FOG_OWN_KEY_FILE "anonymize.key"

/* Within it, and never handed to the sensor's user. */
#define FOG_CONSOLE_FOLDER "fogbell-console"

/* The folder for the setting 'state', which may be NULL. */
const char *fog_state_folder(const char *state, struct fog_arena *arena);

/* Makes the folder if need be, gives it to 'account', locks it and changes to it.  Returns the descriptor that holds
 * the lock, or -1, with errno EWOULDBLOCK if another has it. */
int fog_state_enter(const char *folder, const struct fog_account *account, struct fog_error *err);
