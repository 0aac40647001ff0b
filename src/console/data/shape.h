/* What sensors send is not trusted to have the right types.  It is cut to an example in shapes.json, so that one bad
 * message cannot break a page for all. */
#pragma once

#include <jansson.h>

/* A copy of the object 'value' with only the members that the example 'name' has, and only where their types agree.  A
 * list that is missing is empty.  The caller owns it. */
json_t *fog_shape(const json_t *value, const char *name);
