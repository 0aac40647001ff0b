/* The subjects of one scope: finds or admits them, closes their windows, and puts their rows before the judge. */
#pragma once

#include "traffic/activity/activity.h"
#include "traffic/activity/history.h"

/* What the tables of all scopes have in common. */
struct fog_subjects_shared {
    fog_judge *judge;
    void *context;
    int64_t now;
    int64_t next_due; /* No window closes before this. */
    struct fog_sightings sightings;
    struct fog_activity_row rows[FOG_ACTIVITY_BATCH];
};

struct fog_subjects {
    struct fog_pool pool;
    const struct fog_scope *scope;
    struct fog_subjects_shared *shared;
};

/* The subject that an event concerns. */
struct fog_visit {
    struct fog_subject_key key;
    uint32_t hash; /* Of the key. */
    uint8_t scope;
    bool creates;
};

void fog_subjects_init(struct fog_subjects *table, const struct fog_scope *scope, size_t budget,
                       struct fog_subjects_shared *shared);
/* Once the index has had time to come: fetches what fog_subjects_add() will need. */
void fog_subjects_prefetch(const struct fog_subjects *table, const struct fog_visit *visit);
void fog_subjects_add(struct fog_subjects *table, const struct fog_event *event, const struct fog_visit *visit);
/* Closes the windows that are due. */
void fog_subjects_review(struct fog_subjects *table);
/* Closes all windows, and forgets every subject. */
void fog_subjects_finish(struct fog_subjects *table);
