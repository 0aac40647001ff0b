/* The secrets that the console has handed out, and whose each is. */
#pragma once

#include "console/access/crypto.h"
#include "console/data/db.h"

/* What follows the console's address in a one-time link.  Being a fragment, it reaches no proxy's log. */
#define FOG_LINK_PATH "/#/welcome/"

enum fog_secret_kind {
    FOG_SESSION,
    FOG_BROWSER, /* In which the user has logged in before. */
    FOG_TOKEN,
    FOG_LINK, /* Sets its user's password; or, without a user, makes the first. */
    FOG_PASS, /* A one-time link that logs its user in. */
};

/* How many seconds one lasts. */
json_int_t fog_secret_life(enum fog_secret_kind kind);

struct fog_secret fog_secret_issue(struct fog_db *db, enum fog_secret_kind kind, const char *user);
/* Returns {"number", "user", "name", "role": the lesser of its own and its user's, "used"}, or NULL if 'secret' is
 * NULL, unknown or out of date. */
json_t *fog_secret_find(struct fog_db *db, enum fog_secret_kind kind, const char *secret);
/* Returns whether it was still there. */
bool fog_secret_revoke(struct fog_db *db, const json_t *found);
void fog_secrets_revoke_all(struct fog_db *db, const char *user);
/* A link in place of any that the user had. */
struct fog_secret fog_secret_new_link(struct fog_db *db, const char *user);
