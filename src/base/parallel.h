/* A parallel for: one loop shared among the host's cores. */
#ifndef ANYCL_BASE_PARALLEL_H
#define ANYCL_BASE_PARALLEL_H

#include <anycl/base.h>

enum { ANYCL_MAX_PARTS = 16 };

/* Does the iterations from `first` up to `end`. `part` counts from 0, so it can index an array of partial results. */
typedef void anycl_loop_body(void *state, size_t part, uint64_t first, uint64_t end);

/* Cuts `count` iterations into consecutive parts, one for each core, and waits for them all. There are fewer parts
 * where one would have under `least_per_part` iterations. Returns how many there were, from 1 to ANYCL_MAX_PARTS.
 * It cannot fail: a part that gets no thread runs on the caller's. */
size_t anycl_parallel_for(uint64_t count, uint64_t least_per_part, anycl_loop_body *body, void *state);

#endif
