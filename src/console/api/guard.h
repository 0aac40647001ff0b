/* Decides whom a request is from, and whether it is theirs at all.  Each test that fails fills the call's error. */
#pragma once

#include "console/access/secrets.h"
#include "console/api/call.h"

/* Stops DNS rebinding: the request must name this console as its host. */
bool fog_guard_host(struct fog_call *call);
/* Fills the call's login from a token or a session, if it has a valid one. */
void fog_guard_identify(struct fog_call *call);
/* For a request that changes something: no other site's page may have sent it. */
bool fog_guard_origin(struct fog_call *call);
bool fog_guard_csrf(struct fog_call *call);

/* What a page must send as X-CSRF-Token. */
struct fog_secret fog_guard_csrf_token(const char *session);
/* "https" or "http", as the browser sees it. */
const char *fog_guard_scheme(const struct fog_call *call);

/* The cookie of a FOG_SESSION or a FOG_BROWSER.  An empty 'secret' removes it. */
const char *fog_guard_cookie(const struct fog_call *call, enum fog_secret_kind kind);
void fog_guard_set_cookie(struct fog_call *call, enum fog_secret_kind kind, const char *secret);
