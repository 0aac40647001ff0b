/* What the sensor and the warden say to each other.  The warden trusts none of it. */
#pragma once

#include <limits.h>

#include "respond/blocking/rule.h"
#include "sensor/config/config.h"
#include "sensor/warden/account.h"

/* On one socket the sensor calls, and waits for the answer. */
struct fog_warden_call {
    enum fog_warden_verb {
        FOG_WARDEN_OPEN_FILE, /* 'name', with 'flags' */
        FOG_WARDEN_START_TAP, /* on the interface 'name' */
        FOG_WARDEN_RELOAD,
        FOG_WARDEN_UNDO_RELOAD,
        FOG_WARDEN_GUARD, /* Makes the firewall's table, and keeps it whole from now on. */
        FOG_WARDEN_LIST,  /* Sends a listing now, and after each change. */
        FOG_WARDEN_CLEAR, /* Takes the table away, where nftables is no longer the enforcer. */
    } verb;
    int flags;
    char name[PATH_MAX];
};

struct fog_warden_answer {
    int error_number; /* 0 for success. */
    struct fog_error err;
};

/* On another it sends changes and does not wait, since nft takes longer than packets can. */
struct fog_warden_change {
    struct fog_rule rule;
    int64_t ends; /* By the steady clock; 0 to remove the rule. */
};

struct fog_warden_listing {
    uint64_t n_changes;        /* That it takes into account. */
    struct fog_rule_list list; /* Only the items in use are sent. */
};

/* The life of the warden's process: until the sensor closes 'calls'.  It takes over 'config'. */
void fog_warden_serve(const struct fog_config_origin *origin, struct fog_config *config,
                      const struct fog_account *account, int calls, int changes);
