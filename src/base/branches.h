/* For code that runs for each packet.  Traffic from many hosts is a random mix, so a branch on a packet's direction or
 * kind is mispredicted every other time, which costs as much as fifty instructions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* On a function that is seldom called: keeps it out of its caller, which is then small enough to inline. */
#define FOG_RARE __attribute__((cold, noinline))

/* As ?: but never with a branch. */
static inline uint32_t fog_choose(bool condition, uint32_t if_so, uint32_t if_not)
{
    return if_not ^ ((if_so ^ if_not) & -(uint32_t)condition);
}
