#include "base/clock.h"

#include <stdio.h>
#include <time.h>

int64_t fog_clock_steady(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * FOG_SECOND + now.tv_nsec;
}

const char *fog_time_text(int64_t time, char text[FOG_TIME_TEXT])
{
    time_t seconds = time / FOG_SECOND;
    struct tm parts;
    size_t used = strftime(text, FOG_TIME_TEXT, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(text + used, FOG_TIME_TEXT - used, ".%06d+0000", (int)(time % FOG_SECOND / FOG_MICROSECOND));
    return text;
}
