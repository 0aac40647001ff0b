#include "respond/store.h"

#include <errno.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/lazy_library.h"
#include "respond/eve.h"

/* clang-format off */
#define SQLITE_FUNCTIONS(F)                                                                                            \
    F(sqlite3_open_v2) F(sqlite3_close) F(sqlite3_prepare_v2) F(sqlite3_step) F(sqlite3_finalize)                      \
    F(sqlite3_bind_parameter_index) F(sqlite3_bind_text) F(sqlite3_bind_int64) F(sqlite3_column_int64)                 \
    F(sqlite3_column_text) F(sqlite3_errcode) F(sqlite3_errmsg) F(sqlite3_system_errno) F(sqlite3_vfs_find) \
    F(sqlite3_vfs_register)
/* clang-format on */
FOG_LAZY_LIBRARY(sqlite, "libsqlite3.so.0", SQLITE_FUNCTIONS)

enum {
    APPLICATION = 0x466f6742, /* "FogB" */
    VERSION = 1,
    USUAL_MOST_RECORDS = 100000
};

/* docs/outputs.md describes the tables.  AUTOINCREMENT keeps numbers from being used again after pruning. */
static const char schema[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE records(number INTEGER PRIMARY KEY AUTOINCREMENT, stored_at INTEGER NOT NULL,"
    " is_first INTEGER NOT NULL, json TEXT NOT NULL);"
    "CREATE TABLE incidents(record INTEGER PRIMARY KEY REFERENCES records ON DELETE CASCADE, id TEXT NOT NULL UNIQUE,"
    " host TEXT, kind TEXT, severity INTEGER, state TEXT, first TEXT, last TEXT, src_ip TEXT, dest_ip TEXT);"
    "CREATE INDEX records_by_age ON records(stored_at);"
    "CREATE INDEX incidents_by_time ON incidents(first);"
    "CREATE INDEX open_incidents ON incidents(record) WHERE state = 'open';"
    "CREATE TABLE positions(reader TEXT PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;"
    "PRAGMA application_id = 0x466f6742; PRAGMA user_version = 1;"
    "COMMIT";

/* With a write-ahead log, other programs can read while the sensor writes. */
static const char tuning[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                             "PRAGMA cache_size = -256; PRAGMA wal_autocheckpoint = 256;"
                             "PRAGMA journal_size_limit = 2000000; PRAGMA temp_store = MEMORY";

struct fog_store {
    struct fog_buffer path;
    pthread_mutex_t lock;
    sqlite3 *db; /* NULL until the disk has had room to open it. */
    bool lacks_room, must_exist;
    _Atomic int64_t newest;
};

/* One or more statements, the values of their parameters, and what takes their rows. */
struct query {
    const char *sql;
    const char *text;      /* :text */
    int64_t number, limit; /* :number, :limit */
    int64_t *result;       /* The first column of the last row. */
    void (*each)(void *context, sqlite3_stmt *row);
    void *context;
};

static bool explain(struct fog_store *store, struct fog_error *err)
{
    int code = sqlite.sqlite3_errcode(store->db), cause = sqlite.sqlite3_system_errno(store->db);
    bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    bool has_cause = cause && (code == SQLITE_CANTOPEN || code == SQLITE_IOERR);
    store->lacks_room = code == SQLITE_FULL || code == SQLITE_IOERR || (has_cause && cause == ENOSPC);
    return fog_fail_at(err, store->path.bytes, 0, "%s%s%s", sqlite.sqlite3_errmsg(store->db),
                       is_damaged || has_cause ? "; " : "",
                       is_damaged  ? "move it away to start a new store"
                       : has_cause ? strerror(cause)
                                   : "");
}

static bool step_through(sqlite3_stmt *statement, const struct query *query)
{
    /* Binding a parameter that the statement lacks does nothing. */
    sqlite.sqlite3_bind_text(statement, sqlite.sqlite3_bind_parameter_index(statement, ":text"), query->text, -1, NULL);
    sqlite.sqlite3_bind_int64(statement, sqlite.sqlite3_bind_parameter_index(statement, ":number"), query->number);
    sqlite.sqlite3_bind_int64(statement, sqlite.sqlite3_bind_parameter_index(statement, ":limit"), query->limit);
    int status;
    while ((status = sqlite.sqlite3_step(statement)) == SQLITE_ROW) {
        if (query->result) {
            *query->result = sqlite.sqlite3_column_int64(statement, 0);
        } else if (query->each) {
            query->each(query->context, statement);
        }
    }
    return status == SQLITE_DONE;
}

static bool run(struct fog_store *store, struct query query, struct fog_error *err)
{
    bool ok = true;
    while (ok && *query.sql) {
        sqlite3_stmt *statement;
        ok = (sqlite.sqlite3_prepare_v2(store->db, query.sql, -1, &statement, &query.sql) == SQLITE_OK &&
              step_through(statement, &query)) ||
             explain(store, err);
        sqlite.sqlite3_finalize(statement);
    }
    return ok;
}

static bool read_number(struct fog_store *store, const char *sql, int64_t *number, struct fog_error *err)
{
    return run(store, (struct query){sql, .result = number}, err);
}

/* Changes nothing in a file that is not ours. */
static bool check_or_create(struct fog_store *store, struct fog_error *err)
{
    int64_t application = 0, version = 0, n_tables = 0, newest = 0;
    if (!read_number(store, "PRAGMA busy_timeout = 2000; PRAGMA application_id", &application, err) ||
        !read_number(store, "PRAGMA user_version", &version, err) ||
        !read_number(store, "SELECT count(*) FROM sqlite_master", &n_tables, err)) {
        return false;
    }
    if (!n_tables && store->must_exist) {
        return fog_fail_at(err, store->path.bytes, 0, "no sensor has set this store up yet");
    }
    if (n_tables && application != APPLICATION) {
        return fog_fail_at(err, store->path.bytes, 0, "this database is not an incident store");
    }
    if (n_tables && version != VERSION) {
        return fog_fail_at(err, store->path.bytes, 0,
                           "the store has format version %lld, and this fogbell reads version %d", (long long)version,
                           VERSION);
    }
    bool ok = run(store, (struct query){.sql = tuning}, err) &&
              (n_tables || run(store, (struct query){.sql = schema}, err)) &&
              read_number(store, "SELECT seq FROM sqlite_sequence WHERE name = 'records'", &newest, err);
    store->newest = newest;
    return ok;
}

static int keep_path(sqlite3_vfs *files, const char *path, int room, char *out)
{
    (void)files;
    return snprintf(out, (size_t)room, "%s", path) < room ? SQLITE_OK : SQLITE_CANTOPEN;
}

/* SQLite makes paths absolute, but a sensor that has given up root may only reach its working directory. */
static sqlite3_vfs with_relative_paths;

static void allow_relative_paths(void)
{
    with_relative_paths = *sqlite.sqlite3_vfs_find(NULL);
    with_relative_paths.zName = "relative";
    with_relative_paths.xFullPathname = keep_path;
    sqlite.sqlite3_vfs_register(&with_relative_paths, false);
}

static bool connect_file(struct fog_store *store, struct fog_error *err)
{
    if (store->db) {
        return true;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_relative_paths);
    int flags = SQLITE_OPEN_READWRITE | (store->must_exist ? 0 : SQLITE_OPEN_CREATE);
    bool ok = sqlite.sqlite3_open_v2(store->path.bytes, &store->db, flags, with_relative_paths.zName) == SQLITE_OK
                  ? check_or_create(store, err)
                  : explain(store, err);
    if (!ok) {
        sqlite.sqlite3_close(store->db);
        store->db = NULL;
    }
    return ok;
}

static bool run_alone(struct fog_store *store, struct query query, struct fog_error *err)
{
    pthread_mutex_lock(&store->lock);
    bool ok = connect_file(store, err) && run(store, query, err);
    pthread_mutex_unlock(&store->lock);
    return ok;
}

static struct fog_store *open_store(const char *state_folder, bool must_exist, struct fog_error *err)
{
    if (!load_sqlite(err)) {
        return NULL;
    }
    struct fog_store *store = fog_alloc(1, sizeof *store);
    store->must_exist = must_exist;
    pthread_mutex_init(&store->lock, NULL);
    fog_buffer_printf(&store->path, "%s/" FOG_STORE_FILE, state_folder);
    if (!connect_file(store, err)) {
        if (!store->lacks_room) {
            fog_store_close(store);
            return NULL;
        }
        fog_warn("%s", err->message);
    }
    return store;
}

struct fog_store *fog_store_open(const char *state_folder, struct fog_error *err)
{
    return open_store(state_folder, false, err);
}

struct fog_store *fog_store_join(const char *state_folder, struct fog_error *err)
{
    return open_store(state_folder, true, err);
}

void fog_store_close(struct fog_store *store)
{
    if (store) {
        sqlite.sqlite3_close(store->db);
        pthread_mutex_destroy(&store->lock);
        fog_buffer_free(&store->path);
        free(store);
    }
}

#define FIELD(path) "json_extract(:text, '$." path "')"

static bool add_one(struct fog_store *store, const json_t *record, int64_t *number, struct fog_error *err)
{
    /* clang-format off */
    static const char sql[] =
        "INSERT INTO records(stored_at, is_first, json)"
        " VALUES (:number, NOT EXISTS (SELECT 1 FROM incidents WHERE id = " FIELD("fogbell.id") "), :text);"
        "REPLACE INTO incidents VALUES (last_insert_rowid(), " FIELD("fogbell.id") "," FIELD("host") ","
            FIELD("fogbell.kind") "," FIELD("alert.severity") "," FIELD("fogbell.state") "," FIELD("fogbell.first") ","
            FIELD("fogbell.last") "," FIELD("src_ip") "," FIELD("dest_ip") ");"
        "SELECT last_insert_rowid()";
    /* clang-format on */
    char *text = fog_eve_text(record);
    bool ok = run(store, (struct query){sql, text, fog_clock_wall() / FOG_SECOND, .result = number}, err);
    free(text);
    return ok;
}

bool fog_store_add(struct fog_store *store, const json_t *records, struct fog_error *err)
{
    pthread_mutex_lock(&store->lock);
    bool ok = connect_file(store, err) && run(store, (struct query){.sql = "BEGIN IMMEDIATE"}, err);
    int64_t newest = store->newest;
    for (size_t i = 0; ok && i < json_array_size(records); i++) {
        ok = add_one(store, json_array_get(records, i), &newest, err);
    }
    if (ok && (ok = run(store, (struct query){.sql = "COMMIT"}, err))) {
        store->newest = newest;
    } else if (store->db) {
        run(store, (struct query){.sql = "ROLLBACK"}, &(struct fog_error){0});
    }
    pthread_mutex_unlock(&store->lock);
    return ok;
}

bool fog_store_prune(struct fog_store *store, const struct fog_retention *retention, struct fog_error *err)
{
    uint64_t most = retention->most_records ? retention->most_records : USUAL_MOST_RECORDS;
    struct query query = {
        "DELETE FROM records WHERE number IN (SELECT number FROM records WHERE number <= :number"
        "  UNION SELECT number FROM records WHERE stored_at < :limit"
        "  EXCEPT SELECT record FROM incidents WHERE state = 'open')",
        .number = store->newest - (int64_t)FOG_MIN(most, (uint64_t)INT64_MAX),
        .limit = retention->most_age ? (fog_clock_wall() - retention->most_age) / FOG_SECOND : 0,
    };
    return run_alone(store, query, err);
}

static json_t *record_in(sqlite3_stmt *row)
{
    return json_loads((const char *)sqlite.sqlite3_column_text(row, 0), 0, NULL);
}

static void append_record(void *records, sqlite3_stmt *row)
{
    json_array_append_new(records, record_in(row));
}

bool fog_store_list_open(struct fog_store *store, json_t *records, struct fog_error *err)
{
    const char *sql = "SELECT json FROM incidents JOIN records ON number = record WHERE state = 'open' ORDER BY record";
    return run_alone(store, (struct query){sql, .each = append_record, .context = records}, err);
}

static void append_stored(void *context, sqlite3_stmt *row)
{
    struct fog_stored **next = context;
    *(*next)++ =
        (struct fog_stored){sqlite.sqlite3_column_int64(row, 1), sqlite.sqlite3_column_int64(row, 2), record_in(row)};
}

bool fog_store_read(struct fog_store *store, int64_t position, struct fog_stored *out, size_t *count,
                    struct fog_error *err)
{
    const char *sql = "SELECT json, number, is_first FROM records WHERE number > :number ORDER BY number LIMIT :limit";
    struct fog_stored *next = out;
    bool ok = run_alone(
        store, (struct query){sql, NULL, position, (int64_t)*count, .each = append_stored, .context = &next}, err);
    *count = (size_t)(next - out);
    return ok;
}

int64_t fog_store_newest(const struct fog_store *store)
{
    return store->newest;
}

bool fog_store_load_position(struct fog_store *store, const char *reader, int64_t first_position, int64_t *position,
                             struct fog_error *err)
{
    const char *sql = "INSERT OR IGNORE INTO positions VALUES (:text, :number);"
                      "SELECT number FROM positions WHERE reader = :text";
    return run_alone(store, (struct query){sql, reader, first_position, .result = position}, err);
}

bool fog_store_save_position(struct fog_store *store, const char *reader, int64_t position, struct fog_error *err)
{
    return run_alone(store,
                     (struct query){"REPLACE INTO positions VALUES (:text, :number)", reader, .number = position}, err);
}
