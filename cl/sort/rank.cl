/* Ranking: finding where each key of a tile goes when the tile is put in order of its digits.
 *
 * Each sub-group holds a run of the tile, and has a counter for each digit. It ranks one key of every lane at a time.
 * The lanes with the same digit are peers, and take consecutive ranks from the digit's counter. */

/* Without the hardware's sub-groups, a counter has room for the bits of 16 lanes: see take_rank. */
#if ANYCL_SUB_GROUP_NATIVE
enum { LANES = ANYCL_SUB_GROUP };
#else
enum { LANES = ANYCL_GROUP % 16 ? ANYCL_GROUP & -ANYCL_GROUP : 16 };
#endif
enum { RUNS = ANYCL_GROUP / LANES };

/* A work-item's key i is this element of the tile. */
ANYCL_INLINE uint index_of(uint i) { return (anycl_item() / LANES * ITEMS + i) * LANES + anycl_item() % LANES; }

/* A digit or a rank for each of a work-item's keys. Registers limit how many groups run at once, so two share a word.
 */
typedef struct {
    uint words[(ITEMS + 1) / 2];
} halves;

#if ANYCL_WARPS /* NVIDIA's compiler would see through shifts, and give each half a register after all. */
ANYCL_INLINE uint half_at(const halves *all, uint i) {
    return pick_bytes(all->words[i / 2], 0, i % 2 ? 0x4432 : 0x4410);
}
ANYCL_INLINE void set_half(halves *all, uint i, uint number) {
    all->words[i / 2] = pick_bytes(all->words[i / 2], number, i % 2 ? 0x5410 : 0x3254);
}
#else
ANYCL_INLINE uint half_at(const halves *all, uint i) { return all->words[i / 2] >> i % 2 * 16 & 0xFFFF; }
ANYCL_INLINE void set_half(halves *all, uint i, uint number) {
    uint word = all->words[i / 2];
    all->words[i / 2] = i % 2 ? (word & 0xFFFF) | number << 16 : (word & 0xFFFF0000) | number;
}
#endif

typedef struct {
    uint counters[RUNS][DIGITS];
    uint scratch[ANYCL_SCRATCH];
} ranking;

ANYCL_INLINE local uint *counter_of(local ranking *ranker, uint digit) {
    return ranker->counters[anycl_item() / LANES] + digit;
}

/* The caller places a barrier after this. */
ANYCL_INLINE void clear_counters(local ranking *ranker) {
#pragma unroll 16
    for (uint i = 0; i < DIGITS / LANES; i++) ((local uint *)ranker->counters)[i * ANYCL_GROUP + anycl_item()] = 0;
}

/* Once each key has raised its counter, this gives each work-item the tile's counts of its own digits. */
ANYCL_INLINE void add_up_counters(local ranking *ranker, uint counts[OWN_DIGITS]) {
    barrier(CLK_LOCAL_MEM_FENCE); /* every sub-group has counted before the counts are added up */
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS; i++, digit++) {
        counts[i] = 0;
        if (digit >= DIGITS) continue;
#pragma unroll
        for (uint run = 0; run < RUNS; run++) counts[i] += ranker->counters[run][digit];
    }
}

/* Gives each work-item the first ranks of its own digits, and sets each counter to the first rank of its keys. */
ANYCL_INLINE void start_counters(local ranking *ranker, const uint counts[OWN_DIGITS], uint starts[OWN_DIGITS]) {
    uint own_total = 0, total;
    for (uint i = 0; i < OWN_DIGITS; i++) own_total += counts[i];
    uint start = anycl_sum_uint_scan(own_total, ranker->scratch, &total);
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
        starts[i] = start;
#pragma unroll
        for (uint run = 0; run < RUNS; run++) {
            uint own = ranker->counters[run][digit];
            ranker->counters[run][digit] = start;
            start += own;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are set before ranks are taken from them */
}

#if ANYCL_SUB_GROUP_NATIVE
ANYCL_INLINE uint take_rank(local ranking *ranker, uint digit) {
    local uint *counter = counter_of(ranker, digit);
    const uint lane = anycl_sub_group_lane();
    anycl_lane_mask peers = anycl_sub_group_peers(digit, ranker->scratch);
    uint rank = *counter + (uint)popcount(peers & (((anycl_lane_mask)1 << lane) - 1));
    anycl_sub_group_barrier(); /* all peers have read the counter before the last one moves it on */
    if (!(peers & ~(anycl_lane_mask)1 << lane)) *counter = rank + 1;
    anycl_sub_group_barrier(); /* it has moved before the next key reads it */
    return rank;
}
#else
/* Peers find each other in the counter itself, which is much faster than a vote through local memory. Each adds 1 to
 * its low half, and its lane's bit to its high half. */
ANYCL_INLINE uint take_rank(local ranking *ranker, uint digit) {
    local uint *counter = counter_of(ranker, digit);
    const uint lane = anycl_item() % LANES;
    atomic_add(counter, (0x10000u << lane) + 1);
    barrier(CLK_LOCAL_MEM_FENCE); /* all peers have added before any reads */
    uint word = *counter, peers_from_here = word >> 16 >> lane;
    barrier(CLK_LOCAL_MEM_FENCE); /* all have read before the last one takes their bits away, and the next keys add */
    if (peers_from_here == 1) atomic_sub(counter, word & 0xFFFF0000);
    return (word & 0xFFFF) - popcount(peers_from_here);
}
#endif
