/* A model of how fast the variants that have not been tried would be: a Gaussian process, fitted to those that have.
 * See Rasmussen and Williams, "Gaussian Processes for Machine Learning" (2006), algorithm 2.1. */
#ifndef ANYCL_CLI_VARY_MODEL_H
#define ANYCL_CLI_VARY_MODEL_H

#include "cli/vary/space.h"

/* Fitting takes the cube of this in time. */
enum { VARY_MODEL_POINTS = 192 };

/* A variant's values, as positions among those of its parameters. */
typedef struct vary_point {
    uint32_t positions[VARY_MOST_PARAMETERS];
} vary_point;

/* Set `space`, with the rest zero; it is too large for the stack. Scores are greater for better variants. */
typedef struct vary_model {
    const vary_space *space;
    size_t count;
    vary_point points[VARY_MODEL_POINTS];
    double scores[VARY_MODEL_POINTS];
    double mean, deviation;                              /* of the scores, when it was fitted */
    double weights[VARY_MOST_PARAMETERS];                /* how quickly scores change along each parameter */
    double factor[VARY_MODEL_POINTS][VARY_MODEL_POINTS]; /* the Cholesky factor of the points' covariance */
    double whitened[VARY_MODEL_POINTS];                  /* the standardised scores, divided by that factor */
} vary_model;

typedef struct vary_prediction {
    double score, deviation;
} vary_prediction;

/* Adds a score, if there is room. Predictions take account of it at once, but only fitting changes the weights. */
void vary_model_add(vary_model *model, vary_variant variant, double score);
void vary_model_fit(vary_model *model);

vary_prediction vary_model_predict(const vary_model *model, vary_variant variant);

#endif
