/* A scatter with equal indices, in the GPU shape. `scatter_claim` finds the last position that names each place, and
 * `scatter_winners` writes the elements at those positions alone. There must be fewer than 2^32 - 1 positions.
 *
 * A claim is a position plus 1, and the table of claims starts as zeros. With `slot_bits` of 0 it has a slot for each
 * place. Otherwise it is a hash table of 2^slot_bits slots, at most half full, in which a slot's key is the place that
 * its claim names. That keeps a small scatter into a large output cheap. */

ANYCL_INLINE ulong first_slot(ulong place, uint slot_bits) { return place * 0x9E3779B97F4A7C15ul >> (64 - slot_bits); }
ANYCL_INLINE ulong next_slot(ulong slot, uint slot_bits) { return (slot + 1) & ((1ul << slot_bits) - 1); }

/* The slot of `place`. If it has none yet, `claim` takes a free one. */
ANYCL_INLINE ulong take_slot(global uint *claims, uint slot_bits, global const index_type *indices, ulong wrap,
                             ulong place, uint claim) {
    ulong slot = first_slot(place, slot_bits);
    uint earlier = atomic_cmpxchg(claims + slot, 0, claim);
    while (earlier && place_of(indices[earlier - 1], wrap) != place) {
        slot = next_slot(slot, slot_bits);
        earlier = atomic_cmpxchg(claims + slot, 0, claim);
    }
    return slot;
}

ANYCL_KERNEL void scatter_claim(global const index_type *indices, ulong indices_first, ulong count, ulong wrap,
                                global uint *claims, ulong claims_first, uint slot_bits) {
    indices += indices_first;
    claims += claims_first;
    for (uint turn = 0, turns = turns_within(count); turn < turns; turn++) {
        uint claim = (uint)position_of(turn) + 1;
        ulong place = place_of(indices[claim - 1], wrap);
        atomic_max(claims + (slot_bits ? take_slot(claims, slot_bits, indices, wrap, place, claim) : place), claim);
    }
}

/* A group for each tile of slots. In a table with a slot for each place, the writes are in order. */
ANYCL_KERNEL void scatter_winners(global const word *input, ulong input_first, global const index_type *indices,
                                  ulong indices_first, ulong wrap, global const uint *claims, ulong claims_first,
                                  ulong slot_count, uint slot_bits, global word *output, ulong output_first) {
    for (uint turn = 0, turns = turns_within(slot_count); turn < turns; turn++) {
        uint claim = claims[claims_first + position_of(turn)];
        if (!claim) continue;
        ulong place = slot_bits ? place_of(indices[indices_first + claim - 1], wrap) : position_of(turn);
        move_element(output, output_first + place, input, input_first + claim - 1);
    }
}
