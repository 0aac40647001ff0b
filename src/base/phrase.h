/* Numbers as people read them.  The text lives in the returned value, so use it within the expression:
 * printf("%s", fog_phrase_count(1000).text). */
#pragma once

struct fog_phrase {
    char text[32];
};

struct fog_phrase fog_phrase_count(double count);      /* 1,000 */
struct fog_phrase fog_phrase_duration(double seconds); /* 40 ms, 2 s, 5 min, 3 h, 7 days */
struct fog_phrase fog_phrase_bytes(double bytes);      /* 512 B, 1.2 MB */
