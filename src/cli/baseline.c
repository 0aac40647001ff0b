/* fogbell baseline: learns what each device normally does. */
#include "base/file.h"
#include "base/phrase.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cli/settings.h"
#include "detect/detector.h"
#include "detect/devices/describe.h"
#include "detect/scanning.h"
#include "report/devices.h"

enum { MOST_DEVICES = 1 << 16 };

static void count_incident(void *count, const struct fog_incident *incident)
{
    (void)incident;
    ++*(size_t *)count;
}

static void warn_of_gaps(const struct fog_baseline *baseline, size_t n_incidents)
{
    uint32_t longest = 0;
    for (const struct fog_device *device = NULL; (device = fog_inventory_next(baseline->inventory, device));) {
        longest = FOG_MAX(longest, device->profile ? device->profile->watched : 0);
    }
    if (n_incidents) {
        fog_warn("the traffic holds %s incident%s, which the baseline leaves out; 'fogbell scan' shows what it is",
                 fog_phrase_count((double)n_incidents).text, n_incidents == 1 ? "" : "s");
    }
    if (longest * FOG_MINUTE < FOG_DAY - FOG_HOUR) {
        fog_warn("the traffic covers less than a day, so what a device does daily may be missing from the baseline");
    }
    if (fog_inventory_lost(baseline->inventory)) {
        fog_warn("a baseline holds %s devices, and the traffic has more", fog_phrase_count(MOST_DEVICES).text);
    }
}

static bool save(struct fog_baseline *baseline, const char *path, struct fog_error *err)
{
    if (!fog_inventory_count(baseline->inventory)) {
        return fog_fail(err, "the traffic has no local device; if yours have public addresses, give --home-net");
    }
    fog_baseline_conclude(baseline);
    struct fog_buffer file = {0};
    fog_baseline_to_bytes(baseline, &file);
    bool ok = fog_file_write(path, &file, err);
    fog_buffer_free(&file);
    return ok;
}

struct request {
    const char *output, *earlier;
    struct cli_common common;
};

static bool learn(const struct request *request, const struct fog_config *config, const struct fog_models *models,
                  struct fog_error *err)
{
    size_t n_incidents = 0;
    struct fog_detector *detector =
        fog_detector_new(models, FOG_DETECTOR_BUDGET, &(struct fog_listener){&n_incidents, .closed = count_incident});
    struct fog_home home = {0};
    fog_config_set_home(config, &home);
    fog_detector_set_home(detector, &home);
    const struct cli_common *common = &request->common;
    struct fog_learning learning = {request->earlier, .time = INT64_MAX, .most_devices = MOST_DEVICES};
    struct fog_inputs *inputs = NULL;
    if (fog_detector_learn(detector, &learning, err)) {
        fog_baseline_reopen(fog_detector_baseline(detector));
        inputs = fog_inputs_open(common->operands.items, common->operands.count, common->threads, err);
    }
    bool ok = inputs && fog_detector_scan(detector, inputs, err) &&
              save(fog_detector_baseline(detector), request->output, err);
    if (ok) {
        warn_of_gaps(fog_detector_baseline(detector), n_incidents);
        ok = strcmp(request->output, "-") == 0 ||
             cli_deliver("baseline", common, fog_detector_devices(detector), fog_print_devices, NULL, NULL, err);
    }
    fog_inputs_close(inputs);
    fog_detector_free(detector);
    return ok;
}

int cli_baseline(int argc, char **argv)
{
    struct request request = {0};
    struct cli_list networks;
    const char *config_path = NULL;
    const struct cli_syntax syntax = {
        .name = "baseline",
        .operands = "INPUT... -o BASELINE",
        .description =
            "Learns what each local device normally does, from captures or flow logs with no labels, and lists\n"
            "the devices.  With the result, 'scan --baseline' also finds anomalies and new beacons.",
        .least_operands = 1,
        .most_operands = SIZE_MAX,
        .options =
            (struct cli_option[]){
                {"output", 'o', "FILE", "where to save it", .text = &request.output},
                {"baseline", 0, "FILE", "add to what this one holds", .text = &request.earlier},
                {"home-net", 0, "NET", "a local network, beside the private ranges; repeatable", .list = &networks},
                {"config", 'c', "FILE", "use the models and home_net of a sensor's configuration",
                 .text = &config_path},
                {0},
            },
    };
    int status = cli_parse(&syntax, argc, argv, &request.common);
    if (status != CLI_RUN) {
        return status;
    }
    if (!request.output) {
        return cli_usage_error(&syntax, "say where to save the baseline with -o");
    }
    struct cli_settings settings = {.skips_usual_file = true};
    cli_settings_add_list(&settings, "--home-net", "sensor", "home_net", &networks);
    struct fog_config *config;
    status = cli_settings_load(&settings, &syntax, config_path, true, &config);
    cli_settings_free(&settings);
    if (status != CLI_RUN) {
        return status;
    }

    struct fog_error err;
    struct fog_models models = {0};
    bool ok = cli_check_output(request.output, &request.common, &err) &&
              fog_config_open_models(config, &models, &err) && learn(&request, config, &models, &err);
    fog_models_free(&models);
    fog_config_free(config);
    return ok ? CLI_OK : cli_fail(&err);
}
