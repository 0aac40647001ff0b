#include "detect/devices/habits.h"

enum { LEAST_COUNT = 3, SIZE_SLACK = 12, SECONDS_A_MINUTE = 60 };

static bool are_near(double a, double b, double slack)
{
    return fabs(a - b) <= 0.12 * FOG_MAX(a, b) + slack;
}

static bool has_shape(const struct fog_habit *habit, const uint32_t payload[2])
{
    return are_near(habit->sent, payload[FOG_CLIENT], SIZE_SLACK) &&
           are_near(habit->received, payload[FOG_SERVER], SIZE_SLACK);
}

static bool has_period(const struct fog_habit *habit, float period)
{
    return habit->period && period > 0 && are_near(habit->period, period, 1);
}

/* A rhythm outweighs a mere shape, and both fade once they have stopped. */
static double worth(const struct fog_habit *habit, uint32_t minute)
{
    double idle_days = minute > habit->last ? (minute - habit->last) / 1440.0 : 0;
    return (FOG_MIN(habit->count, 100) + (habit->period ? 100 : 0)) / (1 + idle_days);
}

void fog_habits_learn(const struct fog_contact *contact, const uint32_t payload[2], float period)
{
    struct fog_profile *profile = contact->device->profile;
    struct fog_habit *same = NULL, *least = profile->habits;
    for (struct fog_habit *habit = profile->habits; habit < profile->habits + FOG_COUNT(profile->habits); habit++) {
        bool fits = period > 0 && habit->period ? has_period(habit, period) : has_shape(habit, payload);
        if (habit->use == contact->use && fits && (!same || habit->period)) {
            same = habit;
        }
        least = worth(habit, contact->minute) < worth(least, contact->minute) ? habit : least;
    }
    if (!same) {
        same = least;
        *same = (struct fog_habit){contact->use, payload[FOG_CLIENT], payload[FOG_SERVER], .since = contact->minute};
    }
    if (period > 0) {
        same->period = (uint32_t)lroundf(period);
        same->sent = payload[FOG_CLIENT];
        same->received = payload[FOG_SERVER];
    }
    same->count += same->count < UINT32_MAX;
    same->last = contact->minute;
}

bool fog_habits_explain(const struct fog_contact *contact, const struct fog_rhythm *rhythm, int64_t first)
{
    const struct fog_profile *profile = contact->device->profile;
    double start = fog_minute_of(first);
    for (size_t i = 0; i < FOG_COUNT(profile->habits); i++) {
        const struct fog_habit *habit = &profile->habits[i];
        if (habit->use != contact->use || !fog_is_old(habit->since, fog_minute_of(first))) {
            continue;
        }
        double patience = 1 + 2.5 * habit->period / SECONDS_A_MINUTE;
        bool has_stopped = habit->period && (double)contact->minute - habit->last > patience;
        bool is_same = has_shape(habit, rhythm->payload) && (habit->count >= LEAST_COUNT || habit->period);
        /* A new version of the service may have another rhythm, and so do retries when it is down. */
        bool is_successor =
            has_stopped && (has_period(habit, rhythm->period) || fabs(habit->last - start) < patience + 10);
        if (is_same || is_successor) {
            return true;
        }
    }
    return false;
}

bool fog_habits_have_bulk(const struct fog_contact *contact)
{
    const struct fog_profile *profile = contact->device->profile;
    for (size_t i = 0; i < FOG_COUNT(profile->habits); i++) {
        const struct fog_habit *habit = &profile->habits[i];
        if (habit->use == contact->use && habit->sent == FOG_BULK && fog_is_old(habit->since, contact->minute)) {
            return true;
        }
    }
    return false;
}
