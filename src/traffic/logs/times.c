#include "traffic/logs/times.h"

#include <ctype.h>

#include "base/clock.h"

enum { MINUTES = sizeof "2026-03-01T10:" - 1, SECONDS = MINUTES + 3 };

/* Leaves the start of the minute in 'text', and returns the time since then.  An unusual form is left as it is. */
static int64_t take_seconds(char *text)
{
    char *digit = text + SECONDS;
    if (text[MINUTES - 1] != ':' || digit[-1] != ':' || !isdigit((unsigned char)digit[0]) || digit[0] > '5' ||
        !isdigit((unsigned char)digit[1])) {
        return 0;
    }
    int64_t time = ((digit[0] - '0') * 10 + digit[1] - '0') * FOG_SECOND;
    digit[0] = digit[1] = '0';
    if (digit[2] == '.') {
        digit += 3;
        for (int64_t unit = FOG_SECOND / 10; isdigit((unsigned char)*digit); unit /= 10) {
            time += (*digit - '0') * unit;
            *digit++ = '0';
        }
    }
    return time;
}

bool fog_log_time_parse(struct fog_known_minutes *known, struct fog_span value, int64_t *time)
{
    struct fog_known_minute own = {0};
    if (!value.size || value.size >= sizeof own.text || !*value.bytes) {
        return false;
    }
    memcpy(own.text, value.bytes, value.size);
    int64_t since = take_seconds(own.text);
    size_t place = (size_t)(own.text[MINUTES] * 10 + own.text[MINUTES + 1]) % FOG_COUNT(known->items);
    struct fog_known_minute *minute = &known->items[place];
    if (memcmp(minute->text, own.text, sizeof own.text) != 0) {
        if (!fog_time_parse(own.text, &own.time)) {
            return false;
        }
        *minute = own;
    }
    *time = minute->time + since;
    return true;
}
