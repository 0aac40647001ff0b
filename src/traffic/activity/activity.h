/* Adds flows up into the recent activity of subjects, and hands a judge one row for each window with enough evidence.
 *
 *   events    x  x x   x                  x x
 *   short     |--10 s--|                  |--10 s--|       opened by an event; a row as it closes
 *   long      |-------------------------------------- ...  minutes to hours; a row as each short one joins it
 *
 * A flood of a million flows is thus a handful of rows.  Memory is fixed: when a scope is full, the subjects with the
 * least to show go first, and a new one has to be seen twice. */
#pragma once

#include "traffic/activity/subject.h"
#include "traffic/flow/table.h"

enum { FOG_ACTIVITY_BUDGET = 22 << 20, FOG_ACTIVITY_BATCH = 128 };

struct fog_activity_row {
    const struct fog_scope *scope;
    const struct fog_subject *subject;
    enum fog_length length;
    struct fog_window window;
    struct fog_window story; /* The window that tells most of an attack here. */
    float story_packets;
    int64_t first, last;
    struct fog_tally tally; /* What an attack here would be made of, less what earlier flagged rows held. */
    struct fog_features features;
    bool is_early; /* The window is still open, so only a sure verdict should stand. */
    bool flagged;  /* The judge sets this for an attack. */
};

/* 'rows' are all of one scope, and valid during the call. */
typedef void fog_judge(void *context, struct fog_activity_row *rows, size_t count);

struct fog_activity;

struct fog_activity *fog_activity_new(size_t budget, fog_judge *judge, void *context);
void fog_activity_free(struct fog_activity *activity);

/* 'home' must outlast 'activity'. */
void fog_activity_set_home(struct fog_activity *activity, const struct fog_home *home);

/* What a flow table needs to feed 'activity'. */
struct fog_flow_reader fog_activity_reader(struct fog_activity *activity);
