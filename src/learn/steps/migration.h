/* Conjugate self-organising migration: a search for the least cost in the unit cube.  Each round, a copy of every
 * individual walks toward and past each of the three best, along some of the axes, and stays at its best step.  The
 * best two thirds of a population survive, and newcomers replace the rest. */
#pragma once

#include "base/arena.h"
#include "base/random.h"

struct fog_migration {
    size_t dimensions;
    size_t size;   /* Of the population: 5 or more, so that the three leaders survive. */
    size_t rounds; /* At most. */
    size_t steps;  /* Sets how finely a path is tried; 2 or more. */
    double moving; /* The chance that a walk moves along an axis. */
    double spread; /* The search ends early once the leaders' costs are closer than this. */
    /* Writes the cost of each of 'count' points, which lie one after another. */
    void (*cost)(void *context, const float *points, size_t count, float *costs);
    /* Optional: hears the population's mean cost after each round, and after the closing refinement. */
    void (*on_round)(void *context, float mean_cost);
    void *context;
};

/* Returns the best point, in 'arena'. */
const float *fog_migrate(const struct fog_migration *migration, struct fog_random *random, struct fog_arena *arena);
