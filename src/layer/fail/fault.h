/* A request to make OpenCL calls fail. The tool and the tests' driver are built with this code too.
 *
 *     fault = ( call | "any" ) [ ":" N [ "+" ] ] [ "=" status ]
 *
 * Without N every such call fails; with N only the Nth, counted from 1; with "+" the later ones too. */
#ifndef ANYCL_LAYER_FAIL_FAULT_H
#define ANYCL_LAYER_FAIL_FAULT_H

#include "base/error.h"

enum { FAULT_MAX_COUNT = 32 };

/* The name of the layer's counter of the calls that the fault at some position has covered. */
#define FAULT_COUNTER "calls under fault %zu"

typedef struct fault {
    const char *call; /* NULL for any call but a release, whose failure few programs could do anything about */
    uint64_t nth;     /* 0 for no fault */
    bool lasting;
    int32_t status; /* 0 for one that suits the call */
} fault;

bool fault_parse(fault *self, const char *text, anycl_error *err);

bool fault_covers(const fault *self, const char *call);

/* Counts a call that the fault covers in `*seen`. Gives the status that it must fail with, or 0. */
int32_t fault_strike(const fault *self, const char *call, _Atomic uint64_t *seen);

#endif
