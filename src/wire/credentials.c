#include "wire/credentials.h"

#include <arpa/inet.h>

#include "wire/endpoint.h"

/* USER:PASSWORD@HOST:PORT, or empty. */
static struct fog_span authority_of(const char *url)
{
    const char *mark = strstr(url, "://"), *start = mark ? mark + strlen("://") : "";
    return (struct fog_span){start, strcspn(start, "/?#")};
}

bool fog_url_is_loopback(const char *url)
{
    struct fog_span authority = authority_of(url);
    const char *at = memrchr(authority.bytes, '@', authority.size), *host = at ? at + 1 : authority.bytes;
    size_t size = (size_t)(authority.bytes + authority.size - host);
    struct fog_endpoint server;
    unsigned char address[4];
    return strspn(host, "0123456789") < size && /* A number alone is a port to us, and an address to libcurl. */
           fog_endpoint_parse((struct fog_span){host, size}, 1, &server, &(struct fog_error){0}) &&
           (strcmp(server.host, "localhost") == 0 || strcmp(server.host, "::1") == 0 ||
            (inet_pton(AF_INET, server.host, address) == 1 && address[0] == IN_LOOPBACKNET));
}

bool fog_credentials_check(const struct fog_credentials *credentials, const char *url, struct fog_error *err)
{
    struct fog_span authority = authority_of(url);
    int scheme = (int)strcspn(url, ":");
    bool has_tls = scheme && url[scheme - 1] == 's';
    bool has_secret = credentials->password || credentials->token || memchr(authority.bytes, '@', authority.size);
    if (!credentials->certificate_file != !credentials->key_file) {
        return fog_fail(err, "certificate_file and key_file go together");
    }
    if ((credentials->ca_file || credentials->certificate_file) && !has_tls) {
        return fog_fail(err, "certificates are given, but the address is not one with TLS");
    }
    return !has_secret || has_tls || credentials->allows_plain_text || fog_url_is_loopback(url) ||
           fog_fail(err,
                    "a password or token would cross the network in the clear; use %.*ss://, or set "
                    "'plain_text = yes' if something else protects it",
                    scheme, url);
}
