#include "base/phrase.h"

#include <stdio.h>

#include "base/memory.h"

struct fog_phrase fog_phrase_count(double count)
{
    char digits[21];
    int length = snprintf(digits, sizeof digits, "%.0f", FOG_MIN(FOG_MAX(count, 0), 1e19));
    struct fog_phrase phrase = {0};
    char *next = phrase.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return phrase;
}

struct fog_phrase fog_phrase_duration(double seconds)
{
    static const struct {
        double below, seconds;
        const char *name;
    } units[] = {{0.9995, 1e-3, "ms"}, {120, 1, "s"}, {7200, 60, "min"}, {172800, 3600, "h"}, {0, 86400, "days"}};
    size_t unit = 0;
    while (unit + 1 < FOG_COUNT(units) && seconds >= units[unit].below) {
        unit++;
    }
    struct fog_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.0f %s", seconds / units[unit].seconds, units[unit].name);
    return phrase;
}

struct fog_phrase fog_phrase_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    while (unit + 1 < FOG_COUNT(units) && bytes >= 999.5) {
        bytes /= 1000;
        unit++;
    }
    struct fog_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s", unit && bytes < 9.95, bytes, units[unit]);
    return phrase;
}
