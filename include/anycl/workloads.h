/* Collatz and mandelbrot. Both give the same integers on every device. */
#ifndef ANYCL_WORKLOADS_H
#define ANYCL_WORKLOADS_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of a step count, where the trajectory reaches an odd value of 0x55555555 or more (for u64 numbers,
 * 0x5555555555555555 or more). */
#define ANYCL_COLLATZ_OVERFLOW UINT32_C(0xFFFFFFFF)

/* The steps that each of `numbers` (u32 or u64) takes to reach 1, into `steps` (u32, as long). 0 and 1 take none. */
ANYCL_API anycl_code anycl_collatz(anycl_buffer *numbers, anycl_buffer *steps, anycl_error *err);

typedef struct anycl_mandelbrot_options {
    size_t struct_size;
    uint32_t columns, rows; /* of the whole picture; pixels are square, and sampled at their centres */
    double center_real, center_imaginary;
    double width; /* of the picture, along the real axis */
    uint32_t iterations;
    anycl_type precision; /* ANYCL_F32, or ANYCL_F64 for deep zooms */
    uint64_t first_row;   /* where `counts` starts, to draw a picture in bands */
} anycl_mandelbrot_options;

#define ANYCL_MANDELBROT_OPTIONS_INIT                                                                                  \
    { sizeof(anycl_mandelbrot_options), 1920, 1080, -0.5, 0.0, 3.0, 1000, ANYCL_F32, 0 }

/* Fills `counts` (u32, a whole number of rows, the top one first) with the steps from z = 0 until |z|^2 > 4, at most
 * `iterations`. */
ANYCL_API anycl_code anycl_mandelbrot(anycl_buffer *counts, const anycl_mandelbrot_options *options, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
