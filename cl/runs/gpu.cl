/* Runs in the GPU shape. A tile passes through local memory twice, so that both its reads and its writes coalesce. In
 * between, each work-item holds ITEMS neighbouring pairs in registers. An odd ITEMS avoids bank conflicts. */

/* Puts the tile in the workspace, with its keys one place on, after the key that precedes them. Every load is issued
 * before any is used. Past its end, a tile repeats its last key, so no run starts there. */
ANYCL_INLINE void load_pairs(tile_input input, local workspace *shared) {
    KEY keys[ITEMS], previous = 0;
    element values[ITEMS];
    if (anycl_item() == 0) previous = input.keys[input.opens ? 0 : -1];
    if (input.length == RUN_TILE) {
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            keys[i] = (input.keys + anycl_item())[i * ANYCL_GROUP];
            values[i] = COUNTS ? 1 : (element)(input.values + anycl_item())[i * ANYCL_GROUP];
        }
    } else {
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) {
            uint at = i * ANYCL_GROUP + anycl_item();
            keys[i] = input.keys[min(at, input.length - 1)];
            values[i] = at < input.length ? value_at(input, at) : IDENTITY;
        }
    }
    if (anycl_item() == 0) shared->keys[0] = previous;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        shared->keys[i * ANYCL_GROUP + anycl_item() + 1] = keys[i];
        if (!COUNTS) shared->totals[i * ANYCL_GROUP + anycl_item()] = values[i];
    }
}

/* Leaves in the workspace the key of each head, and beside it the total of the run that the head ends. */
ANYCL_INLINE partial survey_tile(tile_input input, local workspace *shared, local partial *scratch) {
    load_pairs(input, shared);
    barrier(CLK_LOCAL_MEM_FENCE); /* the tile is written in stripes before it is read in rows */
    const uint first = anycl_item() * ITEMS;
    KEY keys[ITEMS + 1];
    element values[ITEMS];
    uint head_bits = input.opens && !first;
    partial own = NOTHING, whole;
    keys[0] = shared->keys[first];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        keys[i + 1] = shared->keys[first + i + 1];
        values[i] = COUNTS ? first + i < input.length : shared->totals[first + i];
        head_bits |= (uint)differs(keys[i], keys[i + 1]) << i;
        own = join(own, PARTIAL(head_bits >> i & 1, values[i]));
    }
    /* The scan's barriers put the reads above before the writes below. */
    partial running = partials_scan(own, scratch, &whole);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        if (head_bits >> i & 1) {
            shared->keys[running.heads] = keys[i + 1];
            shared->totals[running.heads] = running.tail;
        }
        running = join(running, PARTIAL(head_bits >> i & 1, values[i]));
    }
    return whole;
}

ANYCL_INLINE element write_tile(tile_input input, local workspace *shared, uint heads, global KEY *run_keys,
                                global TOTAL *totals) {
    for (uint head = anycl_item(); head < heads; head += ANYCL_GROUP) {
        run_keys[head] = shared->keys[head];
        if (head + 1 < heads) totals[head] = shared->totals[head + 1];
    }
    return heads ? shared->totals[0] : IDENTITY;
}
