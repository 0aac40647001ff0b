/* The information elements of NetFlow v9 and IPFIX that matter here, and what a record of them means. */
#pragma once

#include "traffic/collect/exporters.h"

enum { FOG_VARIABLE_SIZE = UINT16_MAX };

/* The 'meaning' of a template's field; 0 for one that is of no use.  'enterprise' is 0 for IANA's. */
uint8_t fog_element_meaning(uint32_t enterprise, uint16_t id);

/* Consumes one record, and yields it or notes its options. */
void fog_elements_read(const struct fog_message *message, const struct fog_template *template, struct fog_cursor *in);
