#include "console/data/db.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/lazy_library.h"
#include "base/memory.h"

/* clang-format off */
#define SQLITE_FUNCTIONS(F)                                                                                            \
    F(sqlite3_open_v2) F(sqlite3_close) F(sqlite3_exec) F(sqlite3_errmsg) F(sqlite3_get_autocommit)                    \
    F(sqlite3_prepare_v2) F(sqlite3_stmt_readonly) F(sqlite3_step) F(sqlite3_reset) F(sqlite3_finalize)                \
    F(sqlite3_clear_bindings) F(sqlite3_bind_text) F(sqlite3_bind_int64) F(sqlite3_bind_double)                        \
    F(sqlite3_column_count) F(sqlite3_column_name) F(sqlite3_column_type) F(sqlite3_column_int64)                      \
    F(sqlite3_column_double) F(sqlite3_column_text)
/* clang-format on */
FOG_LAZY_LIBRARY(sqlite, "libsqlite3.so.0", SQLITE_FUNCTIONS)

/* schema.sql sets both. */
enum { APPLICATION = 0x466f6743, VERSION = 1 };

extern const struct fog_embedded_file fog_console_schema[];

struct fog_db {
    sqlite3 *handle;
    char *path;
    struct prepared {
        const char *sql;
        sqlite3_stmt *statement;
    } * prepared;
    size_t n_prepared, capacity;

    json_t *held;
    bool has_failed;
    struct fog_error failure;
};

static void note_failure(struct fog_db *db, const char *cause)
{
    if (!db->has_failed) {
        fog_error_set_at(&db->failure, db->path, 0, "%s", cause);
        db->has_failed = true;
    }
}

static void execute(struct fog_db *db, const char *statements)
{
    if (!db->has_failed && sqlite.sqlite3_exec(db->handle, statements, NULL, NULL, NULL) != SQLITE_OK) {
        note_failure(db, sqlite.sqlite3_errmsg(db->handle));
    }
}

json_t *fog_db_hold(struct fog_db *db, json_t *value)
{
    json_array_append_new(db->held, value);
    return value;
}

size_t fog_db_count_held(const struct fog_db *db)
{
    return json_array_size(db->held);
}

void fog_db_let_go(struct fog_db *db, size_t count)
{
    for (size_t size = json_array_size(db->held); size > count; size--) {
        json_array_remove(db->held, size - 1);
    }
}

void fog_db_lock(struct fog_db *db)
{
    if (sqlite.sqlite3_get_autocommit(db->handle)) {
        execute(db, "BEGIN IMMEDIATE");
    }
}

void fog_db_undo(struct fog_db *db)
{
    if (!sqlite.sqlite3_get_autocommit(db->handle)) {
        sqlite.sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    }
}

bool fog_db_commit(struct fog_db *db)
{
    if (!sqlite.sqlite3_get_autocommit(db->handle)) {
        execute(db, "COMMIT");
    }
    return !db->has_failed;
}

bool fog_db_end(struct fog_db *db, struct fog_error *err)
{
    fog_db_commit(db);
    fog_db_undo(db);
    fog_db_let_go(db, 0);
    bool ok = !db->has_failed || fog_fail(err, "%s", db->failure.message);
    db->has_failed = false;
    return ok;
}

static sqlite3_stmt *prepare(struct fog_db *db, const char *sql)
{
    for (size_t i = 0; i < db->n_prepared; i++) {
        if (db->prepared[i].sql == sql) {
            return db->prepared[i].statement;
        }
    }
    sqlite3_stmt *statement;
    if (sqlite.sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL) != SQLITE_OK) {
        note_failure(db, sqlite.sqlite3_errmsg(db->handle));
        return NULL;
    }
    db->prepared = fog_grow(db->prepared, &db->capacity, db->n_prepared + 1, sizeof *db->prepared);
    db->prepared[db->n_prepared++] = (struct prepared){sql, statement};
    return statement;
}

static void bind_value(sqlite3_stmt *statement, int place, const json_t *value)
{
    if (json_is_string(value)) {
        sqlite.sqlite3_bind_text(statement, place, json_string_value(value), -1, SQLITE_STATIC);
    } else if (json_is_integer(value) || json_is_boolean(value)) {
        sqlite.sqlite3_bind_int64(statement, place, json_is_true(value) ? 1 : json_integer_value(value));
    } else if (json_is_real(value)) {
        sqlite.sqlite3_bind_double(statement, place, json_real_value(value));
    } else if (!json_is_null(value)) {
        sqlite.sqlite3_bind_text(statement, place, json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15)), -1, free);
    }
}

static json_t *read_value(sqlite3_stmt *statement, int column, const char *conversion)
{
    int type = sqlite.sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
        return json_null();
    }
    if (type == SQLITE_FLOAT) {
        return json_real(sqlite.sqlite3_column_double(statement, column));
    }
    if (type == SQLITE_INTEGER) {
        char time[FOG_TIME_TEXT];
        json_int_t number = sqlite.sqlite3_column_int64(statement, column);
        return strcmp(conversion, ":time") == 0   ? json_string(fog_time_text(number * FOG_SECOND, time))
               : strcmp(conversion, ":bool") == 0 ? json_boolean(number)
                                                  : json_integer(number);
    }
    const char *text = (const char *)sqlite.sqlite3_column_text(statement, column);
    return *conversion ? json_loads(text, JSON_DECODE_ANY, NULL) : json_string(text);
}

static json_t *read_row(sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int column = 0; column < sqlite.sqlite3_column_count(statement); column++) {
        const char *name = sqlite.sqlite3_column_name(statement, column), *conversion = strchrnul(name, ':');
        json_t *value = read_value(statement, column, conversion);
        if (strcmp(name, ":merge") == 0) {
            json_object_update_missing_new(row, value);
        } else {
            json_object_setn_new_nocheck(row, name, (size_t)(conversion - name), value);
        }
    }
    return row;
}

static void step_through(struct fog_db *db, sqlite3_stmt *statement, const json_t *parameters, json_t *rows)
{
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        bind_value(statement, (int)i + 1, json_array_get(parameters, i));
    }
    int status;
    while ((status = sqlite.sqlite3_step(statement)) == SQLITE_ROW) {
        json_array_append_new(rows, read_row(statement));
    }
    if (status != SQLITE_DONE) {
        note_failure(db, sqlite.sqlite3_errmsg(db->handle));
    }
    sqlite.sqlite3_reset(statement);
    sqlite.sqlite3_clear_bindings(statement);
}

json_t *fog_db_run(struct fog_db *db, const char *sql, const char *format, ...)
{
    char array_format[64];
    snprintf(array_format, sizeof array_format, "[%s]", format);
    json_error_t mistake;
    va_list arguments;
    va_start(arguments, format);
    json_t *parameters = json_vpack_ex(&mistake, 0, array_format, arguments);
    va_end(arguments);
    if (!parameters) {
        note_failure(db, mistake.text);
    }

    json_t *rows = fog_db_hold(db, json_array());
    sqlite3_stmt *statement = prepare(db, sql);
    if (!sqlite.sqlite3_stmt_readonly(statement)) {
        fog_db_lock(db);
    }
    if (!db->has_failed) {
        step_through(db, statement, parameters, rows);
    }
    json_decref(parameters);
    return rows;
}

static bool is_empty(struct fog_db *db)
{
    return !fog_db_number(db, "SELECT count(*) FROM sqlite_master", "");
}

static bool check_or_create(struct fog_db *db, struct fog_error *err)
{
    execute(db, "PRAGMA busy_timeout = 10000; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                "PRAGMA cache_size = -8192; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 64000000");
    if (is_empty(db)) {
        execute(db, "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE");
        execute(db, is_empty(db) ? fog_console_schema->start : ""); /* Another process may have been quicker. */
    }
    json_int_t application = fog_db_number(db, "PRAGMA application_id", "");
    json_int_t version = fog_db_number(db, "PRAGMA user_version", "");
    return fog_db_end(db, err) &&
           (application == APPLICATION || fog_fail_at(err, db->path, 0, "this database is not a console's")) &&
           (version == VERSION ||
            fog_fail_at(err, db->path, 0, "the database has format version %lld, and this fogbell reads version %d",
                        version, VERSION));
}

/* SQLite would make it readable by all. */
static bool make_private_file(const char *path, struct fog_error *err)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file >= 0 ? close(file) == 0 : errno == EEXIST || fog_fail_at(err, path, 0, "%s", strerror(errno));
}

struct fog_db *fog_db_open(const char *path, struct fog_error *err)
{
    if (!load_sqlite(err) || !make_private_file(path, err)) {
        return NULL;
    }
    struct fog_db *db = fog_alloc(1, sizeof *db);
    *db = (struct fog_db){.path = fog_strdup(path), .held = json_array()};
    if (sqlite.sqlite3_open_v2(path, &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        note_failure(db, sqlite.sqlite3_errmsg(db->handle));
    }
    if (!check_or_create(db, err)) {
        fog_db_close(db);
        return NULL;
    }
    return db;
}

void fog_db_close(struct fog_db *db)
{
    if (db) {
        for (size_t i = 0; i < db->n_prepared; i++) {
            sqlite.sqlite3_finalize(db->prepared[i].statement);
        }
        sqlite.sqlite3_close(db->handle);
        json_decref(db->held);
        free(db->prepared);
        free(db->path);
        free(db);
    }
}

json_int_t fog_member_seconds(const json_t *object, const char *name)
{
    const char *text = fog_member_text(object, name);
    int64_t time;
    return text && fog_time_parse(text, &time) ? time / FOG_SECOND : 0;
}
