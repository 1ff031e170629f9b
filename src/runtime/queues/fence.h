/* The inside of a fence: a marker in the context's queue. */
#ifndef ANYCL_RUNTIME_QUEUES_FENCE_H
#define ANYCL_RUNTIME_QUEUES_FENCE_H

#include "runtime/contexts/context.h"
#include <anycl/buffer.h>

struct anycl_fence {
    anycl_owned owned;
    anycl_context *ctx;
    cl_event event;
};

#endif
