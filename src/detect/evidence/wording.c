#include "detect/evidence/wording.h"

#include <math.h>
#include <stdio.h>

#include "base/phrase.h"
#include "detect/evidence/phrases.h"

static void add_number(struct fog_buffer *out, double number, int digits)
{
    double size = fabs(number);
    if (size < 1e15 && (size >= pow(10, digits) - 0.5 || size == floor(size))) {
        fog_buffer_printf(out, "%s%s", number < 0 ? "-" : "", fog_phrase_count(size).text);
    } else {
        fog_buffer_printf(out, "%.*g", digits, number);
    }
}

static void add_value(struct fog_buffer *out, struct fog_feature_value value, enum fog_unit unit,
                      const char *if_missing)
{
    double number = value.number;
    if (value.text || isnan(number)) {
        fog_buffer_add_text(out, value.text ? value.text : if_missing);
    } else if (unit == FOG_UNIT_SHARE) {
        bool rounds_to_an_end = (number > 0 && number < 0.005) || (number < 1 && number >= 0.995);
        fog_buffer_printf(out, "%.*f%%", rounds_to_an_end, 100 * number);
    } else if (unit == FOG_UNIT_SECONDS && number > 0 && number < 0.001) {
        fog_buffer_printf(out, "%.2g ms", 1000 * number);
    } else if (unit == FOG_UNIT_SECONDS || unit == FOG_UNIT_BYTES) {
        fog_buffer_add_text(out, (unit == FOG_UNIT_BYTES ? fog_phrase_bytes : fog_phrase_duration)(number).text);
    } else if (unit == FOG_UNIT_FLAG) {
        fog_buffer_add_text(out, number != 0 ? "yes" : "no");
    } else if (unit == FOG_UNIT_PORT) {
        fog_buffer_printf(out, "%.0f", number);
    } else {
        add_number(out, number, unit == FOG_UNIT_UNKNOWN ? 5 : 2);
    }
}

void fog_driver_text(const struct fog_named_driver *driver, const char *rows, float span, struct fog_buffer *out)
{
    const struct fog_feature_phrase *phrase = rows ? fog_feature_phrase(rows, driver->feature) : NULL;
    enum fog_unit unit = phrase ? phrase->unit : FOG_UNIT_UNKNOWN;
    fog_buffer_add_text(out, phrase ? phrase->words : driver->feature);
    if (unit == FOG_UNIT_TALLY && !isnan(span)) {
        fog_buffer_printf(out, " in %s", fog_phrase_duration(span).text);
    }
    fog_buffer_add_text(out, ": ");
    add_value(out, driver->value, unit, "unknown");
    fog_buffer_add_text(out, " (usually ");
    add_value(out, driver->usual, unit, "absent");
    fog_buffer_add_char(out, ')');
}

static double rounded(float number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

json_t *fog_feature_value_json(struct fog_feature_value value)
{
    float number = value.number;
    if (value.text || !isfinite(number)) {
        return value.text ? json_string(value.text) : json_null();
    }
    if (number == truncf(number) && fabsf(number) < 1e15F) {
        return json_integer((json_int_t)number);
    }
    double brief = rounded(number, 7);
    return json_real((float)brief == number ? brief : rounded(number, 9));
}

json_t *fog_driver_json(const struct fog_named_driver *driver)
{
    return json_pack("{ss so so sf}", "feature", driver->feature, "value", fog_feature_value_json(driver->value),
                     "usual", fog_feature_value_json(driver->usual), "contribution", rounded(driver->contribution, 4));
}
