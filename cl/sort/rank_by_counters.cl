/* Ranking with barriers alone. Each work-item needs counters of its own, and local memory has room for only 16 each.
 * So the tile's entries, each a key's index and its digit, are ordered twice: by the low half of the digit, and then by
 * the high half. */

enum { HALF_BITS = DIGIT_BITS / 2, HALF_DIGITS = 1 << HALF_BITS, WORDS = HALF_DIGITS / 2, INDEX_STRIDE = ANYCL_GROUP };
ANYCL_INLINE uint index_of(uint i) { return i * ANYCL_GROUP + anycl_item(); }

/* A word holds two 16-bit counters, for half-digits h and h + 8, so that one scan serves both. There is a spare word
 * for each work-item, which makes the runs that are scanned odd in length and so free of bank conflicts. */
typedef struct {
    uint words[(WORDS + 1) * ANYCL_GROUP];
    uint totals[DIGITS];
    uint scratch[ANYCL_SCRATCH];
} ranking;

ANYCL_INLINE void count_digits(local ranking *ranker, const KEY held[ITEMS], uint shift, uint counts[OWN_DIGITS]) {
    for (uint digit = first_own_digit(); digit < end_own_digits(); digit++) ranker->totals[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the totals are cleared before any is raised */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) atomic_inc(ranker->totals + digit_of(held[i], shift));
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS; i++, digit++)
        counts[i] = digit < DIGITS ? ranker->totals[digit] : 0;
}

/* Reads this work-item's run of entries, and ranks them by the half-digit at `shift`. On return all have been read. */
ANYCL_INLINE void rank_half(local ranking *ranker, local const uint *tile, uint shift, uint entries[ITEMS],
                            uint ranks[ITEMS]) {
    local uint *own = ranker->words + anycl_item(), *run = ranker->words + anycl_item() * (WORDS + 1);
#pragma unroll
    for (uint word = 0; word <= WORDS; word++) own[word * ANYCL_GROUP] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the entries are written before they are read in runs */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        entries[i] = tile[anycl_item() * ITEMS + i];
        uint half_digit = entries[i] >> shift;
        ranks[i] = own[half_digit % WORDS * ANYCL_GROUP];
        own[half_digit % WORDS * ANYCL_GROUP] = ranks[i] + (half_digit & WORDS ? 0x10000 : 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are complete before they are scanned */
    uint run_total = 0, total;
#pragma unroll
    for (uint word = 0; word <= WORDS; word++) run_total += run[word];
    uint before = anycl_sum_uint_scan(run_total, ranker->scratch, &total);
    before += total << 16; /* the upper counters follow all the lower ones */
#pragma unroll
    for (uint word = 0; word <= WORDS; word++) {
        uint counted = run[word];
        run[word] = before;
        before += counted;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* they are scanned before their owners read them */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint half_digit = entries[i] >> shift, both = ranks[i] + own[half_digit % WORDS * ANYCL_GROUP];
        ranks[i] = half_digit & WORDS ? both >> 16 : both & 0xFFFF;
    }
}

ANYCL_INLINE void stage_keys(local ranking *ranker, local workspace *shared, const KEY held[ITEMS], uint shift,
                             const uint counts[OWN_DIGITS], uint starts[OWN_DIGITS], uint ranks[ITEMS]) {
    find_digit_starts(counts, starts, ranker->scratch);
    uint entries[ITEMS];
#pragma unroll
    for (uint i = 0; i < ITEMS; i++)
        shared->entries[index_of(i)] = index_of(i) << DIGIT_BITS | digit_of(held[i], shift);
    rank_half(ranker, shared->entries, 0, entries, ranks);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->entries[ranks[i]] = entries[i];
    rank_half(ranker, shared->entries, HALF_BITS, entries, ranks);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->entries[entries[i] >> DIGIT_BITS] = ranks[i];
    barrier(CLK_LOCAL_MEM_FENCE); /* each rank is sent to its key's index before the key's holder reads it */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) ranks[i] = shared->entries[index_of(i)];
    barrier(CLK_LOCAL_MEM_FENCE); /* the ranks are read before keys take their place */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->keys[ranks[i]] = held[i];
}
