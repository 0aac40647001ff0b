#include "detect/devices/profile.h"

enum {
    LEAST_REPORTS = 10,
    LEAST_MINUTES = 20,
    MINUTES_A_DAY = FOG_DAY / FOG_MINUTE,
};

const struct fog_known *fog_known_find(const struct fog_known *known, size_t count, uint32_t key)
{
    for (size_t i = 0; i < count && known[i].key; i++) {
        if (known[i].key == key) {
            return &known[i];
        }
    }
    return NULL;
}

size_t fog_known_count(const struct fog_known *known, size_t count)
{
    size_t used = 0;
    while (used < count && known[used].key) {
        used++;
    }
    return used;
}

/* Returns whether it was new. */
static bool learn(struct fog_known *known, size_t count, uint32_t key, uint32_t minute)
{
    const struct fog_known *found = fog_known_find(known, count, key);
    struct fog_known front = found ? *found : (struct fog_known){key, minute};
    memmove(known + 1, known, (found ? (size_t)(found - known) : count - 1) * sizeof *known);
    known[0] = front;
    return !found;
}

/* Those from 'since' on whose keys, under 'mask', are 'bits'. */
static void forget(struct fog_known *known, size_t count, uint32_t since, uint32_t mask, uint32_t bits)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (known[i].since < since || (known[i].key & mask) != bits) {
            known[kept++] = known[i];
        }
    }
    memset(known + kept, 0, (count - kept) * sizeof *known);
}

bool fog_profile_has_use(const struct fog_profile *profile, uint32_t use)
{
    enum fog_service service = fog_use_service(use);
    for (size_t i = 0; i < FOG_COUNT(profile->uses) && profile->uses[i].key; i++) {
        uint32_t known = profile->uses[i].key;
        bool is_same_way = !((known ^ use) & (FOG_USE_LOCAL | FOG_USE_SERVED));
        if (known == use || (is_same_way && service != FOG_SERVICE_OTHER && fog_use_service(known) == service)) {
            return true;
        }
    }
    return false;
}

static bool has_long_known(const struct fog_known *known, size_t count, uint32_t key, uint32_t minute)
{
    const struct fog_known *found = fog_known_find(known, count, key);
    return found && fog_is_old(found->since, minute);
}

bool fog_profile_is_familiar(const struct fog_profile *profile, const struct fog_contact *contact)
{
    if (contact->use & FOG_USE_LOCAL) {
        return has_long_known(FOG_KNOWN(profile->neighbours), fog_known_neighbour(contact->peer, contact->side),
                              contact->minute);
    }
    return has_long_known(FOG_KNOWN(profile->domains), contact->domain, contact->minute) ||
           has_long_known(FOG_KNOWN(profile->networks), contact->peer, contact->minute);
}

bool fog_profile_wanders(const struct fog_profile *profile)
{
    enum { NETWORKS_A_DAY = 150, DOMAINS_A_DAY = 20 };
    double days = (double)FOG_MAX(profile->watched, MINUTES_A_DAY) / MINUTES_A_DAY;
    return profile->networks_met > NETWORKS_A_DAY * days || profile->domains_met > DOMAINS_A_DAY * days;
}

bool fog_profiles_are_alike(const struct fog_profile *a, const struct fog_profile *b)
{
    size_t n_a = fog_known_count(FOG_KNOWN(a->uses)), n_b = fog_known_count(FOG_KNOWN(b->uses)), shared = 0;
    for (size_t i = 0; i < n_a; i++) {
        shared += fog_known_find(FOG_KNOWN(b->uses), a->uses[i].key) != NULL;
    }
    return 5 * shared >= 3 * (n_a + n_b - shared);
}

static void make_old(struct fog_known *known, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        known[i].since = 0;
    }
}

static void graduate(struct fog_profile *profile)
{
    profile->is_learned = true;
    make_old(FOG_KNOWN(profile->uses));
    make_old(FOG_KNOWN(profile->neighbours));
    make_old(FOG_KNOWN(profile->domains));
    make_old(FOG_KNOWN(profile->networks));
    make_old(FOG_KNOWN(profile->hours));
    for (size_t i = 0; i < FOG_COUNT(profile->habits); i++) {
        profile->habits[i].since = 0;
    }
}

void fog_profile_pass_time(struct fog_profile *profile, uint32_t minute, uint32_t enough_minutes)
{
    uint32_t before = profile->now.minute;
    /* Reports come a little out of order, but another capture can begin at any time. */
    profile->now.minute = minute > before || before - minute > MINUTES_A_DAY ? minute : before;
    if (fog_profile_is_suspect(profile, FOG_CLIENT, minute)) {
        return;
    }
    profile->watched += before && minute > before ? FOG_MIN(minute - before, MINUTES_A_DAY) : 0;
    profile->reports += profile->reports < UINT32_MAX;
    if (!profile->is_learned && profile->watched >= enough_minutes && profile->reports >= LEAST_REPORTS) {
        graduate(profile);
    }
}

void fog_profile_conclude(struct fog_profile *profile)
{
    bool has_settled = profile->watched >= LEAST_MINUTES && profile->settled <= profile->watched / 2;
    if (profile->reports >= LEAST_REPORTS && (has_settled || profile->watched >= MINUTES_A_DAY)) {
        graduate(profile);
    }
}

void fog_profile_learn(struct fog_profile *profile, const struct fog_contact *contact)
{
    bool is_housekeeping = fog_use_is_housekeeping(contact->use);
    if (learn(FOG_KNOWN(profile->uses), contact->use, contact->minute) && !is_housekeeping) {
        profile->settled = profile->watched;
    }
    if (is_housekeeping) {
        return; /* Pools of time servers would crowd out its real peers. */
    }
    if (contact->use & FOG_USE_LOCAL) {
        uint32_t key = fog_known_neighbour(contact->peer, contact->side);
        bool is_new = learn(FOG_KNOWN(profile->neighbours), key, contact->minute);
        profile->neighbours_met += is_new && contact->side == FOG_CLIENT && !profile->is_learned;
        return;
    }
    profile->networks_met += learn(FOG_KNOWN(profile->networks), contact->peer, contact->minute);
    if (contact->domain) {
        profile->domains_met += learn(FOG_KNOWN(profile->domains), contact->domain, contact->minute);
    }
}

/* With a 'use' of 0, on any service. */
static void forget_habits(struct fog_profile *profile, uint32_t since, uint32_t use)
{
    for (struct fog_habit *habit = profile->habits; habit < profile->habits + FOG_COUNT(profile->habits); habit++) {
        if (habit->since >= since && (!use || habit->use == use)) {
            *habit = (struct fog_habit){0};
        }
    }
}

void fog_profile_forget(struct fog_profile *profile, const struct fog_contact *contact, uint32_t since)
{
    forget(FOG_KNOWN(profile->uses), since, UINT32_MAX, contact->use);
    forget(FOG_KNOWN(profile->neighbours), 1, UINT32_MAX, fog_known_neighbour(contact->peer, contact->side));
    forget(FOG_KNOWN(profile->networks), 1, UINT32_MAX, contact->peer);
    forget(FOG_KNOWN(profile->domains), since, UINT32_MAX, contact->domain);
    forget_habits(profile, since, contact->use);
}

void fog_profile_suspect(struct fog_profile *profile, unsigned side, uint32_t since, uint32_t until)
{
    struct fog_profile_now *now = &profile->now;
    since = FOG_MAX(since, 1);
    forget(FOG_KNOWN(profile->uses), since, FOG_USE_SERVED, side == FOG_SERVER ? FOG_USE_SERVED : 0);
    forget(FOG_KNOWN(profile->neighbours), since, 1, side);
    forget(FOG_KNOWN(profile->hours), since, 0, 0);
    now->hour_is_spoilt = true;
    if (side == FOG_CLIENT) {
        forget(FOG_KNOWN(profile->networks), since, 0, 0);
        forget(FOG_KNOWN(profile->domains), since, 0, 0);
        forget_habits(profile, since, 0);
        uint32_t counted_from = FOG_MAX(since, now->suspect_until[side]);
        profile->watched -= now->minute > counted_from ? FOG_MIN(now->minute - counted_from, profile->watched) : 0;
    }
    now->suspect_until[side] = FOG_MAX(now->suspect_until[side], until);
}
