/* The one trainer of nets: Adam, with a rate that falls along a cosine.  Training goes in rounds, as a rule one for
 * each epoch.  With a validation part it keeps the best round, and stops once that lies far behind.  An interrupt ends
 * the round at once, and makes it the last. */
#pragma once

#include "learn/method.h"
#include "learn/nets/loss.h"
#include "learn/nets/net.h"

struct fog_schedule {
    const char *name; /* For progress and reports. */
    fog_loss *loss;
    size_t epochs, batch;
    double rate;
    double l2;           /* Half of this times the squared weights is added to the mean loss. */
    double validation;   /* The share of rows held out. */
    double warm_up;      /* The share of the steps over which the rate first rises. */
    size_t least_rounds; /* So that a few long epochs still give a curve, and a choice. */
    size_t shard_rows;   /* A batch is shared among threads in pieces of this size, whatever their number. */
};

/* Gives the net its parameters.  'inputs' holds the rows as its first layer reads them. */
bool fog_net_train(struct fog_net *net, const struct fog_schedule *schedule, const float *inputs,
                   const struct fog_rows *rows, const struct fog_fitting *fitting);
