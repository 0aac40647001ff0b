/* fogbell-lab: simulated captures, and the tables and checks behind the built-in models. */
#include <stdio.h>

#include "cli/cli.h"
#include "corpus/corpus.h"
#include "sim/render.h"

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
    return fflush(stdout) == 0 && !ferror(stdout) ? CLI_OK : cli_fail(&(struct fog_error){"cannot write the capture"});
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
    struct cli_list manifests, models;
    const struct cli_syntax syntax = {
        .operands = "scene NAME | rows FOLDER | check",
        .description = "scene  writes one scene of a scenario, or 'demo', to standard output as a pcap file\n"
                       "rows   writes the labelled activity rows of scenes and captures, one table per scope\n"
                       "check  scans the same, and prints for each trial what it held and what was raised",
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
                {0},
            },
    };
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }
    plan.seed = common.seed;
    const char *action = common.operands.items[0],
               *subject = common.operands.count > 1 ? common.operands.items[1] : NULL;
    if (subject && strcmp(action, "scene") == 0) {
        return write_scene(&syntax, subject, common.seed);
    }
    if (strcmp(action, subject ? "rows" : "check") == 0) {
        return run_plan(&plan, manifests, subject, models);
    }
    return cli_usage_error(&syntax, "expected %s", syntax.operands);
}
