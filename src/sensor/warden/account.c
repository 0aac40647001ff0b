#include "sensor/warden/account.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool fog_account_find(const char *name, struct fog_account *account, struct fog_error *err)
{
    *account = (struct fog_account){geteuid(), getegid(), "this user"};
    if (account->user != 0) {
        return true;
    }
    const struct passwd *entry = getpwnam(name ? name : "fogbell");
    if (!entry && !(name == NULL && (entry = getpwnam("nobody")))) {
        return fog_fail(err, "there is no user '%s' to run as", name ? name : "nobody");
    }
    *account = (struct fog_account){entry->pw_uid, entry->pw_gid, ""};
    snprintf(account->name, sizeof account->name, "%s", entry->pw_name);
    return true;
}

bool fog_account_become(const struct fog_account *account, struct fog_error *err)
{
    uid_t user = account->user;
    gid_t group = account->group;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    bool ok = user == geteuid() || (initgroups(account->name, group) == 0 && setresgid(group, group, group) == 0 &&
                                    setresuid(user, user, user) == 0);
    ok = ok && syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
    return ok ||
           fog_fail(err, "cannot give up root and become %s: %s; --user names another", account->name, strerror(errno));
}
