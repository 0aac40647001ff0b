#include "console/access/secrets.h"

enum { DAY = 86400 };

static const struct {
    const char *name;
    json_int_t life;
} kinds[] = {
    [FOG_SESSION] = {"session", DAY},   [FOG_BROWSER] = {"browser", 365 * DAY},
    [FOG_TOKEN] = {"token", 365 * DAY}, [FOG_LINK] = {"link", DAY},
    [FOG_PASS] = {"pass", DAY},
};

json_int_t fog_secret_life(enum fog_secret_kind kind)
{
    return kinds[kind].life;
}

struct fog_secret fog_secret_issue(struct fog_db *db, enum fog_secret_kind kind, const char *user)
{
    struct fog_secret secret = fog_secret_new();
    fog_db_run(db, "INSERT INTO secrets(digest, kind, user, expires) VALUES (?, ?, ?, unixepoch() + ?)", "sss?I",
               fog_secret_digest(secret.text, kinds[kind].name).text, kinds[kind].name, user, kinds[kind].life);
    return secret;
}

json_t *fog_secret_find(struct fog_db *db, enum fog_secret_kind kind, const char *secret)
{
    if (!secret) {
        return NULL;
    }
    return fog_db_row(db,
                      "SELECT number, users.name AS user, secrets.name AS name, used,"
                      " iif(secrets.role = 'viewer', 'viewer', users.role) AS role"
                      " FROM secrets LEFT JOIN users ON users.name = user WHERE digest = ? AND expires > unixepoch()",
                      "s", fog_secret_digest(secret, kinds[kind].name).text);
}

bool fog_secret_revoke(struct fog_db *db, const json_t *found)
{
    return fog_db_row(db, "DELETE FROM secrets WHERE number = ? RETURNING number", "I",
                      fog_member_integer(found, "number"));
}

void fog_secrets_revoke_all(struct fog_db *db, const char *user)
{
    fog_db_run(db, "DELETE FROM secrets WHERE user = ?", "s", user);
}

struct fog_secret fog_secret_new_link(struct fog_db *db, const char *user)
{
    fog_db_run(db, "DELETE FROM secrets WHERE kind = ? AND user IS ?", "ss?", kinds[FOG_LINK].name, user);
    return fog_secret_issue(db, FOG_LINK, user);
}
