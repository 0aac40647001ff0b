/* What nets are trained to lower. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Turns a batch's outputs, in place, into the gradient of its weighted loss, and returns that loss. */
typedef double fog_loss(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows, size_t n_classes);
fog_loss fog_loss_cross_entropy;
fog_loss fog_loss_squared_hinge; /* Each class against the rest. */
fog_loss fog_loss_margin;        /* On the lengths of capsules. */

/* Turns each row of lengths into the probabilities under which they have the least expected margin loss. */
void fog_margin_probabilities(float *lengths, size_t n_rows, size_t n_classes);
