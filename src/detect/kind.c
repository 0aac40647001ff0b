#include "detect/kind.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"

static const struct fog_kind kinds[] = {
    {"scan", 9000001, "Detection of a Network Scan", 2, .quiet_gap = 30 * FOG_MINUTE},
    {"flood", 9000002, "Attempted Denial of Service", 1, 5 * FOG_MINUTE, .is_load = true},
    {"slow-dos", 9000003, "Attempted Denial of Service", 1, 10 * FOG_MINUTE, .is_load = true},
    {"brute-force", 9000004, "Attempted User Privilege Gain", 1, 30 * FOG_MINUTE, .makes_load = true},
    {"tunnel", 9000005, "Potential Corporate Privacy Violation", 1, 30 * FOG_MINUTE, .one_per_attacker = true,
     .makes_load = true},
    {"arp-spoof", 9000006, "Misc Attack", 1, 30 * FOG_MINUTE, .one_per_attacker = true},
    {"beacon", 9000007, "Malware Command and Control Activity Detected", 1, FOG_DAY, .is_of_habit = true},
    {"anomaly", 9000008, "Potentially Bad Traffic", 2, 6 * FOG_HOUR, .is_of_habit = true, .is_vague = true},
};

const char *fog_built_in_kind(size_t index)
{
    return index < FOG_COUNT(kinds) ? kinds[index].name : NULL;
}

struct fog_kind fog_kind_named(const char *name)
{
    for (size_t i = 0; i < FOG_COUNT(kinds); i++) {
        if (strcmp(kinds[i].name, name) == 0) {
            return kinds[i];
        }
    }
    uint32_t id = 9100000 + fog_hash(name, strlen(name), 0) % 900000;
    struct fog_kind kind = {"", id, "Potentially Bad Traffic", 2, .quiet_gap = FOG_HOUR};
    size_t length = strnlen(name, sizeof kind.name - 1);
    while (length && (name[length] & 0xc0) == 0x80) { /* Not in the middle of a UTF-8 character. */
        length--;
    }
    memcpy(kind.name, name, length);
    return kind;
}
