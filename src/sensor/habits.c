#include "sensor/habits.h"

#include <unistd.h>

#include "detect/devices/describe.h"
#include "respond/unread.h"

/* A gateway's flash wears out. */
#define BASELINE_WAIT (15 * FOG_MINUTE)
#define FIRST_LIST_WAIT (2 * FOG_SECOND)
#define LEAST_LIST_WAIT (5 * FOG_MINUTE) /* Once the first waits have doubled up to it. */
#define LIST_WAIT_PER_DEVICE (200 * FOG_MILLISECOND)

void fog_habit_keeper_start(struct fog_habit_keeper *keeper, struct fog_detector *detector, int64_t learning_time,
                            struct fog_anonymizer *anonymizer)
{
    struct fog_learning learning = {access(FOG_BASELINE_FILE, F_OK) == 0 ? FOG_BASELINE_FILE : NULL, learning_time, 0};
    struct fog_error err;
    if (!fog_detector_learn(detector, &learning, &err)) {
        fog_set_unread_aside(FOG_BASELINE_FILE, &err, "learning anew");
        learning.path = NULL;
        fog_detector_learn(detector, &learning, &err);
    }
    int64_t now = fog_clock_live();
    *keeper = (struct fog_habit_keeper){
        fog_saver_new(FOG_BASELINE_FILE),  fog_saver_new(FOG_DEVICES_FILE),       anonymizer,
        .next_baseline = now + FOG_MINUTE, .next_devices = now + FIRST_LIST_WAIT, .list_wait = FIRST_LIST_WAIT};
    keeper->traffic_in_list = UINT64_MAX; /* The first list is written even without traffic. */
}

static void save_baseline(const struct fog_habit_keeper *keeper, const struct fog_detector *detector)
{
    struct fog_buffer file = {0};
    fog_baseline_to_bytes(fog_detector_baseline(detector), &file);
    fog_saver_put(keeper->baseline, &file);
}

static void save_devices(const struct fog_habit_keeper *keeper, const struct fog_detector *detector)
{
    struct fog_buffer file = {0};
    fog_describe_baseline_as_text(fog_detector_baseline(detector), keeper->anonymizer, &file);
    fog_saver_put(keeper->devices, &file);
}

static bool has_news(const struct fog_detector *detector, uint64_t *saved_traffic)
{
    struct fog_flow_totals totals = fog_detector_totals(detector);
    uint64_t before = *saved_traffic;
    *saved_traffic = totals.packets + totals.flows;
    return before != *saved_traffic;
}

void fog_habit_keeper_run(struct fog_habit_keeper *keeper, const struct fog_detector *detector, int64_t now)
{
    const struct fog_inventory *inventory = fog_detector_baseline(detector)->inventory;
    if (now >= keeper->next_baseline && has_news(detector, &keeper->traffic_in_baseline)) {
        keeper->next_baseline = now + BASELINE_WAIT;
        save_baseline(keeper, detector);
    }
    if (now >= keeper->next_devices && has_news(detector, &keeper->traffic_in_list)) {
        int64_t longest = FOG_MAX(LEAST_LIST_WAIT, (int64_t)fog_inventory_count(inventory) * LIST_WAIT_PER_DEVICE);
        keeper->list_wait = FOG_MIN(2 * keeper->list_wait, longest);
        keeper->next_devices = now + keeper->list_wait;
        save_devices(keeper, detector);
    }
    if (fog_inventory_lost(inventory) && !keeper->has_warned) {
        keeper->has_warned = true;
        fog_warn("the baseline is full at %zu devices, so some are not learned; raise 'memory' to hold more",
                 fog_inventory_count(inventory));
    }
}

void fog_habit_keeper_stop(struct fog_habit_keeper *keeper, const struct fog_detector *detector)
{
    if (keeper->baseline) {
        save_baseline(keeper, detector);
        save_devices(keeper, detector);
    }
    fog_saver_free(keeper->baseline);
    fog_saver_free(keeper->devices);
}
