#include "console/console.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "console/access/secrets.h"
#include "console/data/intake.h"
#include "console/data/retention.h"
#include "console/folder.h"
#include "console/retrain/retrain.h"
#include "console/server.h"
#include "console/silence.h"

#define DATABASE "%s/console.db"

/* A connection that one thread keeps using, and which warns once when it starts to fail. */
struct writer {
    struct fog_db *db;
    bool is_failing;
};

struct fog_console {
    struct fog_site site;
    struct fog_buffer folder, database, address, first_link;
    int folder_lock;
    struct writer intake, upkeep;
    struct fog_silence *silence;
    struct fog_server *server;
    bool has_scored;
};

static bool note_outcome(struct writer *writer, bool ok, const struct fog_error *err)
{
    if (!ok && !writer->is_failing) {
        fog_warn("%s; the console keeps trying", err->message);
    }
    writer->is_failing = !ok;
    return ok;
}

static bool take(void *context, const json_t *messages)
{
    struct writer *intake = context;
    struct fog_error err;
    return note_outcome(intake, fog_intake(intake->db, messages, &err), &err);
}

static bool open_data(struct fog_console *console, struct fog_error *err)
{
    const struct fog_console_settings *settings = console->site.settings;
    if (settings->capture) {
        const char *scratch = getenv("TMPDIR");
        fog_buffer_printf(&console->folder, "%s/fogbell-console-XXXXXX", scratch && *scratch ? scratch : "/tmp");
        if (!mkdtemp(console->folder.bytes)) {
            return fog_fail_at(err, console->folder.bytes, 0, "cannot make a folder: %s", strerror(errno));
        }
    } else {
        fog_buffer_add_text(&console->folder, settings->folder);
    }
    console->site.folder = fog_buffer_text(&console->folder);
    fog_buffer_printf(&console->database, DATABASE, console->site.folder);
    return (console->folder_lock = fog_folder_claim(console->site.folder, err)) >= 0 &&
           (console->intake.db = fog_db_open(console->database.bytes, err)) &&
           (console->upkeep.db = fog_db_open(console->database.bytes, err));
}

static bool meet_sensors(struct fog_console *console, struct fog_error *err)
{
    const struct fog_console_settings *settings = console->site.settings;
    if (settings->capture) {
        return fog_intake(console->intake.db, settings->capture, err);
    }
    struct fog_link_setup setup = {.own_folder = settings->folder,
                                   .sensor_folder = settings->sensor_folder,
                                   .fleet = settings->fleet,
                                   .take = take,
                                   .context = &console->intake};
    console->silence = fog_silence_open(settings->folder, settings->name, settings->outputs, settings->n_outputs,
                                        fog_clock_steady(), err);
    return console->silence && (console->site.link = fog_link_open(&setup, err));
}

static void describe_address(struct fog_console *console)
{
    const struct fog_console_settings *settings = console->site.settings;
    bool is_anywhere = fog_is_among("0.0.0.0,::", settings->listen.host);
    const char *host = !is_anywhere ? settings->listen.host : settings->n_hosts ? settings->hosts[0] : "localhost";
    bool is_v6 = strchr(host, ':');
    fog_buffer_printf(&console->address, "%s://%s%s%s:%d", settings->key_file ? "https" : "http", is_v6 ? "[" : "",
                      host, is_v6 ? "]" : "", console->site.port);
}

static bool let_first_user_in(struct fog_console *console, struct fog_error *err)
{
    struct fog_db *db = console->upkeep.db;
    const char *address = console->address.bytes;
    fog_db_run(db, "REPLACE INTO facts VALUES ('address', ?)", "s", address);
    if (console->site.settings->capture) {
        fog_db_run(db, "INSERT INTO users(name, role) VALUES ('guest', 'analyst')", "");
        fog_buffer_printf(&console->first_link, "%s" FOG_LINK_PATH "%s", address,
                          fog_secret_issue(db, FOG_PASS, "guest").text);
    } else if (!fog_db_row(db, "SELECT 1 FROM users", "")) {
        fog_buffer_printf(&console->first_link, "%s" FOG_LINK_PATH "%s", address, fog_secret_new_link(db, NULL).text);
    }
    return fog_db_end(db, err);
}

struct fog_console *fog_console_open(const struct fog_console_settings *settings, struct fog_error *err)
{
    if (!fog_crypto_start(err)) {
        return NULL;
    }
    struct fog_console *console = fog_alloc(1, sizeof *console);
    *console = (struct fog_console){{.settings = settings, .throttle = fog_throttle_new()}, .folder_lock = -1};
    if (open_data(console, err) && meet_sensors(console, err) &&
        (console->server = fog_server_open(&console->site, console->database.bytes, err))) {
        describe_address(console);
        if (let_first_user_in(console, err)) {
            return console;
        }
    }
    fog_console_close(console);
    return NULL;
}

void fog_console_close(struct fog_console *console)
{
    if (!console) {
        return;
    }
    fog_server_close(console->server);
    fog_link_close(console->site.link);
    fog_silence_close(console->silence);
    fog_db_close(console->intake.db);
    fog_db_close(console->upkeep.db);
    if (console->site.settings->capture && console->site.folder) {
        fog_folder_remove(console->site.folder);
    }
    if (console->folder_lock >= 0) {
        close(console->folder_lock);
    }
    fog_throttle_free(console->site.throttle);
    fog_buffer_free(&console->folder);
    fog_buffer_free(&console->database);
    fog_buffer_free(&console->address);
    fog_buffer_free(&console->first_link);
    free(console);
}

const char *fog_console_address(const struct fog_console *console)
{
    return console->address.bytes;
}

const char *fog_console_first_link(const struct fog_console *console)
{
    return console->first_link.bytes;
}

/* Retraining from no marks changes nothing, but scores the models of the configuration. */
static void score_original_models(struct fog_console *console)
{
    const struct fog_console_settings *settings = console->site.settings;
    struct fog_db *db = console->upkeep.db;
    const char *folder = json_string_value(fog_db_hold(db, json_sprintf("%s/scoring", console->site.folder)));
    struct fog_retraining retraining = {.marks = fog_db_hold(db, json_array()),
                                        .models = settings->models,
                                        .n_models = settings->n_models,
                                        .reference = settings->reference,
                                        .folder = folder};
    struct fog_error err;
    const json_t *report = fog_db_hold(db, fog_retrain(&retraining, &err));
    if (!report) {
        fog_warn("cannot score the models: %s", err.message);
    }
    fog_folder_remove(folder);
    fog_db_run(db, "REPLACE INTO facts VALUES ('scores', ?)", "O?", json_object_get(report, "reference"));
    note_outcome(&console->upkeep, fog_db_end(db, &err), &err);
}

static const char *broker_problem(struct fog_link *link, struct fog_db *db)
{
    const json_t *ways = fog_db_hold(db, fog_link_ways(link));
    for (size_t i = 0; i < json_array_size(ways); i++) {
        if (strcmp(fog_member_text(json_array_get(ways, i), "way"), "broker") == 0) {
            return fog_member_text(json_array_get(ways, i), "problem");
        }
    }
    return NULL;
}

void fog_console_tend(struct fog_console *console)
{
    if (!console->has_scored) {
        score_original_models(console);
        console->has_scored = true;
    }
    if (console->silence) {
        struct fog_error err;
        struct fog_db *db = console->upkeep.db;
        bool ok =
            fog_silence_check(console->silence, db, fog_clock_steady(), broker_problem(console->site.link, db), &err);
        fog_retention_apply(db, &console->site.settings->retention);
        note_outcome(&console->upkeep, fog_db_end(db, &err) && ok, &err);
    }
}

static bool make_link(struct fog_db *db, const char *user, struct fog_buffer *link, struct fog_error *err)
{
    const json_t *found = fog_db_row(db,
                                     "SELECT (SELECT name FROM users WHERE name = ?) AS user, value AS address,"
                                     " (SELECT group_concat(name, ', ') FROM users) AS users FROM facts"
                                     " WHERE name = 'address'",
                                     "o?", json_string(user));
    const char *users = fog_member_text(found, "users");
    if (!fog_member_text(found, "user")) {
        return users ? fog_fail(err, "there is no user '%s'; there are: %s", user, users)
                     : fog_fail(err, "there is no user yet; start the console, and it prints a link for the first");
    }
    fog_buffer_printf(link, "%s" FOG_LINK_PATH "%s", fog_member_text(found, "address"),
                      fog_secret_new_link(db, user).text);
    fog_db_run(db,
               "INSERT INTO actions(time, user, action, detail)"
               " VALUES (unixepoch(), 'the command line', 'reset', 'made a one-time link for ' || ?)",
               "s", user);
    return true;
}

bool fog_console_reset(const char *folder, const char *user, struct fog_buffer *link, struct fog_error *err)
{
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, DATABASE, folder);
    bool is_there = access(path.bytes, W_OK) == 0 ||
                    fog_fail_at(err, path.bytes, 0, "%s; give the console's --state or --data", strerror(errno));
    struct fog_db *db = is_there && fog_crypto_start(err) ? fog_db_open(path.bytes, err) : NULL;
    bool ok = db && make_link(db, user, link, err) && fog_db_end(db, err);
    fog_db_close(db);
    fog_buffer_free(&path);
    return ok;
}
