/* A scatter with equal indices, in the CPU shape. Each work-item owns `share` places of the output. It reads all of the
 * indices in order, and writes the elements that fall in its share, so the last wins with no atomics. It writes the
 * others too, to its own record of `discarded`, which leaves no branch to mispredict. */

ANYCL_KERNEL void scatter_in_order(global const word *input, ulong input_first, global const index_type *indices,
                                   ulong indices_first, ulong count, ulong wrap, ulong share, global word *output,
                                   ulong output_first, global word *discarded, ulong discarded_first,
                                   uint discarded_bytes) {
    indices += indices_first;
    output += output_first * WORDS;
    discarded += (discarded_first + anycl_group_id()) * (discarded_bytes / sizeof(word));
    ulong lowest = anycl_group_id() * share;
    for (ulong i = 0; i < count; i++) {
        ulong place = place_of(indices[i], wrap), later = place_of(indices[min(i + PREFETCH_TURNS, count - 1)], wrap);
        anycl_prefetch(later - lowest < share ? output + later * WORDS : discarded);
        move_element(place - lowest < share ? output + place * WORDS : discarded, 0, input, input_first + i);
    }
}
