/* Gaussian process regression over the positions of the parameters' values. */
#include "cli/vary/model.h"
#include <math.h>

/* The share of a score's variance that is put down to measurement. */
static const double noise = 0.02;

/* The logarithm of a weight is expected to lie within about `weight_doubt` of the usual one's. */
static const double usual_weight = 0.7, weight_doubt = 1.0;

static vary_point point_of(const vary_space *space, vary_variant variant) {
    vary_point point = {0};
    for (size_t i = 0; i < space->parameter_count; i++) point.positions[i] = (uint32_t)vary_position(space, variant, i);
    return point;
}

/* Integers are taken to be listed in order, so that neighbours behave alike. Other values are just equal or not. */
static double covariance(const vary_model *model, const vary_point *a, const vary_point *b) {
    double squares = 0;
    for (size_t i = 0; i < model->space->parameter_count; i++) {
        if (a->positions[i] == b->positions[i]) continue;
        const vary_parameter *parameter = &model->space->parameters[i];
        double steps = (double)a->positions[i] - (double)b->positions[i];
        double distance =
            model->weights[i] * (parameter->is_integer ? steps / (double)(parameter->values.count - 1) : 1);
        squares += distance * distance;
    }
    double scaled = sqrt(3 * squares); /* Matern's function, of order 3/2 */
    return (1 + scaled) * exp(-scaled);
}

/* Divides a point's covariances with the first `count` points by the factor, into `row`. Gives what those points say
 * of its standardised score. */
static vary_prediction condition(const vary_model *model, const vary_point *point, size_t count, double *row) {
    double score = 0, variance = 1;
    for (size_t i = 0; i < count; i++) {
        double rest = covariance(model, point, &model->points[i]);
        for (size_t earlier = 0; earlier < i; earlier++) rest -= model->factor[i][earlier] * row[earlier];
        row[i] = rest / model->factor[i][i];
        score += row[i] * model->whitened[i];
        variance -= row[i] * row[i];
    }
    return (vary_prediction){score, sqrt(fmax(variance, 1e-12))};
}

/* Computes the row of the factor for one point, after those before it. */
static void factorise(vary_model *model, size_t position) {
    double *row = model->factor[position];
    vary_prediction expected = condition(model, &model->points[position], position, row);
    row[position] = sqrt(expected.deviation * expected.deviation + noise);
    double standardised = (model->scores[position] - model->mean) / model->deviation;
    model->whitened[position] = (standardised - expected.score) / row[position];
}

void vary_model_add(vary_model *model, vary_variant variant, double score) {
    if (model->count == VARY_MODEL_POINTS) return;
    model->points[model->count] = point_of(model->space, variant);
    model->scores[model->count] = score;
    if (model->deviation > 0) factorise(model, model->count);
    model->count++;
}

/* Factorises with the current weights, and gives the logarithm of their probability, but for a constant. */
static double weigh(vary_model *model) {
    double likelihood = 0;
    for (size_t i = 0; i < model->count; i++) {
        factorise(model, i);
        likelihood -= model->whitened[i] * model->whitened[i] / 2 + log(model->factor[i][i]);
    }
    for (size_t i = 0; i < model->space->parameter_count; i++)
        likelihood -= pow(log(model->weights[i] / usual_weight) / weight_doubt, 2) / 2;
    return likelihood;
}

/* Each weight in turn is doubled or halved while that makes the scores more probable. */
void vary_model_fit(vary_model *model) {
    double sum = 0, squares = 0, count = (double)model->count;
    for (size_t i = 0; i < model->count; i++) sum += model->scores[i];
    model->mean = sum / count;
    for (size_t i = 0; i < model->count; i++) squares += pow(model->scores[i] - model->mean, 2);
    model->deviation = fmax(sqrt(squares / count), 1e-9);
    for (size_t i = 0; i < model->space->parameter_count; i++) model->weights[i] = usual_weight;
    double best = weigh(model);
    for (size_t move = 0; move < 2 * model->space->parameter_count; move++) {
        double *weight = &model->weights[move / 2], change = move % 2 ? 0.5 : 2;
        for (bool is_better = true; is_better;) {
            *weight *= change;
            double likelihood = weigh(model);
            is_better = likelihood > best;
            if (is_better) best = likelihood;
        }
        *weight /= change;
    }
    weigh(model);
}

vary_prediction vary_model_predict(const vary_model *model, vary_variant variant) {
    double row[VARY_MODEL_POINTS];
    vary_point point = point_of(model->space, variant);
    vary_prediction standardised = condition(model, &point, model->count, row);
    return (vary_prediction){model->mean + model->deviation * standardised.score,
                             model->deviation * standardised.deviation};
}
