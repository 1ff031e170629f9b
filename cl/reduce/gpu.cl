/* Reduction in the GPU shape. Each work-item loads its vectors of a tile, and combines them in registers. */

#if FINDS_INDEX
/* Elements are visited in order, so a tie keeps the first. Padding has no index, and so loses every tie. */
ANYCL_INLINE partial reduce_held(const pack held[VECTORS], ulong first, uint length) {
    element best = held[0].lanes[0];
    uint best_place = place_of(0);
#pragma unroll
    for (uint i = 1; i < VECTORS * LANES; i++) {
        element value = held[i / LANES].lanes[i % LANES];
        if (!BEATS(value, best)) continue;
        best = value;
        best_place = place_of(i / LANES) + i % LANES;
    }
    return partial_of(best, best_place < length ? first + best_place : NO_INDEX);
}
#else
ANYCL_INLINE partial reduce_held(const pack held[VECTORS], ulong first, uint length) {
    partial total = NOTHING;
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial vector_total = partial_of(held[v].lanes[0], 0);
#pragma unroll
        for (uint lane = 1; lane < LANES; lane++) vector_total = join(vector_total, partial_of(held[v].lanes[lane], 0));
        total = join(total, vector_total);
    }
    return total;
}
#endif

ANYCL_INLINE partial take_tile(partial total, source input, ulong first, uint length) {
    pack held[VECTORS];
    /* The padding is the identity, but Mesa 22 miscompiles 8-bit constants other than 0. There it is the tile's first
     * element, since repeating an element changes no minimum or maximum. */
    read_tile(held, input_from(input, first), length,
              sizeof(element) == 1 && IDENTITY != 0 ? input_at(input, first) : IDENTITY);
    return join(total, reduce_held(held, first, length));
}
