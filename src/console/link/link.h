/* The console's link to its sensors: the one on this machine, through its state folder, and a fleet, through a broker.
 *
 * MESSAGES come from sensors.  Each has "type" and "sensor", a name that no sensor can forge.
 *
 *   {"type": "alert", "record": EVE alert}
 *       In the sensor's order.  After a crash some come again, so store them by sensor and fogbell.id, and let no
 *       opening undo a closing.  The record is an object with a text as fogbell.id; trust nothing else in it.
 *   {"type": "health", "version", "every": seconds until the next, "metrics": {as in a health record},
 *    "way": as in fog_link_ways()}
 *       Only from a sensor that is running.  It may be slow to return after the console starts: allow 3 * "every".
 *   {"type": "state",
 *    "blocking": {"enforcer", "paused_seconds", "blocks": [as `fogbell blocks --json`; "seconds_left" is from now]},
 *    "models": [as fog_detector_models()],
 *    "installed": [{"name", "vertical"?}],   The sets that were promoted, oldest first.  The last of a vertical runs.
 *    "suppressions": [{"id", "pattern": {"kind", "attackers"?, "victim"?, "proto"?, "port"?}}],
 *    "refusals": [{"timestamp", "reason"}]}  The latest commands that were unsigned, replayed and so on.
 *       Whole, whenever it changes.  A local sensor that is not running sends none.
 *   {"type": "devices", "devices": [as in devices.json]}
 *       Likewise, running or not.
 *   {"type": "result", "command": its number, "do": its verb, "error"?: why it failed or was given up}
 *       One for each command.  After a crash it can come again.
 *
 * COMMANDS go to one sensor, in order.  They are kept on disk until their result is stored.
 *
 *   {"do": "block", "address": "203.0.113.0/24", "seconds": 600, "limit"?: false}
 *   {"do": "release", "address": "203.0.113.9"}
 *       These two are given up after two minutes.  The others wait for as long as the sensor is away.
 *   {"do": "suppress", "alert": EVE alert}
 *       Lifts that incident's blocks and quiets its pattern.  The suppression's "id" is the incident's.
 *   {"do": "unsuppress", "id"}
 *   {"do": "install", "name": "candidate 3", "folder": path, "vertical"?: name}
 *       The folder's *.model files, which must stay there, replace the sensor's models, or one vertical's.
 *   {"do": "rollback", "vertical"?: name}
 *       Back to the set before, and in the end to the models of the sensor's configuration. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "wire/fleet/settings.h"

struct fog_link_setup {
    /* The console's own, which exists.  It gets console.key, console.pub and commands.json, and belongs with the
     * database: with a new folder, the local sensor's incidents are read again from the start. */
    const char *own_folder;
    /* The local sensor's state, or NULL.  It need not exist yet.  Only root and the sensor's user can enter it. */
    const char *sensor_folder;
    struct fog_fleet_settings fleet; /* From fog_config. */

    /* Gets an array of messages, on a thread of the link, one call at a time.  Return true once all are on the disk:
     * only then are they acknowledged.  After false they come again.  It may call fog_link_send(). */
    bool (*take)(void *context, const json_t *messages);
    void *context;
};

struct fog_link;

/* Copies the setup, whose texts must outlast the link.  A broker or a sensor that is away is no failure. */
struct fog_link *fog_link_open(const struct fog_link_setup *setup, struct fog_error *err);
void fog_link_close(struct fog_link *link);

/* What a sensor's 'console_key' must be. */
const char *fog_link_key(const struct fog_link *link);

/* Checks the command, and queues a copy.  Returns its number, which is below 2^53, or 0.  Any thread may call it. */
int64_t fog_link_send(struct fog_link *link, const char *sensor, const json_t *command, struct fog_error *err);

/* Gives up the commands that wait for a sensor which is gone for good.  Each still gets its result. */
void fog_link_forget(struct fog_link *link, const char *sensor);

/* For the pages: [{"way": "local" | "broker", "place": folder or address, "problem"?: why it does not work now}].
 * The caller owns it. */
json_t *fog_link_ways(struct fog_link *link);
