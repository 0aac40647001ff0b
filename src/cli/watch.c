/* fogbell watch: the sensor. */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/anonymizing.h"
#include "cli/commands.h"
#include "cli/log.h"
#include "cli/settings.h"
#include "detect/models.h"
#include "report/alert_line.h"
#include "respond/eve.h"
#include "sensor/config/check.h"
#include "sensor/sensor.h"
#include "sensor/trial.h"
#include "sensor/warden/account.h"
#include "wire/stream.h"

static int send_test_alert(const struct fog_config_origin *origin, struct fog_config *config,
                           const struct fog_printing *printing)
{
    signal(SIGPIPE, SIG_IGN);
    json_t *record = fog_test_alert(config->name);
    struct fog_buffer text = {0};
    printing->format(&text, record);
    fputs(fog_buffer_text(&text), stdout);
    fog_buffer_free(&text);
    struct fog_error err;
    bool ok = fog_try_outputs(origin, config, record, &err);
    json_decref(record);
    return ok ? CLI_OK : cli_fail(&err);
}

static int check(const struct fog_config *config)
{
    struct fog_error err;
    struct fog_models models;
    bool ok =
        fog_config_open_models(config, &models, &err) && fog_account_find(config->user, &(struct fog_account){0}, &err);
    fog_models_free(&models);
    if (!ok) {
        return cli_fail(&err);
    }
    fog_note("the configuration is sound");
    return CLI_OK;
}

/* Takes over 'config'. */
static int run(const struct fog_config_origin *origin, struct fog_config *config, struct fog_printing *printing)
{
    struct fog_error err;
    omp_set_num_threads(1); /* Idle threads would spin on a box that has other work. */
    fog_stream_never_wait(printing->descriptor);
    cli_log_without_waiting();
    if (!fog_sensor_run(origin, config, printing, &err)) {
        return cli_fail(&err);
    }
    return printing->has_failed ? CLI_FAILED : CLI_OK;
}

static bool has_sources(const struct fog_config *config)
{
    return config->interfaces.count || config->collect.count || config->follow.count || config->openflow.count;
}

int cli_watch(int argc, char **argv)
{
    struct cli_list interfaces, collect, follow, openflow, exporters, models, allow;
    const char *filter = NULL, *block = NULL, *state = NULL, *metrics = NULL, *user = NULL, *path = NULL;
    bool only_checks = false, only_tests = false;
    struct cli_anonymizing anonymizing = {0};
    const struct cli_syntax syntax = {
        .name = "watch",
        .operands = "(-i IFACE | --collect ADDR:PORT | --follow LOG | --openflow ADDR:PORT)...",
        .description = "Finds attacks in live traffic.  It prints each incident when it opens and when it closes: in\n"
                       "words, or with --json as EVE alert records.  SIGHUP reloads the configuration and the models.\n"
                       "An option replaces the configuration's setting of the same meaning, but --allow adds to it.",
        .options =
            (struct cli_option[]){
                {"interface", 'i', "IFACE", "capture on an interface; repeatable", .list = &interfaces},
                {"filter", 'f', "EXPRESSION", "capture only what this BPF filter matches", .text = &filter},
                {"collect", 0, "ADDR:PORT", "receive NetFlow, IPFIX and sFlow; repeatable", .list = &collect},
                {"follow", 0, "LOG", "follow a Zeek, Suricata or fogbell flow log; repeatable", .list = &follow},
                {"openflow", 0, "ADDR:PORT", "listen for OpenFlow 1.3 switches", .list = &openflow},
                {"exporter", 0, "ADDR", "take flow exports and switches from here, beside loopback",
                 .list = &exporters},
                {"block", 0, "WITH", "block attacks with nftables or openflow (default: only record)", .text = &block},
                {"allow", 0, "ADDRESSES", "never block this address or range; repeatable", .list = &allow},
                {"state", 0, "DIR", "folder for incidents and blocks (default: /var/lib/fogbell)", .text = &state},
                {"model", 'm', "FILE", "a model in place of the built-in ones; repeatable", .list = &models},
                CLI_ANONYMIZING_OPTIONS(anonymizing),
                {"metrics", 0, "ADDR:PORT", "serve Prometheus metrics", .text = &metrics},
                {"user", 0, "NAME", "run as this user (default: fogbell, or else nobody)", .text = &user},
                {"config", 'c', "FILE", "the configuration (default: " FOG_USUAL_CONFIG ")", .text = &path},
                {"check", 0, NULL, "check the configuration and the models, and exit", .flag = &only_checks},
                {"test-alert", 0, NULL, "send a test alert to every output, and exit", .flag = &only_tests},
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }

    struct cli_settings settings = {0};
    cli_settings_add_list(&settings, "--interface", "sources", "interface", &interfaces);
    cli_settings_add(&settings, "--filter", "sources", "filter", filter);
    cli_settings_add_list(&settings, "--collect", "sources", "collect", &collect);
    cli_settings_add_list(&settings, "--follow", "sources", "follow", &follow);
    cli_settings_add_list(&settings, "--openflow", "sources", "openflow", &openflow);
    cli_settings_add_list(&settings, "--exporter", "sources", "exporter", &exporters);
    cli_settings_add(&settings, "--block", "blocking", "enforcer", block);
    cli_settings_add_list(&settings, "--allow", "blocking", "allow", &allow);
    cli_settings_add(&settings, "--state", "sensor", "state", state);
    cli_settings_add_list(&settings, "--model", "sensor", "model", &models);
    cli_settings_add(&settings, "--metrics", "sensor", "metrics", metrics);
    cli_settings_add(&settings, "--anonymize", "sensor", "anonymize", anonymizing.is_wanted ? "yes" : NULL);
    cli_settings_add(&settings, "--anonymize-key", "sensor", "anonymize_key", anonymizing.key_path);
    cli_settings_add(&settings, "--user", "sensor", "user", user);
    struct fog_config *config;
    status = cli_settings_load(&settings, &syntax, path, true, &config);
    struct fog_printing printing = {STDOUT_FILENO, .format = common.json ? fog_eve_add_line : fog_report_alert};
    struct fog_error err;
    if (status == CLI_RUN && only_tests) {
        status = send_test_alert(&settings.origin, config, &printing);
    } else if (status == CLI_RUN && !has_sources(config)) {
        status = cli_usage_error(&syntax, "nothing to watch: give -i, --collect, --follow or --openflow");
    } else if (status == CLI_RUN && !fog_config_check_for_sensor(config, &err)) {
        status = cli_fail(&err);
    } else if (status == CLI_RUN && only_checks) {
        status = check(config);
    } else if (status == CLI_RUN) {
        status = run(&settings.origin, config, &printing);
        config = NULL;
    }
    fog_config_free(config);
    cli_settings_free(&settings);
    return status;
}
