/* A scatter with equal indices, in the CPU shape. Each work-item owns `share` places of the output. It reads all of the
 * indices in order, and writes the elements that fall in its share, so the last wins with no atomics. */

ANYCL_KERNEL void scatter_in_order(global const word *input, ulong input_first, global const index_type *indices,
                                   ulong indices_first, ulong count, ulong wrap, ulong share, global word *output,
                                   ulong output_first) {
    enum { RUN = 256 };
    ulong lowest = get_group_id(0) * share;
    for (ulong first = 0; first < count; first += RUN) {
        global const index_type *run = indices + indices_first + first;
        /* Listing a run's own positions first leaves no branch to mispredict. */
        uint own[RUN], own_count = 0, length = (uint)min((ulong)RUN, count - first);
        for (uint i = 0; i < length; i++) {
            own[own_count] = i;
            own_count += place_of(run[i], wrap) - lowest < share;
        }
        for (uint i = 0; i < own_count; i++)
            move_element(output, output_first + place_of(run[own[i]], wrap), input, input_first + first + own[i]);
    }
}
