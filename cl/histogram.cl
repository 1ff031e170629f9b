/* Even bins. Each group counts into COPIES copies of the bins in local memory, and adds them to the result at the end.
 * Neighbouring work-items use different copies, in different banks, so skewed input is no slower than uniform. With
 * too many bins for that, COPIES is 0, and only a small cache of recent bins is local.
 *
 * The host turns the range into elements: `lowest` and `highest` that count, and the lowest of each bin in `edges`.
 * With BY_SHIFT the bins are a power of two wide and need no table. Otherwise a float estimate is checked against the
 * table, so the result is exact without doubles.
 *
 * Defines: BY_SHIFT, COPIES, COUNTERS (the words of local memory), and DISTANCE, a type for x - lowest. */
#include "anycl/elements.cl"

typedef struct {
    element lowest, highest;
    global const element *edges;
    uint last_bin, shift;
    float scale;
} binning;

ANYCL_INLINE uint search_bin(binning bins, element value) {
    uint low = 0, high = bins.last_bin;
    while (low < high) {
        uint middle = high - (high - low) / 2;
        if (bins.edges[middle] <= value)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* What does not count goes to a spare bin after the last, which saves a branch. */
ANYCL_INLINE uint bin_of(binning bins, element value) {
    DISTANCE distance = (DISTANCE)value - (DISTANCE)bins.lowest;
#if BY_SHIFT
    bool counts = distance <= (DISTANCE)bins.highest - (DISTANCE)bins.lowest;
    return counts ? min((uint)(distance >> bins.shift), bins.last_bin) : bins.last_bin + 1;
#else
    if (!(value >= bins.lowest && value <= bins.highest)) return bins.last_bin + 1;
    float estimate = (float)distance * bins.scale;
    uint bin = estimate < (float)bins.last_bin ? min((uint)estimate, bins.last_bin) : bins.last_bin;
    bool right = bins.edges[bin] <= value && (bin == bins.last_bin || value < bins.edges[bin + 1]);
    return right ? bin : search_bin(bins, value);
#endif
}

/* Counts are 64 bits wide, and not every device has such atomics. */
ANYCL_INLINE void add_count(global ulong *counts, uint bin, uint amount) {
    global uint *halves = (global uint *)(counts + bin);
    if (amount && atomic_add(halves, amount) > UINT_MAX - amount) atomic_inc(halves + 1);
}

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
/* The first bin to reach a slot keeps it, and frequent bins tend to be first. A slot's owner is its bin plus 1. */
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

#if ANYCL_SHAPE_GPU
ANYCL_INLINE void count_tile(local uint *counters, global ulong *counts, binning bins, global const element *tile,
                             uint length) {
    if (!is_whole_and_aligned(tile, length)) {
#pragma unroll 4
        for (uint at = anycl_item(); at < length; at += ANYCL_GROUP)
            count_bin(counters, counts, bins, bin_of(bins, tile[at]), anycl_item());
        return;
    }
    pack held[VECTORS];
    load_tile(held, tile, length, 0);
#pragma unroll
    for (uint i = 0; i < VECTORS * LANES; i++)
        count_bin(counters, counts, bins, bin_of(bins, held[i / LANES].lanes[i % LANES]), anycl_item());
}
#else
ANYCL_INLINE void count_tile(local uint *counters, global ulong *counts, binning bins, global const element *tile,
                             uint length) {
    enum { BATCH = 256 };
    uint at = 0;
#if BY_SHIFT
    typedef ANYCL_JOIN(DISTANCE, 16) distance16;
    for (; at + BATCH <= length; at += BATCH) {
        uint found[BATCH] __attribute__((aligned(64)));
        for (uint i = 0; i < BATCH; i += 16) {
            distance16 distance =
                ANYCL_JOIN(convert_, ANYCL_JOIN(DISTANCE, 16))(load16(tile + at + i)) - (DISTANCE)bins.lowest;
            int16 in_range = convert_int16(distance <= (DISTANCE)bins.highest - (DISTANCE)bins.lowest);
            *(uint16 *)(found + i) =
                in_range ? min(convert_uint16(distance >> bins.shift), bins.last_bin) : (uint16)(bins.last_bin + 1);
        }
        for (uint i = 0; i < BATCH; i += 16) {
            anycl_prefetch(tile + at + i + 2 * BATCH);
#pragma unroll
            for (uint lane = 0; lane < 16; lane++) count_bin(counters, counts, bins, found[i + lane], lane);
        }
    }
#endif
    for (; at < length; at++) count_bin(counters, counts, bins, bin_of(bins, tile[at]), at);
}
#endif

ANYCL_KERNEL void histogram_clear(global ulong *counts, ulong counts_first, ulong bin_count) {
    for (ulong bin = get_global_id(0); bin < bin_count; bin += get_global_size(0)) counts[counts_first + bin] = 0;
}

/* There must be enough groups that none sees 2^32 elements. */
ANYCL_KERNEL void histogram(global const element *input, ulong input_first, ulong count, global ulong *counts,
                            ulong counts_first, global const element *edges, ulong edges_first, element lowest,
                            element highest, uint last_bin, uint shift, float scale) {
    local uint counters[COUNTERS];
    binning bins = {lowest, highest, edges + edges_first, last_bin, shift, scale};
    counts += counts_first;
    uint used = COPIES ? (last_bin + 2) * COPIES : COUNTERS;
    for (uint i = anycl_item(); i < used; i += ANYCL_GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    for (ulong tile = get_group_id(0); tile * TILE < count; tile += get_num_groups(0))
        count_tile(counters, counts, bins, input + input_first + tile * TILE, tile_length(tile, count));
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    flush(counters, counts, bins);
}
