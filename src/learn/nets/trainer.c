#include "learn/nets/trainer.h"

#include "base/progress.h"
#include "learn/stage.h"
#include "table/split.h"

enum {
    SHARD_ROWS = 128,      /* A batch is shared among threads in pieces of this size, whatever their number. */
    LEAST_STEPS = 50,      /* In an epoch.  A small table is gone through more than once. */
    LEAST_VALIDATION = 100 /* Fewer rows say too little to be worth holding out. */
};

struct shard {
    struct fog_arena scratch;
    float *gradient;
    double loss;
};

struct trainer {
    struct fog_net *net;
    const struct fog_schedule *schedule;
    const float *inputs;
    const struct fog_rows *rows;
    struct shard *shards;
    float *first_moments, *second_moments;
};

double fog_loss_cross_entropy(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows,
                              size_t n_classes)
{
    double loss = 0;
    fog_softmax(outputs, n_rows, n_classes);
    for (size_t row = 0; row < n_rows; row++, outputs += n_classes) {
        loss -= weights[row] * fog_log(outputs[labels[row]]);
        outputs[labels[row]] -= 1;
        for (size_t k = 0; k < n_classes; k++) { /* Specks would become subnormal floats, which are slow. */
            outputs[k] = fabsf(outputs[k]) < 1e-9F ? 0 : outputs[k] * weights[row];
        }
    }
    return loss;
}

double fog_loss_squared_hinge(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows,
                              size_t n_classes)
{
    double loss = 0;
    for (size_t row = 0; row < n_rows; row++, outputs += n_classes) {
        for (size_t k = 0; k < n_classes; k++) {
            float sign = k == labels[row] ? 1 : -1, shortfall = FOG_MAX(1 - sign * outputs[k], 0);
            loss += weights[row] * shortfall * shortfall;
            outputs[k] = -2 * sign * shortfall * weights[row];
        }
    }
    return loss;
}

static void run_shard(const struct trainer *trainer, struct shard *shard, const uint32_t *order, size_t count,
                      bool learn)
{
    const struct fog_net *net = trainer->net;
    size_t width = net->layers[0].n_in;
    fog_arena_rewind(&shard->scratch, (struct fog_arena){0});
    float *inputs = fog_arena_take(&shard->scratch, count * width, sizeof *inputs), weights[SHARD_ROWS];
    uint8_t labels[SHARD_ROWS];
    for (size_t i = 0; i < count; i++) {
        memcpy(inputs + i * width, trainer->inputs + order[i] * width, width * sizeof *inputs);
        labels[i] = trainer->rows->labels[order[i]];
        weights[i] = trainer->rows->weights[order[i]];
    }
    const struct fog_layer_run *runs = fog_net_forward(net, inputs, count, learn, &shard->scratch),
                               *last = runs + net->n_layers - 1;
    shard->loss = trainer->schedule->loss(last->out, labels, weights, count, last->layer->n_out);
    if (learn) {
        fog_net_backward(net, runs, last->out, &shard->scratch, shard->gradient);
    }
}

FOG_VECTORISED static void add_scaled(float *restrict sum, const float *restrict more, float times, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sum[i] += times * more[i];
    }
}

/* Returns the summed loss of up to one batch.  To 'learn' is to leave its gradient in the first shard. */
static double run_batch(const struct trainer *trainer, const uint32_t *order, size_t count, bool learn)
{
    size_t n_shards = (count + SHARD_ROWS - 1) / SHARD_ROWS;
#pragma omp parallel for if (n_shards > 1)
    for (size_t s = 0; s < n_shards; s++) {
        run_shard(trainer, &trainer->shards[s], order + s * SHARD_ROWS, FOG_MIN(SHARD_ROWS, count - s * SHARD_ROWS),
                  learn);
    }
    double loss = 0;
    for (size_t s = 0; s < n_shards; s++) {
        loss += trainer->shards[s].loss;
        if (learn && s > 0) {
            add_scaled(trainer->shards[0].gradient, trainer->shards[s].gradient, 1, trainer->net->n_parameters);
        }
    }
    return loss;
}

FOG_VECTORISED static void adam(float *restrict parameters, float *restrict first, float *restrict second,
                                const float *restrict gradient, size_t count, float rate)
{
    for (size_t i = 0; i < count; i++) {
        float mean = 0.9F * first[i] + 0.1F * gradient[i];
        first[i] = fabsf(mean) < 1e-20F ? 0 : mean;
        second[i] = 0.999F * second[i] + 0.001F * (gradient[i] * gradient[i] + 1e-12F);
        float moved = parameters[i] - rate * first[i] / sqrtf(second[i]);
        parameters[i] = fabsf(moved) < 1e-10F ? 0 : moved; /* Unused weights decay, and must not turn subnormal. */
    }
}

/* 'step' counts from 1. */
static void take_step(const struct trainer *trainer, size_t batch_rows, size_t step, size_t n_steps)
{
    const struct fog_net *net = trainer->net;
    float *gradient = trainer->shards[0].gradient;
    for (const struct fog_layer *layer = net->layers; layer < net->layers + net->n_layers; layer++) {
        add_scaled(gradient + layer->offset, net->parameters + layer->offset,
                   (float)(trainer->schedule->l2 * (double)batch_rows), layer->n_penalised);
    }
    double rate = trainer->schedule->rate * (1 + cos(M_PI * (double)(step - 1) / (double)n_steps)) / 2;
    rate *= sqrt(1 - pow(0.999, (double)step)) / (1 - pow(0.9, (double)step));
    adam(net->parameters, trainer->first_moments, trainer->second_moments, gradient, net->n_parameters, (float)rate);
}

static float mean_loss(const struct trainer *trainer, struct fog_subset rows)
{
    double loss = 0;
    for (size_t first = 0, batch = trainer->schedule->batch; first < rows.count; first += batch) {
        loss += run_batch(trainer, rows.indexes + first, FOG_MIN(batch, rows.count - first), false);
    }
    return (float)(loss / (double)rows.count);
}

static void run_epochs(const struct trainer *trainer, struct fog_split split, struct fog_random *random,
                       const struct fog_fitting *fitting)
{
    struct fog_net *net = trainer->net;
    size_t epochs = trainer->schedule->epochs, batch = FOG_MIN(trainer->schedule->batch, split.train.count);
    size_t steps = FOG_MAX(split.train.count / batch, LEAST_STEPS), at = split.train.count, epoch = 0, best = 0;
    size_t size = net->n_parameters * sizeof(float), patience = FOG_MAX(epochs / 3, 5);
    uint32_t *order = fog_arena_copy(fitting->scratch, split.train.indexes, split.train.count, sizeof *order);
    float *losses = fog_arena_alloc(fitting->scratch, 2 * epochs, sizeof *losses), *held_losses = losses + epochs;
    float *best_parameters = fog_arena_take(fitting->scratch, size, 1);
    for (; epoch < epochs && epoch <= best + patience; epoch++) {
        for (size_t step = 1; step <= steps; step++, at += batch) {
            if (at + batch > split.train.count) {
                fog_shuffle(order, split.train.count, random);
                at = 0;
            }
            losses[epoch] += (float)(run_batch(trainer, order + at, batch, true) / (double)(steps * batch));
            take_step(trainer, batch, epoch * steps + step, epochs * steps);
        }
        held_losses[epoch] = split.test.count ? mean_loss(trainer, split.test) : 0;
        if (epoch == 0 || held_losses[epoch] <= held_losses[best]) {
            best = epoch;
            memcpy(best_parameters, net->parameters, size);
        }
        fog_progress("training a net", epoch + 1, epochs);
    }
    memcpy(net->parameters, best_parameters, size);
    fog_fitting_note(fitting, (struct fog_finding){"Training", "training loss", NULL, losses, epoch, NULL});
    if (split.test.count) {
        fog_fitting_note(fitting, (struct fog_finding){"Training", "validation loss", NULL, held_losses, epoch, NULL});
    }
}

void fog_net_train(struct fog_net *net, const struct fog_schedule *schedule, const float *inputs,
                   const struct fog_rows *rows, const struct fog_fitting *fitting)
{
    struct fog_arena *scratch = fitting->scratch;
    struct fog_random random = fog_random_start(fitting->seed, 1);
    net->parameters = fog_arena_alloc(fitting->arena, net->n_parameters, sizeof(float));
    for (const struct fog_layer *layer = net->layers; layer < net->layers + net->n_layers; layer++) {
        if (layer->type->start) {
            layer->type->start(layer, net->parameters + layer->offset, &random);
        }
    }
    size_t n_rows = rows->frame.n_rows, n_shards = (FOG_MIN(schedule->batch, n_rows) + SHARD_ROWS - 1) / SHARD_ROWS;
    struct trainer trainer = {net,
                              schedule,
                              inputs,
                              rows,
                              fog_arena_alloc(scratch, n_shards, sizeof(struct shard)),
                              fog_arena_alloc(scratch, net->n_parameters, sizeof(float)),
                              fog_arena_alloc(scratch, net->n_parameters, sizeof(float))};
    for (size_t s = 0; s < n_shards; s++) {
        trainer.shards[s].gradient = fog_arena_take(scratch, net->n_parameters, sizeof(float));
    }
    double share = schedule->validation * (double)n_rows >= LEAST_VALIDATION ? schedule->validation : 0;
    const float *places = fog_split_stratified(rows->labels, n_rows, fitting->seed, scratch);
    run_epochs(&trainer, fog_split_at(places, n_rows, 0, share, scratch), &random, fitting);
    for (size_t s = 0; s < n_shards; s++) {
        fog_arena_free(&trainer.shards[s].scratch);
    }
}
