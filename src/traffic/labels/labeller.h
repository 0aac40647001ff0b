/* Gives flow rows and activity rows their classes: from a short file of rules, or from a labelled flow log. */
#pragma once

#include "base/error.h"
#include "traffic/activity/activity.h"

struct fog_labeller;

/* Tells the two sorts of file apart by content.  It labels either activity rows or flows. */
struct fog_labeller *fog_labeller_open(const char *path, bool of_activity, struct fog_error *err);
void fog_labeller_free(struct fog_labeller *labeller);

/* These return clean text, or NULL for a row whose class is unknown, which should be left out. */
const char *fog_label_flow(struct fog_labeller *labeller, const struct fog_flow *flow);
const char *fog_label_activity(struct fog_labeller *labeller, const struct fog_activity_row *row);

/* After the last row: notes how many rows each class got, and warns of what matched nothing. */
void fog_labeller_report(const struct fog_labeller *labeller);
