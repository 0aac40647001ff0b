/* POSTs each record as JSON. */
#define CURL_DISABLE_TYPECHECK /* Its macros cannot call through a pointer. */
#include <curl/curl.h>

#include "base/buffer.h"
#include "base/lazy_library.h"
#include "respond/outputs/output.h"

/* clang-format off */
#define CURL_FUNCTIONS(F)                                                                                              \
    F(curl_easy_init) F(curl_easy_setopt) F(curl_easy_perform) F(curl_easy_getinfo) F(curl_easy_strerror)              \
    F(curl_easy_cleanup) F(curl_slist_append) F(curl_slist_free_all) F(curl_url) F(curl_url_set) F(curl_url_strerror)  \
    F(curl_url_cleanup)
/* clang-format on */
FOG_LAZY_LIBRARY(curl, "libcurl.so.4", CURL_FUNCTIONS)

struct connection {
    CURL *client;
    struct curl_slist *headers;
    char cause[CURL_ERROR_SIZE];
};

/* No message shows the URL, which often holds a secret. */
static bool check(const struct fog_output_settings *settings, struct fog_error *err)
{
    if (!load_curl(err)) {
        return false;
    }
    CURLU *url = curl.curl_url();
    CURLUcode code = curl.curl_url_set(url, CURLUPART_URL, settings->to, 0);
    curl.curl_url_cleanup(url);
    return code == CURLUE_OK || fog_fail(err, "the webhook's URL is wrong: %s", curl.curl_url_strerror(code));
}

static size_t discard(char *bytes, size_t size, size_t count, void *context)
{
    (void)bytes, (void)context;
    return size * count;
}

static void set_credentials(CURL *client, const struct fog_credentials *own)
{
    curl.curl_easy_setopt(client, CURLOPT_USERNAME, own->user);
    curl.curl_easy_setopt(client, CURLOPT_PASSWORD, own->password);
    curl.curl_easy_setopt(client, CURLOPT_SSLCERT, own->certificate_file);
    curl.curl_easy_setopt(client, CURLOPT_SSLKEY, own->key_file);
    if (own->token) {
        curl.curl_easy_setopt(client, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
        curl.curl_easy_setopt(client, CURLOPT_XOAUTH2_BEARER, own->token);
    }
    if (own->ca_file) {
        curl.curl_easy_setopt(client, CURLOPT_CAINFO, own->ca_file);
        curl.curl_easy_setopt(client, CURLOPT_CAPATH, NULL);
    }
}

static void *open_webhook(const struct fog_output *output, struct fog_error *err)
{
    CURL *client = load_curl(err) ? curl.curl_easy_init() : NULL;
    if (!client) {
        fog_error_set(err, "cannot start libcurl");
        return NULL;
    }
    struct connection *link = fog_alloc(1, sizeof *link);
    link->client = client;
    link->headers = curl.curl_slist_append(NULL, "Content-Type: application/json");
    curl.curl_easy_setopt(client, CURLOPT_URL, output->settings.to);
    curl.curl_easy_setopt(client, CURLOPT_HTTPHEADER, link->headers);
    curl.curl_easy_setopt(client, CURLOPT_USERAGENT, "fogbell/" FOG_VERSION);
    curl.curl_easy_setopt(client, CURLOPT_ERRORBUFFER, link->cause);
    curl.curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, discard);
    curl.curl_easy_setopt(client, CURLOPT_NOSIGNAL, 1L);
    curl.curl_easy_setopt(client, CURLOPT_TIMEOUT_MS, (long)(FOG_OUTPUT_PATIENCE / FOG_MILLISECOND));
    if (fog_url_is_loopback(output->settings.to)) { /* A proxy from the environment would take it elsewhere. */
        curl.curl_easy_setopt(client, CURLOPT_PROXY, "");
    }
    set_credentials(client, &output->settings.credentials);
    return link;
}

static enum fog_delivery post(void *connection, const json_t *record, const char *text, struct fog_error *err)
{
    (void)record;
    struct connection *link = connection;
    curl.curl_easy_setopt(link->client, CURLOPT_POSTFIELDS, text);
    CURLcode code = curl.curl_easy_perform(link->client);
    if (code != CURLE_OK) {
        fog_error_set(err, "%s", *link->cause ? link->cause : curl.curl_easy_strerror(code));
        return FOG_UNDELIVERED;
    }
    long status = 0;
    curl.curl_easy_getinfo(link->client, CURLINFO_RESPONSE_CODE, &status);
    fog_error_set(err, "the server answered with HTTP status %ld", status);
    bool blames_record = status == 400 || status == 413 || status == 422;
    return status / 100 == 2 ? FOG_DELIVERED : blames_record ? FOG_REJECTED : FOG_UNDELIVERED;
}

static void close_webhook(void *connection)
{
    struct connection *link = connection;
    curl.curl_easy_cleanup(link->client);
    curl.curl_slist_free_all(link->headers);
    free(link);
}

const struct fog_output_kind fog_webhook_output = {
    .schemes = "http://, https://",
    .health_every = FOG_HOUR,
    .takes_credentials = true,
    .megabytes = 9,
    .check = check,
    .open = open_webhook,
    .send = post,
    .close = close_webhook,
};
