/* How a client and its server know each other. */
#pragma once

#include "base/error.h"

/* Each text may be NULL. */
struct fog_credentials {
    const char *user, *password;
    const char *token;                                 /* A webhook's bearer token. */
    const char *ca_file, *certificate_file, *key_file; /* For TLS.  Without a CA, the system's are trusted. */
    bool allows_plain_text;                            /* Secrets may leave this machine without TLS. */
};

/* Fails if they do not suit the server at 'url', or would be given away on the way there. */
bool fog_credentials_check(const struct fog_credentials *credentials, const char *url, struct fog_error *err);
bool fog_url_is_loopback(const char *url);
