#include "console/api/guard.h"

#include <stdio.h>
#include <strings.h>

#include "base/clock.h"
#include "wire/endpoint.h"

static bool is_own_host(const struct fog_call *call, const char *host)
{
    const struct fog_console_settings *settings = call->site->settings;
    for (size_t i = 0; i < settings->n_hosts; i++) {
        if (strcasecmp(host, settings->hosts[i]) == 0) {
            return true;
        }
    }
    struct fog_address named, local = fog_address_of_socket((const struct sockaddr *)&call->request->local);
    if (fog_address_parse(host, &named)) {
        return fog_address_equal(&named, &local) || fog_address_is_admitted(&named, NULL, 0);
    }
    return strcasecmp(host, "localhost") == 0 || strcasecmp(host, settings->listen.host) == 0;
}

bool fog_guard_host(struct fog_call *call)
{
    const char *header = fog_http_header(call->request, "Host");
    struct fog_endpoint named;
    struct fog_error ignored;
    return (header && fog_endpoint_parse(fog_span_of(header), 80, &named, &ignored) && is_own_host(call, named.host)) ||
           fog_deny(call, 403, "This console does not answer to that name. Start it with --host NAME to allow one.");
}

struct cookie_name {
    char text[32];
};

/* Browsers share cookies between ports, and two consoles must not log each other out. */
static struct cookie_name cookie_name(const struct fog_call *call, enum fog_secret_kind kind)
{
    struct cookie_name name;
    snprintf(name.text, sizeof name.text, "fogbell_%s_%d", kind == FOG_SESSION ? "session" : "browser",
             call->site->port);
    return name;
}

const char *fog_guard_cookie(const struct fog_call *call, enum fog_secret_kind kind)
{
    return fog_http_cookie(call->request, cookie_name(call, kind).text);
}

const char *fog_guard_scheme(const struct fog_call *call)
{
    const char *origin = fog_http_header(call->request, "Origin");
    bool has_proxy_with_tls = origin && strncmp(origin, "https:", strlen("https:")) == 0;
    return call->site->settings->key_file || has_proxy_with_tls ? "https" : "http";
}

void fog_guard_set_cookie(struct fog_call *call, enum fog_secret_kind kind, const char *secret)
{
    fog_http_add_header(call->reply, "Set-Cookie", "%s=%s; Path=/api; Max-Age=%lld; HttpOnly; SameSite=Strict%s",
                        cookie_name(call, kind).text, secret, *secret ? fog_secret_life(kind) : 0,
                        strcmp(fog_guard_scheme(call), "https") == 0 ? "; Secure" : "");
}

static void note_use(struct fog_call *call)
{
    if (fog_member_integer(call->login, "used") + 60 < fog_clock_wall() / FOG_SECOND) {
        fog_db_run(call->db, "UPDATE secrets SET used = unixepoch() WHERE number = ?", "I",
                   fog_member_integer(call->login, "number"));
        fog_db_commit(call->db);
    }
}

void fog_guard_identify(struct fog_call *call)
{
    const char *header = fog_http_header(call->request, "Authorization");
    if (header && strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0) {
        if ((call->login = fog_secret_find(call->db, FOG_TOKEN, header + strlen("Bearer ")))) {
            note_use(call);
        }
    } else if ((call->login = fog_secret_find(call->db, FOG_SESSION, fog_guard_cookie(call, FOG_SESSION)))) {
        call->session = fog_guard_cookie(call, FOG_SESSION);
    }
    call->user = fog_member_text(call->login, "user");
    call->is_analyst = call->login && strcmp(fog_member_text(call->login, "role"), "analyst") == 0;
}

bool fog_guard_origin(struct fog_call *call)
{
    const char *origin = fog_http_header(call->request, "Origin"), *host = origin ? strstr(origin, "://") : NULL;
    return !origin || (host && strcasecmp(host + strlen("://"), fog_http_header(call->request, "Host")) == 0) ||
           fog_deny(call, 403, "The request came from another site's page.");
}

struct fog_secret fog_guard_csrf_token(const char *session)
{
    return fog_secret_digest(session, "csrf");
}

bool fog_guard_csrf(struct fog_call *call)
{
    if (!call->session) {
        return true;
    }
    struct fog_secret expected = fog_guard_csrf_token(call->session);
    return fog_secret_is(&expected, fog_http_header(call->request, "X-CSRF-Token")) ||
           fog_deny(call, 403, "The header X-CSRF-Token is missing or out of date. Reload the page.");
}
