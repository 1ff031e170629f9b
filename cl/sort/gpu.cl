/* The sort in the GPU shape: a stable radix sort, eight bits a pass, from the lowest. A pass moves each key to its
 * digit's start plus the number of earlier keys with that digit. A group ranks a tile of keys by their digits, stages
 * them in that order in local memory, and writes them out from there, so that keys with the same digit are written
 * together.
 *
 * In the counting algorithm, each group owns a stretch, which is a range of whole tiles of keys. Before each pass
 * `sort_count` counts the digits of each stretch, and the host scans those counts for `sort_pass`. With SINGLE_PASS,
 * onesweep.cl replaces both kernels.
 *
 * Defines: ITEMS (keys for each work-item), SINGLE_PASS and LOOKBACK_BATCH. */

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = sizeof(KEY), TILE = ANYCL_GROUP * ITEMS };

ANYCL_INLINE uint digit_of(KEY key, uint shift) { return (uint)(ordered(key) >> shift) % DIGITS; }

#include "anycl/sort/rank.cl"

/* Fills the last tile. Its digit is the largest in every pass, and it comes last, so it never displaces a key. */
ANYCL_INLINE KEY padding(void) {
    if (KIND == FLOAT_KEYS) return DESCENDING ? SIGN_BIT | INFINITY_BITS : ~SIGN_BIT;
    return (DESCENDING ? 0 : ~(KEY)0) ^ (KIND == SIGNED_KEYS ? SIGN_BIT : 0);
}

ANYCL_INLINE void load_keys(KEY held[ITEMS], global const KEY *keys, uint length) {
    if (length == TILE) {
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) held[i] = (keys + index_of(0))[i * INDEX_STRIDE];
        return;
    }
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) held[i] = index_of(i) < length ? keys[index_of(i)] : padding();
}

/* Writes out a tile whose keys are staged in order. Neighbours mostly share a digit, so the writes coalesce. */
ANYCL_INLINE void write_tile(local workspace *shared, local const POSITION *offsets, const uint ranks[ITEMS],
                             uint length, uint shift, global KEY *sorted, global const VALUE *values,
                             global VALUE *sorted_values) {
    POSITION places[ITEMS];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint slot = i * ANYCL_GROUP + anycl_item();
        KEY key = shared->keys[slot];
        places[i] = offsets[digit_of(key, shift)] + slot;
        if (slot < length) sorted[places[i]] = key;
    }
#if HAS_VALUES
    VALUE held[ITEMS];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) held[i] = values[min(index_of(i), length - 1)];
    barrier(CLK_LOCAL_MEM_FENCE); /* the keys are read before values take their place */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->values[ranks[i]] = held[i];
    barrier(CLK_LOCAL_MEM_FENCE); /* the values are staged before they are read */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint slot = i * ANYCL_GROUP + anycl_item();
        if (slot < length) sorted_values[places[i]] = shared->values[slot];
    }
#endif
}

#if SINGLE_PASS
#include "anycl/sort/onesweep.cl"
#else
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

/* Each group goes through its stretch a tile at a time. `starts` is the scan of what sort_count found. */
ANYCL_KERNEL void sort_pass(global const KEY *keys, ulong keys_first, global KEY *sorted, ulong sorted_first,
                            global const VALUE *values, ulong values_first, global VALUE *sorted_values,
                            ulong sorted_values_first, ulong count, uint shift, ulong stretch, global ulong *starts,
                            ulong starts_first, global ulong *state, ulong state_first, uint epoch) {
    local workspace shared;
    local ranking ranker;
    local POSITION offsets[DIGITS]; /* from a staged key's slot to its place in the output */
    keys += keys_first;
    values += values_first;
    starts += starts_first;
    KEY held[ITEMS];
    uint ranks[ITEMS], digit_counts[OWN_DIGITS], digit_starts[OWN_DIGITS];
    POSITION places[OWN_DIGITS];
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++)
        places[i] = (POSITION)starts[digit * get_num_groups(0) + get_group_id(0)];
    ulong first = get_group_id(0) * stretch, end = min(first + stretch, count);
    do {
        uint length = (uint)min((ulong)TILE, end - first);
        load_keys(held, keys + first, length);
        count_digits(&ranker, held, shift, digit_counts);
        stage_keys(&ranker, &shared, held, shift, digit_counts, digit_starts, ranks);
        for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
            offsets[digit] = places[i] - digit_starts[i];
            places[i] += digit_counts[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE); /* keys and offsets are written before they are read */
        write_tile(&shared, offsets, ranks, length, shift, sorted + sorted_first, values + first,
                   sorted_values + sorted_values_first);
        barrier(CLK_LOCAL_MEM_FENCE); /* they are read before the next tile replaces them */
        first += TILE;
    } while (first < end);
}
#endif
