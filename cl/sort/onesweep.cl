/* Onesweep (Adinets and Merrill, 2022), the sort for GPUs with look-back. `sort_count_all` counts the digits of every
 * pass in one reading of the keys, and `sort_starts` scans them. Each `sort_pass` then reads the keys only once: a tile
 * learns by look-back how many keys of each digit come before its own. gpu.cl has the steps within a tile. */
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
#pragma unroll
            for (uint turn = 0; turn < PASSES; turn++) {
                /* Neighbours take the passes in different orders, so that each lane of a warp has a bank to itself. */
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

/* A launch covers `count` keys, with a group for each tile. `starts` says where each digit starts in the output. A long
 * input takes several launches, so the last tile writes the next launch's starts, `next_starts` elements further on. */
ANYCL_KERNEL void sort_pass(global const KEY *keys, ulong keys_first, global KEY *sorted, ulong sorted_first,
                            global const VALUE *values, ulong values_first, global VALUE *sorted_values,
                            ulong sorted_values_first, ulong count, uint shift, ulong next_starts, global ulong *starts,
                            ulong starts_first, global ulong *state, ulong state_first, uint epoch) {
    local workspace shared;
    local ranking ranker;
    local POSITION offsets[DIGITS]; /* from a staged key's slot to its place in the output */
    keys += keys_first;
    values += values_first;
    starts += starts_first;
    KEY held[ITEMS];
    uint ranks[ITEMS], digit_counts[OWN_DIGITS], digit_starts[OWN_DIGITS];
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
        if (first + length == count) starts[next_starts + digit] = start + earlier + digit_counts[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* keys and offsets are written before they are read */
    write_tile(&shared, offsets, ranks, length, shift, sorted + sorted_first, values + first,
               sorted_values + sorted_values_first);
}
