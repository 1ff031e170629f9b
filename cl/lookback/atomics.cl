/* Look-back with standard atomics alone: groups draw tickets for their tiles, and one work-item walks back. */

ANYCL_INLINE ulong lookback_load(global ulong *word) { return atom_add(word, 0); }
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) { atom_xchg(word, value); }

ANYCL_INLINE uint lookback_tile(global ulong *state, local uint *shared) {
    if (anycl_item() == 0) *shared = lookback_ticket(state, (uint)get_num_groups(0));
    barrier(CLK_LOCAL_MEM_FENCE); /* the ticket is written before it is read */
    return *shared;
}

ANYCL_INLINE void lookback_fetch_ahead(global const void *tile, uint length, ulong left, uint size, uint main_size) {}

#define LOOKBACK_WORKERS 1
ANYCL_INLINE LOOKBACK_TYPE lookback_walk(global ulong *state, uint epoch, uint tile) {
    LOOKBACK_TYPE prefix = LOOKBACK_IDENTITY, value;
    for (uint kind = LOOKBACK_NOTHING; tile > 0 && kind != LOOKBACK_PREFIX;) {
        kind = lookback_peek(state, epoch, tile - 1, &value);
        if (kind == LOOKBACK_NOTHING) continue;
        prefix = LOOKBACK_COMBINE(value, prefix);
        tile--;
    }
    return prefix;
}
