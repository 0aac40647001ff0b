/* The sections and keys of the configuration, and where each value goes. */
#pragma once

#include "sensor/config/config.h"

struct fog_key;

/* One value on its way to its place. */
struct fog_value {
    const char *text;
    const struct fog_key *key;
    void *place;
    const char *folder; /* That a relative path starts from. */
    struct fog_arena *arena;
    const struct fog_config *config; /* As far as it has been read. */
};

struct fog_value_type {
    bool (*store)(const struct fog_value *value, struct fog_error *err);
    size_t list_size; /* Of its place, if it can be given many times; else 0. */
};

struct fog_key {
    const char *name; /* NULL ends an array. */
    const struct fog_value_type *type;
    size_t offset;
    uint64_t least, most; /* Of a number; or, if not 0, of the ranges in a list. */
    const char *choices;  /* The names of an enum's values, in order, with commas between. */
    bool option_adds;     /* To the file's list, which it would otherwise replace. */
    /* Optional, and run only when the check is thorough. */
    bool (*check)(const char *text, struct fog_error *err);
};

struct fog_section {
    const char *name; /* NULL ends the array. */
    const struct fog_key *keys;
    /* For sections that come many times, each with a name, which is the first member of its item. */
    size_t items_offset, count_offset, item_size;
    bool (*check)(const void *item, struct fog_error *err); /* Likewise. */
};

extern const struct fog_section fog_config_sections[];
extern const struct fog_config fog_config_defaults;

extern const struct fog_value_type fog_text_type, fog_path_type, fog_words_type, fog_paths_type, fog_target_type,
    fog_number_type, fog_small_number_type, fog_flag_type, fog_choice_type, fog_duration_type, fog_interval_type,
    fog_date_type, fog_prefix_type, fog_prefixes_type, fog_subnets_type, fog_vlans_type;
