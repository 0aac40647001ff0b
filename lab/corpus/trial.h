/* A trial is a stretch of decoded traffic with at most one attack in it, and the knowledge of which packets those are.
 * It comes from a scene or a capture, and is then varied in ways that must not change the verdict. */
#pragma once

#include "sim/scenarios.h"
#include "traffic/activity/activity.h"

/* One line of a MANIFEST.tsv. */
struct capture {
    char *path, *kind, *attackers, *victims, *source;
};

/* How the detector gets to see a trial. */
enum view { AS_PACKETS, AS_EXPORT, AS_LOG, AS_SAMPLES };

struct trial {
    const char *name, *source, *kind;
    size_t variant; /* The number of the scene, or of the variation of a capture; 0 is the capture as it is. */
    struct fog_random random;
    bool distributed, needs_answers, needs_content; /* As in struct scene. */
    bool attacker_hidden;                           /* Only the victim's side of the attack is left. */
    struct trial_packet {
        struct fog_packet packet;
        uint32_t order;
        uint8_t part; /* enum part */
    } * packets;
    size_t count, capacity;

    enum view view;
    struct trial_record {
        struct fog_record record;
        int64_t arrival; /* 0 in a file. */
    } * records;         /* For the other views.  The packets stay, to label by. */
    size_t n_records, record_capacity;
};

/* Appends the captures that may train a model: those with use=train and counted=yes, but no beacons.
 * If 'sources' is not NULL, it lists the only ones wanted. */
bool manifest_read(const char *path, const char *sources, struct capture **captures, size_t *count,
                   struct fog_error *err);
void capture_free(struct capture *capture);

void trial_from_scene(struct trial *trial, uint64_t seed, size_t number);
bool trial_from_capture(struct trial *trial, const struct capture *capture, struct fog_error *err);
void trial_copy(struct trial *trial, const struct trial *original);
void trial_free(struct trial *trial);

void trial_add(struct trial *trial, const struct fog_packet *packet, enum part part);
/* Adds the scene's packets, starting at 'start' if that is not 0. */
void trial_add_scene(struct trial *trial, struct scene *scene, int64_t start);
void trial_sort(struct trial *trial);
/* The first packet that the attacker sent, or NULL. */
const struct fog_packet *trial_first_attack(const struct trial *trial);

/* Gives the attacker's address ordinary traffic too, as an infected device has. */
void trial_mix(struct trial *trial);
/* Changes the speed.  Scenes draw their own. */
void trial_retime(struct trial *trial);
/* Spoils the capture as captures are spoilt: cut short, one direction only, headers only, lossy, or mirrored. */
void trial_spoil(struct trial *trial);

/* Ten times slower, beside heavy benign traffic of both parties, over IPv6, or shared among twenty sources. */
enum stress { STRESS_NONE, STRESS_SLOW, STRESS_BUSY, STRESS_IPV6, STRESS_SPREAD };
extern const char *const stress_names[]; /* Ends with NULL. */
/* Returns false, and changes nothing, for a trial that cannot be put under it. */
bool trial_stress(struct trial *trial, enum stress stress);

/* Changes the view from packets to the records of an exporter or a log, with settings drawn at random. */
void trial_export(struct trial *trial);

/* A flow table or a detector. */
struct player {
    void *to;
    void (*packets)(void *to, const struct fog_packet *packets, size_t count);
    void (*records)(void *to, const struct fog_record *records, size_t count);
    void (*slices)(void *to, const struct fog_record *slices, size_t count);
    void (*advance)(void *to, int64_t now);
};

void trial_play(const struct trial *trial, const struct player *player);
/* These play it through the product's own flow table, and its activity. */
void trial_make_flows(const struct trial *trial, const struct fog_flow_reader *reader);
void trial_make_rows(const struct trial *trial, fog_judge *judge, void *context);

static inline bool trial_happens(struct trial *trial, double probability)
{
    return fog_random_unit(&trial->random) < probability;
}

static inline bool trial_is(const struct trial *trial, const char *kind)
{
    return strcmp(trial->kind, kind) == 0;
}
