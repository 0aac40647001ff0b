/* Turns the analyst's marks into candidate models, and scores those beside the current ones.
 *
 * A mark is {"alert": the incident's latest EVE record, "label": its true kind, or "benign" if it was false}.  Give all
 * the marks there are, oldest first: a candidate is the current models as they were trained, with what these marks
 * teach in place of what earlier ones did.
 *
 * The report:
 *
 *   {"changed": whether the candidate differs from the current models,
 *    "models": [{"rows": "ports", "file": "ports.model", "digest", "changed"}],
 *    "marks": {"count": those used, "current": how many it gets right, "candidate": likewise,
 *              "each": [{"id", "host", "label", "current": its class, "candidate": its class}],
 *              "skipped": [{"id", "host", "reason"}]},
 *    "reference": {"name": "built-in" or the table's path, "rows": those scored, none of which it was fitted to,
 *                  "kinds": [{"kind": "benign" | "scan" | ..., "rows", "current": share right, "candidate"}]},
 *    "warnings": ["plain sentence on what the candidate loses", ...], "seconds"} */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct fog_retraining {
    const json_t *marks; /* An array. */
    /* The current models: an earlier candidate's folder, or else files, or else the built-in ones. */
    const char *current_folder;
    const char *const *models;
    size_t n_models;
    const char *reference; /* A labelled table for the user's own models; NULL for the built-in set. */
    const char *folder;    /* It is made, and gets the whole candidate as *.model files, for the command "install". */
};

/* Takes a few seconds at most, and may run on any thread.  Returns the report, which the caller owns, or NULL. */
json_t *fog_retrain(const struct fog_retraining *retraining, struct fog_error *err);
