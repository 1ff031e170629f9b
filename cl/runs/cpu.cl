/* Runs in the CPU shape. One work-item goes over a tile twice: first to count its heads and to total its tail, then to
 * write its runs. */

/* For each of 16 keys, -1 if it differs from the key before it, and otherwise 0. */
ANYCL_INLINE int16 heads_among16(global const KEY *keys) {
    ANYCL_JOIN(KEY, 16) before = vload16(0, keys - 1), own = vload16(0, keys);
    return convert_int16(DIFFERS(before, own));
}

ANYCL_INLINE uint count_heads(tile_input input) {
    uint heads = is_head(input, 0), at = 1;
    int16 counts = 0;
    for (; at + 16 <= input.length; at += 16) counts -= heads_among16(input.keys + at);
    for (; at < input.length; at++) heads += is_head(input, at);
    int4 four = counts.s0123 + counts.s4567 + counts.s89ab + counts.scdef;
    return heads + four.x + four.y + four.z + four.w;
}

ANYCL_INLINE partial survey_tile(tile_input input, local workspace *shared, local partial *scratch) {
    partial own = PARTIAL(count_heads(input), IDENTITY);
    uint last_head = own.heads ? input.length - 1 : 0;
    while (last_head && !is_head(input, last_head)) last_head--;
    for (uint at = last_head; at < input.length; at++) own.tail = COMBINE(own.tail, value_at(input, at));
    shared->last_head = last_head;
    return own;
}

/* The next two write the runs from the head at `at` up to the tile's last head. This one suits long runs. */
ANYCL_INLINE void write_by_branches(tile_input input, ulong at, uint heads, global KEY *run_keys,
                                    global TOTAL *totals) {
    for (uint run = 0; run + 1 < heads; run++) {
        KEY key = run_keys[run] = input.keys[at];
        element total = value_at(input, at);
        while (!differs(key, input.keys[++at])) total = COMBINE(total, value_at(input, at));
        totals[run] = total;
    }
    run_keys[heads - 1] = input.keys[at];
}

/* `total`, or at a head the identity. It uses a mask, because a choice between floats compiles to a branch. */
ANYCL_INLINE element unless_head(element total, bool head) {
    union {
        element value;
        ulong bits;
    } kept = {.bits = 0}, fresh = {.bits = 0};
    kept.value = total;
    fresh.value = IDENTITY;
    kept.bits ^= (kept.bits ^ fresh.bits) & -(ulong)head;
    return kept.value;
}

/* Each step writes the current run's total so far, and its own key as that of the next run. Only a head moves the place
 * on, so there is no branch to mispredict. The loop ends at the last head, so it stays within this tile's share. */
ANYCL_INLINE void write_without_branches(tile_input input, ulong at, ulong last_head, global KEY *run_keys,
                                         global TOTAL *totals) {
    KEY previous = run_keys[0] = input.keys[at];
    element total = value_at(input, at);
    for (ulong run = 0; ++at <= last_head;) {
        KEY key = input.keys[at];
        bool head = differs(previous, key);
        totals[run] = total;
        run_keys[run + 1] = previous = key;
        run += head;
        total = COMBINE(unless_head(total, head), value_at(input, at));
    }
}

ANYCL_INLINE element write_tile(tile_input input, local workspace *shared, uint heads, global KEY *run_keys,
                                global TOTAL *totals) {
    enum { LONG_RUN = 16 };
    if (!heads) return IDENTITY;
    element lead = IDENTITY;
    uint at = 0;
    for (; !is_head(input, at); at++) lead = COMBINE(lead, value_at(input, at));
    if (heads < input.length / LONG_RUN)
        write_by_branches(input, at, heads, run_keys, totals);
    else
        write_without_branches(input, at, shared->last_head, run_keys, totals);
    return lead;
}
