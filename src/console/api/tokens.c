/* Tokens for programs.  A token acts as the user who made it, and never with more rights than that user has now. */
#include "console/access/secrets.h"
#include "console/api/handlers.h"

/* An analyst sees all.  ?1 is whether the caller is one, and ?2 the user. */
#define VISIBLE " kind = 'token' AND (?1 OR (user = ?2 AND role = 'viewer'))"
#define COLUMNS " number, name, user, role, made AS 'made:time', expires AS 'expires:time', used AS 'used:time'"

json_t *fog_api_tokens(struct fog_call *call)
{
    return fog_pack(call, "{sO}", "tokens",
                    fog_db_run(call->db, "SELECT" COLUMNS " FROM secrets WHERE" VISIBLE " ORDER BY number", "bs",
                               call->is_analyst, call->user));
}

json_t *fog_api_add_token(struct fog_call *call)
{
    const char *name, *role = "viewer";
    json_int_t days = 365;
    if (!fog_call_read(call, "{\"name\", \"role\", \"days\"}", "{ss s?s s?I}", "name", &name, "role", &role, "days",
                       &days) ||
        !fog_api_check_name(call, name) || !fog_api_check_role(call, role)) {
        return NULL;
    }
    if (days < 1 || days > 3650) {
        return fog_refuse(call, 400, "A token lasts from 1 to 3650 days.");
    }
    if (!call->is_analyst && (strcmp(role, "analyst") == 0 || !call->session)) {
        return fog_refuse(call, 403, "A viewer makes only a viewer's tokens, and only after logging in.");
    }
    fog_db_lock(call->db); /* No token may outlast a new password that is chosen at this moment. */
    if (!fog_db_row(call->db, "SELECT 1 FROM secrets WHERE number = ?", "I",
                    fog_member_integer(call->login, "number"))) {
        return fog_refuse(call, 401, "This login has just ended.");
    }
    struct fog_secret secret = fog_secret_issue(call->db, FOG_TOKEN, call->user);
    json_t *token = fog_db_row(call->db,
                               "UPDATE secrets SET name = ?, role = ?, expires = made + 86400 * ?"
                               " WHERE number = last_insert_rowid() RETURNING" COLUMNS,
                               "ssI", name, role, days);
    json_object_set_new(token, "token", json_string(secret.text));
    fog_call_log(call, "add-token", 0, "made the %s token %s", role, name);
    return token;
}

json_t *fog_api_revoke_token(struct fog_call *call)
{
    const json_t *token = fog_db_row(call->db, "DELETE FROM secrets WHERE" VISIBLE " AND number = ?3 RETURNING" COLUMNS,
                                     "bsI", call->is_analyst, call->user, fog_call_part_number(call));
    if (!token) {
        return fog_refuse(call, 404, "There is no such token.");
    }
    fog_call_log(call, "revoke-token", 0, "revoked the token %s of %s", fog_member_text(token, "name"),
                 fog_member_text(token, "user"));
    return fog_pack(call, "{}");
}
