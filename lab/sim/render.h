/* Turns a scene's packets into Ethernet frames, and a scene into a pcap file. */
#pragma once

#include <stdio.h>

#include "sim/scene.h"

enum { LONGEST_FRAME = 1600 };

/* Builds the frame in 'bytes', with no more than 'snap' bytes of its payload.  Transport checksums are left 0. */
struct fog_link_frame render_frame(const struct scene *scene, const struct sim_packet *packet, size_t snap,
                                   uint8_t bytes[LONGEST_FRAME]);

/* Between a scene's seconds and the time of its frames. */
int64_t render_time(double seconds);
double render_seconds(int64_t time);

void render_pcap_header(FILE *to);
void render_pcap_frame(const struct fog_link_frame *frame, FILE *to);
void render_pcap(struct scene *scene, FILE *to);
