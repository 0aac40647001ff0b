#include "respond/suppression.h"

#include "base/text.h"

static bool holds_all(const struct fog_prefix *source, const struct fog_peers *attackers)
{
    for (size_t i = 0; i < attackers->count; i++) {
        if (!fog_prefix_holds(source, &attackers->address[i])) {
            return false;
        }
    }
    return !attackers->worn || !source->bits; /* Those that the list could not hold may be anywhere. */
}

bool fog_suppression_covers(const struct fog_suppression *suppression, const struct fog_incident *incident, int64_t now)
{
    return (!suppression->until || now < suppression->until) &&
           (!suppression->kind ||
            fog_text_same_name(fog_span_of(suppression->kind), fog_span_of(incident->kind.name))) &&
           holds_all(&suppression->source, &incident->attackers.busiest);
}
