#include "sensor/state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "respond/blocking/ledger.h"
#include "sensor/config/config.h"
#include "sensor/fleet/book.h"
#include "sensor/habits.h"
#include "wire/control.h"

#define SUBFOLDER "fogbell-state"

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

static bool is_ours(const char *name)
{
    return starts_with(name, FOG_STORE_FILE) || strcmp(name, FOG_CONSOLE_FOLDER) == 0;
}

/* The other names are too plain to show whose the folder is. */
static bool may_be_ours(const char *name)
{
    return is_ours(name) || starts_with(name, FOG_LEDGER_FILE) || strcmp(name, FOG_CONTROL_SOCKET) == 0 ||
           fog_book_owns(name) || strcmp(name, FOG_BASELINE_FILE) == 0 || strcmp(name, FOG_DEVICES_FILE) == 0 ||
           strcmp(name, FOG_OWN_KEY_FILE) == 0 || starts_with(name, "follow-");
}

/* A folder such as /tmp must not be handed to the sensor's user. */
static bool serves_others(const char *folder)
{
    DIR *entries = opendir(folder);
    bool has_ours = false, has_others = false, has_subfolder = false;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        has_ours |= is_ours(name);
        has_subfolder |= strcmp(name, SUBFOLDER) == 0;
        has_others |=
            !may_be_ours(name) && strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && strcmp(name, "lost+found") != 0;
    }
    if (entries) {
        closedir(entries);
    }
    struct stat status;
    bool is_shared = stat(folder, &status) == 0 && status.st_mode & S_ISVTX;
    return has_subfolder || is_shared || (has_others && !has_ours);
}

const char *fog_state_folder(const char *state, struct fog_arena *arena)
{
    const char *home = getenv("HOME");
    if (!state) {
        return geteuid() == 0 || !home || !*home ? "/var/lib/fogbell"
                                                 : fog_path_from(arena, home, ".local/state/fogbell");
    }
    return serves_others(state) ? fog_path_from(arena, state, SUBFOLDER) : state;
}

/* A sensor that has just been killed, or `fogbell blocks`, holds it for a moment. */
static bool lock(int folder)
{
    for (int tries = 0; tries < 40; tries++) {
        if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
            return true;
        }
        usleep(25000);
    }
    errno = EWOULDBLOCK;
    return false;
}

static bool hand_over(const struct fog_account *account)
{
    DIR *entries = opendir(".");
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        struct stat status;
        if (may_be_ours(entry->d_name) && lstat(entry->d_name, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_nlink == 1 && status.st_uid != account->user) {
            (void)!lchown(entry->d_name, account->user, account->group);
        }
    }
    if (entries) {
        closedir(entries);
    }
    return chown(".", account->user, account->group) == 0;
}

int fog_state_enter(const char *folder, const struct fog_account *account, struct fog_error *err)
{
    fog_file_make_parents(folder);
    int held = mkdir(folder, 0750) == 0 || errno == EEXIST ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (held >= 0 && lock(held) && fchdir(held) == 0 && (geteuid() != 0 || hand_over(account))) {
        return held;
    }
    int cause = errno;
    fog_error_set_at(err, folder, 0, "cannot keep the state here: %s",
                     cause == EWOULDBLOCK ? "another sensor does" : strerror(cause));
    close(held);
    errno = cause;
    return -1;
}
