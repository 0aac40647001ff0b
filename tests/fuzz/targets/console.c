/* Requests to the console's API, one a piece, on a small database that starts afresh for each input.  A piece has a
 * line for the method and one for the path, then ":Header=value", ";cookie=value" or "?argument=value" on each further
 * line, and the body after an empty one.  This file stands in for wire/http.c. */
#include <netinet/in.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"
#include "console/api/guard.h"
#include "console/api/routes.h"
#include "console/data/intake.h"
#include "fuzz.h"

enum { FIRST_FIELD = 2, MOST_LINES = 32 };

/* Of the request under way.  Each field is cut at its '='. */
static char *names[MOST_LINES], *values[MOST_LINES];
static size_t n_lines;

static const char *value_of(char sign, const char *name)
{
    for (size_t i = FIRST_FIELD; i < n_lines; i++) {
        if (*names[i] == sign && strcmp(names[i] + 1, name) == 0) {
            return values[i];
        }
    }
    return NULL;
}

const char *fog_http_header(const struct fog_http_request *request, const char *name)
{
    (void)request;
    return value_of(':', name);
}

const char *fog_http_cookie(const struct fog_http_request *request, const char *name)
{
    (void)request;
    return value_of(';', name);
}

const char *fog_http_argument(const struct fog_http_request *request, const char *name)
{
    (void)request;
    return value_of('?', name);
}

const char *fog_http_argument_name(const struct fog_http_request *request, size_t index)
{
    (void)request;
    for (size_t i = FIRST_FIELD; i < n_lines; i++) {
        if (*names[i] == '?' && index-- == 0) {
            return names[i] + 1;
        }
    }
    return NULL;
}

void fog_http_add_header(struct fog_http_reply *reply, const char *name, const char *format, ...)
{
    (void)reply, (void)name;
    char value[512];
    va_list arguments;
    va_start(arguments, format);
    REQUIRE(vsnprintf(value, sizeof value, format, arguments) < (int)sizeof value && !strpbrk(value, "\r\n"));
    va_end(arguments);
}

static const char news[] =
    "[{'type': 'health', 'sensor': 'north', 'version': '1', 'every': 10, 'metrics': {'packets_total': 9}},"
    " {'type': 'devices', 'sensor': 'north', 'devices': [{'address': '10.0.0.1', 'name': '=cam', 'state': "
    "'learning'}]},"
    " {'type': 'state', 'sensor': 'north', 'installed': [{'name': 'candidate 1'}],"
    "  'blocking': {'blocks': [{'source': '203.0.113.9', 'traffic': 'all', 'state': 'held', 'seconds_left': 600}]},"
    "  'suppressions': [{'id': 'a1', 'pattern': {'kind': 'scan'}}]},"
    " {'type': 'alert', 'sensor': 'north', 'record': {'dest_port': 22, 'alert': {'severity': 1}, 'fogbell': {'id': "
    "'a1',"
    "  'kind': 'scan', 'first': '2026-03-01T10:00:00Z', 'attackers': ['203.0.113.9'], 'attacker_count': 1,"
    "  'victims': ['10.0.0.1'], 'reasons': ['tried many ports'], 'device': {'name': 'caméra'}}}},"
    " {'type': 'alert', 'sensor': 'south', 'record': {'fogbell': {'id': 'a2', 'kind': 'flood', 'vertical': 'iot',"
    "  'state': 'open', 'first': '2026-03-01T10:00:00Z', 'attackers': ['203.0.113.9'], 'attacker_count': 1}}}]";

/* Of "correct horse", at Argon2's least cost. */
#define PASSWORD_HASH "$argon2id$v=19$m=8,t=1,p=1$tAG92MZCw6+4bJVxoYZswQ$5gMPftfRziBlTTwt63liBCg+mDtXrZlG36vAZkc73kY"

/* The secret's text is the name of its kind. */
static void add_secret(struct fog_db *db, const char *kind, const char *user)
{
    fog_db_run(db, "INSERT INTO secrets(digest, kind, user, expires, name) VALUES (?1, ?2, ?3, 4e9, ?2)", "sss",
               fog_secret_digest(kind, kind).text, kind, user);
}

static void make_database(struct fog_buffer *file)
{
    struct fog_error err;
    struct fog_db *db = fog_db_open(in_scratch("console.db"), &err);
    REQUIRE(db);
    fog_db_run(db, "INSERT INTO users(name, role, password) VALUES ('ann', 'analyst', ?1), ('vic', 'viewer', ?1)", "s",
               PASSWORD_HASH);
    add_secret(db, "session", "ann");
    add_secret(db, "browser", "ann");
    add_secret(db, "token", "vic");
    add_secret(db, "link", "vic");
    add_secret(db, "pass", "vic");
    fog_db_run(db, "INSERT INTO candidates VALUES (1, 0, 'ann', NULL, '{\"warnings\": [\"It loses.\"]}')", "");
    const json_t *text = fog_db_row(db, "SELECT replace(?, '''', '\"') AS 'news:json'", "s", news);
    REQUIRE(json_array_size(json_object_get(text, "news")) && fog_intake(db, json_object_get(text, "news"), &err));
    fog_db_close(db);
    REQUIRE(fog_file_read(in_scratch("console.db"), 1 << 20, file, &err));
}

static struct fog_http_request read_request(char *text)
{
    for (n_lines = 0; text && n_lines < MOST_LINES; n_lines++) {
        values[n_lines] = names[n_lines] = strsep(&text, "\n");
        if (!*names[n_lines]) {
            break;
        }
        strsep(&values[n_lines], n_lines < FIRST_FIELD ? "" : "=");
    }
    return (struct fog_http_request){n_lines > 0 ? names[0] : "", n_lines > 1 ? names[1] : "",
                                     .body = {.bytes = text, .size = text ? strlen(text) : 0},
                                     .peer.ss_family = AF_INET, .local.ss_family = AF_INET};
}

/* What only an analyst may change. */
static json_t *guarded_state(struct fog_db *db)
{
    json_t *state = json_incref(fog_db_run(db,
                                           "SELECT name || role FROM users UNION ALL SELECT name FROM sensors"
                                           " UNION ALL SELECT ifnull(mark, acknowledged_by) FROM incidents"
                                           " UNION ALL SELECT count(*) FROM commands",
                                           ""));
    REQUIRE(fog_db_end(db, &(struct fog_error){0}));
    return state;
}

static void answer(const struct fog_site *site, struct fog_db *db, const struct fog_http_request *request)
{
    struct fog_http_reply reply = {.status = 200, .type = ""};
    struct fog_call call = {.site = site, .db = db, .request = request, .reply = &reply};
    if (!fog_guard_host(&call)) {
        return;
    }
    json_t *before = guarded_state(db);
    fog_api_answer(&call);
    json_t *after = guarded_state(db), *body = json_loads(fog_buffer_text(&reply.body), 0, NULL);
    bool is_done = reply.status == 200;
    REQUIRE(reply.status < 500 && (json_is_object(body) || (is_done && strstr(reply.type, "csv"))));
    REQUIRE(is_done == !json_object_get(body, "error"));
    REQUIRE(!is_done || call.login || fog_is_among("/api/login,/api/welcome", request->path));
    REQUIRE((is_done && call.is_analyst) || json_equal(before, after));
    json_decref(before);
    json_decref(after);
    json_decref(body);
    fog_buffer_free(&reply.body);
}

void fuzz(struct fog_cursor input)
{
    /* With no reference set to read, retraining is quick. */
    static const struct fog_console_settings settings = {.reference = "/dev/null"};
    static struct fog_site site = {&settings, .port = 1};
    static struct fog_buffer fresh;
    struct fog_error err;
    if (!site.link) {
        site.folder = fog_strdup(in_scratch(""));
        REQUIRE(fog_crypto_start(&err));
        REQUIRE((site.link = fog_link_open(&(struct fog_link_setup){.own_folder = site.folder}, &err)));
        make_database(&fresh);
    }
    REQUIRE(fog_file_write(in_scratch("console.db"), &fresh, &err));
    struct fog_db *db = fog_db_open(in_scratch("console.db"), &err);
    REQUIRE(db);
    site.throttle = fog_throttle_new();
    for (struct fog_cursor piece; next_piece(&input, &piece);) {
        struct fog_http_request request = read_request((char *)as_text(piece));
        answer(&site, db, &request);
    }
    fog_throttle_free(site.throttle);
    fog_db_close(db);
}
