/* Radix select of a list of any length. Its launches share a state that starts as zeros. That has a record for each
 * pass, and one more for the final cut. */

typedef struct {
    cut at;
    uint counts[DIGITS][2]; /* the low and high word of the number of tied ranks with each digit */
} pass_record;

ANYCL_INLINE void add_to_count(global uint *words, uint number) {
    if (number && atomic_add(words, number) > UINT_MAX - number) atomic_inc(words + 1);
}

enum { BATCH = 8 }; /* loads in flight for each work-item */

ANYCL_INLINE void load_each(element ranks[BATCH], list from, POSITION first, uint step) {
#pragma unroll
    for (uint i = 0; i < BATCH; i++) ranks[i] = rank_at(from, min(first + i * step, from.length - 1));
}

/* The ranks of keys that lie `step` apart. Those past the end of the list mean nothing. */
ANYCL_INLINE void load_batch(element ranks[BATCH], list from, POSITION first, uint step) {
    if (from.chunk_bits)
        load_each(ranks, from, first, step);
    else
        load_each(ranks, without_chunks(from), first, step);
}

/* Each group first narrows the cut by the counts of the pass before. Unless that settles it, the group then counts the
 * next digit in its own `stretch` of the list. */
ANYCL_KERNEL void top_count(LIST_AND(ulong k), uint pass, uint stretch, global ulong *state, ulong state_first) {
    local uint counters[DIGITS];
    local POSITION scratch[ANYCL_SCRATCH];
    local cut shared_cut;
    global pass_record *record = (global pass_record *)(state + state_first) + pass;
    const list from = LIST;
    cut at = pass ? record[-1].at : first_cut(k);
    if (anycl_item() == 0) shared_cut = at;
    POSITION counts[DIGITS_EACH];
    for (uint i = 0; i < DIGITS_EACH; i++) {
        uint digit = anycl_item() * DIGITS_EACH + i;
        counts[i] = pass && digit < DIGITS ? upsample(record[-1].counts[digit][1], record[-1].counts[digit][0]) : 0;
        if (digit < DIGITS) counters[digit] = 0;
    }
    /* Its barriers also put the clearing of the counters before the counting. */
    at = narrow(at, counts, &shared_cut, scratch);
    if (get_global_id(0) == 0) record->at = at;

    const POSITION first = (POSITION)anycl_group_id() * stretch;
    const uint end = at.settled ? 0 : (uint)min((POSITION)stretch, from.length - first);
    streak own = {0, 0};
    for (uint start = anycl_item(); start < end; start += BATCH * ANYCL_GROUP) {
        element ranks[BATCH];
        load_batch(ranks, from, first + start, ANYCL_GROUP);
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            if (start + i * ANYCL_GROUP < end) count_rank(&own, at, ranks[i], counters);
    }
    end_streak(own, counters);
    barrier(CLK_LOCAL_MEM_FENCE); /* all counters are raised before any is read */
    for (uint digit = anycl_item(); digit < DIGITS; digit += ANYCL_GROUP)
        add_to_count(record->counts[digit], counters[digit]);
}

/* In the next two kernels, each work-item has SHARE neighbouring keys. */
ANYCL_INLINE cut final_cut(global const ulong *state) { return ((global const pass_record *)state)[PASSES].at; }
ANYCL_INLINE ulong share_start(void) { return (ulong)get_global_id(0) * SHARE; }
ANYCL_INLINE uint share_length(list from) {
    return (uint)min((ulong)SHARE, sub_sat((ulong)from.length, share_start()));
}

ANYCL_INLINE uint tally_share(list from, cut at) {
    uint tally = 0;
    for (uint start = 0; start < share_length(from); start += BATCH) {
        element ranks[BATCH];
        load_batch(ranks, from, share_start() + start, 1);
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            if (start + i < share_length(from))
                tally += is_below(at, ranks[i]) | (uint)is_tied(at, ranks[i]) << HALF_BITS;
    }
    return tally;
}

/* `tallies` gets each group's number of ranks below the cut, and after all those, its number of tied ranks. */
ANYCL_KERNEL void top_tally(LIST_AND(global const ulong *state), ulong state_first, global ulong *tallies,
                            ulong tallies_first) {
    local uint scratch[ANYCL_SCRATCH];
    uint tally = anycl_sum_uint_reduce(tally_share(LIST, final_cut(state + state_first)), scratch);
    if (anycl_item() == 0) {
        tallies[tallies_first + anycl_group_id()] = tally & LOW_HALF;
        tallies[tallies_first + anycl_group_count() + anycl_group_id()] = tally >> HALF_BITS;
    }
}

/* `starts` is the exclusive scan of the tallies. */
ANYCL_KERNEL void top_write(LIST_AND(global const ulong *state), ulong state_first, global const ulong *starts,
                            ulong starts_first, OUTPUTS) {
    local uint scratch[ANYCL_SCRATCH];
    const list from = LIST;
    const cut at = final_cut(state + state_first);
    global const ulong *below_starts = starts + starts_first, *tied_starts = below_starts + anycl_group_count();
    uint own = ANYCL_GROUP == 1 ? 0 : tally_share(from, at), total, tally = anycl_sum_uint_scan(own, scratch, &total);
    progress before = {below_starts[anycl_group_id()] + (tally & LOW_HALF),
                       tied_starts[anycl_group_id()] - tied_starts[0] + (tally >> HALF_BITS)};
    for (uint i = 0; i < share_length(from); i++) {
        element rank = rank_at(from, share_start() + i);
        POSITION place;
        if (choose(&before, at, is_below(at, rank), is_tied(at, rank), &place))
            write_chosen(from, share_start() + i, place, top_keys, top_keys_first, indices, indices_first);
    }
}
