/* Gather and scatter. An index out of range touches no memory, and raises the word at `fault`, which starts as 0. This
 * file has the gather, the check that precedes a scatter, and the scatter of indices that are distinct. gpu.cl and
 * cpu.cl each have a scatter in which the last of several equal indices wins.
 *
 * Defines: index_type; `word` and WORDS, of which an element is made; and ITEMS, how many indices a work-item takes. */

enum { TILE = ANYCL_GROUP * ITEMS, BATCH = 4, PREFETCH_TURNS = 64 };

/* Where the index of this work-item's turn `turn` lies. */
ANYCL_INLINE ulong position_of(uint turn) { return anycl_group_id() * (ulong)TILE + turn * ANYCL_GROUP + anycl_item(); }

/* `wrap` is added to a negative index. What is still negative becomes too large for any buffer. */
ANYCL_INLINE ulong place_of(index_type index, ulong wrap) { return (ulong)index + (index < 0 ? wrap : 0); }

ANYCL_INLINE void move_element(global word *to, ulong to_place, global const word *from, ulong from_place) {
    for (uint i = 0; i < WORDS; i++) to[to_place * WORDS + i] = from[from_place * WORDS + i];
}

/* On a CPU, a hint that brings in the element that the index at `position` names, if there is one and it is in range.
 */
ANYCL_INLINE void prefetch_named(global const word *target, ulong length, global const index_type *indices, ulong count,
                                 ulong wrap, ulong position) {
    if (!ANYCL_SHAPE_CPU || position >= count) return;
    ulong place = place_of(indices[position], wrap);
    if (place < length) anycl_prefetch(target + place * WORDS);
}

/* A batch of indices is read before any element is, and those before any is written, so that their waits overlap. */
ANYCL_INLINE bool gather_batch(global const word *input, ulong length, global const index_type *indices, ulong count,
                               ulong wrap, global word *output, uint turn) {
    ulong places[BATCH];
    bool in_range = true;
#pragma unroll
    for (uint i = 0; i < BATCH; i++) {
        prefetch_named(input, length, indices, count, wrap, position_of(turn + i + PREFETCH_TURNS));
        bool exists = position_of(turn + i) < count;
        places[i] = exists ? place_of(indices[position_of(turn + i)], wrap) : length;
        in_range &= !exists || places[i] < length;
    }
    for (uint part = 0; part < WORDS; part++) {
        word held[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) held[i] = places[i] < length ? input[places[i] * WORDS + part] : 0;
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            if (places[i] < length) output[position_of(turn + i) * WORDS + part] = held[i];
    }
    return in_range;
}

/* `fault` is optional. */
ANYCL_KERNEL void gather(global const word *input, ulong input_first, global const index_type *indices,
                         ulong indices_first, ulong count, ulong length, ulong wrap, global word *output,
                         ulong output_first, global uint *fault, ulong fault_first) {
    bool in_range = true;
    for (uint turn = 0; turn < ITEMS && position_of(turn) < count; turn += BATCH)
        in_range &= gather_batch(input + input_first * WORDS, length, indices + indices_first, count, wrap,
                                 output + output_first * WORDS, turn);
    if (!in_range && anycl_is_given(fault_first)) atomic_or(fault + fault_first, 1);
}

/* How many of this work-item's turns have an index. */
ANYCL_INLINE uint turns_within(ulong count) {
    return position_of(0) < count ? (uint)min((ulong)ITEMS, (count - position_of(0) - 1) / ANYCL_GROUP + 1) : 0;
}

ANYCL_KERNEL void scatter_check(global const index_type *indices, ulong indices_first, ulong count, ulong length,
                                ulong wrap, global uint *fault, ulong fault_first) {
    uint strays = 0, turns = turns_within(count);
    for (ulong turn = 0; turn < turns; turn++)
        strays |= place_of(indices[indices_first + position_of(0) + turn * ANYCL_GROUP], wrap) >= length;
    if (strays) atomic_or(fault + fault_first, 1);
}

/* The host launches this, and the shapes' scatters, only once scatter_check has found every index in range. */
ANYCL_KERNEL void scatter_distinct(global const word *input, ulong input_first, global const index_type *indices,
                                   ulong indices_first, ulong count, ulong wrap, global word *output,
                                   ulong output_first) {
    for (uint turn = 0, turns = turns_within(count); turn < turns; turn++)
        move_element(output, output_first + place_of(indices[indices_first + position_of(turn)], wrap), input,
                     input_first + position_of(turn));
}
