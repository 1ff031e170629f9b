/* A transform in the GPU shape. Each work-item evaluates its vectors of the tile in registers. */

ANYCL_INLINE void transform_tile(source input, global element *output, uint length, ulong count) {
    pack held[VECTORS];
    read_tile(held, input, length, (element){0});
    store_tile(held, output, length);
}
