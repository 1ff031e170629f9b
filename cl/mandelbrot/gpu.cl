/* Mandelbrot in the GPU shape: each work-item has one pixel. It takes whole blocks of steps without testing for escape,
 * and then repeats the block in which the orbit escaped a step at a time. */

ANYCL_INLINE uint items_per_patch(void) { return PATCH_COLUMNS * PATCH_ROWS; }

/* Where |c| < 2, an orbit that has left the circle never returns, so one test serves a whole block. The margin covers
 * rounding. */
#define SAFELY_INSIDE ((REAL)3.9f)

ANYCL_INLINE void advance(REAL *x, REAL *y, REAL c_real, REAL c_imaginary) {
    REAL product = *x * *y;
    *x = *x * *x - *y * *y + c_real;
    *y = fma((REAL)2, product, c_imaginary); /* doubling is exact, so fusing changes nothing */
}

ANYCL_INLINE uint escape_count(REAL c_real, REAL c_imaginary, uint limit) {
    REAL x = 0, y = 0, seen_x = 0, seen_y = 0;
    uint blocks = 0, checkpoint = 1,
         block_limit = c_real * c_real + c_imaginary * c_imaginary < SAFELY_INSIDE ? limit / STEPS : 0;
    while (blocks < block_limit) {
        REAL next_x = x, next_y = y;
#pragma unroll
        for (uint i = 0; i < STEPS; i++) advance(&next_x, &next_y, c_real, c_imaginary);
        if (!(next_x * next_x + next_y * next_y <= 4)) break; /* it may have overflowed to NaN */
        if (next_x == seen_x && next_y == seen_y) return limit;
        x = next_x;
        y = next_y;
        if (++blocks == checkpoint) {
            checkpoint *= 2;
            seen_x = x;
            seen_y = y;
        }
    }
    uint count = blocks * STEPS;
    for (; count < limit && x * x + y * y <= 4; count++) advance(&x, &y, c_real, c_imaginary);
    return count;
}

ANYCL_INLINE void draw_patch(global uint *counts, picture view, ulong left, ulong top, ulong band_rows, ulong first_row,
                             uint limit) {
    uint pixel = get_global_id(0) % (PATCH_COLUMNS * PATCH_ROWS);
    ulong column = left + pixel % PATCH_COLUMNS, row = top + pixel / PATCH_COLUMNS;
    if (column < view.columns && row < band_rows)
        counts[row * view.columns + column] =
            escape_count(real_at(view, column), imaginary_at(view, first_row + row), limit);
}
