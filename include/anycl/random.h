/* Random numbers that are the same on every device: Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). They are for
 * simulation, not for secrets. docs/transform.md says how each element is made from the generator's bits. */
#ifndef ANYCL_RANDOM_H
#define ANYCL_RANDOM_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anycl_random_options {
    size_t struct_size;
    uint64_t seed, stream; /* each pair of these gives a sequence of its own */
    uint64_t first;        /* the element of that sequence to start from, so that it can be made in parts */
} anycl_random_options;

#define ANYCL_RANDOM_OPTIONS_INIT                                                                                      \
    { sizeof(anycl_random_options), 0, 0, 0 }

/* Fills a buffer of scalars. Integers are uniform over their whole type, and floats from 0 up to, but never, 1. */
ANYCL_API anycl_code anycl_fill_random(anycl_buffer *output, const anycl_random_options *options, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
