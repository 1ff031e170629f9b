/* The chain of features, for the code that attaches it to a loader or to drivers. */
#ifndef ANYCL_LAYER_CHAIN_H
#define ANYCL_LAYER_CHAIN_H

#include "layer/layer.h"

/* Whether this process runs under `anycl exec`. If it does not, the layer must change nothing. */
bool layer_is_wanted(void);

/* The top of the chain. The first call builds it over `bottom`, and later ones ignore `bottom`. */
const cl_icd_dispatch *layer_chain(const cl_icd_dispatch *bottom);

#endif
