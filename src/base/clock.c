#include "base/clock.h"

#include <string.h>
#include <time.h>

#include "base/digits.h"
#include "base/text.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * FOG_SECOND + now.tv_nsec;
}

int64_t fog_clock_steady(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t fog_clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t fog_clock_live(void)
{
    static int64_t at_boot;
    if (!at_boot) {
        at_boot = fog_clock_wall() - fog_clock_steady();
    }
    return at_boot + fog_clock_steady();
}

bool fog_duration_parse(const char *text, int64_t *out)
{
    static const struct {
        const char *names;
        int64_t length;
    } units[] = {{"s,sec,second,seconds", FOG_SECOND},
                 {"m,min,minute,minutes", FOG_MINUTE},
                 {"h,hour,hours", FOG_HOUR},
                 {"d,day,days", FOG_DAY}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit != text && i < FOG_COUNT(units); i++) {
        if (!*unit || fog_text_listed(units[i].names, unit)) {
            double length = number * (double)units[i].length;
            *out = length > 0 && length <= FOG_YEAR ? (int64_t)length : 0;
            return *out > 0;
        }
    }
    return false;
}

const char *fog_time_text(int64_t time, char text[FOG_TIME_TEXT])
{
    time_t seconds = time / FOG_SECOND;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    memcpy(text, "YYYY-MM-DDThh:mm:ss.uuuuuu+0000", FOG_TIME_TEXT);
    fog_digits_padded(text, parts.tm_year + 1900, 4);
    const int pairs[] = {parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec};
    for (int i = 0; i < 5; i++) {
        fog_digits_padded(text + 5 + 3 * i, pairs[i], 2);
    }
    fog_digits_padded(text + 20, time % FOG_SECOND / FOG_MICROSECOND, 6);
    return text;
}

bool fog_time_parse(const char *text, int64_t *time)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    rest = rest && (*rest == 'T' || *rest == ' ') ? strptime(rest + 1, "%T", &parts) : NULL;
    int64_t fraction = 0;
    if (rest && *rest == '.') {
        for (int64_t unit = FOG_SECOND / 10; *++rest >= '0' && *rest <= '9'; unit /= 10) {
            fraction += (*rest - '0') * unit;
        }
    }
    rest = rest && *rest ? strptime(rest, "%z", &zone) : rest;
    int month = parts.tm_mon;
    int64_t seconds = timegm(&parts) - zone.tm_gmtoff;
    if (!rest || *rest || parts.tm_mon != month || seconds < 0 || parts.tm_year > 2190 - 1900) {
        return false;
    }
    *time = seconds * FOG_SECOND + fraction;
    return true;
}
