/* What a false mark quiets: one kind of incident from the same attackers, on the same victim or service.  As JSON it is
 * {"kind", "proto", "attackers"?: [...], "victim"?, "port"?}.  What is left out can be anything. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "detect/incidents.h"
#include "traffic/anonymize/anonymizer.h"

struct fog_pattern {
    char kind[sizeof(struct fog_kind){0}.name];
    char protocol[16];
    char attackers[FOG_PEERS][FOG_ADDRESS_TEXT]; /* As text, since one can be a MAC address. */
    size_t n_attackers;
    char victim[FOG_ADDRESS_TEXT];
    int port; /* -1 for any. */
};

/* The narrowest that covers an EVE alert's incident.  The caller owns it. */
json_t *fog_pattern_of_alert(json_t *alert, struct fog_error *err);
/* Refuses one that names neither attackers nor a victim. */
bool fog_pattern_parse(json_t *json, struct fog_pattern *pattern, struct fog_error *err);
/* Only if it covers every attacker and victim, so that nobody hides behind it.  A pattern is made from a record, so it
 * names addresses as 'anonymizer', which may be NULL, shows them. */
bool fog_pattern_covers(const struct fog_pattern *pattern, const struct fog_incident *incident,
                        struct fog_anonymizer *anonymizer);
