/* Prints for a terminal what the table commands give as JSON. */
#pragma once

#include <jansson.h>

void fog_print_model(const json_t *model);
void fog_print_table(const json_t *table);
void fog_print_evaluation(const json_t *evaluation);
void fog_print_comparison(const json_t *comparison);
void fog_print_selection(const json_t *selection);
