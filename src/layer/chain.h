/* The chain of features, for the code that attaches it to a loader or to drivers. */
#ifndef ANYCL_LAYER_CHAIN_H
#define ANYCL_LAYER_CHAIN_H

#include "layer/layer.h"

#define LAYER_EXPORTED __attribute__((visibility("default")))

/* Whether this process runs under `anycl exec`. If it does not, the layer must change nothing. */
bool layer_is_wanted(void);

typedef enum layer_attached { LAYER_IN_LOADER = 1, LAYER_IN_DRIVERS } layer_attached;

/* The top of the chain. The first call builds it over `bottom`. A process with several loaders calls it again, and gets
 * the same chain, or NULL if that is attached in the other place, since calls would then pass through it twice. */
const cl_icd_dispatch *layer_chain(const cl_icd_dispatch *bottom, layer_attached where);

#endif
