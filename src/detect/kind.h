/* What is fixed for each kind of incident. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fog_kind {
    char name[64];
    uint32_t signature_id;
    const char *category;     /* One of Suricata's classifications. */
    int severity;             /* 1 is the highest. */
    int64_t quiet_gap;        /* After this long, more of the same is another incident. */
    bool one_per_attacker;    /* Attackers that share a victim, as the users of a resolver do, stay apart. */
    bool is_of_habit;         /* It is judged against a device's profile, and not by a model. */
    bool is_vague;            /* Any other kind says more. */
    bool is_load, makes_load; /* It is nothing but load on the victim; or it brings load with it. */
};

/* Any other name is a class of the user's own model, and gets an id from its name. */
struct fog_kind fog_kind_named(const char *name);
/* The name of each, and NULL past the last. */
const char *fog_built_in_kind(size_t index);
