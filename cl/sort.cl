/* Stable radix sort, eight bits a pass, from the lowest. A pass moves each key to its digit's start plus the number of
 * earlier keys with that digit.
 *
 * With SINGLE_PASS this is Onesweep (Adinets and Merrill, 2022): one kernel counts every pass's digits beforehand, and
 * each tile finds its place in each digit by look-back. Otherwise each group owns a stretch of tiles, `sort_count`
 * counts its digits before each pass, and the host scans those counts.
 *
 * Defines: KEY (uint or ulong, the key's bits), KIND, DESCENDING, VALUE and HAS_VALUES, ITEMS (keys for each
 * work-item), POSITION (uint or ulong, whichever holds the count) and SINGLE_PASS. */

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

#if ANYCL_SHAPE_CPU
ANYCL_KERNEL void sort_pass(global const KEY *keys, ulong keys_first, global KEY *sorted, ulong sorted_first,
                            global const VALUE *values, ulong values_first, global VALUE *sorted_values,
                            ulong sorted_values_first, ulong count, uint shift, ulong stretch, global ulong *starts,
                            ulong starts_first, global ulong *state, ulong state_first, uint epoch) {
    enum { PREFETCH_BYTES = 128 };
    keys += keys_first;
    sorted += sorted_first;
    values += values_first;
    sorted_values += sorted_values_first;
    POSITION places[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        places[digit] = starts[starts_first + digit * get_num_groups(0) + get_group_id(0)];
    ulong first = get_group_id(0) * stretch, end = min(first + stretch, count);
#pragma unroll 4
    for (ulong index = first; index < end; index++) {
        KEY key = keys[index];
        POSITION place = places[digit_of(key, shift)]++;
        /* No CPU follows 256 streams by itself. */
        anycl_prefetch((global const char *)(sorted + place) + PREFETCH_BYTES);
        sorted[place] = key;
        if (!HAS_VALUES) continue;
        anycl_prefetch((global const char *)(sorted_values + place) + PREFETCH_BYTES);
        sorted_values[place] = values[index];
    }
}

#else
#include "anycl/sort_rank.cl"

/* Fills the last tile. Its digit is the largest in every pass, and it comes last, so it never displaces a key. */
ANYCL_INLINE KEY padding(void) {
    if (KIND == FLOAT_KEYS) return DESCENDING ? SIGN_BIT | INFINITY_BITS : ~SIGN_BIT;
    return (DESCENDING ? 0 : ~(KEY)0) ^ (KIND == SIGNED_KEYS ? SIGN_BIT : 0);
}

#if SINGLE_PASS
#define LOOKBACK_TYPE uint
#define LOOKBACK_COMBINE ANYCL_ADD
#define LOOKBACK_IDENTITY 0
#define LOOKBACK_COLLECTIVES anycl_sum_uint
#include "anycl/lookback.cl"

ANYCL_KERNEL void sort_clear(global ulong *counts, ulong counts_first) {
    for (uint i = anycl_item(); i < PASSES * DIGITS; i += ANYCL_GROUP) counts[counts_first + i] = 0;
}

/* Adds each pass's digits to a row of `counts`. There must be enough groups that none sees 2^32 keys. */
ANYCL_KERNEL void sort_count_all(global const KEY *keys, ulong keys_first, ulong count, global ulong *counts,
                                 ulong counts_first) {
    enum { COPIES = ANYCL_WARPS ? 32 / PASSES : 1, BATCH = 64 / PASSES, STEP = ANYCL_GROUP * BATCH };
    local uint counters[PASSES * DIGITS * COPIES];
    for (uint i = anycl_item(); i < PASSES * DIGITS * COPIES; i += ANYCL_GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    for (ulong first = get_group_id(0) * (ulong)STEP; first < count; first += get_num_groups(0) * STEP) {
        global const KEY *own = keys + keys_first + first + anycl_item();
        int left = (int)min((ulong)STEP, count - first) - (int)anycl_item();
        KEY held[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) held[i] = i * ANYCL_GROUP < left ? own[i * ANYCL_GROUP] : 0;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (i * ANYCL_GROUP >= left) continue;
                /* Neighbours take the passes in different orders, so that each lane of a warp has a bank to itself. */
#pragma unroll
            for (uint turn = 0; turn < PASSES; turn++) {
                uint column = (anycl_item() + turn) % PASSES + anycl_item() / PASSES % COPIES * PASSES;
                atomic_inc(counters + digit_of(held[i], column % PASSES * DIGIT_BITS) * (PASSES * COPIES) + column);
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    for (uint i = anycl_item(); i < PASSES * DIGITS; i += ANYCL_GROUP) {
        uint pass = i % PASSES, digit = i / PASSES, total = 0;
        for (uint copy = 0; copy < COPIES; copy++)
            total += counters[(digit * COPIES + (copy + digit) % COPIES) * PASSES + pass];
        if (total) atom_add(counts + counts_first + pass * DIGITS + digit, (ulong)total);
    }
}

/* A group for each pass turns its row of counts into the digits' starts. */
ANYCL_KERNEL void sort_starts(global ulong *counts, ulong counts_first) {
    local ulong scratch[ANYCL_SCRATCH];
    counts += counts_first + get_group_id(0) * DIGITS;
    ulong own_total = 0, total;
    for (uint digit = first_own_digit(); digit < end_own_digits(); digit++) own_total += counts[digit];
    ulong start = anycl_sum_ulong_scan(own_total, scratch, &total);
    for (uint digit = first_own_digit(); digit < end_own_digits(); digit++) {
        ulong own = counts[digit];
        counts[digit] = start;
        start += own;
    }
}

/* How many keys of this digit the earlier tiles hold. Several tiles are read at once, since each read is slow. */
ANYCL_INLINE uint count_earlier(global ulong *state, uint epoch, int tile, uint digit) {
    enum { BATCH = LOOKBACK_BATCH };
    uint earlier = 0;
    for (tile--; tile >= 0;) {
        uint kinds[BATCH], counts[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            kinds[i] = lookback_peek(state, epoch, max(tile - i, 0) * DIGITS + digit, &counts[i]);
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (kinds[i] == LOOKBACK_NOTHING) break;
            earlier += counts[i];
            if (kinds[i] == LOOKBACK_PREFIX || --tile < 0) return earlier;
        }
    }
    return earlier;
}
#endif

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

ANYCL_INLINE void load_keys(KEY held[ITEMS], global const KEY *keys, uint length) {
    if (length == TILE) {
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) held[i] = (keys + index_of(0))[i * INDEX_STRIDE];
        return;
    }
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) held[i] = index_of(i) < length ? keys[index_of(i)] : padding();
}

/* With SINGLE_PASS, a launch covers `count` keys with a group for each tile. `starts` is this pass's row; the last tile
 * leaves where each digit ended `stretch` words further on, for a launch that continues from there. */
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
#if SINGLE_PASS
    local uint ticket;
    uint tile = lookback_tile(state, &ticket);
    ulong first = (ulong)tile * TILE;
    uint length = (uint)min((ulong)TILE, count - first);
    /* With values, the scattered writes need all of the cache. */
    if (!HAS_VALUES) lookback_fetch_ahead(keys + first, TILE, count - first, sizeof(KEY), sizeof(KEY));
    load_keys(held, keys + first, length);
    count_digits(&ranker, held, shift, digit_counts);
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++)
        lookback_publish(state, epoch, tile * DIGITS + digit, LOOKBACK_OWN_TOTAL, digit_counts[i]);
    stage_keys(&ranker, &shared, held, shift, digit_counts, digit_starts, ranks);
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
        ulong start = starts[digit];
        uint earlier = count_earlier(state, epoch, (int)tile, digit);
        lookback_publish(state, epoch, tile * DIGITS + digit, LOOKBACK_PREFIX, earlier + digit_counts[i]);
        offsets[digit] = (POSITION)start + earlier - digit_starts[i];
        if (first + length == count) starts[stretch + digit] = start + earlier + digit_counts[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* keys and offsets are written before they are read */
    write_tile(&shared, offsets, ranks, length, shift, sorted + sorted_first, values + first,
               sorted_values + sorted_values_first);
#else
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
#endif
}
#endif
