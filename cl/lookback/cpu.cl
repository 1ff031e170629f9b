/* Look-back in the CPU shape, where a group that has started keeps its thread, and so can be waited for. Groups draw
 * tickets for their tiles. One work-item walks back over the earlier tiles' totals until it meets a whole prefix, and
 * then publishes its own. Where it meets one depends on timing, so this is only for operators that do not round. */

typedef struct {
    LOOKBACK_TYPE prefix;
    uint ticket;
} lookback_window;

/* What the tiles before `tile` add up to, for one work-item that has published that tile's `total`. */
ANYCL_INLINE LOOKBACK_TYPE lookback_exchange(global ulong *state, uint epoch, uint tile, LOOKBACK_TYPE total) {
    LOOKBACK_TYPE prefix = LOOKBACK_IDENTITY, value;
    for (uint kind = LOOKBACK_NOTHING, next = tile; next > 0 && kind != LOOKBACK_PREFIX;) {
        kind = lookback_peek(state, epoch, next - 1, &value);
        if (kind == LOOKBACK_NOTHING) continue;
        prefix = LOOKBACK_COMBINE(value, prefix);
        next--;
    }
    lookback_publish(state, epoch, tile, LOOKBACK_PREFIX, LOOKBACK_COMBINE(prefix, total));
    return prefix;
}

ANYCL_INLINE lookback lookback_begin(global ulong *state, uint epoch, local lookback_window *window, bool in_place) {
    uint tile = lookback_tile(state, &window->ticket);
    return (lookback){.state = state, .epoch = epoch, .tile = tile, .wanted = tile};
}

ANYCL_INLINE bool lookback_resolve(lookback *walk, local lookback_window *window) {
    if (anycl_item() == 0) window->prefix = lookback_exchange(walk->state, walk->epoch, walk->tile, walk->offered);
    barrier(CLK_LOCAL_MEM_FENCE); /* the prefix is written before it is read */
    walk->prefix = window->prefix;
    return true;
}
