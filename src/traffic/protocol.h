/* Names of protocols, as Suricata writes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FOG_PROTOCOL_TEXT = sizeof "255" };

/* By code, ending with NULL.  Code 0 is "other". */
extern const char *const fog_protocol_names[];

/* 'protocol' is that of a tuple. */
unsigned fog_protocol_code(uint32_t protocol);
/* The same, but ICMP is one protocol over either version of IP. */
unsigned fog_protocol_plain_code(uint32_t protocol);
/* Its name or, written to 'text', its number. */
const char *fog_protocol_text(uint32_t protocol, char text[FOG_PROTOCOL_TEXT]);
/* Takes a name in either case, or one of /etc/protocols. */
bool fog_protocol_parse(const char *name, uint32_t *protocol);
