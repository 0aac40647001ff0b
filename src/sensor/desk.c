#include "sensor/desk.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "respond/blocking/requests.h"
#include "sensor/state.h"
#include "sensor/warden/warden.h"
#include "wire/control.h"

#define PATIENCE (5 * FOG_SECOND)

struct desk {
    int sensor;                  /* Its control socket, or -1... */
    struct fog_blocker *blocker; /* ...and then this stands in. */
};

static json_t *ask(const struct desk *desk, json_t *request, struct fog_error *err)
{
    json_t *answer =
        desk->blocker ? fog_blocker_answer(desk->blocker, request) : fog_control_ask(desk->sensor, request, err);
    const char *problem = json_string_value(json_object_get(answer, "error"));
    if (problem) {
        fog_error_set(err, "%s", problem);
        json_decref(answer);
        return NULL;
    }
    return answer;
}

/* Finds a block in 'state' that has 'source', or any source if that is NULL. */
static const json_t *find_block(const json_t *answer, const char *state, const char *source)
{
    json_t *block;
    size_t i;
    json_array_foreach (json_object_get(answer, "blocks"), i, block) {
        const char *own_state = "", *own_source = "";
        json_unpack(block, "{s?s s?s}", "state", &own_state, "source", &own_source);
        if (strcmp(own_state, state) == 0 && (!source || strcmp(own_source, source) == 0)) {
            return block;
        }
    }
    return NULL;
}

static json_t *ask_until_settled(const struct desk *desk, json_t *request, struct fog_error *err)
{
    json_t *answer = ask(desk, request, err), *list = json_pack("{ss}", "do", "list");
    for (int64_t end = fog_clock_steady() + PATIENCE;
         find_block(answer, "pending", NULL) && fog_clock_steady() < end;) {
        usleep(20000);
        json_decref(answer);
        answer = ask(desk, list, err);
    }
    json_decref(list);

    const char *address = json_string_value(json_object_get(request, "address"));
    char text[FOG_PREFIX_TEXT];
    struct fog_prefix prefix;
    const json_t *failed = address && fog_prefix_parse(address, &prefix)
                               ? find_block(answer, "failed", fog_prefix_text(&prefix, text))
                               : NULL;
    if (failed) {
        fog_error_set(err, "cannot block %s: %s", text, json_string_value(json_object_get(failed, "reason")));
        json_decref(answer);
        return NULL;
    }
    return answer;
}

/* The ledger belongs to the sensor's user, so root leaves reading and writing it to that user, as the sensor does. */
static json_t *stand_in(const struct fog_config_origin *origin, struct fog_config *config, json_t *request,
                        struct fog_error *err)
{
    struct fog_account account;
    bool is_wanted = config->enforcer == FOG_ENFORCER_NFTABLES;
    config->enforcer = FOG_ENFORCER_NFTABLES;
    if (!fog_account_find(config->user, &account, err)) {
        return NULL;
    }
    struct fog_warden *warden = fog_warden_start(origin, config, &account, err);
    int lock = warden ? fog_state_enter(".", &account, err) : -1;
    json_t *answer = NULL;
    struct fog_blocker *blocker;
    if (lock >= 0 && fog_account_become(&account, err) && (blocker = fog_blocker_open(&config->blocking, err))) {
        is_wanted |= strcmp(blocker->ledger.enforcer, "nftables") == 0;
        if (!is_wanted || (blocker->enforcer = fog_warden_firewall(warden, false, err))) {
            answer = ask_until_settled(&(struct desk){-1, blocker}, request, err);
        }
        fog_blocker_close(blocker);
    }
    fog_warden_stop(warden);
    close(lock);
    return answer;
}

json_t *fog_desk_ask(const struct fog_config_origin *origin, struct fog_config *config, json_t *request,
                     struct fog_error *err)
{
    const char *folder = fog_state_folder(config->state, &config->arena);
    if (chdir(folder) != 0) {
        fog_error_set_at(err, folder, 0, "%s", errno == ENOENT ? "no sensor has kept its state here" : strerror(errno));
        return NULL;
    }
    struct desk desk = {fog_control_connect("."), NULL};
    if (desk.sensor >= 0) {
        json_t *answer = ask_until_settled(&desk, request, err);
        close(desk.sensor);
        return answer;
    }
    if (errno == EACCES) {
        fog_error_set_at(err, folder, 0, "only root and the sensor's user can reach it");
        return NULL;
    }
    fog_warn("no sensor is running with the state in %s", folder);
    return stand_in(origin, config, request, err);
}
