/* fogbell scan: the incidents in captures and flow logs. */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cli/anonymizing.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cli/settings.h"
#include "cluster/commands.h"
#include "detect/scanning.h"
#include "report/incident_table.h"
#include "report/totals.h"
#include "respond/eve.h"
#include "respond/eve_alert.h"

enum { MOST_HELD = 1000 /* More incidents are printed in batches, so that no traffic can fill the memory. */ };

enum { USUAL_MEGABYTES = 64, FIXED_MEGABYTES = 14 /* The program, the models, and the room to read and unpack. */ };

static size_t budget_within(size_t megabytes)
{
    return (uint64_t)FOG_DETECTOR_BUDGET * (megabytes - FIXED_MEGABYTES) / (USUAL_MEGABYTES - FIXED_MEGABYTES);
}

struct findings {
    struct fog_incident *incidents;
    size_t count, capacity, most_held, total;
    bool json;
    struct fog_anonymizer *anonymizer; /* Optional. */
    struct fog_volume volume;          /* Only for a report. */
};

static json_t *alert_of(const struct findings *found, size_t which)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    struct fog_buffer host = {0};
    fog_text_clean(fog_span_of(cli_work() ? cli_work()->sensor : name), &host);
    json_t *alert = fog_eve_alert(&found->incidents[which], fog_buffer_text(&host));
    fog_buffer_free(&host);
    return fog_anonymize_record(found->anonymizer, alert);
}

static void print_alerts(const struct findings *found)
{
    for (size_t i = 0; i < found->count; i++) {
        json_t *alert = alert_of(found, i);
        char *text = fog_eve_text(alert);
        fprintf(fog_stdout(), "%s\n", text);
        free(text);
        json_decref(alert);
    }
}

static int by_start(const void *left, const void *right)
{
    const struct fog_incident *a = left, *b = right;
    return a->first != b->first ? (a->first > b->first ? 1 : -1) : (a->id > b->id) - (a->id < b->id);
}

static void print_held(struct findings *found)
{
    if (!found->count) {
        return;
    }
    qsort(found->incidents, found->count, sizeof *found->incidents, by_start);
    if (found->json) {
        print_alerts(found);
    } else {
        struct fog_buffer text = {0};
        fog_report_incidents(&text, found->incidents, found->count, found->anonymizer);
        fprintf(fog_stdout(), "%s\n", fog_buffer_text(&text));
        fog_buffer_free(&text);
    }
}

static void keep(void *context, const struct fog_incident *incident)
{
    struct findings *found = context;
    if (found->count == found->most_held) {
        print_held(found);
        found->count = 0;
    }
    found->incidents = fog_grow(found->incidents, &found->capacity, found->count + 1, sizeof *incident);
    found->incidents[found->count++] = *incident;
    found->total++;
}

static void print_findings(struct findings *found, struct fog_input_totals inputs, struct fog_flow_totals flows)
{
    struct fog_buffer text = {0};
    print_held(found);
    fog_buffer_printf(&text, "%s incident%s in ", found->total ? fog_phrase_count((double)found->total).text : "No",
                      found->total == 1 ? "" : "s");
    fog_report_totals(&text, &inputs, flows);
    fflush(fog_stdout());
    fprintf(found->json ? fog_stderr() : fog_stdout(), "%s\n", fog_buffer_text(&text));
    fog_buffer_free(&text);
}

static bool write_report(const struct findings *found, const struct fog_detector *detector,
                         struct fog_input_totals inputs, const struct cli_common *common, const char *path,
                         bool is_cut_short, struct fog_error *err)
{
    const char *anonymous_inputs = "anonymized traffic";
    json_t *alerts = json_array();
    for (size_t i = 0; i < found->count; i++) {
        json_array_append_new(alerts, alert_of(found, i));
    }
    struct fog_buffer totals = {0};
    fog_report_totals(&totals, &inputs, fog_detector_totals(detector));
    json_t *result = json_pack("{so so* so ss ss sb}", "alerts", alerts, "volume", fog_volume_json(&found->volume),
                               "models", fog_detector_models(detector), "totals", fog_buffer_text(&totals), "version",
                               FOG_VERSION, "cut_short", is_cut_short);
    struct cli_common shown = *common;
    if (found->anonymizer) { /* Captures are often named for a device or an address. */
        shown.operands = (struct cli_list){&anonymous_inputs, 1};
    }
    bool ok = cli_write_report("scan", &shown, result, path, NULL, err);
    json_decref(result);
    fog_buffer_free(&totals);
    return ok;
}

static void tell_of_learners(const struct fog_baseline *baseline, bool names_them)
{
    enum { MOST_NAMED = 5 };
    struct fog_buffer names = {0};
    size_t count = 0;
    for (const struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        char text[FOG_ADDRESS_TEXT];
        if (device->n_addresses && device->profile && !device->profile->is_learned && count++ < MOST_NAMED &&
            names_them) {
            fog_buffer_printf(&names, "%s%s", count > 1 ? ", " : ": ",
                              fog_address_text(fog_device_address(device), text));
        }
    }
    if (count) {
        fog_note("still learning %s device%s, which it calls neither normal nor anomalous%s%s",
                 fog_phrase_count((double)count).text, count == 1 ? "" : "s", fog_buffer_text(&names),
                 count > MOST_NAMED && names_them ? ", ..." : "");
    }
    fog_buffer_free(&names);
}

/* What was found before a fault in the input is printed all the same. */
static bool scan(struct fog_inputs *inputs, const struct fog_config *config, const struct fog_models *models,
                 const struct cli_common *common, const struct fog_learning *learning, const char *report,
                 struct fog_anonymizer *anonymizer, struct fog_error *err)
{
    struct findings found = {
        .most_held = report ? SIZE_MAX : MOST_HELD, .json = common->json, .anonymizer = anonymizer};
    struct fog_detector *detector =
        fog_detector_new(models, budget_within(config->megabytes), &(struct fog_listener){&found, .closed = keep});
    fog_detector_count_volume(detector, report ? &found.volume : NULL);
    struct fog_home home = {0};
    fog_config_set_home(config, &home);
    fog_detector_set_home(detector, &home);
    bool ok = (!learning || fog_detector_learn(detector, learning, err)) && fog_detector_scan(detector, inputs, err);
    tell_of_learners(fog_detector_baseline(detector), !anonymizer);
    if (ok || found.count) {
        print_findings(&found, fog_inputs_totals(inputs), fog_detector_totals(detector));
        ok &= !report || write_report(&found, detector, fog_inputs_totals(inputs), common, report, !ok, err);
    }
    fog_detector_free(detector);
    free(found.incidents);
    return ok;
}

int cli_scan(int argc, char **argv)
{
    struct cli_list model_paths;
    const char *config_path = NULL, *learn_for = NULL, *memory = NULL, *report = NULL;
    struct fog_learning learning = {0};
    struct cli_anonymizing anonymizing = {0};
    const struct cli_syntax syntax = {
        .name = "scan",
        .operands = "INPUT...",
        .description =
            "Finds attacks in captures (pcap, pcapng) and flow logs (Zeek's conn.log, EVE, the output of 'flows'),\n"
            "and prints one incident for each: as a table, or with --json as EVE alert records.  Several inputs\n"
            "are one timeline, and - is standard input.",
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options =
            (struct cli_option[]){
                {"model", 'm', "FILE",
                 "a model trained on the output of 'flows', in place of the built-in ones; repeatable",
                 .list = &model_paths},
                {"baseline", 0, "FILE", "also find what departs from this; see 'fogbell baseline'",
                 .text = &learning.path},
                {"learn-for", 0, "TIME", "learn each new device for that long and then judge it, as 'watch' does",
                 .text = &learn_for},
                {"memory", 0, "MB", "the most that it takes, from 16; with less it forgets sooner (default: 64)",
                 .text = &memory},
                {"config", 'c', "FILE", "use the models, verticals, home_net and memory of a sensor's configuration",
                 .text = &config_path},
                {"report", 0, "FILE.html", "write a page with a timeline and each incident's evidence",
                 .text = &report},
                CLI_ANONYMIZING_OPTIONS(anonymizing),
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }

    struct cli_settings settings = {.skips_usual_file = true};
    cli_settings_add(&settings, "--learn-for", "sensor", "learn_for", learn_for);
    cli_settings_add(&settings, "--memory", "sensor", "memory", memory);
    struct fog_config *config;
    status = cli_settings_load(&settings, &syntax, config_path, true, &config);
    cli_settings_free(&settings);
    if (status != CLI_RUN) {
        return status;
    }

    if (model_paths.count) {
        config->models = (struct fog_texts){model_paths.items, model_paths.count};
    }
    anonymizing.is_wanted |= config->anonymizes;
    anonymizing.key_path = anonymizing.key_path ? anonymizing.key_path : config->anonymize_key;
    learning.time = config->learning_time;

    struct fog_error err;
    struct fog_models models;
    struct fog_anonymizer *anonymizer = NULL;
    struct fog_inputs *inputs = NULL;
    if (cli_work()) {
        common.operands = (struct cli_list){(const char **)cli_work()->names, cli_work()->task->n_paths};
    }
    bool learns = learning.path || learn_for;
    bool ok = fog_config_open_models(config, &models, &err) && cli_check_output(report, &common, &err) &&
              cli_anonymizing_start(&anonymizing, &anonymizer, &err);
    if (ok && cli_spread()) { /* Each worker then comes here with one sensor's files. */
        ok = (!learning.path || fog_cluster_carry(learning.path, &err)) &&
             fog_cluster_scan(cli_spread()->cluster, common.operands.items, common.operands.count, common.json, &err);
    } else {
        ok = ok && (inputs = fog_inputs_open(common.operands.items, common.operands.count, common.threads, &err)) &&
             scan(inputs, config, &models, &common, learns ? &learning : NULL, report, anonymizer, &err);
    }
    status = ok ? CLI_OK : cli_fail(&err);
    fog_inputs_close(inputs);
    fog_anonymizer_free(anonymizer);
    fog_models_free(&models);
    fog_config_free(config);
    return status;
}
