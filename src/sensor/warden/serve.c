/* The warden's process.  It opens only what its own reading of the configuration names. */
#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "respond/blocking/nftables.h"
#include "sensor/memory.h"
#include "sensor/warden/firewall.h"
#include "traffic/anonymize/anonymizer.h"
#include "traffic/live/interfaces.h"
#include "traffic/live/tap.h"

enum {
    MOST_TAPS = 4 * FOG_MOST_INTERFACES, /* Those that a reload has replaced take a moment to end. */
    TAP_NICENESS = -5,                   /* A tap does little, but must do it before its ring fills. */
    TAP_BACKLOG = 4 << 20,
    LONGEST_WAIT = 2000, /* ms */
};

struct warden {
    const struct fog_config_origin *origin;
    struct fog_config *config, *previous;
    struct fog_account account;
    int calls;
    struct fog_firewall *firewall; /* NULL unless nftables is the enforcer. */
    size_t n_taps;
};

static bool is_path(const char *configured, const char *path)
{
    return configured && strcmp(configured, path) == 0;
}

static bool may_open(const struct warden *warden, const char *path, bool to_write)
{
    const struct fog_config *config = warden->config;
    for (size_t i = 0; to_write && i < config->n_outputs; i++) {
        const char *to = config->outputs[i].to;
        size_t scheme = strlen(FOG_FILE_SCHEME);
        if (to && strncmp(to, FOG_FILE_SCHEME, scheme) == 0 && is_path(to + scheme, path)) {
            return true;
        }
    }
    for (size_t i = 0; !to_write && i < config->n_verticals; i++) {
        if (fog_texts_have(&config->verticals[i].models, path)) {
            return true;
        }
    }
    return !to_write && (is_path(warden->origin->path, path) || fog_texts_have(&config->models, path) ||
                         fog_texts_have(&config->follow, path));
}

/* Others, or the sensor, may be able to put a link to anywhere in place of the file or of a folder above it.  Fails
 * with ELOOP at a link that is not ours. */
static int open_by_our_links(const char *path, int flags)
{
    char *names = fog_strdup(path), *rest = names + strspn(names, "/");
    int place = open("/", O_PATH | O_CLOEXEC);
    while (rest && place >= 0) {
        const char *name = strsep(&rest, "/");
        struct stat status;
        bool is_link = fstatat(place, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode);
        int step = (rest ? O_PATH | O_DIRECTORY | O_CLOEXEC : flags) |
                   (is_link && status.st_uid == geteuid() ? 0 : O_NOFOLLOW);
        int next = openat(place, *name ? name : ".", step, 0640), cause = is_link && errno == ENOTDIR ? ELOOP : errno;
        close(place);
        place = next;
        errno = cause;
    }
    free(names);
    return place;
}

static int open_file(const struct warden *warden, const char *path, int asked)
{
    bool to_write = (asked & O_ACCMODE) != O_RDONLY;
    if (!may_open(warden, path, to_write)) {
        errno = EACCES;
        return -1;
    }
    int flags = to_write ? (asked & O_ACCMODE) | O_APPEND | O_CREAT : O_RDONLY;
    return open_by_our_links(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
}

static bool give_up_root(void *account, struct fog_error *err)
{
    bool ok = fog_account_become(account, err);
    fog_memory_release_unused();
    return ok;
}

static _Noreturn void be_tap(struct warden *warden, const char *name, int socket)
{
    const struct fog_config *config = warden->config;
    prctl(PR_SET_NAME, "fogbell-tap");
    setpriority(PRIO_PROCESS, 0, TAP_NICENESS);
    dup2(socket, STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    fog_tap_run(&(struct fog_tap_settings){name, config->filter, config->promiscuous, fog_memory_for_ring(config)},
                STDIN_FILENO, give_up_root, &warden->account);
    _exit(0);
}

static int start_tap(struct warden *warden, const char *name)
{
    int ends[2];
    errno = EACCES;
    if (!fog_texts_have(&warden->config->interfaces, name) || warden->n_taps == MOST_TAPS ||
        !fog_message_pair(ends, TAP_BACKLOG)) {
        return -1;
    }
    pid_t child = fork();
    if (child == 0) {
        be_tap(warden, name, ends[1]);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return -1;
    }
    warden->n_taps++;
    return ends[0];
}

static bool reload(struct warden *warden, struct fog_error *err)
{
    struct fog_config *config = fog_config_load(warden->origin, false, err);
    if (config) {
        fog_config_free(warden->previous);
        warden->previous = warden->config;
        warden->config = config;
    }
    return config;
}

static bool undo_reload(struct warden *warden)
{
    if (warden->previous) {
        fog_config_free(warden->config);
        warden->config = warden->previous;
        warden->previous = NULL;
    }
    return true;
}

static bool carry_out(struct warden *warden, const struct fog_warden_call *call, int *descriptor, struct fog_error *err)
{
    switch (call->verb) {
    case FOG_WARDEN_OPEN_FILE:
        return (*descriptor = open_file(warden, call->name, call->flags)) >= 0;
    case FOG_WARDEN_START_TAP:
        return (*descriptor = start_tap(warden, call->name)) >= 0 ||
               fog_fail(err, "cannot start to capture: %s", strerror(errno));
    case FOG_WARDEN_RELOAD:
        return reload(warden, err);
    case FOG_WARDEN_UNDO_RELOAD:
        return undo_reload(warden);
    case FOG_WARDEN_GUARD:
        return warden->firewall && fog_firewall_guard(warden->firewall, err);
    case FOG_WARDEN_LIST:
        return warden->firewall && fog_firewall_list(warden->firewall, err);
    case FOG_WARDEN_CLEAR:
        return !warden->firewall && fog_nftables_clear(err);
    }
    return false;
}

/* Returns false once the sensor has gone. */
static bool answer_call(struct warden *warden)
{
    struct fog_warden_call call;
    ssize_t size = fog_message_receive(warden->calls, &call, sizeof call, NULL, MSG_DONTWAIT);
    if (size != sizeof call) {
        return size < 0;
    }
    call.name[sizeof call.name - 1] = '\0';
    struct fog_warden_answer answer = {0, {"the privileged process refused"}};
    int descriptor = -1;
    if (!carry_out(warden, &call, &descriptor, &answer.err)) {
        answer.error_number = errno ? errno : EINVAL;
    }
    bool ok = fog_message_send(warden->calls, &answer, sizeof answer, descriptor, 0);
    close(descriptor);
    return ok;
}

void fog_warden_serve(const struct fog_config_origin *origin, struct fog_config *config,
                      const struct fog_account *account, int calls, int changes)
{
    struct warden warden = {.origin = origin, .config = config, .account = *account, .calls = calls};
    prctl(PR_SET_NAME, "fogbell-warden");
    if (config->enforcer == FOG_ENFORCER_NFTABLES) {
        warden.firewall = fog_firewall_new(&warden.config, changes);
    }
    /* The firewall's warnings name addresses.  The warden does not read the sensor's key, so it has one of its own. */
    struct fog_anonymizer *anonymizer =
        warden.firewall && config->anonymizes ? fog_anonymizer_open(NULL, &(struct fog_error){0}) : NULL;
    if (anonymizer) {
        fog_anonymize_messages(anonymizer);
    }
    for (bool has_sensor = true; has_sensor;) {
        struct pollfd waits[1 + FOG_FIREWALL_WAITS] = {{calls, POLLIN, 0}};
        if (warden.firewall) {
            fog_firewall_waits(warden.firewall, waits + 1);
        }
        poll(waits, warden.firewall ? FOG_COUNT(waits) : 1, LONGEST_WAIT);
        while (waitpid(-1, NULL, WNOHANG) > 0) {
            warden.n_taps--;
        }
        has_sensor = answer_call(&warden);
        if (warden.firewall) {
            fog_firewall_run(warden.firewall);
        }
    }
    fog_firewall_free(warden.firewall);
    fog_anonymizer_free(anonymizer);
    fog_config_free(warden.config);
    fog_config_free(warden.previous);
    while (wait(NULL) > 0) {
    }
}
