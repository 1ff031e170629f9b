/* The workloads as plain C on one thread: what kernels are checked against, and timed against. */
#ifndef ANYCL_WORKLOADS_REFERENCE_H
#define ANYCL_WORKLOADS_REFERENCE_H

#include <anycl/workloads.h>

/* `type` is ANYCL_U32 or ANYCL_U64. */
void anycl_reference_collatz(anycl_type type, const void *numbers, uint32_t *steps, uint64_t count);

/* `rows` rows, from the options' `first_row`. */
void anycl_reference_mandelbrot(const anycl_mandelbrot_options *options, uint32_t *counts, uint64_t rows);

/* Checks options as anycl_mandelbrot does, for a caller that has no device. */
bool anycl_mandelbrot_check(const anycl_mandelbrot_options *options, anycl_error *err);

/* Half a pixel's width. Devices divide differently, so this is worked out on the host. */
static inline double anycl_mandelbrot_half_step(const anycl_mandelbrot_options *options) {
    return options->width / options->columns / 2;
}

#endif
