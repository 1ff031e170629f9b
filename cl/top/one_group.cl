/* Radix select of a list that one group can hold. Each work-item keeps up to ITEMS ranks, which are striped so that the
 * loads coalesce. Two bitmaps in local memory then bring the chosen keys back into the order of the list. */

/* Unrolled loops let a GPU keep the ranks in registers. Where sub-groups are emulated they only slow the build. */
enum { UNROLLED = ANYCL_SHAPE_GPU && ANYCL_SUB_GROUP_NATIVE ? ITEMS : 1 };
enum { WORDS_EACH = (ITEMS + 31) / 32, WORDS = WORDS_EACH * ANYCL_GROUP };

/* A bit for each key of the list. */
typedef struct {
    uint below[WORDS], tied[WORDS];
} bitmaps;

ANYCL_INLINE uint striped(uint i) { return i * ANYCL_GROUP + anycl_item(); }

ANYCL_INLINE void load_held(element ranks[ITEMS], list from) {
#pragma unroll UNROLLED
    for (uint i = 0; i < ITEMS; i++) ranks[i] = rank_at(from, min(striped(i), (uint)from.length - 1));
}

ANYCL_INLINE cut find_cut(const element ranks[ITEMS], uint length, uint k, local uint *counters, local cut *shared,
                          local POSITION *scratch) {
    cut at = first_cut(k);
    for (uint digit = anycl_item(); digit < DIGITS; digit += ANYCL_GROUP) counters[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    for (uint pass = 0; pass < PASSES && !at.settled; pass++) {
        streak own = {0, 0};
#pragma unroll UNROLLED
        for (uint i = 0; i < ITEMS; i++)
            if (striped(i) < length) count_rank(&own, at, ranks[i], counters);
        end_streak(own, counters);
        barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
        POSITION counts[DIGITS_EACH];
        for (uint i = 0; i < DIGITS_EACH; i++) {
            uint digit = anycl_item() * DIGITS_EACH + i;
            counts[i] = digit < DIGITS ? counters[digit] : 0;
            if (digit < DIGITS) counters[digit] = 0;
        }
        at = narrow(at, counts, shared, scratch);
    }
    return at;
}

ANYCL_INLINE void mark_ranks(const element ranks[ITEMS], uint length, cut at, local bitmaps *marks) {
#pragma unroll UNROLLED
    for (uint i = 0; i < ITEMS; i++) {
        bool below = is_below(at, ranks[i]);
        if (striped(i) < length && (below || is_tied(at, ranks[i])))
            atomic_or((below ? marks->below : marks->tied) + striped(i) / 32, 1u << striped(i) % 32);
    }
}

/* Puts each chosen key's place in the list in `chosen`, in order. Every work-item calls it. */
ANYCL_INLINE void list_chosen(local const bitmaps *marks, cut at, local ushort *chosen, local uint *scratch) {
    const uint first = anycl_item() * WORDS_EACH;
    uint tally = 0, total;
    for (uint word = first; word < first + WORDS_EACH; word++)
        tally += popcount(marks->below[word]) | popcount(marks->tied[word]) << HALF_BITS;
    tally = anycl_sum_uint_scan(tally, scratch, &total);
    progress before = {tally & LOW_HALF, tally >> HALF_BITS};
    for (uint word = first; word < first + WORDS_EACH; word++) {
        const uint below = marks->below[word], tied = marks->tied[word];
        for (uint left = below | tied; left; left &= left - 1) {
            uint bit = 31 - clz(left & -left);
            POSITION place;
            if (choose(&before, at, below >> bit & 1, tied >> bit & 1, &place)) chosen[place] = word * 32 + bit;
        }
    }
}

/* Where the chosen key number `own` goes in a stable sort of all k. */
ANYCL_INLINE uint sorted_place(local const element *ranks, uint own, uint k) {
    element rank = ranks[own];
    uint place = 0;
#pragma unroll 4
    for (uint other = 0; other < k; other++) place += other < own ? ranks[other] <= rank : ranks[other] < rank;
    return place;
}

/* Writes the chosen keys and their positions: in the order of the result if it `sorts`, and otherwise as they lie. */
ANYCL_KERNEL void top_choose(LIST_AND(uint k), uint sorts, OUTPUTS) {
    local uint counters[DIGITS], tally_scratch[ANYCL_SCRATCH];
    local POSITION scratch[ANYCL_SCRATCH];
    local cut shared_cut;
    local bitmaps marks;
    local ushort chosen[MAX_CHOSEN];
    local element chosen_ranks[MAX_SORTED];
    const list from = LIST;
    element ranks[ITEMS];
    if (from.chunk_bits)
        load_held(ranks, from);
    else
        load_held(ranks, without_chunks(from));
    for (uint word = anycl_item(); word < WORDS; word += ANYCL_GROUP) marks.below[word] = marks.tied[word] = 0;
    const cut at = find_cut(ranks, (uint)length, k, counters, &shared_cut, scratch);
    mark_ranks(ranks, (uint)length, at, &marks);
    barrier(CLK_LOCAL_MEM_FENCE); /* the marks are set before they are counted */
    list_chosen(&marks, at, chosen, tally_scratch);
    barrier(CLK_LOCAL_MEM_FENCE); /* the chosen keys are listed before they are fetched */
    for (uint own = anycl_item(); sorts && own < k; own += ANYCL_GROUP) chosen_ranks[own] = rank_at(from, chosen[own]);
    barrier(CLK_LOCAL_MEM_FENCE); /* their ranks are written before they are compared */
    for (uint own = anycl_item(); own < k; own += ANYCL_GROUP)
        write_chosen(from, chosen[own], sorts ? sorted_place(chosen_ranks, own, k) : own, top_keys, top_keys_first,
                     indices, indices_first);
}
