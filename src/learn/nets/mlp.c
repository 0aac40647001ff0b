/* Nets of dense layers.  With no hidden layer, one is logistic regression or a linear SVM, by its loss. */
#include "learn/nets/encoder.h"
#include "learn/nets/trainer.h"

enum { LINEAR_C, LINEAR_EPOCHS, LINEAR_RATE };

enum { HIDDEN, LAYERS, EPOCHS, RATE, BATCH, L2, VALIDATION };

enum { MOST_HIDDEN = 8192, MOST_LAYERS = 16, CALIBRATION_ROWS = 4096 };

struct mlp {
    struct fog_encoder encoder;
    size_t hidden, layers;
    struct fog_net net;
};

static void build(struct mlp *mlp, size_t n_classes, struct fog_arena *arena)
{
    struct fog_extent extent = {1, mlp->encoder.width};
    for (size_t i = 0; i < mlp->layers; i++) {
        fog_net_add(&mlp->net, fog_layer_dense(extent, mlp->hidden), arena);
        extent.channels = mlp->hidden;
        fog_net_add(&mlp->net, fog_layer_relu(extent), arena);
    }
    fog_net_add(&mlp->net, fog_layer_dense(extent, n_classes), arena);
}

/* An SVM's margins are no probabilities.  Scales them by the factor whose softmax best fits a spread of the rows. */
static void calibrate(struct fog_net *net, const float *inputs, const struct fog_rows *rows, struct fog_arena *scratch)
{
    size_t n_rows = FOG_MIN(rows->frame.n_rows, CALIBRATION_ROWS), n_classes = rows->classes->count;
    float *margins = fog_arena_take(scratch, n_rows * n_classes, sizeof *margins), scaled[FOG_MOST_CLASSES];
    for (size_t i = 0; i < n_rows; i++) {
        const float *input = inputs + i * rows->frame.n_rows / n_rows * net->layers[0].in.channels;
        fog_net_score(net, input, 1, 1, scratch, margins + i * n_classes);
    }
    double least = INFINITY;
    float best = 1;
    for (int halves = 1; halves <= 16; halves++) {
        double loss = 0;
        for (size_t i = 0; i < n_rows; i++) {
            size_t row = i * rows->frame.n_rows / n_rows;
            for (size_t k = 0; k < n_classes; k++) {
                scaled[k] = margins[i * n_classes + k] * (float)halves / 2;
            }
            loss += fog_loss_cross_entropy(scaled, rows->labels + row, rows->weights + row, 1, n_classes);
        }
        best = loss < least ? (float)halves / 2 : best;
        least = FOG_MIN(least, loss);
    }
    for (size_t i = 0; i < net->n_parameters; i++) {
        net->parameters[i] *= best;
    }
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct mlp *mlp = stage->state;
    const double *options = recipe->options;
    bool svm = stage->method == &fog_method_svm;
    struct fog_schedule schedule = {stage->method->name, svm ? fog_loss_squared_hinge : fog_loss_cross_entropy,
                                    .batch = 256, .shard_rows = 128};
    if (stage->method == &fog_method_mlp) {
        mlp->hidden = (size_t)options[HIDDEN];
        mlp->layers = (size_t)options[LAYERS];
        schedule.epochs = (size_t)options[EPOCHS];
        schedule.batch = (size_t)options[BATCH];
        schedule.rate = options[RATE];
        schedule.l2 = options[L2];
        schedule.validation = options[VALIDATION];
    } else {
        schedule.epochs = (size_t)options[LINEAR_EPOCHS];
        schedule.rate = options[LINEAR_RATE];
        schedule.l2 = 1 / (options[LINEAR_C] * (double)rows->frame.n_rows);
    }
    mlp->encoder = fog_encoder_fit(rows, fitting->arena);
    build(mlp, stage->n_classes, fitting->arena);
    const float *inputs = fog_encode(&mlp->encoder, rows->frame, fitting->scratch);
    if (!fog_net_train(&mlp->net, &schedule, inputs, rows, fitting)) {
        return false;
    }
    if (svm) {
        calibrate(&mlp->net, inputs, rows, fitting->scratch);
    }
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct mlp *mlp = stage->state;
    fog_encoder_pass(&mlp->encoder, stage->in, archive);
    fog_archive_count(archive, &mlp->hidden, MOST_HIDDEN);
    fog_archive_count(archive, &mlp->layers, mlp->hidden ? MOST_LAYERS : 0);
    if (fog_archive_loading(archive)) {
        build(mlp, stage->n_classes, archive->arena);
    }
    mlp->net.parameters = fog_archive_floats(archive, mlp->net.parameters, mlp->net.n_parameters);
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct mlp *mlp = stage->state;
    for (size_t row = 0; row < in.n_rows; row += FOG_TILE_ROWS) {
        struct fog_arena before = *scratch;
        size_t count = FOG_MIN(FOG_TILE_ROWS, in.n_rows - row);
        const float *inputs =
            fog_encode(&mlp->encoder, fog_frame_slice(in, stage->in.count, row, count, scratch), scratch);
        fog_net_score(&mlp->net, inputs, count, count, scratch, probs + row * stage->n_classes);
        fog_arena_rewind(scratch, before);
    }
    fog_softmax(probs, in.n_rows, stage->n_classes);
}

#define NET .kind = FOG_LEARNER, .state_size = sizeof(struct mlp), .fit = fit, .pass = pass, .score = score

const struct fog_method fog_method_logistic = {
    .name = "logistic",
    .summary = "multinomial logistic regression; a smaller 'c' penalises more",
    .options = {FOG_REAL("c", 1, 1e-6, 1e12), FOG_WHOLE("epochs", 12, 1, 100000), FOG_REAL("rate", 0.05, 1e-6, 1)},
    NET,
};

const struct fog_method fog_method_svm = {
    .name = "svm",
    .summary = "a linear SVM with squared hinge loss, each class against the rest",
    .options = {FOG_REAL("c", 1, 1e-6, 1e12), FOG_WHOLE("epochs", 20, 1, 100000), FOG_REAL("rate", 0.02, 1e-6, 1)},
    NET,
};

const struct fog_method fog_method_mlp = {
    .name = "mlp",
    .summary = "a multi-layer perceptron with ReLU units",
    .options =
        {
            [HIDDEN] = FOG_WHOLE("hidden", 100, 1, MOST_HIDDEN),
            [LAYERS] = FOG_WHOLE("layers", 1, 1, MOST_LAYERS),
            [EPOCHS] = FOG_WHOLE("epochs", 20, 1, 100000),
            [RATE] = FOG_REAL("rate", 0.01, 1e-6, 1),
            [BATCH] = FOG_WHOLE("batch", 256, 1, 65536),
            [L2] = FOG_REAL("l2", 1e-5, 0, 100),
            [VALIDATION] = FOG_REAL("validation", 0.1, 0, 0.5),
        },
    NET,
};
