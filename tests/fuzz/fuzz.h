/* What the fuzz targets share. None of them touches a driver. */
#ifndef ANYCL_TESTS_FUZZ_H
#define ANYCL_TESTS_FUZZ_H

#include "runtime/contexts/context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold for any input. */
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

/* A call succeeds, or else says why. */
static inline bool fuzz_outcome(bool succeeded, const anycl_error *err) {
    REQUIRE(succeeded == !err->code && (succeeded || *err->message));
    return succeeded;
}

/* The input up to its first NUL, released with free(). */
static inline char *fuzz_text(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}

static inline FILE *fuzz_stream(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "rb");
    REQUIRE(stream);
    return stream;
}

/* Makes `device` a GPU that has every feature. */
static inline void fuzz_pose(anycl_device *device) {
    *device = (anycl_device){.traits = {ANYCL_SHAPE_GPU, 1024, 128, 49152, 1 << 30, UINT64_C(1) << 32, true, true, true,
                                        true, true, true, true, true, true, 32},
                             .info = {0, 0, ANYCL_DISCRETE, "Card 4090", "Advanced Micro Devices",
                                      "Portable Computing Language", "1", "2", "3",
                                      "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics", "ab-12",
                                      "0000:01:00.0", 8, 1000, 1 << 20, .traits = &device->traits}};
}

#endif
