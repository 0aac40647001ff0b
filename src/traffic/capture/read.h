/* How an attempt to read a frame ends. */
#pragma once

enum fog_read {
    FOG_READ_FRAME,
    FOG_READ_END,
    FOG_READ_FAILED, /* The error says why. */
    FOG_READ_LATER,  /* A pipe has no whole frame yet, and the caller's patience ran out.  Nothing is lost. */
};
