/* The user that the sensor runs as once it has given up root. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct fog_account {
    uid_t user;
    gid_t group;
    char name[64];
};

/* Without a name it is "fogbell" if that user exists, else "nobody".  A process that is not root stays who it is. */
bool fog_account_find(const char *name, struct fog_account *account, struct fog_error *err);
/* For good, and with every capability gone.  Call it before any thread starts. */
bool fog_account_become(const struct fog_account *account, struct fog_error *err);
