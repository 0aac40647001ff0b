/* What a collector remembers of its exporters, in fixed memory: the longest unused goes first.
 *
 * Exporters on one host differ by their ports, yet some send each datagram from a new one.  So everything is kept
 * under its port and also under port 0, which is where a search looks second. */
#pragma once

#include "traffic/collect/message.h"

enum { FOG_MOST_FIELDS = 240 };

struct fog_template {
    uint32_t least_size; /* Of a record; 0 for a template that is of no use. */
    uint16_t n_fields;
    bool is_of_options;
    struct fog_template_field {
        uint16_t size;
        uint8_t meaning; /* As fog_element_meaning() gives it. */
    } fields[FOG_MOST_FIELDS];
};

enum fog_setting {
    FOG_SETTING_CLOCK_OFFSET,
    FOG_SETTING_BOOT_TIME,
    FOG_SETTING_RATE,           /* Of sampling, for records that name no sampler. */
    FOG_SETTING_SAMPLER_RATE,   /* By its id. */
    FOG_SETTING_INTERFACE_RATE, /* Likewise. */
};

void fog_exporters_init(struct fog_export_decoder *decoder);

void fog_template_keep(const struct fog_message *message, uint16_t id, const struct fog_template *template);
/* NULL if there is none. */
const struct fog_template *fog_template_find(const struct fog_message *message, uint16_t id);

void fog_setting_keep(const struct fog_message *message, enum fog_setting setting, uint32_t id, int64_t value);
/* 0 if there is none. */
int64_t fog_setting_find(const struct fog_message *message, enum fog_setting setting, uint32_t id);
