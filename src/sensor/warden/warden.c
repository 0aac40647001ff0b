#include "sensor/warden/warden.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "sensor/warden/protocol.h"

enum { CALLS_BACKLOG = 64 << 10, CHANGES_BACKLOG = 2 << 20 };

struct fog_warden {
    struct fog_enforcer firewall;
    pid_t process;
    int calls, changes;
    pthread_mutex_t call_lock; /* Outputs open their files from their own threads. */
    uint64_t n_changes;
    struct fog_rule_list known; /* The latest listing, with the changes since then. */
    struct fog_warden_listing listing;
};

/* Sets errno as well as 'err'.  'descriptor' may be NULL. */
static bool call(struct fog_warden *warden, enum fog_warden_verb verb, const char *name, int flags, int *descriptor,
                 struct fog_error *err)
{
    struct fog_warden_call request = {verb, flags, ""};
    struct fog_warden_answer answer = {EPIPE, {"the privileged process has ended"}};
    snprintf(request.name, sizeof request.name, "%s", name);
    pthread_mutex_lock(&warden->call_lock);
    if (fog_message_send(warden->calls, &request, sizeof request, -1, 0)) {
        fog_message_receive(warden->calls, &answer, sizeof answer, descriptor, 0);
    }
    pthread_mutex_unlock(&warden->call_lock);
    *err = answer.err;
    errno = answer.error_number;
    return !answer.error_number;
}

static int open_file(void *warden, const char *path, int flags)
{
    struct fog_error err;
    int descriptor = -1;
    if (*path != '/') {
        return open(path, flags | O_CLOEXEC, 0640); /* In the state folder. */
    }
    if (call(warden, FOG_WARDEN_OPEN_FILE, path, flags, &descriptor, &err)) {
        fcntl(descriptor, F_SETFL, (flags & O_NONBLOCK) | O_APPEND); /* The warden itself must never wait for one. */
    } else if (errno == ELOOP) {
        return open(path, flags | O_CLOEXEC, 0640); /* A link that root will not follow. */
    }
    return descriptor;
}

int fog_warden_start_tap(void *warden, const char *interface, struct fog_error *err)
{
    int socket = -1;
    call(warden, FOG_WARDEN_START_TAP, interface, 0, &socket, err);
    return socket;
}

bool fog_warden_reload(struct fog_warden *warden, struct fog_error *err)
{
    return call(warden, FOG_WARDEN_RELOAD, "", 0, NULL, err);
}

void fog_warden_undo_reload(struct fog_warden *warden)
{
    struct fog_error ignored;
    call(warden, FOG_WARDEN_UNDO_RELOAD, "", 0, NULL, &ignored);
}

bool fog_warden_clear_firewall(struct fog_warden *warden, struct fog_error *err)
{
    return call(warden, FOG_WARDEN_CLEAR, "", 0, NULL, err);
}

int fog_warden_descriptor(const struct fog_warden *warden)
{
    return warden->changes;
}

bool fog_warden_run(struct fog_warden *warden)
{
    const struct fog_warden_listing *listing = &warden->listing;
    ssize_t size;
    while ((size = fog_message_receive(warden->changes, &warden->listing, sizeof *listing, NULL, MSG_DONTWAIT)) > 0) {
        if (listing->n_changes == warden->n_changes) {
            memcpy(&warden->known, &listing->list, (size_t)size - offsetof(struct fog_warden_listing, list));
        }
    }
    return size < 0;
}

static bool send_change(struct fog_warden *warden, const struct fog_rule *rule, int64_t ends, struct fog_error *err)
{
    struct fog_warden_change change = {*rule, ends};
    if (!fog_message_send(warden->changes, &change, sizeof change, -1, MSG_DONTWAIT)) {
        return fog_fail(err, "the privileged process does not listen: %s", strerror(errno));
    }
    warden->n_changes++;
    return true;
}

static bool set(struct fog_enforcer *firewall, const struct fog_rule *rule, int64_t time_left, struct fog_error *err)
{
    struct fog_warden *warden = (struct fog_warden *)firewall;
    if (!send_change(warden, rule, fog_clock_steady() + time_left, err)) {
        return false;
    }
    fog_rule_list_put(&warden->known, &(struct fog_rule_status){*rule, FOG_RULE_PENDING, time_left, NULL});
    return true;
}

static bool remove_rule(struct fog_enforcer *firewall, const struct fog_rule *rule, struct fog_error *err)
{
    struct fog_warden *warden = (struct fog_warden *)firewall;
    if (!send_change(warden, rule, 0, err)) {
        return false;
    }
    fog_rule_list_remove(&warden->known, rule);
    return true;
}

static bool list(struct fog_enforcer *firewall, void (*each)(void *context, const struct fog_rule_status *status),
                 void *context, struct fog_error *err)
{
    struct fog_warden *warden = (struct fog_warden *)firewall;
    if (!fog_warden_run(warden)) {
        return fog_fail(err, "the privileged process has ended");
    }
    fog_rule_list_tell(&warden->known, each, context);
    return true;
}

struct fog_enforcer *fog_warden_firewall(struct fog_warden *warden, bool guards, struct fog_error *err)
{
    warden->firewall = (struct fog_enforcer){"nftables", set, remove_rule, list, NULL, true};
    bool ok = (!guards || call(warden, FOG_WARDEN_GUARD, "", 0, NULL, err)) &&
              call(warden, FOG_WARDEN_LIST, "", 0, NULL, err);
    return ok ? &warden->firewall : NULL;
}

struct fog_warden *fog_warden_start(const struct fog_config_origin *origin, struct fog_config *config,
                                    const struct fog_account *account, struct fog_error *err)
{
    int calls[2], changes[2];
    fog_clock_live();
    fflush(NULL);
    pid_t process = fog_message_pair(calls, CALLS_BACKLOG) && fog_message_pair(changes, CHANGES_BACKLOG) ? fork() : -1;
    if (process < 0) {
        fog_error_set(err, "cannot start the privileged process: %s", strerror(errno));
        return NULL;
    }
    close(calls[process != 0]);
    close(changes[process != 0]);
    if (process == 0) {
        fog_warden_serve(origin, config, account, calls[1], changes[1]);
        _exit(0);
    }
    struct fog_warden *warden = fog_alloc(1, sizeof *warden);
    warden->process = process;
    warden->calls = calls[0];
    warden->changes = changes[0];
    pthread_mutex_init(&warden->call_lock, NULL);
    fog_file_set_opener(open_file, warden);
    return warden;
}

void fog_warden_stop(struct fog_warden *warden)
{
    if (warden) {
        fog_file_set_opener(NULL, NULL);
        close(warden->calls);
        waitpid(warden->process, NULL, 0);
        close(warden->changes);
        free(warden);
    }
}
