/* The captures that the traffic benchmark times. */
#pragma once

#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"

#define WORKLOAD_START (1772359200 * FOG_SECOND) /* 2026-03-01 10:00 UTC */

/* Appends one Ethernet frame to a pcap file. */
void workload_write(FILE *pcap, int64_t time, const uint8_t *bytes, uint32_t captured, uint32_t on_wire);

void workload_flood(FILE *pcap);
/* shapes.c has the names. */
bool workload_shape(FILE *pcap, const char *name, uint64_t packets, struct fog_error *err);
/* 'traffic' is the folder of the public captures and their MANIFEST.tsv. */
bool workload_city(FILE *pcap, const char *traffic, const char *truth_path, struct fog_error *err);
