#include "sensor/trial.h"

#include "sensor/warden/warden.h"

static bool try_each(const struct fog_config *config, const json_t *record, struct fog_error *err)
{
    size_t n_failed = 0;
    for (size_t i = 0; i < config->n_outputs; i++) {
        const struct fog_output output = {config->outputs[i], config->name};
        if (fog_output_try(&output, record, err)) {
            fog_note("output %s: delivered", output.settings.name);
        } else {
            fog_note("output %s: failed: %s", output.settings.name, err->message);
            n_failed++;
        }
    }
    return !n_failed || fog_fail(err, "the alert did not reach %zu of %zu outputs", n_failed, config->n_outputs);
}

bool fog_try_outputs(const struct fog_config_origin *origin, struct fog_config *config, const json_t *record,
                     struct fog_error *err)
{
    if (!config->n_outputs) {
        fog_warn("the configuration has no [output], so the alert went nowhere else");
        return true;
    }
    struct fog_account account;
    struct fog_warden *warden = NULL;
    config->enforcer = FOG_ENFORCER_NONE;
    bool ok = fog_account_find(config->user, &account, err) &&
              (warden = fog_warden_start(origin, config, &account, err)) && fog_account_become(&account, err) &&
              try_each(config, record, err);
    fog_warden_stop(warden);
    return ok;
}
