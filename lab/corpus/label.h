/* Labels activity rows from the knowledge of which packets were the attack. */
#pragma once

#include "corpus/trial.h"

/* The trial's kind or "benign"; or NULL for a row with too little of the attack in it to be fairly called either. */
const char *label_of(const struct trial *trial, const struct fog_activity_row *row);
