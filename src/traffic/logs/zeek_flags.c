#include "traffic/logs/zeek_flags.h"

#include <ctype.h>

#include "traffic/flow/outcome.h"

enum { OPENED = FOG_SYN | FOG_ACK };

void fog_flags_of_history(struct fog_span history, uint8_t flags[2])
{
    static const uint8_t of_letter[UINT8_MAX + 1] = {
        ['s'] = FOG_SYN, ['h'] = OPENED,  ['a'] = FOG_ACK,           ['d'] = FOG_PSH | FOG_ACK,
        ['f'] = FOG_FIN, ['r'] = FOG_RST, ['i'] = FOG_FIN | FOG_RST, ['q'] = FOG_SYN | FOG_FIN,
    };
    for (size_t i = 0; i < history.size; i++) {
        unsigned char letter = history.bytes[i];
        flags[islower(letter) ? FOG_SERVER : FOG_CLIENT] |= of_letter[tolower(letter)];
    }
}

bool fog_flags_of_state(const char *name, uint8_t flags[2])
{
    static const uint8_t of_state[][2] = {
        [FOG_STATE_OTH] = {FOG_ACK, FOG_ACK},
        [FOG_STATE_S0] = {FOG_SYN, 0},
        [FOG_STATE_S1] = {OPENED, OPENED},
        [FOG_STATE_S2] = {OPENED | FOG_FIN, OPENED},
        [FOG_STATE_S3] = {OPENED, OPENED | FOG_FIN},
        [FOG_STATE_SF] = {OPENED | FOG_FIN, OPENED | FOG_FIN},
        [FOG_STATE_SH] = {OPENED | FOG_FIN, FOG_ACK},
        [FOG_STATE_SHR] = {FOG_ACK, OPENED | FOG_FIN},
        [FOG_STATE_REJ] = {FOG_SYN, FOG_RST},
        [FOG_STATE_RSTO] = {OPENED | FOG_RST, OPENED},
        [FOG_STATE_RSTOS0] = {FOG_SYN | FOG_RST, 0},
        [FOG_STATE_RSTR] = {OPENED, OPENED | FOG_RST},
        [FOG_STATE_RSTRH] = {FOG_ACK, FOG_RST},
    };
    for (size_t state = 0; fog_conn_state_names[state]; state++) {
        if (strcmp(fog_conn_state_names[state], name) == 0) {
            memcpy(flags, of_state[state], sizeof of_state[state]);
            return true;
        }
    }
    return false;
}
