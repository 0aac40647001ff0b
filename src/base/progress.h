/* How far a long job has come.  Like warnings, this goes to a handler, and is dropped until one is set. */
#pragma once

#include <stddef.h>

void fog_on_progress(void (*handler)(const char *what, size_t done, size_t total));
/* Any thread may call this; the handler hears only from the first. */
void fog_progress(const char *what, size_t done, size_t total);
