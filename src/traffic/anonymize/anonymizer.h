/* Replaces addresses by Crypto-PAn (Xu, Fan, Ammar and Moon, 2002), which keeps subnets together, and MACs and names by
 * keyed tokens.  It is applied to what leaves the program, so detection and blocking go by the real ones.  Threads may
 * share one. */
#pragma once

#include <jansson.h>

#include "base/text.h"
#include "traffic/address.h"

enum { FOG_ANONYMIZER_KEY = 32 };

struct fog_token {
    char text[33];
};

struct fog_anonymizer;

/* With no 'key_path' the key is random.  A file of 32 bytes is the key, and a longer one is hashed. */
struct fog_anonymizer *fog_anonymizer_open(const char *key_path, struct fog_error *err);
void fog_anonymizer_free(struct fog_anonymizer *anonymizer);
/* Writes a random key to 'path', for its owner's eyes alone, unless the file exists. */
bool fog_anonymizer_make_key(const char *path, struct fog_error *err);

struct fog_address fog_anonymize_address(struct fog_anonymizer *anonymizer, const struct fog_address *address);
struct fog_mac fog_anonymize_mac(struct fog_anonymizer *anonymizer, const struct fog_mac *mac);
/* "name-" and twelve hexadecimal digits, whatever the case of its letters. */
struct fog_token fog_anonymize_name(struct fog_anonymizer *anonymizer, struct fog_span name);
/* For an id that could be guessed from the addresses behind it.  An incident's is enciphered, and keeps its form. */
struct fog_token fog_anonymize_id(struct fog_anonymizer *anonymizer, const char *id);

/* The way back, for the orders of a console that knows only the replacements.  Other texts are copied as they are. */
const char *fog_reveal_prefix(struct fog_anonymizer *anonymizer, const char *text, char real[FOG_PREFIX_TEXT]);
struct fog_token fog_reveal_id(struct fog_anonymizer *anonymizer, const char *id);

/* What to replace in a text, beside its addresses and MACs. */
enum fog_names {
    FOG_NAMES_QUOTED = 1 << 0, /* From the first double quote to the last. */
    FOG_NAMES_DOTTED = 1 << 1, /* Words such as example.com. */
};

/* These two also take NULL for 'anonymizer', and then change nothing. */
void fog_anonymize_text(struct fog_anonymizer *anonymizer, const char *text, unsigned names, struct fog_buffer *out);
/* Takes over an alert, a list of devices or the like, and returns its replacement.  Text in a member that record.c
 * does not know is taken to be a name, so a new member gives nothing away. */
json_t *fog_anonymize_record(struct fog_anonymizer *anonymizer, json_t *record);
/* Passes all further warnings, notes and errors through it, until it is freed. */
void fog_anonymize_messages(struct fog_anonymizer *anonymizer);
