/* Writing an expression's values to a buffer, with a group for each tile. The output may be one of the expression's
 * arrays, since each work-item writes only the places that it has read. */
#include "anycl/input"

/* Writes `length` values. gpu.cl and cpu.cl define it. `count` is the length of the whole output. */
ANYCL_INLINE void transform_tile(source input, global element *output, uint length, ulong count);

ANYCL_KERNEL void transform(INPUT_AND(ulong count), global element *output, ulong output_first) {
    ulong tile = anycl_group_id();
    transform_tile(input_from(INPUT, tile * TILE), output + output_first + tile * TILE, tile_length(tile, count),
                   count);
}
