/* Top-k: choosing the k keys that a stable sort would put first. Two ideas share the work.
 *
 * Radix select finds the cut between the keys that are chosen and the rest, one digit of their ranks at a time, from
 * the highest. The chosen keys are then written in the order in which they lie, and so a stable sort can finish them.
 * `top_choose` does all of that in one group. A longer list takes `top_count` for each digit, `top_tally`, a scan of
 * the tallies, and `top_write`.
 *
 * A long input is first cut into chunks, and `top_minima`, which each shape defines, finds the best key of each. The
 * best k keys all lie in the k chunks with the best minima (Gaihre and others, 2021). So the input is read once, and
 * what is left is to choose k of the minima, and then k keys from those chunks, whatever the keys are.
 *
 * Defines: `element` (uint or ulong, the key's bits), KIND, DESCENDING, INDEX (the type of a stored position), POSITION
 * (uint or ulong, whichever holds the count), DIGIT_BITS, ITEMS (the keys that a work-item of `top_choose` holds),
 * MAX_CHOSEN and MAX_SORTED (the largest k that it can choose, and sort), and SHARE (the keys of a work-item of
 * `top_write`). */
#include "anycl/elements"
#define KEY element
#include "anycl/sort/common.cl"

enum { KEY_BITS = 8 * sizeof(element), DIGITS = 1 << DIGIT_BITS, PASSES = (KEY_BITS + DIGIT_BITS - 1) / DIGIT_BITS };
enum { DIGITS_EACH = (DIGITS + ANYCL_GROUP - 1) / ANYCL_GROUP };
#define LAST_RANK (~(element)0)

/* A key's rank is what `ordered` gives. This finds a key that has a given rank. */
ANYCL_INLINE element key_of(element rank) {
    if (DESCENDING) rank = ~rank;
    if (KIND != FLOAT_KEYS) return KIND == SIGNED_KEYS ? rank ^ SIGN_BIT : rank;
    if (rank == LAST_RANK) return rank;
    return rank < INFINITY_BITS ? SIGN_BIT | (INFINITY_BITS - rank) : rank - INFINITY_BITS;
}

/* What k keys are chosen from: all `count` keys, or if `chunk_bits` is not 0, the keys of the `chunks` one after
 * another. A chunk is 2^chunk_bits keys. */
typedef struct {
    global const element *keys;
    global const INDEX *chunks;
    POSITION count, length;
    uint chunk_bits;
} list;

#define LIST_AND(parameter)                                                                                            \
    global const element *keys, ulong keys_first, global const INDEX *chunks, ulong chunks_first, ulong count,         \
        ulong length, uint chunk_bits, parameter
#define LIST ((list){keys + keys_first, chunks + chunks_first, count, length, chunk_bits})

/* A loop that loads ranks is inlined once for a list with chunks, and once for this. Neither copy then has a branch, so
 * all its loads are in flight together. */
ANYCL_INLINE list without_chunks(list from) { return (list){from.keys, from.chunks, from.count, from.length, 0}; }

ANYCL_INLINE POSITION position_at(list from, POSITION at) {
    if (!from.chunk_bits) return at;
    return (POSITION)from.chunks[at >> from.chunk_bits] << from.chunk_bits | (at & ((1u << from.chunk_bits) - 1));
}

/* The last chunk may reach past the keys. What it lacks comes last in both rank and place, and so is never chosen. */
ANYCL_INLINE element rank_at(list from, POSITION at) {
    POSITION position = position_at(from, at);
    element rank = ordered(from.keys[min(position, from.count - 1)]);
    return position < from.count ? rank : LAST_RANK;
}

/* What is known of the cut. All ranks below `low` are chosen. The ranks that differ from it only in the lowest
 * `open_bits` are tied, and the first `wanted` of them are chosen once the cut is `settled`. The host knows its size.
 */
typedef struct {
    ulong low, wanted;
    uint open_bits, settled;
} cut;

ANYCL_INLINE cut first_cut(ulong k) { return (cut){0, k, KEY_BITS, false}; }
ANYCL_INLINE bool is_below(cut at, element rank) { return rank < (element)at.low; }
ANYCL_INLINE bool is_tied(cut at, element rank) {
    return (rank ^ (element)at.low) <= (at.open_bits ? LAST_RANK >> (KEY_BITS - at.open_bits) : 0);
}
ANYCL_INLINE uint digit_shift(cut at) { return max(at.open_bits, (uint)DIGIT_BITS) - DIGIT_BITS; }

/* A work-item counts a streak of one digit by itself, so that equal keys do not queue for one counter. */
typedef struct {
    uint digit, length;
} streak;

ANYCL_INLINE void end_streak(streak own, local uint *counters) {
    if (ANYCL_GROUP == 1)
        counters[own.digit] += own.length;
    else if (own.length)
        atomic_add(counters + own.digit, own.length);
}

ANYCL_INLINE void count_rank(streak *own, cut at, element rank, local uint *counters) {
    if (!is_tied(at, rank)) return;
    uint digit = (uint)((rank ^ (element)at.low) >> digit_shift(at));
    if (ANYCL_GROUP == 1 || digit != own->digit) {
        end_streak(*own, counters);
        *own = (streak){digit, 0};
    }
    own->length++;
}

/* Narrows the cut in `shared` to the digit in which it falls. Every work-item calls it with a copy of the cut, and with
 * the counts of its own DIGITS_EACH digits. If all counts are 0, the cut stays as it was. */
ANYCL_INLINE cut narrow(cut at, const POSITION counts[DIGITS_EACH], local cut *shared, local POSITION *scratch) {
    POSITION own = 0, total;
    for (uint i = 0; i < DIGITS_EACH; i++) own += counts[i];
    POSITION before = ANYCL_JOIN(ANYCL_JOIN(anycl_sum_, POSITION), _scan)(own, scratch, &total);
    for (uint i = 0; i < DIGITS_EACH; before += counts[i++]) {
        if (at.wanted <= before || at.wanted > before + counts[i]) continue;
        uint shift = digit_shift(at);
        ulong digit = anycl_item() * DIGITS_EACH + i, wanted = at.wanted - before;
        *shared = (cut){at.low | digit << shift, wanted, shift, !shift || wanted == counts[i]};
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the cut is written before it is read */
    return *shared;
}

/* A tally has the number of ranks below the cut in its low half, and the number of tied ones in its high half. */
enum { HALF_BITS = 16, LOW_HALF = (1 << HALF_BITS) - 1 };

/* How many keys before some place in the list are below the cut, and how many are tied. */
typedef struct {
    POSITION below, tied;
} progress;

/* Moves past one key. If it is chosen, this gives its place among the chosen keys. */
ANYCL_INLINE bool choose(progress *before, cut at, bool below, bool tied, POSITION *place) {
    bool chosen = below || (tied && before->tied < at.wanted);
    *place = before->below + min(before->tied, (POSITION)at.wanted);
    before->below += below;
    before->tied += tied;
    return chosen;
}

/* Either output is optional. */
#define OUTPUTS global element *top_keys, ulong top_keys_first, global INDEX *indices, ulong indices_first
ANYCL_INLINE void write_chosen(list from, POSITION at, POSITION place, OUTPUTS) {
    POSITION position = position_at(from, at);
    if (anycl_is_given(top_keys_first)) top_keys[top_keys_first + place] = from.keys[position];
    if (anycl_is_given(indices_first)) indices[indices_first + place] = position;
}

#include "anycl/top/many_groups.cl"
#include "anycl/top/one_group.cl"
