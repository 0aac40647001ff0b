/* The one trainer of nets: Adam, with a rate that falls along a cosine.  With a validation part it keeps the best
 * epoch, and stops once that lies far behind. */
#pragma once

#include "learn/method.h"
#include "learn/nets/net.h"

/* Turns a batch's outputs, in place, into the gradient of its weighted loss, and returns that loss. */
typedef double fog_loss(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows, size_t n_classes);
fog_loss fog_loss_cross_entropy;
fog_loss fog_loss_squared_hinge; /* Each class against the rest. */

struct fog_schedule {
    fog_loss *loss;
    size_t epochs, batch;
    double rate;
    double l2;         /* Half of this times the squared weights is added to the mean loss. */
    double validation; /* The share of rows held out. */
};

/* Gives the net its parameters.  'inputs' holds the rows as its first layer reads them. */
void fog_net_train(struct fog_net *net, const struct fog_schedule *schedule, const float *inputs,
                   const struct fog_rows *rows, const struct fog_fitting *fitting);
