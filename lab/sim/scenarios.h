/* The table of scenarios.  A new one is a function in attacks/ or benign/ and a line in that file's table. */
#pragma once

#include <math.h>

#include "sim/protocols.h"

struct scenario {
    const char *name; /* NULL ends a table. */
    const char *kind;
    void (*play)(struct scene *scene);
    int weight; /* How many scenes it gets per round: more for those with more variety. */
};

extern const struct scenario scan_scenarios[], flood_scenarios[], slow_dos_scenarios[], guessing_scenarios[],
    tunnel_scenarios[];
extern const struct scenario client_scenarios[], fleet_scenarios[], management_scenarios[], stream_scenarios[],
    login_scenarios[], lookup_scenarios[];

/* The scenario of scene 'number'.  They take turns, and a round has scenario_round() scenes. */
const struct scenario *scenario_for(size_t number);
size_t scenario_round(void);
const struct scenario *scenario_named(const char *name);

/* Plays it in a scene fresh from scene_init(), often with ordinary traffic on the attacker's own address too. */
void scenario_play(const struct scenario *scenario, struct scene *scene);

/* A few minutes in a small building, with a scan, a flood and password guessing. */
void play_demo(struct scene *scene);

/* How many events of 'packets' packets each to play at 'rate' a second, for some seconds up to 'longest'. */
static inline int count_for(struct scene *scene, double rate, double packets, double longest)
{
    double count = rate * spread(scene, 8, longest);
    return (int)fmin(count, spread(scene, SCENE_PACKETS / 8.0, SCENE_PACKETS) / packets);
}

/* The time of event 'number' at 'rate' a second, off the beat by up to 'jitter' periods. */
static inline double beat(struct scene *scene, int number, double rate, double jitter)
{
    return (number + between(scene, 0, jitter)) / rate;
}
