/* The workloads, one step at a time. */
#include "workloads/reference.h"

static uint32_t collatz_steps(uint64_t value, uint64_t too_large) {
    uint32_t steps = 0;
    for (; value > 1; steps++) {
        if (value % 2 && value >= too_large) return ANYCL_COLLATZ_OVERFLOW;
        value = value % 2 ? 3 * value + 1 : value / 2;
    }
    return steps;
}

void anycl_reference_collatz(anycl_type type, const void *numbers, uint32_t *steps, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        steps[i] = type == ANYCL_U32 ? collatz_steps(((const uint32_t *)numbers)[i], UINT32_MAX / 3)
                                     : collatz_steps(((const uint64_t *)numbers)[i], UINT64_MAX / 3);
}

/* `across` and `down` count half pixels from the centre. */
#define DEFINE_ESCAPE_COUNT(real)                                                                                      \
    static uint32_t escape_count_##real(const anycl_mandelbrot_options *view, int64_t across, int64_t down) {          \
        real half_step = (real)anycl_mandelbrot_half_step(view), x = 0, y = 0;                                         \
        real c_real = (real)view->center_real + (real)across * half_step;                                              \
        real c_imaginary = (real)view->center_imaginary - (real)down * half_step;                                      \
        uint32_t count = 0;                                                                                            \
        for (; count < view->iterations && x * x + y * y <= 4; count++) {                                              \
            real product = x * y;                                                                                      \
            x = x * x - y * y + c_real;                                                                                \
            y = 2 * product + c_imaginary;                                                                             \
        }                                                                                                              \
        return count;                                                                                                  \
    }
DEFINE_ESCAPE_COUNT(float)
DEFINE_ESCAPE_COUNT(double)

void anycl_reference_mandelbrot(const anycl_mandelbrot_options *options, uint32_t *counts, uint64_t rows) {
    for (uint64_t row = options->first_row; row < options->first_row + rows; row++) {
        for (int64_t column = 0; column < options->columns; column++) {
            int64_t across = 2 * column + 1 - options->columns, down = 2 * (int64_t)row + 1 - options->rows;
            *counts++ = options->precision == ANYCL_F32 ? escape_count_float(options, across, down)
                                                        : escape_count_double(options, across, down);
        }
    }
}
