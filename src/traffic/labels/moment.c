#include "traffic/labels/moment.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"

#define LEAST_SECONDS 1e8 /* In 1973.  A smaller number is some other thing, such as a spreadsheet's day number. */
#define MOST_SECONDS 7e9

static bool parse_offset(const char *text, long *seconds)
{
    text += strncasecmp(text, "UTC", 3) == 0 || strncasecmp(text, "GMT", 3) == 0 ? 3 : 0;
    if (*text && strchr("+-", *text) && isdigit((unsigned char)text[1]) && !text[2]) {
        *seconds = strtol(text, NULL, 10) * 3600;
        return true;
    }
    struct tm zone = {0};
    const char *rest = *text ? strptime(text, "%z", &zone) : text;
    *seconds = zone.tm_gmtoff;
    return rest && !*rest;
}

static bool is_named_zone(const char *text)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "/usr/share/zoneinfo/%s", text);
    return !strchr(text, '.') && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool fog_is_time_zone(const char *text)
{
    long offset;
    return *text && (parse_offset(text, &offset) || is_named_zone(text));
}

static time_t seconds_in_zone(struct tm parts, const char *zone)
{
    long offset;
    if (parse_offset(zone, &offset)) {
        return timegm(&parts) - offset;
    }
    char *before = getenv("TZ") ? fog_strdup(getenv("TZ")) : NULL;
    setenv("TZ", zone, true);
    parts.tm_isdst = -1;
    time_t seconds = mktime(&parts);
    before ? setenv("TZ", before, true) : unsetenv("TZ");
    free(before);
    return seconds;
}

/* Returns what follows the date, or NULL.  Day and month in doubt, as in 01/03/2026, are not among the forms. */
static const char *parse_date(const char *text, struct tm *parts)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"};
    for (size_t i = 0; i < FOG_COUNT(forms); i++) {
        *parts = (struct tm){0};
        const char *rest = strptime(text, forms[i], parts);
        struct tm real = *parts;
        timegm(&real); /* It turns 30 February into a day of March. */
        if (rest && real.tm_mday == parts->tm_mday && parts->tm_year >= 70 && parts->tm_year <= 290) {
            return rest;
        }
    }
    return NULL;
}

/* Returns what follows the time of day, if there is one, and sets the unit that it was given in. */
static const char *parse_time(const char *text, struct tm *parts, int64_t *fraction, int64_t *unit)
{
    static const struct {
        const char *form;
        int64_t unit;
    } forms[] = {{"%I:%M:%S %p", FOG_SECOND}, {"%I:%M %p", FOG_MINUTE}, {"%T", FOG_SECOND}, {"%R", FOG_MINUTE}};
    *unit = FOG_DAY;
    for (size_t i = 0; i < FOG_COUNT(forms); i++) {
        struct tm tried = *parts;
        const char *rest = strptime(text + (*text == 'T'), forms[i].form, &tried);
        if (rest && !(strchr(forms[i].form, 'p') && isalpha((unsigned char)*rest))) { /* Not "America/Lima". */
            *parts = tried;
            *unit = forms[i].unit;
            text = rest;
            break;
        }
    }
    if (*unit == FOG_SECOND && (*text == '.' || *text == ',')) {
        while (isdigit((unsigned char)*++text)) {
            *unit /= 10;
            *fraction += (*text - '0') * *unit;
        }
    }
    return text + strspn(text, " ");
}

bool fog_moment_parse(const char *text, const char *zone, struct fog_moment *moment, struct fog_error *err)
{
    char *end;
    double seconds = strtod(text, &end);
    if (!*end && seconds >= LEAST_SECONDS && seconds < MOST_SECONDS) {
        moment->first = llround(seconds * 1e6) * FOG_MICROSECOND;
        moment->last = moment->first + (strchr(text, '.') ? FOG_MICROSECOND : FOG_SECOND) - 1;
        return true;
    }
    struct tm parts;
    int64_t fraction = 0, unit;
    const char *rest = parse_date(text, &parts);
    if (!rest) {
        return fog_fail(
            err, "'%s' is not a time such as 2026-03-01 10:00:30, with the year first, or seconds since 1970", text);
    }
    rest = parse_time(rest, &parts, &fraction, &unit);
    if (*rest && !fog_is_time_zone(rest)) {
        return fog_fail(err, "'%s' in '%s' is neither a time of day nor a zone such as +02:00 or Europe/Prague", rest,
                        text);
    }
    moment->first = seconds_in_zone(parts, *rest ? rest : zone) * FOG_SECOND + fraction;
    moment->last = moment->first + FOG_MAX(unit, 1) - 1;
    return true;
}
