/* The options that hide addresses and names. */
#pragma once

#include "cli/cli.h"
#include "traffic/anonymize/anonymizer.h"

struct cli_anonymizing {
    bool is_wanted;
    const char *key_path;
};

/* clang-format off */
#define CLI_ANONYMIZING_OPTIONS(anonymizing) \
    {"anonymize", 0, NULL, "replace addresses, MACs and names in the output", .flag = &(anonymizing).is_wanted}, \
    {"anonymize-key", 0, "FILE", "the same, with the key in this file", .text = &(anonymizing).key_path}
/* clang-format on */

/* Leaves '*anonymizer' NULL if none is wanted.  Free it after the last message. */
static inline bool cli_anonymizing_start(const struct cli_anonymizing *options, struct fog_anonymizer **anonymizer,
                                         struct fog_error *err)
{
    *anonymizer = NULL;
    if (!options->is_wanted && !options->key_path) {
        return true;
    }
    if ((*anonymizer = fog_anonymizer_open(options->key_path, err))) {
        fog_anonymize_messages(*anonymizer);
    }
    return *anonymizer;
}
