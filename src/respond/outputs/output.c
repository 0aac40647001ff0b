#include "respond/outputs/output.h"

#include "base/text.h"
#include "respond/eve.h"

extern const struct fog_output_kind fog_file_output, fog_syslog_output, fog_mqtt_output, fog_webhook_output;

static const struct fog_output_kind *const kinds[] = {&fog_file_output, &fog_syslog_output, &fog_mqtt_output,
                                                      &fog_webhook_output};

const struct fog_output_kind *fog_output_kind_of(const char *to)
{
    for (size_t i = 0; i < FOG_COUNT(kinds); i++) {
        struct fog_span scheme;
        for (const char *list = kinds[i]->schemes; fog_span_next_item(&list, &scheme);) {
            if (strncmp(to, scheme.bytes, scheme.size) == 0) {
                return kinds[i];
            }
        }
    }
    return NULL;
}

static bool is_named_kind(const struct fog_output_settings *settings, struct fog_error *err)
{
    if (settings->to && fog_output_kind_of(settings->to)) {
        return true;
    }
    struct fog_buffer schemes = {0};
    for (size_t i = 0; i < FOG_COUNT(kinds); i++) {
        fog_buffer_printf(&schemes, "%s%s", i ? ", " : "", kinds[i]->schemes);
    }
    fog_error_set(err, "an output's 'to' must start with one of %s", fog_buffer_text(&schemes));
    fog_buffer_free(&schemes);
    return false;
}

bool fog_output_check(const struct fog_output_settings *settings, struct fog_error *err)
{
    if (!is_named_kind(settings, err)) {
        return false;
    }
    const struct fog_output_kind *kind = fog_output_kind_of(settings->to);
    const struct fog_credentials *own = &settings->credentials;
    if (kind->takes_credentials) {
        return kind->check(settings, err) && fog_credentials_check(own, settings->to, err);
    }
    bool has_any = own->user || own->password || own->token || own->ca_file || own->certificate_file || own->key_file;
    return has_any ? fog_fail(err, "only a broker or a webhook takes an account or certificates")
                   : kind->check(settings, err);
}

bool fog_output_try(const struct fog_output *output, const json_t *record, struct fog_error *err)
{
    const struct fog_output_kind *kind = fog_output_kind_of(output->settings.to);
    void *connection = kind->open(output, err);
    if (!connection) {
        return false;
    }
    char *text = fog_eve_text(record);
    bool ok = kind->send(connection, record, text, err) == FOG_DELIVERED &&
              (!kind->confirm || kind->confirm(connection, err));
    free(text);
    kind->close(connection);
    return ok;
}
