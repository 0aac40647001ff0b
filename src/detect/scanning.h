/* Runs a detector over files. */
#pragma once

#include "detect/detector.h"
#include "traffic/inputs.h"

/* Adds all of 'inputs', or what comes before a fault in them, and finishes the detector either way. */
bool fog_detector_scan(struct fog_detector *detector, struct fog_inputs *inputs, struct fog_error *err);
