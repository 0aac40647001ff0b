/* Analysts manage the users.  They hand out one-time links, so nobody knows another's password. */
#include <ctype.h>

#include "console/api/guard.h"
#include "console/api/handlers.h"

bool fog_api_check_name(struct fog_call *call, const char *name)
{
    bool is_sound = isalnum((unsigned char)*name) && strlen(name) <= 64;
    for (; is_sound && *name; name++) {
        is_sound = isalnum((unsigned char)*name) || strchr(".-_@", *name);
    }
    return is_sound ||
           fog_deny(call, 400, "A name starts with a letter or digit, and has up to 64 of a-z, A-Z, 0-9 and . - _ @");
}

bool fog_api_check_role(struct fog_call *call, const char *role)
{
    return strcmp(role, "viewer") == 0 || strcmp(role, "analyst") == 0 ||
           fog_deny(call, 400, "A role is 'viewer' or 'analyst'.");
}

json_t *fog_api_users(struct fog_call *call)
{
    return fog_pack(call, "{sO}", "users",
                    fog_db_run(call->db,
                               "SELECT name, role, made AS 'made:time', password NOTNULL AS 'has_password:bool'"
                               " FROM users ORDER BY name",
                               ""));
}

static json_t *new_link(struct fog_call *call, const char *name)
{
    return fog_pack(call, "{ss so}", "name", name, "link",
                    json_sprintf("%s://%s" FOG_LINK_PATH "%s", fog_guard_scheme(call),
                                 fog_http_header(call->request, "Host"), fog_secret_new_link(call->db, name).text));
}

json_t *fog_api_add_user(struct fog_call *call)
{
    const char *name, *role;
    if (!fog_call_read(call, "{\"name\", \"role\"}", "{ss ss}", "name", &name, "role", &role) ||
        !fog_api_check_name(call, name) || !fog_api_check_role(call, role)) {
        return NULL;
    }
    if (!fog_db_row(call->db, "INSERT OR IGNORE INTO users(name, role) VALUES (?, ?) RETURNING name", "ss", name,
                    role)) {
        return fog_refuse(call, 409, "There is a user '%s' already.", name);
    }
    fog_call_log(call, "add-user", 0, "added the %s %s", role, name);
    return new_link(call, name);
}

static bool find_user(struct fog_call *call)
{
    fog_db_lock(call->db);
    return fog_db_row(call->db, "SELECT 1 FROM users WHERE name = ?", "s", call->part) ||
           fog_deny(call, 404, "There is no user '%s'.", call->part);
}

static json_t *keep_an_analyst(struct fog_call *call)
{
    if (!fog_db_row(call->db, "SELECT 1 FROM users WHERE role = 'analyst' AND password NOTNULL", "")) {
        return fog_refuse(call, 409, "That would leave no analyst who can log in.");
    }
    return fog_pack(call, "{}");
}

json_t *fog_api_set_role(struct fog_call *call)
{
    const char *role;
    if (!fog_call_read(call, "{\"role\"}", "{ss}", "role", &role) || !fog_api_check_role(call, role) ||
        !find_user(call)) {
        return NULL;
    }
    fog_db_run(call->db, "UPDATE users SET role = ? WHERE name = ?", "ss", role, call->part);
    fog_call_log(call, "set-role", 0, "gave %s the role %s", call->part, role);
    return keep_an_analyst(call);
}

json_t *fog_api_reset_user(struct fog_call *call)
{
    if (!find_user(call)) {
        return NULL;
    }
    fog_call_log(call, "reset", 0, "made a one-time link for %s", call->part);
    return new_link(call, call->part);
}

json_t *fog_api_remove_user(struct fog_call *call)
{
    if (!find_user(call)) {
        return NULL;
    }
    fog_db_run(call->db, "DELETE FROM users WHERE name = ?", "s", call->part);
    fog_call_log(call, "remove-user", 0, "removed the user %s", call->part);
    return keep_an_analyst(call);
}
