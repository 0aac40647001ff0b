/* Community ID, version 1: the name that Zeek, Suricata and Wireshark all give to a flow, so that logs can be joined.
 * https://github.com/corelight/community-id-spec */
#pragma once

#include "traffic/packet.h"

enum { FOG_COMMUNITY_ID_TEXT = sizeof "1:LQU9qZlK+B5F3KDmev6m5PMibrg=" };

/* Returns 'text', which is empty for ARP: only IP has one. */
const char *fog_community_id(const struct fog_tuple *tuple, uint16_t seed, char text[FOG_COMMUNITY_ID_TEXT]);
