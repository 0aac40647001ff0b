#include "traffic/export/times.h"

#include <string.h>

#include "base/clock.h"
#include "base/digits.h"

enum { KNOWN_MINUTES = 64, SECONDS = sizeof "2026-03-01T10:00:" - 1, FRACTION = SECONDS + 3 };

char *fog_export_time(char *to, int64_t time)
{
    static _Thread_local struct minute {
        int64_t number;
        char text[FOG_TIME_TEXT];
    } known[KNOWN_MINUTES];
    int64_t number = time / FOG_MINUTE;
    struct minute *minute = &known[(uint64_t)number % KNOWN_MINUTES];
    if (minute->number != number || !*minute->text) {
        minute->number = number;
        fog_time_text(time, minute->text);
    }
    memcpy(to, minute->text, FOG_TIME_TEXT - 1);
    fog_digits_padded(to + SECONDS, time % FOG_MINUTE / FOG_SECOND, 2);
    fog_digits_padded(to + FRACTION, time % FOG_SECOND / FOG_MICROSECOND, 6);
    return to + FOG_TIME_TEXT - 1;
}
