/* One pcap or pcapng file, recognised by its content and read in place, with its times as they were written. */
#pragma once

#include "base/input.h"
#include "traffic/capture/read.h"
#include "traffic/packet.h"

struct fog_capture_file;

/* Whether a file that starts with these bytes is meant to be a capture. */
bool fog_capture_recognise(struct fog_cursor head);

/* Takes 'input' over, even if it fails. */
struct fog_capture_file *fog_capture_open(struct fog_input *input, struct fog_error *err);
void fog_capture_close(struct fog_capture_file *file);

/* The frame's bytes are valid until the next call.  'patience' is as for fog_input_peek_within(). */
enum fog_read fog_capture_next(struct fog_capture_file *file, int patience, struct fog_link_frame *frame,
                               struct fog_error *err);

/* After FOG_READ_END: warns if the file was cut short. */
void fog_capture_warn_if_cut(const struct fog_capture_file *file);
