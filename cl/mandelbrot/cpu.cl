/* Mandelbrot in the CPU shape: each work-item has a whole patch, with a pixel in each lane of its vectors. A mask says
 * which pixels are still being counted. */

ANYCL_INLINE uint items_per_patch(void) { return 1; }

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
