/* fogbell watch: the sensor. */
#include <errno.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/anonymizing.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "detect/models.h"
#include "report/alert_line.h"
#include "respond/reporter.h"
#include "sensor/sensor.h"
#include "wire/fleet/broker.h"

struct printer {
    bool json, has_failed;
};

static void print_alert(void *context, const json_t *record)
{
    struct printer *printer = context;
    struct fog_buffer text = {0};
    if (printer->json) {
        char *line = fog_eve_text(record);
        fog_buffer_printf(&text, "%s\n", line);
        free(line);
    } else {
        fog_report_alert(&text, record);
    }
    if (fwrite(text.bytes, text.size, 1, stdout) != 1 || fflush(stdout) != 0) {
        int cause = errno;
        if (!printer->has_failed) {
            fog_warn("cannot print alerts: %s", strerror(cause));
            printer->has_failed = true;
        }
        if (cause == EPIPE) {
            kill(getpid(), SIGTERM); /* As in `fogbell watch | head`. */
        }
        clearerr(stdout);
    }
    fog_buffer_free(&text);
}

static int send_test_alert(const struct fog_config *config, bool json)
{
    signal(SIGPIPE, SIG_IGN);
    json_t *record = fog_test_alert(config->name);
    struct printer printer = {.json = json};
    print_alert(&printer, record);
    int status = printer.has_failed ? CLI_FAILED : CLI_OK;
    for (size_t i = 0; i < config->n_outputs; i++) {
        struct fog_error err;
        const struct fog_output output = {.settings = config->outputs[i], .host = config->name};
        if (fog_output_try(&output, record, &err)) {
            fog_note("output %s: delivered", output.settings.name);
        } else {
            fog_note("output %s: failed: %s", output.settings.name, err.message);
            status = CLI_FAILED;
        }
    }
    if (!config->n_outputs) {
        fog_warn("the configuration has no [output], so the alert went nowhere else");
    }
    json_decref(record);
    return status;
}

static int check(const struct fog_config *config)
{
    struct fog_error err;
    struct fog_models models;
    bool ok = fog_config_open_models(config, &models, &err) &&
              (!config->fleet.broker || fog_broker_init(&(struct fog_broker){0}, &config->fleet, config->name, &err));
    fog_models_free(&models);
    if (!ok) {
        return cli_fail(&err);
    }
    fog_note("the configuration is sound");
    return CLI_OK;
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
                       "An option replaces the configuration's setting of the same meaning.",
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
    if (status == CLI_RUN && only_tests) {
        status = send_test_alert(config, common.json);
    } else if (status == CLI_RUN && !has_sources(config)) {
        status = cli_usage_error(&syntax, "nothing to watch: give -i, --collect, --follow or --openflow");
    } else if (status == CLI_RUN && only_checks) {
        status = check(config);
    } else if (status == CLI_RUN) {
        struct fog_error err;
        omp_set_num_threads(1); /* Idle threads would spin on a box that has other work. */
        struct printer printer = {.json = common.json};
        bool ok = fog_sensor_run(&settings.origin, config, print_alert, &printer, &err);
        status = !ok ? cli_fail(&err) : printer.has_failed ? CLI_FAILED : CLI_OK;
        config = NULL;
    }
    fog_config_free(config);
    cli_settings_free(&settings);
    return status;
}
