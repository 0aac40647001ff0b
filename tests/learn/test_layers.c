#include <math.h>

#include "learn/nets/loss.h"
#include "learn/nets/matrix.h"
#include "learn/nets/net.h"
#include "support/testing.h"
#include "torch/outputs.inc"

enum { ROWS = 2, HIDDEN = 4 };

static const struct fog_extent sequence = {5, 3};
static struct fog_arena arena;
static struct fog_net net;

static float *fixed_numbers(size_t count)
{
    float *numbers = fog_arena_take(&arena, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (float)(sin((double)(i * i + 1)) / 2);
    }
    return numbers;
}

static void add(struct fog_layer layer)
{
    fog_net_add(&net, layer, &arena);
}

/* Dropout draws the same each time. */
static struct fog_layer_run *train_on(const float *inputs)
{
    struct fog_random random = fog_random_start(1, 0);
    return fog_net_forward(&net, inputs, ROWS, &random, &arena);
}

/* A loss that every output has a part in. */
static double weighted_sum(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows, size_t width)
{
    (void)labels, (void)weights;
    double sum = 0;
    for (size_t i = 0; i < n_rows * width; i++) {
        sum += outputs[i] * cos((double)i);
        outputs[i] = (float)cos((double)i);
    }
    return sum;
}

static double loss_at(fog_loss *loss, const float *inputs, float *gradient)
{
    struct fog_arena before = arena;
    const struct fog_layer_run *runs = train_on(inputs);
    float *outputs = runs[net.n_layers - 1].out;
    double value = loss(outputs, (uint8_t[]){2, 0}, (float[]){1, 0.5F}, ROWS, fog_extent_size(fog_net_output(&net)));
    if (gradient) {
        fog_net_backward(&net, runs, outputs, &arena, gradient);
    }
    fog_arena_rewind(&arena, before);
    return value;
}

/* Compares the gradient by every learned parameter with a central difference, and clears the net. */
static void check_gradient(fog_loss *loss, const float *inputs)
{
    const float nudge = 0.001F;
    float *gradient = fog_arena_take(&arena, net.n_parameters, sizeof *gradient), largest = 0;
    net.parameters = fixed_numbers(net.n_parameters);
    inputs = inputs ? inputs : fixed_numbers(ROWS * fog_extent_size(net.layers[0].in));
    loss_at(loss, inputs, gradient);
    for (const struct fog_layer *layer = net.layers; layer < net.layers + net.n_layers; layer++) {
        for (size_t i = layer->offset; i < layer->offset + layer->n_parameters - layer->n_tracked; i++) {
            float kept = net.parameters[i];
            net.parameters[i] = kept + nudge;
            double above = loss_at(loss, inputs, NULL);
            net.parameters[i] = kept - nudge;
            float slope = (float)(above - loss_at(loss, inputs, NULL)) / (2 * nudge);
            net.parameters[i] = kept;
            assert_true(fabsf(gradient[i] - slope) < 0.002F + 0.002F * fabsf(slope));
            largest = fmaxf(largest, fabsf(slope));
        }
    }
    assert_true(largest > 0.1F);
    net = (struct fog_net){0};
}

/* The dense layer in front turns the gradient by the layer's input into one by parameters. */
static void check_layer(struct fog_layer layer)
{
    add(fog_layer_dense((struct fog_extent){1, 2}, fog_extent_size(layer.in)));
    add(layer);
    check_gradient(weighted_sum, NULL);
}

TEST(each_layers_gradient_matches_finite_differences)
{
    check_layer(fog_layer_dense(sequence, HIDDEN));
    check_layer(fog_layer_linear(sequence, HIDDEN));
    check_layer(fog_layer_relu(sequence));
    check_layer(fog_layer_dropout(sequence, 0.3F));
    check_layer(fog_layer_normalise(sequence));
    check_layer(fog_layer_window(sequence, 3, 1));
    check_layer(fog_layer_window(sequence, 3, 2));
    check_layer(fog_layer_depthwise(sequence, false));
    check_layer(fog_layer_depthwise(sequence, true));
    check_layer(fog_layer_max_pool(sequence));
    check_layer(fog_layer_mean_pool(sequence));
    check_layer(fog_layer_bilstm(sequence, HIDDEN));
    check_layer(fog_layer_bilstm((struct fog_extent){1, 3}, HIDDEN));
    check_layer(fog_layer_final_states((struct fog_extent){3, 4}));
    check_layer(fog_layer_capsules(2, 3));
    check_layer(fog_layer_lengths(sequence));
    add(fog_layer_embedding(3, 4, 2, 2));
    check_gradient(weighted_sum, (float[]){0, 1.25F, 3, 2, 1.5F, 0.1F});
}

TEST(the_gradient_follows_residual_links_and_branches)
{
    add(fog_layer_dense(sequence, sequence.channels));
    add(fog_layer_depthwise(sequence, false));
    fog_net_link(&net, 1);
    add(fog_layer_dense(sequence, HIDDEN));
    fog_net_branch(&net, 2, fog_layer_dense(sequence, HIDDEN), &arena);
    fog_net_link(&net, 3);
    check_gradient(weighted_sum, NULL);
}

TEST(the_gradients_of_losses_match_finite_differences)
{
    fog_loss *losses[] = {fog_loss_cross_entropy, fog_loss_squared_hinge, fog_loss_margin};
    for (size_t i = 0; i < FOG_COUNT(losses); i++) {
        add(fog_layer_dense((struct fog_extent){1, 5}, 3));
        check_gradient(losses[i], NULL);
    }
}

static void check_outputs(const float *expected, size_t count, bool also_scoring)
{
    assert_int_equal(ROWS * fog_extent_size(fog_net_output(&net)), count);
    net.parameters = fixed_numbers(net.n_parameters);
    const float *inputs = fixed_numbers(ROWS * fog_extent_size(sequence));
    float *outputs = train_on(inputs)[net.n_layers - 1].out;
    for (int pass = 0; pass <= also_scoring; pass++) {
        for (size_t i = 0; i < count; i++) {
            assert_true(fabsf(outputs[i] - expected[i]) < 1e-5F);
            outputs[i] = NAN;
        }
        fog_net_score(&net, inputs, ROWS, 1, &arena, outputs);
    }
    net = (struct fog_net){0};
}

TEST(stacked_lstms_match_pytorch)
{
    add(fog_layer_bilstm(sequence, HIDDEN));
    add(fog_layer_bilstm(fog_net_output(&net), HIDDEN));
    check_outputs(torch_bilstm, FOG_COUNT(torch_bilstm), true);
}

TEST(a_separable_convolution_matches_pytorch)
{
    add(fog_layer_depthwise(sequence, false));
    add(fog_layer_dense(sequence, HIDDEN));
    check_outputs(torch_separable, FOG_COUNT(torch_separable), true);
}

TEST(a_normalised_and_pooled_convolution_matches_pytorch)
{
    add(fog_layer_window(sequence, 3, 2));
    add(fog_layer_dense(fog_net_output(&net), HIDDEN));
    add(fog_layer_normalise(fog_net_output(&net)));
    add(fog_layer_max_pool(fog_net_output(&net)));
    check_outputs(torch_standard, FOG_COUNT(torch_standard), false);
}

/* Dropout does nothing when scoring, but keeps the layers on each side of it apart. */
static void add_apart(struct fog_layer layer, bool apart)
{
    add(layer);
    if (apart) {
        add(fog_layer_dropout(layer.out, 0.5F));
    }
}

TEST(folded_layers_score_as_separate_ones_do)
{
    float outputs[2][ROWS * 5 * 3];
    for (int apart = 0; apart < 2; apart++) {
        add_apart(fog_layer_dense(sequence, 3), apart);
        add_apart(fog_layer_normalise(sequence), apart);
        size_t fork = net.n_layers;
        add_apart(fog_layer_linear(sequence, 3), apart);
        add_apart(fog_layer_normalise(sequence), apart);
        add_apart(fog_layer_relu(sequence), apart);
        fog_net_link(&net, fork);
        add_apart(fog_layer_linear(sequence, 3), apart);
        add_apart(fog_layer_relu(sequence), apart);
        add_apart(fog_layer_normalise(sequence), apart);
        net.parameters = fixed_numbers(net.n_parameters);
        for (const struct fog_layer *layer = net.layers; layer < net.layers + net.n_layers; layer++) {
            for (size_t i = 1; i <= layer->n_tracked / 2; i++) {
                net.parameters[layer->offset + layer->n_parameters - i] += 0.6F; /* A variance is positive. */
            }
        }
        fog_net_score(&net, fixed_numbers(FOG_COUNT(outputs[0])), ROWS, ROWS, &arena, outputs[apart]);
        net = (struct fog_net){0};
    }
    assert_memory_equal(outputs[0], outputs[1], sizeof outputs[0]);
    assert_true(isfinite(outputs[0][0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layers_gradient_matches_finite_differences),
        cmocka_unit_test(the_gradient_follows_residual_links_and_branches),
        cmocka_unit_test(the_gradients_of_losses_match_finite_differences),
        cmocka_unit_test(stacked_lstms_match_pytorch),
        cmocka_unit_test(a_separable_convolution_matches_pytorch),
        cmocka_unit_test(a_normalised_and_pooled_convolution_matches_pytorch),
        cmocka_unit_test(folded_layers_score_as_separate_ones_do),
    };
    struct fog_error err;
    return !fog_matrix_load(&err) || cmocka_run_group_tests(tests, NULL, NULL);
}
