/* Look-back on NVIDIA's cards: the state is read and written with PTX, and a whole warp walks back over it. */

ANYCL_INLINE ulong lookback_load(global ulong *word) {
    ulong value;
    __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
    return value;
}
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) {
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value));
}

ANYCL_INLINE uint lookback_tile(global ulong *state, local uint *shared) {
    return (uint)get_group_id(0); /* NVIDIA's cards start groups in order, as CUB also assumes */
}

/* A group that waits for earlier tiles has no loads in flight, which leaves memory idle. So each group prefetches into
 * L2 the tile of a group that will start a little later, which lies 32 KiB further on for each compute unit.
 *
 * The array at `tile` has `left` elements of `size` bytes, and a tile is `length` of them. The 32 KiB are measured in
 * the main input, whose elements have `main_size` bytes, so that an array of flags is prefetched for the same tile. */
ANYCL_INLINE void lookback_fetch_ahead(global const void *tile, uint length, ulong left, uint size, uint main_size) {
    enum { LINE = 128 };
    const uint distance = (ANYCL_UNITS << 15) / main_size;
    if (left < distance + length) return;
    global const char *own = (global const char *)tile + distance * size + anycl_item() * LINE;
#pragma unroll
    for (uint at = 0; at < length * size; at += ANYCL_GROUP * LINE)
        if (at + anycl_item() * LINE < length * size) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(own + at));
}

#define LOOKBACK_WORKERS ANYCL_WARP
/* One warp reads 32 tiles at a time, the nearest in its last lane. */
ANYCL_INLINE LOOKBACK_TYPE lookback_walk(global ulong *state, uint epoch, uint tile) {
    LOOKBACK_TYPE prefix = LOOKBACK_IDENTITY;
    /* The nearest tiles are rarely ready at once, and polling them slows their writers. */
    if (tile >= ANYCL_UNITS) __asm__ volatile("nanosleep.u32 300;");
    for (int other = (int)tile - ANYCL_WARP + (int)anycl_lane();; other -= ANYCL_WARP) {
        LOOKBACK_TYPE value = LOOKBACK_IDENTITY;
        uint kind = other < 0 ? LOOKBACK_PREFIX : LOOKBACK_NOTHING, prefixes, missing;
        do {
            if (kind == LOOKBACK_NOTHING) kind = lookback_peek(state, epoch, (uint)other, &value);
            prefixes = anycl_warp_ballot(kind == LOOKBACK_PREFIX);
            missing = anycl_warp_ballot(kind == LOOKBACK_NOTHING);
        } while (missing > prefixes); /* true while a missing tile is nearer than the nearest prefix */
        if (prefixes >> anycl_lane() > 1) value = LOOKBACK_IDENTITY;
        value = ANYCL_JOIN(LOOKBACK_COLLECTIVES, _warp_scan)(value);
        prefix = LOOKBACK_COMBINE(ANYCL_JOIN(LOOKBACK_COLLECTIVES, _shuffle)(value, ANYCL_WARP - 1), prefix);
        if (prefixes) return prefix;
    }
}
