/* Reads what a command gives as JSON, by paths such as "binary.auc". */
#pragma once

#include <jansson.h>
#include <math.h>
#include <string.h>

/* NULL if there is none. */
static inline json_t *member_at(const json_t *object, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        object = json_object_getn(object, path, (size_t)(dot - path));
    }
    return json_object_get(object, path);
}

/* NaN if there is none. */
static inline double number_at(const json_t *object, const char *path)
{
    const json_t *member = member_at(object, path);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

/* Empty if there is none. */
static inline const char *text_at(const json_t *object, const char *path)
{
    const char *text = json_string_value(member_at(object, path));
    return text ? text : "";
}
