/* Prefix scan, with any associative operator, over the whole input or over segments of it. This file has the operator
 * and the one kernel that both shapes share. gpu.cl and cpu.cl each have two algorithms:
 *
 * - Look-back, with SINGLE_PASS. `scan` reads each element once, and learns what precedes its tile from the groups that
 *   have the earlier tiles. Its `carries` are the look-back's state. IN_PLACE says that it overwrites its input.
 * - Reduce-then-scan, for the cases that src/primitives/scan.c names. `scan_totals` reduces each tile, `scan_carries`
 *   scans those totals in one group, and `scan` starts each tile from its carry. The first two kernels alone are a
 *   reduction that keeps its operands in order.
 *
 * Defines: COMBINE(a, b), IDENTITY, SINGLE_PASS, SEGMENTED, and VECTORIZED if COMBINE works on vectors of 16. */
#include "anycl/input"

/* A `partial` is what a range of the input adds up to. In a segmented scan, a head is an element that starts a
 * segment. */
#if SEGMENTED
typedef struct {
    element value; /* the total since the range's last head */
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

/* Takes one more element into `running`, and returns that element's result. */
ANYCL_INLINE element take(partial *running, element value, bool head, bool exclusive) {
    element before = head ? IDENTITY : value_of(*running);
    *running = join(*running, partial_of(value, head));
    return exclusive ? before : value_of(*running);
}

#if SINGLE_PASS
#define LOOKBACK_TYPE partial
#define LOOKBACK_COMBINE join
#define LOOKBACK_IDENTITY NOTHING
#include "anycl/lookback"
#else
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
    if (anycl_is_given(result_first) && anycl_item() == 0) result[result_first] = value_of(total);
}
#endif
