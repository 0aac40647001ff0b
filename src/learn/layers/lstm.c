/* A bidirectional LSTM.  Each direction has a matrix from the input and one from its last state, to the input, forget,
 * candidate and output gates side by side.  The four matrices come first, then each direction's biases.
 *
 * A direction copies the batch into the order in which it reads, step after step.  Then one product serves the input
 * of all steps, and only the state's product is made a step at a time. */
#include <math.h>

#include "learn/layers/layer.h"
#include "learn/nets/matrix.h"

enum { GATES = 4 };

struct direction {
    bool backward;
    size_t n_rows, steps, n_in, hidden;
    size_t from_input, from_state, bias; /* Places in the parameters. */
    float *in, *gates;                   /* By step, then by row. */
    float *cells, *states;               /* Likewise; 'cells' begins with a step of zeros. */
};

static struct direction direction_of(const struct fog_layer *layer, size_t n_rows, bool backward)
{
    size_t n_in = layer->in.channels, hidden = layer->out.channels / 2, first = backward * layer->n_penalised / 2;
    return (struct direction){backward,
                              n_rows,
                              layer->in.length,
                              n_in,
                              hidden,
                              .from_input = first,
                              .from_state = first + n_in * GATES * hidden,
                              .bias = layer->n_penalised + backward * hidden * GATES};
}

/* The position in the batch of the 'index'th in the direction's order. */
static size_t position_of(const struct direction *way, size_t index)
{
    size_t step = index / way->n_rows;
    return index % way->n_rows * way->steps + (way->backward ? way->steps - 1 - step : step);
}

static float *gather(const struct direction *way, const float *batch, size_t stride, size_t width,
                     struct fog_arena *arena)
{
    float *ordered = fog_arena_take(arena, way->steps * way->n_rows * width, sizeof *ordered);
    for (size_t i = 0; i < way->steps * way->n_rows; i++) {
        memcpy(ordered + i * width, batch + position_of(way, i) * stride, width * sizeof *ordered);
    }
    return ordered;
}

static void scatter_add(const struct direction *way, const float *ordered, size_t stride, size_t width, float *batch)
{
    for (size_t i = 0; i < way->steps * way->n_rows; i++) {
        fog_add_scaled(batch + position_of(way, i) * stride, ordered + i * width, 1, width);
    }
}

static void start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    for (int backward = 0; backward < 2; backward++) {
        struct direction way = direction_of(layer, 0, backward);
        size_t width = GATES * way.hidden;
        /* A cell passes on about a quarter of its input.  Weights this large keep a signal alive up the stack. */
        fog_start_uniform(parameters + way.from_input, way.n_in * width, 4 / sqrt((double)way.n_in), random);
        fog_start_uniform(parameters + way.from_state, way.hidden * width, 1 / sqrt((double)way.hidden), random);
        for (size_t j = 0; j < way.hidden; j++) {
            parameters[way.bias + way.hidden + j] = 1; /* Remember by default. */
        }
    }
}

/* Clamped so that products of gates never turn subnormal, which is slow. */
FOG_INLINE float sigmoid(float x)
{
    return 1 / (1 + fog_exp(FOG_MIN(-x, 15)));
}

FOG_INLINE float hyperbolic(float x)
{
    return 2 * sigmoid(2 * x) - 1;
}

/* Turns one step's sums into gates, and those into cells and states. */
FOG_VECTORISED static void step_forward(const struct direction *way, size_t step)
{
    size_t hidden = way->hidden;
    for (size_t i = step * way->n_rows; i < (step + 1) * way->n_rows; i++) {
        float *input = way->gates + i * GATES * hidden, *forget = input + hidden, *candidate = forget + hidden;
        float *output = candidate + hidden, *before = way->cells + i * hidden, *cell = before + way->n_rows * hidden;
        float *state = way->states + i * hidden;
#pragma omp simd
        for (size_t j = 0; j < hidden; j++) {
            input[j] = sigmoid(input[j]);
            forget[j] = sigmoid(forget[j]);
            candidate[j] = hyperbolic(candidate[j]);
            output[j] = sigmoid(output[j]);
            cell[j] = forget[j] * before[j] + input[j] * candidate[j];
        }
#pragma omp simd
        for (size_t j = 0; j < hidden; j++) {
            state[j] = output[j] * hyperbolic(cell[j]);
        }
    }
}

static void forward(struct fog_layer_run *run)
{
    struct direction *ways = run->kept = fog_arena_take(run->scratch, 2, sizeof *ways);
    memset(run->out, 0, run->n_rows * fog_extent_size(run->layer->out) * sizeof *run->out);
    for (struct direction *way = ways; way < ways + 2; way++) {
        *way = direction_of(run->layer, run->n_rows, way > ways);
        size_t n_rows = run->n_rows, count = way->steps * n_rows, hidden = way->hidden, width = GATES * hidden;
        way->in = gather(way, run->in, way->n_in, way->n_in, run->scratch);
        way->gates = fog_arena_take(run->scratch, count * width, sizeof(float));
        way->cells = fog_arena_take(run->scratch, (count + n_rows) * hidden, sizeof(float));
        memset(way->cells, 0, n_rows * hidden * sizeof(float));
        way->states = fog_arena_take(run->scratch, count * hidden, sizeof(float));
        fog_layer_multiply(run, count, width, way->n_in, way->in, run->parameters + way->from_input,
                           (struct fog_finish){.shifts = run->parameters + way->bias}, way->gates);
        for (size_t step = 0; step < way->steps; step++) {
            float *gates = way->gates + step * n_rows * width;
            if (step) {
                fog_layer_multiply(run, n_rows, width, hidden, way->states + (step - 1) * n_rows * hidden,
                                   run->parameters + way->from_state, (struct fog_finish){.added = gates}, gates);
            }
            step_forward(way, step);
        }
        scatter_add(way, way->states, 2 * hidden, hidden, run->out + way->backward * hidden);
    }
}

/* Replaces one step's gates with the gradient by their sums, and takes 'by_cells' back a step. */
FOG_VECTORISED static void step_backward(const struct direction *way, size_t step, const float *by_states,
                                         float *by_cells)
{
    size_t hidden = way->hidden;
    for (size_t i = step * way->n_rows; i < (step + 1) * way->n_rows; i++, by_cells += hidden) {
        float *gates = way->gates + i * GATES * hidden;
        const float *before = way->cells + i * hidden, *cell = before + way->n_rows * hidden;
#pragma omp simd
        for (size_t j = 0; j < hidden; j++) {
            float input = gates[j], forget = gates[hidden + j], candidate = gates[2 * hidden + j];
            float output = gates[3 * hidden + j], squashed = hyperbolic(cell[j]), by_state = by_states[i * hidden + j];
            float by_cell = by_cells[j] + by_state * output * (1 - squashed * squashed);
            gates[j] = by_cell * candidate * input * (1 - input);
            gates[hidden + j] = by_cell * before[j] * forget * (1 - forget);
            gates[2 * hidden + j] = by_cell * input * (1 - candidate * candidate);
            gates[3 * hidden + j] = by_state * squashed * output * (1 - output);
            by_cells[j] = by_cell * forget;
        }
    }
}

static void backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    memset(by_in, 0, run->n_rows * fog_extent_size(run->layer->in) * sizeof *by_in);
    const struct direction *ways = run->kept;
    for (const struct direction *way = ways; way < ways + 2; way++) {
        size_t n_rows = run->n_rows, count = way->steps * n_rows, hidden = way->hidden, width = GATES * hidden;
        float *by_states = gather(way, by_out + way->backward * hidden, 2 * hidden, hidden, run->scratch);
        float *by_cells = fog_arena_alloc(run->scratch, n_rows * hidden, sizeof *by_cells), *by_sums = way->gates;
        for (size_t step = way->steps; step-- > 0;) {
            step_backward(way, step, by_states, by_cells);
            if (step) {
                fog_matrix_multiply(FOG_TRANSPOSE_B, n_rows, hidden, width, by_sums + step * n_rows * width,
                                    run->parameters + way->from_state, 1, by_states + (step - 1) * n_rows * hidden);
            }
        }
        fog_sum_rows(by_sums, count, width, by_parameters + way->bias);
        fog_matrix_multiply(FOG_TRANSPOSE_A, hidden, width, count - n_rows, way->states, by_sums + n_rows * width, 0,
                            by_parameters + way->from_state);
        fog_matrix_multiply(FOG_TRANSPOSE_A, way->n_in, width, count, way->in, by_sums, 0,
                            by_parameters + way->from_input);
        fog_matrix_multiply(FOG_TRANSPOSE_B, count, way->n_in, width, by_sums, run->parameters + way->from_input, 0,
                            way->in);
        scatter_add(way, way->in, way->n_in, way->n_in, by_in);
    }
}

struct fog_layer fog_layer_bilstm(struct fog_extent in, size_t hidden)
{
    static const struct fog_layer_type type = {.start = start, .forward = forward, .backward = backward};
    size_t n_weights = 2 * (in.channels + hidden) * GATES * hidden;
    return (struct fog_layer){&type, in, .out = {in.length, 2 * hidden}, .n_parameters = n_weights + 2 * hidden * GATES,
                              .n_penalised = n_weights};
}

/* Where the 'index'th half row of final states lies: forward ones at the last position, backward ones at the first. */
static size_t final_place(struct fog_extent in, size_t index)
{
    return index / 2 * fog_extent_size(in) + (index % 2 ? in.channels / 2 : (in.length - 1) * in.channels);
}

static void final_forward(struct fog_layer_run *run)
{
    for (size_t i = 0, hidden = run->layer->in.channels / 2; i < 2 * run->n_rows; i++) {
        memcpy(run->out + i * hidden, run->in + final_place(run->layer->in, i), hidden * sizeof *run->out);
    }
}

static void final_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    memset(by_in, 0, run->n_rows * fog_extent_size(run->layer->in) * sizeof *by_in);
    for (size_t i = 0, hidden = run->layer->in.channels / 2; i < 2 * run->n_rows; i++) {
        memcpy(by_in + final_place(run->layer->in, i), by_out + i * hidden, hidden * sizeof *by_in);
    }
}

struct fog_layer fog_layer_final_states(struct fog_extent in)
{
    static const struct fog_layer_type type = {.forward = final_forward, .backward = final_backward};
    return (struct fog_layer){&type, in, .out = {1, in.channels}};
}
