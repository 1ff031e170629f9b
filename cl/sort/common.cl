/* Stable radix sort, eight bits a pass, from the lowest. A pass moves each key to its digit's start plus the number of
 * earlier keys with that digit.
 *
 * In the counting algorithm, each group owns a stretch, which is a range of whole tiles of keys. Before each pass
 * `sort_count` counts the digits of each stretch, and the host scans those counts for the `sort_pass` of gpu.cl or
 * cpu.cl. With SINGLE_PASS, which only the GPU shape has, onesweep.cl replaces both kernels.
 *
 * Defines: KEY (uint or ulong, the key's bits), KIND, DESCENDING, VALUE and HAS_VALUES, ITEMS (keys for each
 * work-item), POSITION (uint or ulong, whichever holds the count), SINGLE_PASS and LOOKBACK_BATCH. */

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = sizeof(KEY), TILE = ANYCL_GROUP * ITEMS };
enum { UNSIGNED_KEYS, SIGNED_KEYS, FLOAT_KEYS };
#define SIGN_BIT ((KEY)1 << (8 * sizeof(KEY) - 1))
#define INFINITY_BITS ((KEY)(sizeof(KEY) == 4 ? 0x7F800000ul : 0x7FF0000000000000ul))

/* An unsigned number in the keys' order. Both zeros are equal, and so are all NaNs. */
ANYCL_INLINE KEY ordered(KEY key) {
    KEY rank = KIND == SIGNED_KEYS ? key ^ SIGN_BIT : key, magnitude = key & ~SIGN_BIT;
    if (KIND == FLOAT_KEYS) {
        rank = key & SIGN_BIT ? INFINITY_BITS - magnitude : INFINITY_BITS + magnitude;
        if (magnitude > INFINITY_BITS) rank = ~(KEY)0;
    }
    return DESCENDING ? ~rank : rank;
}

ANYCL_INLINE uint digit_of(KEY key, uint shift) { return (uint)(ordered(key) >> shift) % DIGITS; }

#if !SINGLE_PASS
/* `counts` has a row for each digit and a column for each group, so its scan gives each group's starts. */
ANYCL_KERNEL void sort_count(global const KEY *keys, ulong keys_first, ulong count, uint shift, ulong stretch,
                             global ulong *counts, ulong counts_first) {
    enum { COPIES = 4, BATCH = 8 };
    local uint counters[DIGITS * COPIES];
    for (uint i = anycl_item(); i < DIGITS * COPIES; i += ANYCL_GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    ulong first = get_group_id(0) * stretch;
    uint length = (uint)min(stretch, count - first), at = anycl_item();
    keys += keys_first + first;
    for (; at + (BATCH - 1) * ANYCL_GROUP < length; at += BATCH * ANYCL_GROUP) {
        KEY held[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) held[i] = (keys + at)[i * ANYCL_GROUP];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            local uint *counter = counters + digit_of(held[i], shift) * COPIES + (anycl_item() + i) % COPIES;
            if (ANYCL_GROUP == 1)
                ++*counter;
            else
                atomic_inc(counter);
        }
    }
    for (; at < length; at += ANYCL_GROUP) atomic_inc(counters + digit_of(keys[at], shift) * COPIES);
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    for (uint digit = anycl_item(); digit < DIGITS; digit += ANYCL_GROUP) {
        uint total = 0;
        for (uint copy = 0; copy < COPIES; copy++) total += counters[digit * COPIES + copy];
        counts[counts_first + digit * get_num_groups(0) + get_group_id(0)] = total;
    }
}
#endif
