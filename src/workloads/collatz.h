/* What the benchmark needs to know of anycl_collatz, to count its operations. */
#ifndef ANYCL_WORKLOADS_COLLATZ_H
#define ANYCL_WORKLOADS_COLLATZ_H

#include <stdint.h>

/* A job of `count` numbers first finds the steps of this many odd numbers, from 1 up. It may be 0. */
uint64_t anycl_collatz_table_size(uint64_t count);

#endif
