/* Copies for another core to read.  An ordinary store must first win its cache line back from the core that read it
 * last, which can take longer than all the work that led to it.  These go straight to memory. */
#pragma once

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/memory.h"

/* 'to' starts a cache line, and has room for whole ones. */
static inline void fog_stream_copy(void *to, const void *from, size_t size)
{
#ifdef __SSE2__
#pragma GCC unroll 16
    for (size_t at = 0; at < FOG_CACHE_LINES(size); at += sizeof(__m128i)) {
        __m128i part = _mm_setzero_si128();
        if (at < size) {
            memcpy(&part, (const char *)from + at, FOG_MIN(size - at, sizeof part));
        }
        _mm_stream_si128((__m128i *)((char *)to + at), part);
    }
#else
    memcpy(to, from, size);
#endif
}

/* A lock alone does not make such copies visible.  Call this before it. */
static inline void fog_stream_flush(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}
