/* A simulated city: fleets of devices that follow their routines for days, with no attack.  It measures false
 * incidents, and no model is trained on it.  Clouds move and fail, firmware is updated, addresses change, and people
 * log in. */
#pragma once

#include <stdio.h>

#include "sim/protocols.h"

#define HOUR 3600.0
#define DAY 86400.0

struct city_plan {
    uint64_t seed, devices;
    double first_day, days; /* What comes before the first day happens, but is not written. */
};

/* Writes a pcap file.  Payloads are cut short, and bulk comes in frames of up to 60 kB, as with offloading. */
void city_write(const struct city_plan *plan, FILE *to);

/* A service somewhere on the internet. */
struct cloud {
    char name[40]; /* Empty if its address is built into the devices. */
    uint64_t seed;
    int port, n_addresses;
    double moves_every;
    double down_from, down_until;
};

struct city;
struct resident;
struct routine;

/* What all devices of one make do, again and again. */
struct practice {
    void (*play)(struct city *city, struct resident *resident, struct routine *routine);
    struct cloud cloud;
    struct host server; /* For those that stay in the city. */
    double period, jitter;
    bool at_random; /* People set it off, more by day than by night. */
    double from;    /* When a new firmware brings it. */
    double size[2], size_spread;
};

struct routine {
    const struct practice *practice;
    double time; /* Of its next turn. */
    struct talk talk;
    bool is_open;
};

enum { MOST_PRACTICES = 10 };

struct make {
    struct practice practices[MOST_PRACTICES];
    size_t count;
};

struct resident {
    struct host host; /* As the sensor sees it. */
    struct fog_mac own_mac;
    uint32_t number;
    struct routine routines[MOST_PRACTICES];
    size_t n_routines;
};

struct city {
    struct scene scene;
    struct host resolver, broker, master, monitor;
    double cut_off_from, cut_off_until; /* From the internet. */
    struct resident *residents;
    size_t n_residents;
    uint32_t next_address;
};

/* Draws what a fleet of that size does, within 'days'. */
void city_draw_make(struct city *city, struct make *make, size_t fleet_size, double days);
void city_draw_laptop(struct city *city, struct make *make);
