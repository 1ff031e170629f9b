/* Scan in the CPU shape. One work-item scans a tile from start to end, 16 elements at a time if VECTORIZED is set.
 * In the same loop it can total a later tile, which is then in the cache when its own turn comes. */

enum { STREAMING_BYTES = 16 << 20, PREFETCH_BYTES = 1024 };

/* Whether to write past the cache. A large output would only push other data out of it. */
ANYCL_INLINE bool should_stream(source input, global const element *output, ulong count) {
    return count * sizeof(element) >= STREAMING_BYTES && anycl_is_aligned(output, 16) && !is_in_place(input, output);
}

#if VECTORIZED
/* `v` moved up by `n` lanes, with the identity in the lanes that this empties. `pieces` spells the same vector in
 * standard OpenCL C, from which LLVM makes three instructions where the built-in takes one. */
#if ANYCL_BUILTINS
#define MOVED(v, n, pieces)                                                                                            \
    __builtin_shufflevector((element16)(IDENTITY), v, 16 - n, 17 - n, 18 - n, 19 - n, 20 - n, 21 - n, 22 - n, 23 - n,  \
                            24 - n, 25 - n, 26 - n, 27 - n, 28 - n, 29 - n, 30 - n, 31 - n)
#else
#define MOVED(v, n, pieces) (element16) pieces
#endif

ANYCL_INLINE element16 move_up_one(element16 v) { return MOVED(v, 1, (IDENTITY, v.s012, v.s3456, v.s789abcde)); }

ANYCL_INLINE element16 scan16(element16 v) {
    const element16 none = (element16)(IDENTITY);
    element16 moved = move_up_one(v);
    v = COMBINE(moved, v);
    moved = MOVED(v, 2, (none.s01, v.s01, v.s2345, v.s6789abcd));
    v = COMBINE(moved, v);
    moved = MOVED(v, 4, (none.s0123, v.s0123, v.s456789ab));
    v = COMBINE(moved, v);
    moved = MOVED(v, 8, (none.lo, v.lo));
    return COMBINE(moved, v);
}

/* The results of 16 more elements. The carry is combined last, so that a float sum is rounded at the carry's larger
 * magnitude only once. */
ANYCL_INLINE element16 take16(element16 *running, element16 carries, element16 values, bool exclusive) {
    element16 sums = scan16(values), last = (element16)(sums.sf);
    if (exclusive) sums = move_up_one(sums);
    sums = COMBINE(*running, sums);
    *running = COMBINE(*running, last);
    return COMBINE(carries, sums);
}

ANYCL_INLINE void stream16(element16 values, global element *place) {
    if (anycl_is_aligned(place, sizeof values)) {
        ANYCL_STREAM(values, (global element16 *)place);
        return;
    }
    global RAW *quarters = (global RAW *)place;
    union {
        element16 whole;
        RAW parts[16 / LANES];
    } split = {values};
#pragma unroll
    for (uint i = 0; i < 16 / LANES; i++) ANYCL_STREAM(split.parts[i], quarters + i);
}
#endif

/* Scans `length` elements from `first`, after `carry`, and returns the total of `next_length` elements from
 * `next_first`. Doing both in one loop keeps reads and writes of memory going at once: the elements being scanned are
 * in the cache from when they were totalled. Either length may be 0. */
ANYCL_INLINE partial scan_run(source input, global const uchar *heads, global element *output, ulong first, uint length,
                              partial carry, bool exclusive, bool streams, ulong next_first, uint next_length) {
    uint scanned = 0, totalled = 0;
    partial total = NOTHING;
#if VECTORIZED
    element16 running = (element16)(IDENTITY), totals = running, carries = (element16)(carry);
    uint at = 0;
    /* A long scan spends nearly all its time in this loop. It totals the four quarters of the later tile side by
     * side, because a CPU fetches four streams faster than one. */
    if (SINGLE_PASS && TILE % 64 == 0 && streams && length == TILE && next_length == TILE &&
        anycl_is_aligned(output, sizeof running)) {
        for (; at < TILE; at += 64) {
#pragma unroll
            for (uint i = 0; i < 4; i++) {
                ulong place = next_first + i * (TILE / 4) + at / 4;
                prefetch_input(input, place, PREFETCH_BYTES / 2);
                element16 next = read16(input, place);
                totals = COMBINE(totals, next);
            }
#pragma unroll
            for (uint i = 0; i < 4; i++)
                ANYCL_STREAM(take16(&running, carries, read16(input, first + at + 16 * i), exclusive),
                             (global element16 *)(output + first + at) + i);
        }
    }
    for (; at + 16 <= max(length, next_length); at += 16) {
        if (at + 16 <= next_length) {
            prefetch_input(input, next_first + at, PREFETCH_BYTES);
            element16 next = read16(input, next_first + at);
            totals = COMBINE(totals, next);
        }
        if (at + 16 > length) continue;
        element16 sums = take16(&running, carries, read16(input, first + at), exclusive);
        if (streams)
            stream16(sums, output + first + at);
        else
            store16(sums, output + first + at);
    }
    scanned = length / 16 * 16;
    totalled = next_length / 16 * 16;
    carry = join(carry, running.s0);
    total = scan16(totals).sf;
#endif
    for (ulong i = first + scanned; i < first + length; i++)
        output[i] = take(&carry, input_at(input, i), SEGMENTED && heads[i], exclusive);
    for (ulong i = next_first + totalled; i < next_first + next_length; i++) {
        prefetch_input(input, i, 2 * PREFETCH_BYTES);
        total = join(total, partial_of(input_at(input, i), SEGMENTED && heads[i]));
    }
    return total;
}

#if SINGLE_PASS
/* Look-back, with a work-item for each core, which takes tiles until none is left. It pipelines three tiles: in one
 * iteration it totals `next`, looks back for `held`, and scans `tile`. By the time that it looks back for a tile, an
 * iteration after totalling it, the earlier totals have nearly always been published. A work-item publishes every total
 * that it has before it waits, so there can be no deadlock. */
ANYCL_KERNEL void scan(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first, global ulong *carries,
                       ulong carries_first, uint epoch, global element *output, ulong output_first, uint exclusive,
                       uint has_initial, element initial) {
    source input = INPUT;
    heads += heads_first;
    carries += carries_first;
    output += output_first;
    partial start = has_initial ? partial_of(initial, false) : NOTHING;
    bool streams = should_stream(input, output, count);
    uint tiles = (uint)((count + TILE - 1) / TILE), next = 0, held = 0, held_length = 0, tile = 0, length = 0;
    partial carry = NOTHING, held_total = NOTHING;
    do {
        if (next < tiles) next = lookback_ticket(carries, tiles + (uint)anycl_group_count());
        uint next_length = next < tiles ? tile_length(next, count) : 0;
        partial total = scan_run(input, heads, output, (ulong)tile * TILE, length, carry, exclusive, streams,
                                 (ulong)next * TILE, next_length);
        if (next_length) lookback_publish(carries, epoch, next, LOOKBACK_OWN_TOTAL, total);
        if (held_length) carry = join(start, lookback_exchange(carries, epoch, held, held_total));
        tile = held;
        length = held_length;
        held = next;
        held_length = next_length;
        held_total = total;
    } while (length || held_length);
    anycl_end_streaming();
}
#else
/* Reduce-then-scan, with a work-item for each tile in both kernels. */
ANYCL_KERNEL void scan_totals(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first,
                              global partial *totals, ulong totals_first) {
    source input = INPUT;
    heads += heads_first;
    ulong tile = anycl_group_id();
    partial total = scan_run(input, heads, 0, 0, 0, NOTHING, false, false, tile * TILE, tile_length(tile, count));
    if (anycl_item() == 0) totals[totals_first + tile] = total;
}

ANYCL_KERNEL void scan(INPUT_AND(ulong count), global const uchar *heads, ulong heads_first, global partial *carries,
                       ulong carries_first, uint epoch, global element *output, ulong output_first, uint exclusive,
                       uint has_initial, element initial) {
    source input = INPUT;
    heads += heads_first;
    carries += carries_first;
    output += output_first;
    partial start = has_initial ? partial_of(initial, false) : NOTHING;
    bool streams = should_stream(input, output, count);
    ulong tile = anycl_group_id();
    scan_run(input, heads, output, tile * TILE, tile_length(tile, count), join(start, carries[tile]), exclusive,
             streams, 0, 0);
    anycl_end_streaming();
}
#endif
