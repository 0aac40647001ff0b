/* What the fuzz targets share.  Each file in targets/ is a libFuzzer program of its own. */
#pragma once

#include <stdlib.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/memory.h"
#include "traffic/source.h"

#define START (1772359200 * FOG_SECOND)

enum { SMALL_BUDGET = 256 << 10 /* For a detector whose tables soon fill. */ };

struct fog_detector;

/* Each target defines this. */
void fuzz(struct fog_cursor input);

/* A promise of the code under test, which no input may break. */
#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *condition, const char *file, int line);

/* Takes the next of the pieces that "-8<-" parts, such as a datagram.  It is a copy that lasts until the next call, so
 * that ASan sees a read past its end. */
bool next_piece(struct fog_cursor *input, struct fog_cursor *piece);
/* The bytes as a string, or as a file.  Either lasts until the next call, or for a file the next with that 'number'. */
const char *as_text(struct fog_cursor bytes);
const char *as_file(struct fog_cursor bytes, unsigned number);
/* The path of a file in a folder that goes at exit.  It lasts until the next call. */
const char *in_scratch(const char *name);
/* A copy of a stored file, with the checksum that it needs to be read any further. */
struct fog_buffer with_checksum(struct fog_cursor file);

/* A piece is a link type in two bytes, a count of bytes that were not captured in one, and a frame. */
struct fog_link_frame frame_of(struct fog_cursor piece, int64_t time);

/* Checks what every source promises of its packets and records, and drops them. */
extern const struct fog_traffic_sink checking_sink;
/* Checks that the devices can be described, and saved as a baseline that loads. */
void check_devices(const struct fog_detector *detector);
