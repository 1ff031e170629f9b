/* Mandelbrot escape counts, exactly those of the plain loop in src/workloads/reference.c on every device.
 *
 * The picture is cut into patches, since neighbours tend to take as long as each other. An orbit is compared with an
 * earlier point of itself after each block of STEPS steps (Brent's method), a point that is renewed whenever the
 * count of blocks has doubled. If it has come back to the very same floats it repeats for ever, so most points of the
 * set end long before the limit.
 *
 * Defines: REAL (float or double), MASK (int or long), STEPS, PATCH_COLUMNS and PATCH_ROWS. */
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    REAL center_real, center_imaginary, half_step;
    uint columns, rows;
} picture;

ANYCL_INLINE REAL real_at(picture view, long column) {
    return view.center_real + (REAL)(2 * column + 1 - view.columns) * view.half_step;
}

ANYCL_INLINE REAL imaginary_at(picture view, long row) {
    return view.center_imaginary - (REAL)(2 * row + 1 - view.rows) * view.half_step;
}

#if ANYCL_SHAPE_GPU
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
#define ITEMS_PER_PATCH (PATCH_COLUMNS * PATCH_ROWS)

#else
typedef ANYCL_JOIN(REAL, 16) real16;
typedef ANYCL_JOIN(MASK, 16) mask16;

/* Sixteen columns of each row advance together. Several rows keep the vector units busy while a step is in flight. */
ANYCL_INLINE void escape_counts(real16 c_real, const REAL c_imaginary[PATCH_ROWS], uint limit,
                                uint16 counts[PATCH_ROWS]) {
    real16 x[PATCH_ROWS], y[PATCH_ROWS], seen_x[PATCH_ROWS], seen_y[PATCH_ROWS];
    mask16 inside[PATCH_ROWS];
#pragma unroll
    for (uint r = 0; r < PATCH_ROWS; r++) {
        x[r] = y[r] = seen_x[r] = seen_y[r] = 0;
        inside[r] = -1;
        counts[r] = 0;
    }
    mask16 any_inside = -1;
    for (uint blocks = 1, checkpoint = 1, left = limit; left && anycl_any16(convert_int16(any_inside)); blocks++) {
        uint steps = min(left, (uint)STEPS);
        left -= steps;
        for (uint i = 0; i < steps; i++) {
#pragma unroll
            for (uint r = 0; r < PATCH_ROWS; r++) {
                real16 xx = x[r] * x[r], yy = y[r] * y[r], product = x[r] * y[r];
                inside[r] &= xx + yy <= 4;
                counts[r] -= as_uint16(convert_int16(inside[r]));
                x[r] = xx - yy + c_real;
                y[r] = product + product + c_imaginary[r];
            }
        }
        any_inside = 0;
#pragma unroll
        for (uint r = 0; r < PATCH_ROWS; r++) {
            mask16 repeats = inside[r] & (x[r] == seen_x[r]) & (y[r] == seen_y[r]);
            counts[r] = convert_int16(repeats) ? (uint16)limit : counts[r];
            inside[r] &= ~repeats;
            any_inside |= inside[r];
            if (blocks == checkpoint) {
                seen_x[r] = x[r];
                seen_y[r] = y[r];
            }
        }
        if (blocks == checkpoint) checkpoint *= 2;
    }
}

ANYCL_INLINE void draw_patch(global uint *counts, picture view, ulong left, ulong top, ulong band_rows, ulong first_row,
                             uint limit) {
    REAL c_imaginary[PATCH_ROWS];
    for (uint r = 0; r < PATCH_ROWS; r++) c_imaginary[r] = imaginary_at(view, first_row + top + r);
    for (ulong column = left; column < min(left + PATCH_COLUMNS, (ulong)view.columns); column += 16) {
        REAL c_real[16];
        for (uint lane = 0; lane < 16; lane++) c_real[lane] = real_at(view, column + lane);
        uint16 found[PATCH_ROWS];
        escape_counts(vload16(0, c_real), c_imaginary, limit, found);
#pragma unroll
        for (uint r = 0; r < PATCH_ROWS; r++) {
            if (top + r >= band_rows) continue;
            global uint *place = counts + (top + r) * view.columns + column;
            uint lanes[16];
            vstore16(found[r], 0, lanes);
            if (column + 16 <= view.columns)
                vstore16(found[r], 0, place);
            else
                for (uint lane = 0; column + lane < view.columns; lane++) place[lane] = lanes[lane];
        }
    }
}
#define ITEMS_PER_PATCH 1
#endif

/* Draws `patch_count` patches of the band of `band_rows` rows that starts at `first_row`. Patches are numbered row by
 * row, and the first is the one at (`first_across`, `first_down`). */
ANYCL_KERNEL void mandelbrot(global uint *counts, ulong counts_first, REAL center_real, REAL center_imaginary,
                             REAL half_step, uint columns, uint rows, uint limit, ulong first_row, ulong band_rows,
                             uint first_across, uint first_down, uint patch_count) {
    uint patch = (uint)(get_global_id(0) / ITEMS_PER_PATCH), patches_across = (columns - 1) / PATCH_COLUMNS + 1;
    if (patch >= patch_count) return;
    patch += first_across;
    ulong left = patch % patches_across * PATCH_COLUMNS, top = (patch / patches_across + first_down) * PATCH_ROWS;
    picture view = {center_real, center_imaginary, half_step, columns, rows};
    draw_patch(counts + counts_first, view, left, top, band_rows, first_row, limit);
}
