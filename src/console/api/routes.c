#include "console/api/routes.h"

#include "console/api/guard.h"
#include "console/api/handlers.h"
#include "console/data/search.h"

enum access { ANYONE, VIEWER, ANALYST };

#define SEARCH FOG_FILTERS ",q,from,to"
#define PAGE ",limit,offset"

static const struct route {
    const char *method, *path;
    enum access access;
    fog_handler *handler;
    const char *arguments;
} routes[] = {
    {"POST", "/api/login", ANYONE, fog_api_login, ""},
    {"POST", "/api/welcome", ANYONE, fog_api_welcome, ""},
    {"GET", "/api/session", VIEWER, fog_api_session, ""},
    {"POST", "/api/logout", VIEWER, fog_api_logout, ""},
    {"POST", "/api/password", VIEWER, fog_api_password, ""},

    {"GET", "/api/status", VIEWER, fog_api_status, ""},
    {"GET", "/api/overview", VIEWER, fog_api_overview, "span"},
    {"GET", "/api/choices", VIEWER, fog_api_choices, ""},
    {"GET", "/api/incidents", VIEWER, fog_api_incidents, SEARCH ",limit,before,fold"},
    {"GET", "/api/incidents.csv", VIEWER, fog_api_incidents_csv, SEARCH},
    {"GET", "/api/incidents/*", VIEWER, fog_api_incident, ""},
    {"POST", "/api/incidents/acknowledge", ANALYST, fog_api_acknowledge, ""},
    {"POST", "/api/incidents/*/mark", ANALYST, fog_api_mark, ""},
    {"GET", "/api/devices", VIEWER, fog_api_devices, "q,sensor,address,state" PAGE},
    {"GET", "/api/devices.csv", VIEWER, fog_api_devices_csv, "q,sensor,address,state"},

    {"GET", "/api/blocks", VIEWER, fog_api_blocks, "q,sensor" PAGE},
    {"POST", "/api/blocks", ANALYST, fog_api_block, ""},
    {"POST", "/api/blocks/release", ANALYST, fog_api_release, ""},
    {"GET", "/api/suppressions", VIEWER, fog_api_suppressions, "sensor" PAGE},
    {"POST", "/api/suppressions/lift", ANALYST, fog_api_lift, ""},
    {"GET", "/api/sensors", VIEWER, fog_api_sensors, ""},
    {"POST", "/api/sensors/forget", ANALYST, fog_api_forget, ""},

    {"GET", "/api/models", VIEWER, fog_api_models, ""},
    {"POST", "/api/models/retrain", ANALYST, fog_api_retrain, ""},
    {"POST", "/api/models/promote", ANALYST, fog_api_promote, ""},
    {"POST", "/api/models/rollback", ANALYST, fog_api_rollback, ""},
    {"GET", "/api/log", VIEWER, fog_api_log, "user,limit,before"},
    {"GET", "/api/log/*", VIEWER, fog_api_log_entry, ""},

    {"GET", "/api/users", ANALYST, fog_api_users, ""},
    {"POST", "/api/users", ANALYST, fog_api_add_user, ""},
    {"POST", "/api/users/*/role", ANALYST, fog_api_set_role, ""},
    {"POST", "/api/users/*/reset", ANALYST, fog_api_reset_user, ""},
    {"DELETE", "/api/users/*", ANALYST, fog_api_remove_user, ""},
    {"GET", "/api/tokens", VIEWER, fog_api_tokens, ""},
    {"POST", "/api/tokens", VIEWER, fog_api_add_token, ""},
    {"DELETE", "/api/tokens/*", VIEWER, fog_api_revoke_token, ""},
};

static bool has_path(struct fog_call *call, const struct route *route)
{
    const char *path = call->request->path, *star = strchr(route->path, '*');
    if (!star) {
        return strcmp(path, route->path) == 0;
    }
    size_t start = (size_t)(star - route->path);
    if (strncmp(path, route->path, start) != 0) {
        return false;
    }
    size_t size = strcspn(path + start, "/");
    call->part = json_string_value(fog_db_hold(call->db, json_stringn(path + start, size)));
    return call->part && size && strcmp(path + start + size, star + 1) == 0;
}

/* Without a route, '*other' is one with the same path, if any. */
static const struct route *find_route(struct fog_call *call, const struct route **other)
{
    const char *method = strcmp(call->request->method, "HEAD") == 0 ? "GET" : call->request->method;
    for (const struct route *route = routes; route < routes + FOG_COUNT(routes); route++) {
        if (has_path(call, route)) {
            if (strcmp(route->method, method) == 0) {
                return route;
            }
            *other = route;
        }
    }
    return NULL;
}

/* A mistyped filter must not pass for no filter. */
static bool read_query(struct fog_call *call, const struct route *route)
{
    call->query = fog_pack(call, "{}");
    const char *name;
    for (size_t i = 0; (name = fog_http_argument_name(call->request, i)); i++) {
        const char *value = fog_http_argument(call->request, name);
        if (!fog_is_among(route->arguments, name)) {
            return fog_deny(call, 400, "%s takes no argument '%.40s'. It takes: %s.", route->path, name,
                            *route->arguments ? route->arguments : "none");
        }
        if (json_object_get(call->query, name)) {
            return fog_deny(call, 400, "'%s' is given twice.", name);
        }
        if (value && *value && (strlen(value) > 256 || json_object_set_new(call->query, name, json_string(value)))) {
            return fog_deny(call, 400, "'%s' must be UTF-8, of at most 256 bytes.", name);
        }
    }
    return true;
}

static bool read_body(struct fog_call *call)
{
    const struct fog_buffer *body = &call->request->body;
    if (call->request->is_too_large) {
        return fog_deny(call, 413, "The body is larger than %d bytes.", FOG_LARGEST_BODY);
    }
    json_error_t mistake = {0};
    call->body = fog_db_hold(
        call->db, body->size ? json_loadb(body->bytes, body->size, JSON_REJECT_DUPLICATES, &mistake) : json_object());
    return call->body || fog_deny(call, 400, "The body is not JSON: the mistake is at byte %d.", mistake.position);
}

static json_t *dispatch(struct fog_call *call)
{
    const struct route *other = NULL, *route = find_route(call, &other);
    bool is_public = route && route->access == ANYONE;
    if (!is_public) {
        fog_guard_identify(call);
    }
    if (!is_public && !call->login) {
        return fog_refuse(call, 401, "Log in, or send a token as 'Authorization: Bearer TOKEN'.");
    }
    if (!route && other) {
        fog_http_add_header(call->reply, "Allow", "%s", other->method);
        return fog_refuse(call, 405, "%s does not take this method.", other->path);
    }
    if (!route) {
        return fog_refuse(call, 404, "The API has no such path.");
    }
    if (strcmp(route->method, "GET") != 0 && !(fog_guard_origin(call) && fog_guard_csrf(call))) {
        return NULL;
    }
    if (route->access == ANALYST && !call->is_analyst) {
        return fog_refuse(call, 403, "Only an analyst may do this.");
    }
    return read_query(call, route) && read_body(call) ? route->handler(call) : NULL;
}

static int add_bytes(const char *bytes, size_t size, void *buffer)
{
    fog_buffer_add(buffer, bytes, size);
    return 0;
}

static void put_json(struct fog_http_reply *reply, const json_t *value)
{
    reply->type = "application/json";
    reply->body.size = 0;
    json_dump_callback(value, add_bytes, &reply->body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fog_buffer_add_char(&reply->body, '\n');
}

void fog_api_answer(struct fog_call *call)
{
    const json_t *answer = dispatch(call);
    if (*call->error) {
        fog_db_undo(call->db);
    } else if (answer) {
        put_json(call->reply, answer);
    }
    struct fog_error err;
    if (!fog_db_end(call->db, &err)) {
        fog_warn("%s", err.message);
        fog_call_set_error(call, 500, "The database failed. The console has printed why.");
    }
    if (call->reply->status == 401) {
        fog_http_add_header(call->reply, "WWW-Authenticate", "Bearer");
    }
    if (*call->error) {
        json_t *error = json_pack("{ss}", "error", call->error);
        put_json(call->reply, error);
        json_decref(error);
    }
}
