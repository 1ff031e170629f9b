/* The random numbers of <anycl/random.h> as plain C on one thread. */
#ifndef ANYCL_PRIMITIVES_PHILOX_H
#define ANYCL_PRIMITIVES_PHILOX_H

#include <anycl/random.h>

/* Replaces a counter with its block of Philox4x32-10. */
void anycl_philox(uint32_t counter[4], uint64_t key);

void anycl_reference_random(anycl_type type, const anycl_random_options *options, void *output, uint64_t count);

#endif
