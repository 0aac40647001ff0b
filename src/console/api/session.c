/* Logging in and out, and choosing a password. */
#include <ctype.h>
#include <stdio.h>

#include "base/clock.h"
#include "console/api/guard.h"
#include "console/api/handlers.h"

enum { SHORTEST_PASSWORD = 10, LONGEST_PASSWORD = 1024 };

static json_t *describe(struct fog_call *call, const json_t *login, const char *session)
{
    return fog_pack(call, "{sO? sO? ss? sb ss}", "user", json_object_get(login, "user"), "role",
                    json_object_get(login, "role"), "csrf", session ? fog_guard_csrf_token(session).text : NULL,
                    "capture", !call->site->link, "version", FOG_VERSION);
}

json_t *fog_api_session(struct fog_call *call)
{
    return describe(call, call->login, call->session);
}

/* This browser's secret, if the user has logged in here before. */
static const char *known_browser(struct fog_call *call, const char *user)
{
    const char *secret = fog_guard_cookie(call, FOG_BROWSER);
    const char *owner = fog_member_text(fog_secret_find(call->db, FOG_BROWSER, secret), "user");
    return owner && strcasecmp(owner, user) == 0 ? secret : NULL;
}

static json_t *start_session(struct fog_call *call)
{
    struct fog_secret session = fog_secret_issue(call->db, FOG_SESSION, call->user);
    fog_guard_set_cookie(call, FOG_SESSION, session.text);
    if (!known_browser(call, call->user)) {
        fog_guard_set_cookie(call, FOG_BROWSER, fog_secret_issue(call->db, FOG_BROWSER, call->user).text);
    }
    return describe(call, fog_secret_find(call->db, FOG_SESSION, session.text), session.text);
}

/* Hashing is slow, and the password may have been changed meanwhile.  After this it cannot be until the call ends. */
static bool is_still_current(struct fog_call *call, const char *hash)
{
    fog_db_lock(call->db);
    return fog_db_row(call->db, "SELECT 1 FROM users WHERE name = ? AND password = ?", "ss", call->user, hash);
}

/* Sets the call's user if 'name' is one. */
static bool check_password(struct fog_call *call, const char *name, const char *password, unsigned status_if_wrong)
{
    char folded[128];
    snprintf(folded, sizeof folded, "%s", name);
    for (char *letter = folded; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    struct fog_guess guess = {folded, fog_address_of_socket((const struct sockaddr *)&call->request->peer),
                              known_browser(call, name), fog_clock_steady()};
    int64_t wait = fog_throttle_take(call->site->throttle, &guess);
    if (wait) {
        long long seconds = wait / FOG_SECOND + 1;
        fog_http_add_header(call->reply, "Retry-After", "%lld", seconds);
        return fog_deny(call, 429, "Too many wrong passwords. Try again in %lld s.", seconds);
    }
    const json_t *user = fog_db_row(call->db, "SELECT name, password FROM users WHERE name = ?", "s", name);
    call->user = fog_member_text(user, "name");
    const char *hash = fog_member_text(user, "password");
    if (fog_password_matches(password, hash) && is_still_current(call, hash)) {
        fog_throttle_give_back(call->site->throttle, &guess);
        return true;
    }
    if (call->user) { /* A name that is nobody's may be a password in the wrong box. */
        fog_call_log(call, "wrong-password", 0, "someone gave a wrong password for this user");
        fog_db_commit(call->db);
    }
    return fog_deny(call, status_if_wrong, "The name or the password is wrong.");
}

json_t *fog_api_login(struct fog_call *call)
{
    const char *name, *password;
    if (!fog_call_read(call, "{\"name\", \"password\"}", "{ss ss}", "name", &name, "password", &password) ||
        !check_password(call, name, password, 401)) {
        return NULL;
    }
    fog_call_log(call, "login", 0, "logged in");
    return start_session(call);
}

json_t *fog_api_logout(struct fog_call *call)
{
    if (!call->session) {
        return fog_refuse(call, 400, "A token has no session to end. Revoke it instead.");
    }
    fog_secret_revoke(call->db, call->login);
    fog_guard_set_cookie(call, FOG_SESSION, "");
    fog_call_log(call, "logout", 0, "logged out");
    return fog_pack(call, "{}");
}

static bool hash_new_password(struct fog_call *call, const char *password, struct fog_password_hash *hash)
{
    size_t n_characters = 0;
    for (const char *byte = password; *byte; byte++) {
        n_characters += (*byte & 0xc0) != 0x80;
    }
    if (n_characters < SHORTEST_PASSWORD || n_characters > LONGEST_PASSWORD) {
        return fog_deny(call, 400, "A password has %d to %d characters.", SHORTEST_PASSWORD, LONGEST_PASSWORD);
    }
    return fog_password_hash(password, hash) || fog_deny(call, 503, "The console is short of memory.");
}

/* Whoever knew the old one is logged out, and loses the tokens that they made. */
static void set_password(struct fog_call *call, const struct fog_password_hash *hash)
{
    fog_db_run(call->db, "UPDATE users SET password = ? WHERE name = ?", "ss", hash->text, call->user);
    fog_secrets_revoke_all(call->db, call->user);
    fog_call_log(call, "password", 0, "chose a password");
}

json_t *fog_api_password(struct fog_call *call)
{
    const char *old, *password;
    struct fog_password_hash hash;
    if (!fog_call_read(call, "{\"old\", \"password\"}", "{ss ss}", "old", &old, "password", &password) ||
        !check_password(call, call->user, old, 403) || !hash_new_password(call, password, &hash)) {
        return NULL;
    }
    set_password(call, &hash);
    return call->session ? start_session(call) : fog_api_session(call);
}

json_t *fog_api_welcome(struct fog_call *call)
{
    const char *secret, *name = "", *password = NULL;
    if (!fog_call_read(call, "{\"secret\", \"name\", \"password\"}", "{ss s?s s?s}", "secret", &secret, "name", &name,
                       "password", &password)) {
        return NULL;
    }
    const json_t *pass = fog_secret_find(call->db, FOG_PASS, secret);
    const json_t *link = pass ? pass : fog_secret_find(call->db, FOG_LINK, secret);
    call->user = fog_member_text(link, "user");
    struct fog_password_hash hash;
    if (link && !pass) {
        if (!password) {
            return fog_pack(call, "{ss? sb}", "user", call->user, "needs_password", true);
        }
        if ((!call->user && !fog_api_check_name(call, name)) || !hash_new_password(call, password, &hash)) {
            return NULL;
        }
    }
    if (!link || !fog_secret_revoke(call->db, link)) {
        return fog_refuse(call, 401, "This link has been used, or is more than a day old.");
    }
    if (!call->user) {
        call->user = name;
        fog_db_run(call->db, "INSERT INTO users(name, role) VALUES (?, 'analyst')", "s", name);
    }
    if (!pass) {
        set_password(call, &hash);
    }
    fog_call_log(call, "login", 0, "logged in by a one-time link");
    return start_session(call);
}
