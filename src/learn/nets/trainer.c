#include "learn/nets/trainer.h"

#include <stdio.h>

#include "base/interrupt.h"
#include "base/progress.h"
#include "base/team.h"
#include "learn/nets/matrix.h"
#include "learn/stage.h"
#include "table/split.h"

enum {
    LEAST_STEPS = 50,       /* In an epoch.  A small table is gone through more than once. */
    LEAST_VALIDATION = 100, /* Fewer rows say too little to be worth holding out. */
    SPARSE_HASTE = 8,
    BLOCK = 4096 /* Parameters that are updated together, while they are in the cache. */
};

struct shard {
    float *gradient;
    struct fog_random random;
    double loss;
};

struct trainer {
    struct fog_net *net;
    const struct fog_schedule *schedule;
    const float *inputs;
    const struct fog_rows *rows;
    struct fog_arena *scratches; /* For each thread. */
    struct shard *shards;
    size_t batch, n_shards;
    float *first_moments, *second_moments;
    struct fog_random random;
    uint32_t *order; /* Of the training part, */
    size_t n_ordered, next_row;
    size_t step, n_steps; /* 'step' is how many have been taken. */
};

static void run_shard(const struct trainer *trainer, struct shard *shard, const uint32_t *order, size_t count,
                      bool learn, struct fog_arena *scratch)
{
    const struct fog_net *net = trainer->net;
    size_t width = fog_extent_size(net->layers[0].in);
    fog_arena_rewind(scratch, (struct fog_arena){0});
    float *inputs = fog_arena_take(scratch, count * (width + 1), sizeof *inputs), *weights = inputs + count * width;
    uint8_t *labels = fog_arena_take(scratch, count, sizeof *labels);
    for (size_t i = 0; i < count; i++) {
        memcpy(inputs + i * width, trainer->inputs + order[i] * width, width * sizeof *inputs);
        labels[i] = trainer->rows->labels[order[i]];
        weights[i] = trainer->rows->weights[order[i]];
    }
    const struct fog_layer_run *runs = fog_net_forward(net, inputs, count, learn ? &shard->random : NULL, scratch);
    float *outputs = runs[net->n_layers - 1].out;
    shard->loss = trainer->schedule->loss(outputs, labels, weights, count, fog_net_output(net).channels);
    if (learn) {
        fog_net_backward(net, runs, outputs, scratch, shard->gradient);
    }
}

/* Returns the summed loss of up to one batch.  To 'learn' is to leave a gradient in each shard. */
static double run_batch(const struct trainer *trainer, const uint32_t *order, size_t count, bool learn)
{
    size_t n_shards = FOG_MIN(trainer->n_shards, count);
    FOG_SHARE (worker, s, n_shards, FOG_MIN(n_shards, fog_team_size())) {
        size_t first = s * count / n_shards;
        run_shard(trainer, &trainer->shards[s], order + first, (s + 1) * count / n_shards - first, learn,
                  &trainer->scratches[worker]);
    }
    double loss = 0;
    for (size_t s = 0; s < n_shards; s++) {
        loss += trainer->shards[s].loss;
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

static size_t blocks_of(const struct fog_layer *layer)
{
    return (layer->n_parameters + BLOCK - 1) / BLOCK;
}

/* Updates one block of parameters.  They are counted layer after layer. */
static void update(const struct trainer *trainer, size_t block, double rate)
{
    const struct fog_layer *layer = trainer->net->layers;
    for (; block >= blocks_of(layer); layer++) {
        block -= blocks_of(layer);
    }
    size_t first = block * BLOCK;
    size_t at = layer->offset + first, end = FOG_MIN(first + BLOCK, layer->n_parameters);
    size_t n_penalised = FOG_MIN(FOG_MAX(layer->n_penalised, first), end) - first;
    size_t n_learned = FOG_MIN(FOG_MAX(layer->n_parameters - layer->n_tracked, first), end) - first;
    float *parameters = trainer->net->parameters + at, sum[BLOCK];
    memcpy(sum, trainer->shards[0].gradient + at, (end - first) * sizeof *sum);
    for (size_t s = 1; s < trainer->n_shards; s++) {
        fog_add_scaled(sum, trainer->shards[s].gradient + at, 1, end - first);
    }
    fog_add_scaled(sum, parameters, (float)(trainer->schedule->l2 * (double)trainer->batch), n_penalised);
    adam(parameters, trainer->first_moments + at, trainer->second_moments + at, sum, n_learned,
         (float)(layer->sparse ? SPARSE_HASTE * rate : rate));
    for (size_t i = n_learned; i < end - first; i++) {
        parameters[i] += (sum[i] / (float)trainer->n_shards - parameters[i]) / (float)FOG_MIN(trainer->step, 10);
    }
}

/* Learns from the next batch, and returns its mean loss. */
static double take_step(struct trainer *trainer)
{
    if (trainer->next_row + trainer->batch > trainer->n_ordered) {
        fog_shuffle(trainer->order, trainer->n_ordered, &trainer->random);
        trainer->next_row = 0;
    }
    double loss = run_batch(trainer, trainer->order + trainer->next_row, trainer->batch, true);
    trainer->next_row += trainer->batch;

    double rate = trainer->schedule->rate * (1 + cos(M_PI * (double)trainer->step / (double)trainer->n_steps)) / 2;
    double step = (double)++trainer->step;
    rate *= step / fmax(step, trainer->schedule->warm_up * (double)trainer->n_steps);
    rate *= sqrt(1 - pow(0.999, step)) / (1 - pow(0.9, step));
    const struct fog_net *net = trainer->net;
    size_t n_blocks = 0;
    for (size_t i = 0; i < net->n_layers; i++) {
        n_blocks += blocks_of(&net->layers[i]);
    }
    FOG_SHARE (worker, block, n_blocks, net->n_parameters > 16 * (size_t)BLOCK ? fog_team_size() : 1) {
        update(trainer, block, rate);
    }
    return loss / (double)trainer->batch;
}

/* Takes steps up to the 'last', and returns their mean loss. */
static float run_round(struct trainer *trainer, size_t last)
{
    double total = 0, count = 0;
    do {
        total += take_step(trainer);
        char doing[80];
        snprintf(doing, sizeof doing, "%s: loss %.4f", trainer->schedule->name, total / ++count);
        fog_progress(doing, trainer->step, trainer->n_steps);
    } while (trainer->step < last && !fog_interrupted());
    return (float)(total / count);
}

static float mean_loss(const struct trainer *trainer, struct fog_subset rows)
{
    double loss = 0;
    for (size_t first = 0; first < rows.count; first += trainer->batch) {
        loss += run_batch(trainer, rows.indexes + first, FOG_MIN(trainer->batch, rows.count - first), false);
    }
    return (float)(loss / (double)rows.count);
}

static void run_rounds(struct trainer *trainer, struct fog_subset held, const struct fog_fitting *fitting)
{
    struct fog_net *net = trainer->net;
    const char *name = trainer->schedule->name;
    size_t rounds = FOG_MAX(trainer->schedule->epochs, trainer->schedule->least_rounds), round = 0, best = 0;
    size_t size = net->n_parameters * sizeof(float), patience = FOG_MAX(rounds / 3, 5);
    float *losses = fog_arena_alloc(fitting->scratch, 2 * rounds, sizeof *losses), *held_losses = losses + rounds;
    float *best_parameters = fog_arena_take(fitting->scratch, size, 1);
    fog_interrupt_catch();
    for (; round < rounds && round <= best + patience && !(round && fog_interrupted()); round++) {
        losses[round] = run_round(trainer, (round + 1) * trainer->n_steps / rounds);
        held_losses[round] = held.count ? mean_loss(trainer, held) : 0;
        if (round == 0 || held_losses[round] <= held_losses[best]) {
            best = round;
            memcpy(best_parameters, net->parameters, size);
        }
    }
    fog_progress(name, trainer->n_steps, trainer->n_steps);
    if (fog_interrupted()) {
        fog_warn("%s: interrupted in round %zu of %zu; keeping the best model so far, from round %zu", name, round,
                 rounds, best + 1);
    }
    memcpy(net->parameters, best_parameters, size);
    fog_fitting_note(fitting, (struct fog_finding){name, "training loss", NULL, losses, round, NULL});
    if (held.count) {
        fog_fitting_note(fitting, (struct fog_finding){name, "validation loss", NULL, held_losses, round, NULL});
    }
}

static struct trainer new_trainer(struct fog_net *net, const struct fog_schedule *schedule, struct fog_subset train,
                                  const struct fog_fitting *fitting)
{
    struct fog_arena *scratch = fitting->scratch;
    size_t batch = FOG_MIN(schedule->batch, train.count), n_shards = (batch - 1) / schedule->shard_rows + 1;
    struct trainer trainer = {
        net,
        schedule,
        .scratches = fog_arena_alloc(scratch, omp_get_max_threads(), sizeof(struct fog_arena)),
        .shards = fog_arena_alloc(scratch, n_shards, sizeof(struct shard)),
        .batch = batch,
        .n_shards = n_shards,
        .first_moments = fog_arena_alloc(scratch, net->n_parameters, sizeof(float)),
        .second_moments = fog_arena_alloc(scratch, net->n_parameters, sizeof(float)),
        .random = fog_random_start(fitting->seed, 1),
        .order = fog_arena_copy(scratch, train.indexes, train.count, sizeof(uint32_t)),
        .n_ordered = train.count,
        .next_row = train.count,
        .n_steps = schedule->epochs * FOG_MAX(train.count / batch, LEAST_STEPS),
    };
    for (size_t s = 0; s < n_shards; s++) {
        trainer.shards[s].gradient = fog_arena_take(scratch, net->n_parameters, sizeof(float));
        trainer.shards[s].random = fog_random_start(fitting->seed, 2 + s);
    }
    return trainer;
}

bool fog_net_train(struct fog_net *net, const struct fog_schedule *schedule, const float *inputs,
                   const struct fog_rows *rows, const struct fog_fitting *fitting)
{
    if (!fog_matrix_load(fitting->err)) {
        return false;
    }
    size_t n_rows = rows->frame.n_rows;
    double share = schedule->validation * (double)n_rows >= LEAST_VALIDATION ? schedule->validation : 0;
    const float *places = fog_split_stratified(rows->labels, n_rows, fitting->seed, fitting->scratch);
    struct fog_split split = fog_split_at(places, n_rows, 0, share, fitting->scratch);
    struct trainer trainer = new_trainer(net, schedule, split.train, fitting);
    trainer.inputs = inputs;
    trainer.rows = rows;
    net->parameters = fog_arena_alloc(fitting->arena, net->n_parameters, sizeof(float));
    for (const struct fog_layer *layer = net->layers; layer < net->layers + net->n_layers; layer++) {
        if (layer->type->start) {
            layer->type->start(layer, net->parameters + layer->offset, &trainer.random);
        }
    }
    FOG_TEAM
    run_rounds(&trainer, split.test, fitting);
    for (int thread = 0; thread < omp_get_max_threads(); thread++) {
        fog_arena_free(&trainer.scratches[thread]);
    }
    for (size_t i = 0; i < net->n_parameters; i++) {
        if (!isfinite(net->parameters[i])) {
            return fog_fail(fitting->err, "%s: training diverged; lower 'rate'", schedule->name);
        }
    }
    return true;
}
