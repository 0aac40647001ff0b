/* fogbell-lab: simulated captures, and the tables and checks behind the built-in models. */
#include <stdio.h>

#include "base/clock.h"
#include "city/city.h"
#include "cli/cli.h"
#include "corpus/corpus.h"
#include "sim/intrusions.h"
#include "sim/render.h"

static int end_capture(void)
{
    return fflush(stdout) == 0 && !ferror(stdout) ? CLI_OK : cli_fail(&(struct fog_error){"cannot write the capture"});
}

struct culprit {
    const char *address, *mac, *start;
};

static int write_intrusion(const struct cli_syntax *syntax, const char *name, const struct culprit *culprit,
                           uint64_t seed)
{
    struct scene scene;
    scene_init(&scene, seed, 0);
    int64_t start;
    if (!culprit->address || !fog_address_parse(culprit->address, &scene.attacker.address) || !culprit->start ||
        !fog_time_parse(culprit->start, &start) || !culprit->mac || !fog_mac_parse(culprit->mac, &scene.attacker.mac)) {
        return cli_usage_error(syntax, "an intrusion needs a valid --device, --mac and --start");
    }
    scene.ipv6 = !fog_address_is_v4(&scene.attacker.address);
    if (!play_intrusion(&scene, name, render_seconds(start))) {
        return cli_usage_error(syntax, "no intrusion is called '%s'", name);
    }
    render_pcap(&scene, stdout);
    scene_free(&scene);
    return end_capture();
}

static int write_scene(const struct cli_syntax *syntax, const char *name, uint64_t seed)
{
    const struct scenario *scenario = scenario_named(name);
    if (!scenario && strcmp(name, "demo") != 0) {
        return cli_usage_error(syntax, "no scenario is called '%s'", name);
    }
    struct scene scene;
    scene_init(&scene, seed, 0);
    if (scenario) {
        scenario_play(scenario, &scene);
    } else {
        play_demo(&scene);
    }
    render_pcap(&scene, stdout);
    scene_free(&scene);
    return end_capture();
}

/* Writes tables to 'folder', or checks 'models' if that is NULL. */
static int run_plan(struct plan *plan, struct cli_list manifests, const char *folder, struct cli_list models)
{
    struct fog_error err;
    bool ok = true;
    for (size_t i = 0; ok && i < manifests.count; i++) {
        ok = manifest_read(manifests.items[i], plan->sources, &plan->captures, &plan->n_captures, &err);
    }
    ok = ok && (folder ? corpus_write_rows(plan, folder, &err) : corpus_check(plan, models.items, models.count, &err));
    for (size_t i = 0; i < plan->n_captures; i++) {
        capture_free(&plan->captures[i]);
    }
    free(plan->captures);
    return ok ? CLI_OK : cli_fail(&err);
}

int main(int argc, char **argv)
{
    struct plan plan = {.rounds = 1, .variants = 3};
    struct city_plan city = {.devices = 2000, .days = 7};
    struct culprit culprit = {0};
    const char *stress = NULL;
    struct cli_list manifests, models;
    const struct cli_syntax syntax = {
        .operands = "scene NAME | city | intrusion NAME | rows FOLDER | check",
        .description = "scene      writes one scene of a scenario, or 'demo', to standard output as a pcap file\n"
                       "city       likewise the traffic of a city's devices, with no attack in it\n"
                       "intrusion  likewise a 'beacon', 'upload' or 'lateral' by one device\n"
                       "rows       writes the labelled activity rows of scenes and captures, one table per scope\n"
                       "check      scans the same, and prints for each trial what it held and what was raised",
        .least_operands = 1,
        .most_operands = 2,
        .options =
            (struct cli_option[]){
                {"manifest", 0, "FILE", "use the training captures that it lists; repeatable", .list = &manifests},
                {"sources", 0, "NAME,...", "use only the captures of these sources", .text = &plan.sources},
                {"rounds", 0, "N", "rounds of all scenarios (default: 1)", .whole = &plan.rounds, .most = 1e4},
                {"variants", 0, "N", "variations of each attack capture (default: 3)", .whole = &plan.variants,
                 .most = 1e3},
                {"model", 0, "FILE", "check this instead of the built-in models; repeatable", .list = &models},
                {"stress", 0, "NAME", "check only attacks, and make them slow, busy, ipv6, spread or none",
                 .text = &stress},
                {"devices", 0, "N", "in the city (default: 2000)", .whole = &city.devices, .least = 1, .most = 5e4},
                {"days", 0, "N", "of the city (default: 7)", .number = &city.days, .most = 1e3},
                {"first-day", 0, "N", "leave out the days before this one, from 0", .number = &city.first_day,
                 .most = 1e3},
                {"device", 0, "ADDRESS", "that makes the intrusion", .text = &culprit.address},
                {"mac", 0, "MAC", "of that device", .text = &culprit.mac},
                {"start", 0, "TIME", "of the intrusion", .text = &culprit.start},
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }
    plan.seed = common.seed;
    plan.is_stressed = stress;
    while (stress && stress_names[plan.stress] && strcmp(stress_names[plan.stress], stress) != 0) {
        plan.stress++;
    }
    if (!stress_names[plan.stress]) {
        return cli_usage_error(&syntax, "no stress is called '%s'", stress);
    }
    const char *action = common.operands.items[0],
               *subject = common.operands.count > 1 ? common.operands.items[1] : NULL;
    if (subject && strcmp(action, "scene") == 0) {
        return write_scene(&syntax, subject, common.seed);
    }
    if (subject && strcmp(action, "intrusion") == 0) {
        return write_intrusion(&syntax, subject, &culprit, common.seed);
    }
    if (!subject && strcmp(action, "city") == 0) {
        city.seed = common.seed;
        city_write(&city, stdout);
        return end_capture();
    }
    if (strcmp(action, subject ? "rows" : "check") == 0) {
        return run_plan(&plan, manifests, subject, models);
    }
    return cli_usage_error(&syntax, "expected %s", syntax.operands);
}
