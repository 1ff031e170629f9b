/* Ranking with warp instructions. Each warp holds a run of the tile, and has a counter for each digit. Its lanes vote
 * on each bit of their digits to find their peers, the lanes with the same digit. Peers take consecutive ranks from the
 * digit's counter. */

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
