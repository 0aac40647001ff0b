#include "console/data/shape.h"

#include <pthread.h>
#include <stdbool.h>

#include "base/embedded.h"

extern const struct fog_embedded_file fog_console_shapes[];

static json_t *examples;

static void read_examples(void)
{
    examples = json_loads(fog_console_shapes->start, 0, NULL);
}

static json_t *cut_to(const json_t *value, json_t *example)
{
    if (json_is_array(example)) {
        json_t *items = json_array();
        for (size_t i = 0; i < json_array_size(value); i++) {
            json_array_append_new(items, cut_to(json_array_get(value, i), json_array_get(example, 0)));
        }
        return items;
    }
    if (json_is_object(example) && json_is_object(value)) {
        json_t *members = json_object();
        for (void *at = json_object_iter(example); at; at = json_object_iter_next(example, at)) {
            const char *name = json_object_iter_key(at);
            json_object_set_new_nocheck(members, name,
                                        cut_to(json_object_get(value, name), json_object_iter_value(at)));
        }
        return members;
    }
    bool agrees = json_is_number(example)    ? json_is_number(value)
                  : json_is_boolean(example) ? json_is_boolean(value)
                                             : json_is_string(example) && json_is_string(value);
    return agrees ? json_incref((json_t *)value) : NULL;
}

json_t *fog_shape(const json_t *value, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_examples);
    return cut_to(value, json_object_get(examples, name));
}
