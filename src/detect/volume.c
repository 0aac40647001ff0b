#include "detect/volume.h"

#include "base/clock.h"
#include "base/memory.h"

static void double_step(struct fog_volume *volume)
{
    for (size_t i = 0; i < FOG_VOLUME_STEPS; i++) {
        volume->packets[i] = 2 * i < FOG_VOLUME_STEPS ? volume->packets[2 * i] + volume->packets[2 * i + 1] : 0;
    }
    volume->step *= 2;
}

void fog_volume_add(struct fog_volume *volume, int64_t time, uint64_t packets)
{
    if (!volume->step) {
        *volume = (struct fog_volume){time, time, .step = FOG_SECOND / 512};
    }
    int64_t since = FOG_MAX(time - volume->first, 0);
    while (since / FOG_VOLUME_STEPS >= volume->step) {
        double_step(volume);
    }
    volume->packets[since / FOG_MAX(volume->step, 1)] += packets;
    volume->last = FOG_MAX(volume->last, time);
}

json_t *fog_volume_json(const struct fog_volume *volume)
{
    if (!volume->step) {
        return NULL;
    }
    json_t *packets = json_array();
    for (int64_t i = 0; i <= (volume->last - volume->first) / volume->step; i++) {
        json_array_append_new(packets, json_integer((json_int_t)volume->packets[i]));
    }
    char first[FOG_TIME_TEXT], last[FOG_TIME_TEXT];
    return json_pack("{ss ss sf so}", "first", fog_time_text(volume->first, first), "last",
                     fog_time_text(volume->last, last), "step_seconds", fog_seconds(volume->step), "packets", packets);
}
