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

/* gpu.cl and cpu.cl define these: how many work-items share a patch, and drawing this work-item's share of one. */
ANYCL_INLINE uint items_per_patch(void);
ANYCL_INLINE void draw_patch(global uint *counts, picture view, ulong left, ulong top, ulong band_rows, ulong first_row,
                             uint limit);

/* Draws `patch_count` patches of the band of `band_rows` rows that starts at `first_row`. Patches are numbered row by
 * row, and the first is the one at (`first_across`, `first_down`). */
ANYCL_KERNEL void mandelbrot(global uint *counts, ulong counts_first, REAL center_real, REAL center_imaginary,
                             REAL half_step, uint columns, uint rows, uint limit, ulong first_row, ulong band_rows,
                             uint first_across, uint first_down, uint patch_count) {
    uint patch = (uint)(get_global_id(0) / items_per_patch()), patches_across = (columns - 1) / PATCH_COLUMNS + 1;
    if (patch >= patch_count) return;
    patch += first_across;
    ulong left = patch % patches_across * PATCH_COLUMNS, top = (patch / patches_across + first_down) * PATCH_ROWS;
    picture view = {center_real, center_imaginary, half_step, columns, rows};
    draw_patch(counts + counts_first, view, left, top, band_rows, first_row, limit);
}
