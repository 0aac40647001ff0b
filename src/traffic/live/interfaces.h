/* The source that is all the watched interfaces.  It merges what their taps send in order of time, so that a reply on
 * one never overtakes its request on another, and starts a new tap when an interface comes back. */
#pragma once

#include "base/error.h"
#include "traffic/source.h"

enum { FOG_MOST_INTERFACES = 16 };

struct fog_interface_settings {
    const char *const *names; /* They are copied. */
    size_t count;
    bool may_be_missing; /* Otherwise one that does not exist at the start is taken for a mistake. */
    /* Returns the socket of a new tap, or -1. */
    int (*start_tap)(void *context, const char *name, struct fog_error *err);
    void *context;
};

struct fog_source *fog_interfaces_open(const struct fog_interface_settings *settings, struct fog_error *err);
