/* A shared library that is loaded on first use, so that commands which do not need it pay nothing for it.
 *
 *   #include <pcap.h>
 *   #define PCAP_FUNCTIONS(F) F(pcap_create) F(pcap_close)
 *   FOG_LAZY_LIBRARY(pcap, "libpcap.so.0.8", PCAP_FUNCTIONS)
 *
 * defines load_pcap(err), which any thread may call any number of times, and after it pcap.pcap_create(...). */
#pragma once

#include "base/error.h"

#define FOG_LAZY_POINTER(function) __typeof__(function) *(function);
#define FOG_LAZY_NAME(function) #function,

#define FOG_LAZY_LIBRARY(name, file, FUNCTIONS)                                                                        \
    static struct {                                                                                                    \
        FUNCTIONS(FOG_LAZY_POINTER)                                                                                    \
    }(name);                                                                                                           \
    static bool load_##name(struct fog_error *err)                                                                     \
    {                                                                                                                  \
        static const char *const names[] = {FUNCTIONS(FOG_LAZY_NAME) NULL};                                            \
        static bool is_loaded;                                                                                         \
        return fog_library_load(file, names, &(name), &is_loaded, err);                                                \
    }

/* Fills 'pointers' with one function for each of 'names', which end with NULL. */
bool fog_library_load(const char *file, const char *const *names, void *pointers, bool *is_loaded,
                      struct fog_error *err);
