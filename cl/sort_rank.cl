/* The part of sort.cl that puts one tile in order of its digits, in local memory. Every work-item calls both steps:
 *
 *     count_digits   gives each work-item the tile's count of each digit that it owns
 *     stage_keys     gives those digits' starts and each held key's rank, and writes the key to that slot
 *
 * The caller places a barrier before it reads the slots. Held key i is the tile's element index_of(i). */

enum { OWN_DIGITS = (DIGITS + ANYCL_GROUP - 1) / ANYCL_GROUP };
ANYCL_INLINE uint first_own_digit(void) { return anycl_item() * OWN_DIGITS; }
ANYCL_INLINE uint end_own_digits(void) { return min(first_own_digit() + OWN_DIGITS, (uint)DIGITS); }

typedef union {
    KEY keys[TILE];
    VALUE values[HAS_VALUES ? TILE : 1];
    uint entries[TILE];
} workspace;

ANYCL_INLINE void find_digit_starts(const uint counts[OWN_DIGITS], uint starts[OWN_DIGITS], local uint *scratch) {
    uint own_total = 0, total;
    for (uint i = 0; i < OWN_DIGITS; i++) own_total += counts[i];
    uint start = anycl_sum_uint_scan(own_total, scratch, &total);
    for (uint i = 0; i < OWN_DIGITS; i++) {
        starts[i] = start;
        start += counts[i];
    }
}

#if ANYCL_WARPS
/* Each warp holds a run of the tile, and has a counter for each digit. Its lanes vote on each bit of their digits to
 * find their peers, and peers take consecutive ranks from the counter. */
enum { WARPS = ANYCL_GROUP / ANYCL_WARP, INDEX_STRIDE = ANYCL_WARP };
ANYCL_INLINE uint index_of(uint i) { return (anycl_warp() * ITEMS + i) * ANYCL_WARP + anycl_lane(); }

typedef struct {
    uint counters[WARPS][DIGITS];
    uint scratch[ANYCL_SCRATCH];
} ranking;

ANYCL_INLINE void count_digits(local ranking *ranker, const KEY held[ITEMS], uint shift, uint counts[OWN_DIGITS]) {
    local uint *counters = ranker->counters[anycl_warp()];
#pragma unroll
    for (uint i = 0; i < DIGITS / ANYCL_WARP; i++) counters[i * ANYCL_WARP + anycl_lane()] = 0;
    anycl_warp_barrier(); /* the warp's counters are cleared before it raises them */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) atomic_inc(counters + digit_of(held[i], shift));
    barrier(CLK_LOCAL_MEM_FENCE); /* every warp has counted before the counts are added up */
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS; i++, digit++) {
        counts[i] = 0;
        if (digit >= DIGITS) continue;
#pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) counts[i] += ranker->counters[warp][digit];
    }
}

ANYCL_INLINE void stage_keys(local ranking *ranker, local workspace *shared, const KEY held[ITEMS], uint shift,
                             const uint counts[OWN_DIGITS], uint starts[OWN_DIGITS], uint ranks[ITEMS]) {
    find_digit_starts(counts, starts, ranker->scratch);
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
        uint start = starts[i];
#pragma unroll
        for (uint warp = 0; warp < WARPS; warp++) {
            uint own = ranker->counters[warp][digit];
            ranker->counters[warp][digit] = start;
            start += own;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters hold each warp's first rank before the warps take from them */
    local uint *counters = ranker->counters[anycl_warp()];
    uint lanes_below = (1u << anycl_lane()) - 1;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint digit = digit_of(held[i], shift), peers = anycl_warp_peers(digit);
        ranks[i] = counters[digit] + popcount(peers & lanes_below);
        anycl_warp_barrier(); /* all peers have read the counter before the last one moves it on */
        if (peers >> anycl_lane() == 1) counters[digit] = ranks[i] + 1;
        anycl_warp_barrier(); /* it has moved before the next key reads it */
        shared->keys[ranks[i]] = held[i];
    }
}

#else
/* With barriers alone, each work-item needs counters of its own, and there is room for 16. So the tile's entries, each
 * an index and a digit, are ordered by the digit's low half and then by its high half. */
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
#endif
