#include "learn/nets/loss.h"

#include "learn/rows.h"

/* A row's own class should have a capsule at least 'present' long, and the others at most 'absent'. */
static const float present = 0.9F, absent = 0.1F, absent_weight = 0.5F;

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

double fog_loss_margin(float *outputs, const uint8_t *labels, const float *weights, size_t n_rows, size_t n_classes)
{
    double loss = 0;
    for (size_t row = 0; row < n_rows; row++, outputs += n_classes) {
        for (size_t k = 0; k < n_classes; k++) {
            float miss = k == labels[row] ? FOG_MIN(outputs[k] - present, 0) : FOG_MAX(outputs[k] - absent, 0);
            float weight = weights[row] * (k == labels[row] ? 1 : absent_weight);
            loss += weight * miss * miss;
            outputs[k] = 2 * weight * miss;
        }
    }
    return loss;
}

void fog_margin_probabilities(float *lengths, size_t n_rows, size_t n_classes)
{
    for (size_t i = 0; i < n_rows * n_classes; i++) {
        float above = absent_weight * FOG_MAX(lengths[i] - absent, 1e-3F), below = FOG_MAX(present - lengths[i], 0);
        lengths[i] = above / (above + below);
    }
    fog_normalise(lengths, n_rows, n_classes);
}
