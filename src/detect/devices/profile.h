/* What a device normally does: its services, peers, volumes and rhythms.  All that is learned carries its time, so that
 * what turns out to be part of an incident can be unlearned.
 *
 * Every member is a 32-bit word, and no value can do harm, so a baseline file holds a profile as it is. */
#pragma once

#include "detect/devices/contact.h"

/* In each array of them the most recently used comes first, and a key of 0 ends it. */
struct fog_known {
    uint32_t key;
    uint32_t since; /* The minute, or 0 if it is from the time of learning. */
};

/* A call that it makes again and again, to whichever outside address. */
struct fog_habit {
    uint32_t use;
    uint32_t sent, received; /* Payload bytes. */
    uint32_t period;         /* Seconds, or 0 if it has no steady one. */
    uint32_t count;
    uint32_t since, last; /* Minutes. */
};

/* What an hour's traffic with the outside comes to. */
enum fog_amount { FOG_SENT, FOG_SENT_AT_ONCE, FOG_RECEIVED, FOG_CONNECTIONS, FOG_N_VOLUMES };

struct fog_profile {
    uint32_t is_learned;
    uint32_t watched; /* Minutes, less those in incidents. */
    uint32_t settled; /* What 'watched' was when it last took up a new service. */
    uint32_t reports;
    uint32_t networks_met, domains_met; /* That were new at the time. */
    uint32_t neighbours_met;            /* That it called, in the time of learning. */
    struct fog_known uses[24], neighbours[16], domains[16], networks[32];
    struct fog_habit habits[10];
    struct fog_known hours[24]; /* Unlike one another.  A key has a byte for each volume. */

    struct fog_profile_now {                  /* Not stored. */
        uint32_t minute;                      /* Of the latest report. */
        uint32_t suspect_until[2];            /* As a client and as a server, it is in an incident until this minute. */
        uint32_t strange_use;                 /* Its latest new service that was an anomaly. */
        uint32_t strange_peer, strange_until; /* Of a bulk upload that goes on. */
        uint32_t hour, hour_is_spoilt;
        float next_weighing; /* The bytes sent at which the hour is next judged. */
        float volumes[FOG_N_VOLUMES];
    } now;
};

#define FOG_KNOWN(array) (array), FOG_COUNT(array)

const struct fog_known *fog_known_find(const struct fog_known *known, size_t count, uint32_t key);
size_t fog_known_count(const struct fog_known *known, size_t count);

/* Whether what was learned at 'since' counts as normal at 'minute'.  What came after the time of learning has to wait a
 * day, or an attacker's first step would excuse the second. */
static inline bool fog_is_old(uint32_t since, uint32_t minute)
{
    return !since || (minute > since && minute - since > FOG_DAY / FOG_MINUTE);
}

/* The key in 'neighbours', which also says who calls whom. */
static inline uint32_t fog_known_neighbour(uint32_t peer, unsigned side)
{
    return (peer & ~1U) | side;
}

/* Whether it has this kind of service, on whichever of that kind's ports. */
bool fog_profile_has_use(const struct fog_profile *profile, uint32_t use);
/* Whether the other end has long been one of its peers. */
bool fog_profile_is_familiar(const struct fog_profile *profile, const struct fog_contact *contact);
/* Whether it meets so many new hosts that one more means nothing, as a computer or a phone does. */
bool fog_profile_wanders(const struct fog_profile *profile);
/* Whether two devices use much the same services, as those of one make do. */
bool fog_profiles_are_alike(const struct fog_profile *a, const struct fog_profile *b);

static inline bool fog_profile_is_suspect(const struct fog_profile *profile, unsigned side, uint32_t minute)
{
    return minute < profile->now.suspect_until[side];
}

/* Counts a report.  The profile is learned once it has been watched for 'enough_minutes'. */
void fog_profile_pass_time(struct fog_profile *profile, uint32_t minute, uint32_t enough_minutes);
/* At the end of traffic that the user vouches for, less time is enough if nothing new has come up for long. */
void fog_profile_conclude(struct fog_profile *profile);

void fog_profile_learn(struct fog_profile *profile, const struct fog_contact *contact);
/* Unlearns the other end of 'contact', and its service and the habits on it if they date from 'since' or later. */
void fog_profile_forget(struct fog_profile *profile, const struct fog_contact *contact, uint32_t since);
/* Unlearns what it took up as 'side' from the minute 'since' on, and learns no more of that until 'until'. */
void fog_profile_suspect(struct fog_profile *profile, unsigned side, uint32_t since, uint32_t until);
