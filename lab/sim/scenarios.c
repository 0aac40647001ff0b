#include "sim/scenarios.h"

static const struct scenario *const tables[] = {
    scan_scenarios,  flood_scenarios,      slow_dos_scenarios, guessing_scenarios, tunnel_scenarios, client_scenarios,
    fleet_scenarios, management_scenarios, stream_scenarios,   login_scenarios,    lookup_scenarios,
};

/* All of them in a row, or NULL past the end. */
static const struct scenario *scenario_at(size_t place)
{
    for (size_t i = 0; i < FOG_COUNT(tables); i++) {
        for (const struct scenario *scenario = tables[i]; scenario->name; scenario++) {
            if (place-- == 0) {
                return scenario;
            }
        }
    }
    return NULL;
}

size_t scenario_round(void)
{
    size_t total = 0;
    for (size_t i = 0; scenario_at(i); i++) {
        total += scenario_at(i)->weight;
    }
    return total;
}

const struct scenario *scenario_for(size_t number)
{
    for (size_t i = 0;; i = scenario_at(i + 1) ? i + 1 : 0) {
        if (number < (size_t)scenario_at(i)->weight) {
            return scenario_at(i);
        }
        number -= scenario_at(i)->weight;
    }
}

const struct scenario *scenario_named(const char *name)
{
    size_t i = 0;
    while (scenario_at(i) && strcmp(scenario_at(i)->name, name) != 0) {
        i++;
    }
    return scenario_at(i);
}

void scenario_play(const struct scenario *scenario, struct scene *scene)
{
    scene->attacking = strcmp(scenario->kind, "benign") != 0;
    scenario->play(scene);
    scene->attacking = false;
    if (chance(scene, 0.6)) {
        everyday_traffic(scene, scene->attacker, scene->victim, scene_end(scene) + 1);
    }
}
