/* Prefix scan, with any associative operator, over the whole input or over segments of it.
 *
 * With SINGLE_PASS, `scan` reads each element once, and learns what precedes its tile by look-back. Otherwise
 * `scan_totals` reduces each tile, `scan_carries` scans those totals in one group, and `scan` starts each tile from
 * its carry. That needs nothing but barriers, and always combines in the same order, so float sums repeat exactly.
 * The first two kernels alone are a reduction that keeps its operands in order.
 *
 * Defines: COMBINE(a, b), IDENTITY, SINGLE_PASS, SEGMENTED, and WIDE if COMBINE works on vectors of 16. */
#include "anycl/elements.cl"

/* A `partial` is what a stretch of the input adds up to. */
#if SEGMENTED
typedef struct {
    element value; /* since the stretch's last head */
    uint has_head;
} partial;
ANYCL_INLINE partial partial_of(element value, bool head) { return (partial){value, head}; }
ANYCL_INLINE element value_of(partial sum) { return sum.value; }
ANYCL_INLINE partial join(partial a, partial b) {
    return b.has_head ? b : (partial){COMBINE(a.value, b.value), a.has_head};
}
#else
typedef element partial;
ANYCL_INLINE partial partial_of(element value, bool head) { return value; }
ANYCL_INLINE element value_of(partial sum) { return sum; }
ANYCL_INLINE partial join(partial a, partial b) { return COMBINE(a, b); }
#endif
#define NOTHING partial_of(IDENTITY, false)

ANYCL_DEFINE_COLLECTIVES(partials, partial, join, NOTHING)

#if SINGLE_PASS
#define LOOKBACK_TYPE partial
#define LOOKBACK_COMBINE join
#define LOOKBACK_IDENTITY NOTHING
#define LOOKBACK_COLLECTIVES partials
#include "anycl/lookback.cl"
typedef ulong carry_word;
#else
typedef partial carry_word;
#endif

/* Takes one more element into `running`, and returns that element's result. */
ANYCL_INLINE element take(partial *running, element value, bool head, bool exclusive) {
    element before = head ? IDENTITY : value_of(*running);
    *running = join(*running, partial_of(value, head));
    return exclusive ? before : value_of(*running);
}

#if ANYCL_SHAPE_GPU
DEFINE_TILE_SCAN(scan_slots, partial, join, partials)

/* Loads a tile, and leaves `slots` as DEFINE_TILE_SCAN describes. */
ANYCL_INLINE partial load_and_total(pack held[VECTORS], uint held_heads[VECTORS], global const element *input,
                                    global const uchar *heads, ulong tile, ulong count, local partial *slots,
                                    local partial *scratch) {
    load_tile(held, input + tile * TILE, tile_length(tile, count), IDENTITY);
    if (SEGMENTED) load_flags(held_heads, heads + tile * TILE, tile_length(tile, count));
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial total = partial_of(held[v].lanes[0], SEGMENTED && is_flagged(held_heads[v], 0));
#pragma unroll
        for (uint lane = 1; lane < LANES; lane++)
            total = join(total, partial_of(held[v].lanes[lane], SEGMENTED && is_flagged(held_heads[v], lane)));
        slots[v * ANYCL_GROUP + anycl_item()] = total;
    }
    return scan_slots(slots, scratch);
}

#else
/* Output this large would only push other data out of the cache. */
enum { STREAMING_BYTES = 16 << 20, PREFETCH_BYTES = 1024 };

#if WIDE
/* `v` moved up by `n` lanes. From the same in `pieces`, LLVM makes three instructions where one would do. */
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

/* The results of 16 more elements. The carry joins last, so that a float sum rounds at its size only once. */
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
ANYCL_INLINE partial scan_run(global const element *input, global const uchar *heads, global element *output,
                              ulong first, uint length, partial carry, bool exclusive, bool streams, ulong next_first,
                              uint next_length) {
    uint scanned = 0, totalled = 0;
    partial total = NOTHING;
#if WIDE
    element16 running = (element16)(IDENTITY), totals = running, carries = (element16)(carry);
    uint at = 0;
    /* Where nearly all the time of a long scan goes. A CPU fetches four streams faster than one. */
    if (SINGLE_PASS && TILE % 64 == 0 && streams && length == TILE && next_length == TILE &&
        anycl_is_aligned(output, sizeof running)) {
        for (; at < TILE; at += 64) {
#pragma unroll
            for (uint i = 0; i < 4; i++) {
                global const element *place = input + next_first + i * (TILE / 4) + at / 4;
                anycl_prefetch((global const char *)place + PREFETCH_BYTES / 2);
                element16 next = load16(place);
                totals = COMBINE(totals, next);
            }
#pragma unroll
            for (uint i = 0; i < 4; i++)
                ANYCL_STREAM(take16(&running, carries, load16(input + first + at + 16 * i), exclusive),
                             (global element16 *)(output + first + at) + i);
        }
    }
    for (; at + 16 <= max(length, next_length); at += 16) {
        if (at + 16 <= next_length) {
            anycl_prefetch((global const char *)(input + next_first + at) + PREFETCH_BYTES);
            element16 next = load16(input + next_first + at);
            totals = COMBINE(totals, next);
        }
        if (at + 16 > length) continue;
        element16 sums = take16(&running, carries, load16(input + first + at), exclusive);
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
        output[i] = take(&carry, input[i], SEGMENTED && heads[i], exclusive);
    for (ulong i = next_first + totalled; i < next_first + next_length; i++)
        total = join(total, partial_of(input[i], SEGMENTED && heads[i]));
    return total;
}
#endif

#if !SINGLE_PASS
ANYCL_KERNEL void scan_totals(global const element *input, ulong input_first, global const uchar *heads,
                              ulong heads_first, ulong count, global partial *totals, ulong totals_first) {
    input += input_first;
    heads += heads_first;
    ulong tile = get_group_id(0);
#if ANYCL_SHAPE_GPU
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
    partial total = load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
#else
    partial total = scan_run(input, heads, 0, 0, 0, NOTHING, false, false, tile * TILE, tile_length(tile, count));
#endif
    if (anycl_item() == 0) totals[totals_first + tile] = total;
}

/* One group replaces each tile's total with what precedes the tile. `result`, unless null, gets the total of all. */
ANYCL_KERNEL void scan_carries(global partial *totals, ulong totals_first, uint tiles, global element *result,
                               ulong result_first) {
    enum { BATCH = sizeof(partial) <= 16 ? 8 : 1 }; /* loads in flight for each work-item */
    local partial scratch[ANYCL_SCRATCH];
    totals += totals_first;
    uint run = (tiles + ANYCL_GROUP - 1) / ANYCL_GROUP, first = min(anycl_item() * run, tiles),
         end = min(first + run, tiles);
    partial run_total = NOTHING, total;
#pragma unroll BATCH
    for (uint tile = first; tile < end; tile++) run_total = join(run_total, totals[tile]);
    partial before = partials_scan(run_total, scratch, &total);
    for (uint tile = first; tile < end; tile += BATCH) {
        partial own[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) own[i] = tile + i < end ? totals[tile + i] : NOTHING;
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            if (tile + i < end) totals[tile + i] = before;
            before = join(before, own[i]);
        }
    }
    if (result && anycl_item() == 0) result[result_first] = value_of(total);
}
#endif

/* `carries` is the look-back's state, or what scan_carries left. */
ANYCL_KERNEL void scan(global const element *input, ulong input_first, global const uchar *heads, ulong heads_first,
                       ulong count, global carry_word *carries, ulong carries_first, uint epoch, global element *output,
                       ulong output_first, uint exclusive, uint has_initial, element initial) {
    input += input_first;
    heads += heads_first;
    carries += carries_first;
    output += output_first;
    partial start = has_initial ? partial_of(initial, false) : NOTHING;
#if ANYCL_SHAPE_GPU
    local partial slots[VECTORS * ANYCL_GROUP], scratch[ANYCL_SCRATCH];
    pack held[VECTORS];
    uint held_heads[VECTORS];
#if SINGLE_PASS
    local uint ticket;
    uint tile = lookback_tile(carries, &ticket);
    ulong first = (ulong)tile * TILE;
    lookback_fetch_ahead(input + first, TILE, count - first, sizeof(element), sizeof(element));
    if (SEGMENTED) lookback_fetch_ahead(heads + first, TILE, count - first, 1, sizeof(element));
    partial total = load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    partial carry = join(start, lookback_prefix(carries, epoch, tile, total, scratch));
#else
    uint tile = (uint)get_group_id(0);
    partial carry = join(start, carries[tile]);
    load_and_total(held, held_heads, input, heads, tile, count, slots, scratch);
    barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in runs before they are read in stripes */
#endif
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        partial running = join(carry, slots[v * ANYCL_GROUP + anycl_item()]);
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            held[v].lanes[lane] =
                take(&running, held[v].lanes[lane], SEGMENTED && is_flagged(held_heads[v], lane), exclusive);
    }
    store_tile(held, output + (ulong)tile * TILE, tile_length(tile, count));
#else
    bool streams = count * sizeof(element) >= STREAMING_BYTES && anycl_is_aligned(output, 16) && input != output;
#if SINGLE_PASS
    /* Each work-item takes tiles until none is left. A tile is totalled in one round, held for the next, and scanned in
     * the third, so the totals before it are nearly always there when it looks back. All that a work-item holds is
     * published before it waits. */
    uint tiles = (uint)((count + TILE - 1) / TILE), next = 0, held = 0, held_length = 0, tile = 0, length = 0;
    partial carry = NOTHING, held_total = NOTHING;
    do {
        if (next < tiles) next = lookback_ticket(carries, tiles + (uint)get_num_groups(0));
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
#else
    ulong tile = get_group_id(0);
    scan_run(input, heads, output, tile * TILE, tile_length(tile, count), join(start, carries[tile]), exclusive,
             streams, 0, 0);
#endif
    anycl_end_streaming();
#endif
}
