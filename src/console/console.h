/* The web console:
 *
 *   sensors <-> link -> data/intake -> database <-> api <-> server <-> pages
 *                 ^---------- commands --------------+--> retrain
 */
#pragma once

#include "base/buffer.h"
#include "respond/outputs/output.h"
#include "respond/store.h"
#include "wire/endpoint.h"
#include "wire/fleet/settings.h"

struct fog_console_settings {
    /* From fog_capture_messages().  The console then shows only those, and keeps nothing when it ends. */
    const json_t *capture;

    const char *folder; /* Its own. */
    const char *sensor_folder;
    struct fog_fleet_settings fleet;
    struct fog_retention retention;
    const char *name; /* For its outputs. */
    const struct fog_output_settings *outputs;
    size_t n_outputs;

    struct fog_endpoint listen;
    int spare_ports;                         /* How many ports after that one to try, if it is taken. */
    const char *certificate_file, *key_file; /* NULL for plain HTTP. */
    const char *const *hosts;                /* Further names that it answers to. */
    size_t n_hosts;

    /* Retraining starts from these, and holds a candidate to the table 'reference'.  None means the built-in ones. */
    const char *const *models;
    size_t n_models;
    const char *reference;
};

struct fog_console;

/* It serves from now on. */
struct fog_console *fog_console_open(const struct fog_console_settings *settings, struct fog_error *err);
void fog_console_close(struct fog_console *console);

const char *fog_console_address(const struct fog_console *console);
/* A one-time link while nobody can log in; otherwise NULL. */
const char *fog_console_first_link(const struct fog_console *console);
/* Does the work that no request asks for, such as finding silent sensors.  Call it about once a second. */
void fog_console_tend(struct fog_console *console);

/* Adds a one-time link for a new password to 'link'.  The console in 'folder' may be running. */
bool fog_console_reset(const char *folder, const char *user, struct fog_buffer *link, struct fog_error *err);
