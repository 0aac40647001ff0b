/* fogbell console: the web console, for sensors or for captures. */
#include "console/console.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/settings.h"
#include "console/capture.h"
#include "sensor/state.h"

enum { USUAL_PORT = 8470, SPARE_PORTS = 20, TEND_MICROSECONDS = 500000 };

struct options {
    const char *state, *data, *listen, *config, *keep, *reset;
    struct cli_list hosts, models;
    bool allows_plain_http;
};

static int check_options(const struct cli_syntax *syntax, const struct options *options, bool has_inputs,
                         struct fog_console_settings *settings)
{
    struct fog_error err;
    struct fog_address address;
    if (!fog_endpoint_parse(fog_span_of(options->listen ? options->listen : "127.0.0.1"), USUAL_PORT, &settings->listen,
                            &err)) {
        return cli_usage_error(syntax, "--listen: %s", err.message);
    }
    const char *host = settings->listen.host;
    bool is_loopback = strcmp(host, "localhost") == 0 ||
                       (fog_address_parse(host, &address) && fog_address_is_admitted(&address, NULL, 0));
    if (!settings->certificate_file != !settings->key_file) {
        return cli_usage_error(syntax, "--tls-cert and --tls-key go together");
    }
    if (!is_loopback && !settings->key_file && !options->allows_plain_http) {
        return cli_usage_error(syntax,
                               "passwords would cross the network to %s in the clear; give --tls-cert and --tls-key, "
                               "or --plain-http if something else protects them",
                               host);
    }
    if (!fog_duration_parse(options->keep, &settings->retention.most_age) || !settings->retention.most_age) {
        return cli_usage_error(syntax, "--keep takes a time of up to a year, such as 90d, not '%s'", options->keep);
    }
    if (has_inputs && (options->data || options->reset)) {
        return cli_usage_error(syntax, "a console for captures keeps no data, so it takes no --data or --reset");
    }
    settings->spare_ports = has_inputs && !options->listen ? SPARE_PORTS : 0;
    return CLI_RUN;
}

static void take_config(struct fog_console_settings *settings, const struct options *options, struct fog_config *config)
{
    struct fog_arena *arena = &config->arena;
    settings->sensor_folder = fog_state_folder(config->state, arena);
    settings->folder =
        options->data ? options->data : fog_path_from(arena, settings->sensor_folder, FOG_CONSOLE_FOLDER);
    settings->fleet = config->fleet;
    settings->name = "console";
    settings->outputs = config->outputs;
    settings->n_outputs = config->n_outputs;
    settings->hosts = options->hosts.items;
    settings->n_hosts = options->hosts.count;
    settings->models = config->models.items;
    settings->n_models = config->models.count;
}

static json_t *scan(const struct cli_common *common, const struct fog_config *config, struct fog_error *err)
{
    struct fog_models models;
    struct fog_home home = {0};
    struct fog_inputs *inputs = NULL;
    fog_config_set_home(config, &home);
    if (fog_config_open_models(config, &models, err)) {
        inputs = fog_inputs_open(common->operands.items, common->operands.count, common->threads, err);
    }
    json_t *messages = inputs ? fog_capture_messages(common->operands.items[0], inputs, &models, &home, err) : NULL;
    fog_inputs_close(inputs);
    fog_models_free(&models);
    return messages;
}

static void announce(const char *address, const char *link, const char *purpose, bool json)
{
    if (json) {
        json_t *addresses = json_pack("{ss* ss*}", "address", address, "link", link);
        json_dumpf(addresses, stdout, JSON_COMPACT);
        putchar('\n');
        json_decref(addresses);
    } else if (link) {
        printf("Open this link to %s. It works once, within a day.\n\n    %s\n\n", purpose, link);
    } else {
        printf("The console is at %s/\n", address);
    }
    fflush(stdout);
}

/* Closing the terminal must not leave a capture's findings behind. */
static void end_in_order(int signal_number)
{
    (void)signal_number;
    raise(SIGTERM);
}

static bool serve(const struct fog_console_settings *settings, bool json, struct fog_error *err)
{
    prctl(PR_SET_DUMPABLE, 0); /* Or a sensor of the same user could read its keys and files through /proc. */
    signal(SIGPIPE, SIG_IGN);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
        signal(SIGHUP, end_in_order);
    }
    fog_interrupt_allow();
    fog_interrupt_catch();
    struct fog_console *console = fog_console_open(settings, err);
    if (!console) {
        return false;
    }
    announce(fog_console_address(console), fog_console_first_link(console),
             settings->capture ? "see what was found" : "choose the first name and password", json);
    while (!fog_interrupted()) {
        fog_console_tend(console);
        usleep(TEND_MICROSECONDS);
    }
    fog_console_close(console);
    return true;
}

static bool run(struct fog_console_settings *settings, const char *reset, const struct cli_common *common,
                const struct fog_config *config, struct fog_error *err)
{
    if (reset) {
        struct fog_buffer link = {0};
        bool ok = fog_console_reset(settings->folder, reset, &link, err);
        if (ok) {
            announce(NULL, link.bytes, "choose a new password", common->json);
        }
        fog_buffer_free(&link);
        return ok;
    }
    json_t *capture = NULL;
    bool ok = (!common->operands.count || (settings->capture = capture = scan(common, config, err))) &&
              serve(settings, common->json, err);
    json_decref(capture);
    return ok;
}

int cli_console(int argc, char **argv)
{
    struct options options = {.keep = "365d"};
    struct fog_console_settings settings = {.retention.most_records = 1000000};
    const struct cli_syntax syntax = {
        .name = "console",
        .operands = "[INPUT...]",
        .description =
            "Serves the web console for the sensor on this machine, and for the fleet that the configuration\n"
            "names.  Given captures or flow logs, it scans them and shows only those.",
        .most_operands = SIZE_MAX,
        .options =
            (struct cli_option[]){
                {"state", 0, "DIR", "the local sensor's state folder (default: as for watch)", .text = &options.state},
                {"data", 0, "DIR", "the console's own folder (default: " FOG_CONSOLE_FOLDER " in the state folder)",
                 .text = &options.data},
                {"config", 'c', "FILE", "the configuration (default: " FOG_USUAL_CONFIG ")", .text = &options.config},
                {"listen", 0, "ADDR:PORT", "where to serve (default: 127.0.0.1:8470)", .text = &options.listen},
                {"host", 0, "NAME", "a name by which browsers reach it; repeatable", .list = &options.hosts},
                {"tls-cert", 0, "FILE", "serve HTTPS with this PEM certificate", .text = &settings.certificate_file},
                {"tls-key", 0, "FILE", "the certificate's key", .text = &settings.key_file},
                {"plain-http", 0, NULL, "serve beyond loopback without TLS", .flag = &options.allows_plain_http},
                {"keep", 0, "TIME", "drop incidents and log entries older than this (default: 365d)",
                 .text = &options.keep},
                {"most-incidents", 0, "N", "drop the oldest incidents beyond this many (default: 1000000)",
                 .whole = &settings.retention.most_records, .least = 1, .most = 1e9},
                {"model", 'm', "FILE", "a model in place of the built-in ones; repeatable", .list = &options.models},
                {"reference", 0, "TABLE", "the labelled rows that retraining holds your own models to",
                 .text = &settings.reference},
                {"reset", 0, "USER", "print a one-time link for a new password, and exit", .text = &options.reset},
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN || (status = check_options(&syntax, &options, common.operands.count, &settings)) != CLI_RUN) {
        return status;
    }

    struct cli_settings given = {.skips_usual_file = common.operands.count};
    cli_settings_add(&given, "--state", "sensor", "state", options.state);
    cli_settings_add_list(&given, "--model", "sensor", "model", &options.models);
    struct fog_config *config;
    status = cli_settings_load(&given, &syntax, options.config, true, &config);
    if (status == CLI_RUN) {
        struct fog_error err;
        options.data = options.data ? fog_path_from(&given.arena, given.origin.folder, options.data) : NULL;
        take_config(&settings, &options, config);
        status = run(&settings, options.reset, &common, config, &err) ? CLI_OK : cli_fail(&err);
    }
    fog_config_free(config);
    cli_settings_free(&given);
    return status;
}
