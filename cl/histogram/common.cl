/* A histogram. Each group counts into COPIES copies of the bins in local memory, and at last adds them to the result.
 * Neighbouring work-items use different copies, in different banks, so skewed input is no slower than uniform. With
 * too many bins for that, COPIES is 0, and only a small cache of recent bins is local.
 *
 * The host gives the range as elements: the `lowest` and `highest` that count, and each bin's lowest in `edges`.
 * With BY_SHIFT the bins are a power of two wide and need no table. Otherwise a float estimate is checked against the
 * table, so the result is exact without doubles.
 *
 * Defines: BY_SHIFT, COPIES, COUNTERS (the words of local memory), and DISTANCE, a type for x - lowest. */
#include "anycl/input"

typedef struct {
    element lowest, highest;
    global const element *edges;
    uint last_bin, shift;
    float scale;
} binning;

/* bin_of gives a value outside the range a spare bin after the last, which saves its callers a branch. */
#if BY_SHIFT
ANYCL_INLINE uint bin_of(binning bins, element value) {
    DISTANCE distance = (DISTANCE)value - (DISTANCE)bins.lowest;
    bool counts = distance <= (DISTANCE)bins.highest - (DISTANCE)bins.lowest;
    return counts ? min((uint)(distance >> bins.shift), bins.last_bin) : bins.last_bin + 1;
}
#else
ANYCL_INLINE bool is_at_most(element a, element b) {
    return IS_FLUSHED(element) ? float_order(a) <= float_order(b) : a <= b;
}

ANYCL_INLINE uint search_bin(binning bins, element value) {
    uint low = 0, high = bins.last_bin;
    while (low < high) {
        uint middle = high - (high - low) / 2;
        if (is_at_most(bins.edges[middle], value))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

ANYCL_INLINE uint bin_of(binning bins, element value) {
    DISTANCE distance = (DISTANCE)value - (DISTANCE)bins.lowest;
    if (!(is_at_most(bins.lowest, value) && is_at_most(value, bins.highest))) return bins.last_bin + 1;
    float estimate = (float)distance * bins.scale;
    uint bin = estimate < (float)bins.last_bin ? min((uint)estimate, bins.last_bin) : bins.last_bin;
    bool right =
        is_at_most(bins.edges[bin], value) && (bin == bins.last_bin || !is_at_most(bins.edges[bin + 1], value));
    return right ? bin : search_bin(bins, value);
}
#endif

/* Adds to a 64-bit count in two halves, since not every device has 64-bit atomics. */
ANYCL_INLINE void add_count(global ulong *counts, uint bin, uint amount) {
    global uint *halves = (global uint *)(counts + bin);
    if (amount && atomic_add(halves, amount) > UINT_MAX - amount) atomic_inc(halves + 1);
}

/* count_bin counts one element in local memory, and flush adds all that is there to the result. */
#if COPIES
ANYCL_INLINE void count_bin(local uint *counters, global ulong *counts, binning bins, uint bin, uint copy) {
    local uint *counter = counters + bin * COPIES + copy % COPIES;
    if (ANYCL_GROUP == 1)
        ++*counter;
    else
        atomic_inc(counter);
}

ANYCL_INLINE void flush(local uint *counters, global ulong *counts, binning bins) {
    for (uint bin = anycl_item(); bin <= bins.last_bin; bin += ANYCL_GROUP) {
        uint total = 0;
        for (uint copy = 0; copy < COPIES; copy++) total += counters[bin * COPIES + (copy + bin) % COPIES];
        add_count(counts, bin, total);
    }
}
#else
/* The cache has SLOTS counts, followed by each slot's owner: its bin plus 1, or 0 while it is free. The first bin to
 * reach a slot keeps it, and frequent bins tend to be first. Other bins are counted in global memory. */
enum { SLOTS = COUNTERS / 2 };

ANYCL_INLINE void count_bin(local uint *counters, global ulong *counts, binning bins, uint bin, uint copy) {
    if (bin > bins.last_bin) return;
    uint slot = bin % SLOTS, owner = atomic_cmpxchg(counters + SLOTS + slot, 0, bin + 1);
    if (owner == 0 || owner == bin + 1)
        atomic_inc(counters + slot);
    else
        add_count(counts, bin, 1);
}

ANYCL_INLINE void flush(local uint *counters, global ulong *counts, binning bins) {
    for (uint slot = anycl_item(); slot < SLOTS; slot += ANYCL_GROUP)
        if (counters[slot]) add_count(counts, counters[SLOTS + slot] - 1, counters[slot]);
}
#endif

/* Counts this work-item's share of a tile. gpu.cl and cpu.cl define it. */
ANYCL_INLINE void count_tile(local uint *counters, global ulong *counts, binning bins, source tile, uint length);

ANYCL_KERNEL void histogram_clear(global ulong *counts, ulong counts_first, ulong bin_count) {
    for (ulong bin = get_global_id(0); bin < bin_count; bin += anycl_global_size()) counts[counts_first + bin] = 0;
}

/* There must be enough groups that none sees 2^32 elements. */
ANYCL_KERNEL void histogram(INPUT_AND(ulong count), global ulong *counts, ulong counts_first,
                            global const element *edges, ulong edges_first, element lowest, element highest,
                            uint last_bin, uint shift, float scale) {
    local uint counters[COUNTERS];
    binning bins = {lowest, highest, edges + edges_first, last_bin, shift, scale};
    counts += counts_first;
    uint used = COPIES ? (last_bin + 2) * COPIES : COUNTERS;
    for (uint i = anycl_item(); i < used; i += ANYCL_GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    for (ulong tile = anycl_group_id(); tile * TILE < count; tile += anycl_group_count())
        count_tile(counters, counts, bins, input_from(INPUT, tile * TILE), tile_length(tile, count));
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    flush(counters, counts, bins);
}
