/* The sensor's settings, from its file and the command line.  A new setting is a member here, a row in schema.c and a
 * comment in packaging/fogbell.conf. */
#pragma once

#include "base/arena.h"
#include "detect/models.h"
#include "respond/blocking/policy.h"
#include "respond/blocking/switch_rules.h"
#include "respond/outputs/output.h"
#include "respond/store.h"
#include "respond/suppression.h"
#include "wire/fleet/settings.h"

#define FOG_USUAL_CONFIG "/etc/fogbell/fogbell.conf"

enum {
    FOG_MOST_NAMED = 64 /* Sections of one sort, such as [output NAME]. */
};

enum fog_enforcer_kind {
    FOG_ENFORCER_NONE,
    FOG_ENFORCER_NFTABLES,
    FOG_ENFORCER_OPENFLOW,
};

/* Paths are absolute, since the sensor changes to its state folder.  A text that is not set is NULL. */
struct fog_config {
    const char *name, *state, *user, *metrics;
    struct fog_texts models;
    struct fog_prefixes home_net;
    uint64_t megabytes;
    int64_t learning_time;
    bool anonymizes; /* A key sets it too. */
    const char *anonymize_key;

    struct fog_texts interfaces;
    const char *filter;
    bool promiscuous, wait_for_missing;
    struct fog_texts collect, follow, openflow;
    struct fog_prefixes exporters;

    enum fog_enforcer_kind enforcer;
    struct fog_block_settings blocking;
    struct fog_openflow_settings switches;
    struct fog_policy policies[FOG_MOST_NAMED];

    struct fog_vertical verticals[FOG_MOST_NAMED];
    size_t n_verticals;

    struct fog_retention retention;
    struct fog_output_settings outputs[FOG_MOST_NAMED];
    size_t n_outputs;
    struct fog_suppression suppressions[FOG_MOST_NAMED];
    size_t n_suppressions;
    struct fog_fleet_settings fleet;

    struct fog_arena arena;
};

/* A setting from the command line.  It replaces the file's. */
struct fog_override {
    const char *option; /* For messages. */
    const char *section, *key, *value;
};

struct fog_config_origin {
    const char *path;   /* Absolute, or NULL for none. */
    const char *folder; /* Where the command was given. */
    const struct fog_override *overrides;
    size_t n_overrides;
};

/* Errors name the line.  Without 'is_thorough' it leaves out the checks that need a library or another file. */
struct fog_config *fog_config_load(const struct fog_config_origin *origin, bool is_thorough, struct fog_error *err);
void fog_config_free(struct fog_config *config);
/* Its models, with those of its verticals.  'config' must outlast them.  Call fog_models_free() either way. */
bool fog_config_open_models(const struct fog_config *config, struct fog_models *models, struct fog_error *err);
/* Puts 'home_net', if that is set, in place of the networks of 'home'. */
void fog_config_set_home(const struct fog_config *config, struct fog_home *home);

bool fog_texts_have(const struct fog_texts *texts, const char *text);
/* 'path' as seen from 'folder'. */
const char *fog_path_from(struct fog_arena *arena, const char *folder, const char *path);
