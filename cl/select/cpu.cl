/* Selection in the CPU shape. One work-item goes over a tile twice: first to count what it keeps, then to copy it. */

ANYCL_INLINE uint count_run(source input, global const uchar *flags, ulong first, uint length) {
    uint count = 0, at = 0;
#if BY_FLAGS
    int16 counts = 0;
    for (; at + 16 <= length; at += 16) counts -= convert_int16(vload16(0, flags + first + at) != (uchar16)0);
    int4 four = counts.s0123 + counts.s4567 + counts.s89ab + counts.scdef;
    count = four.x + four.y + four.z + four.w;
#endif
    for (; at < length; at++) count += keeps(input_at(input, first + at), input, flags, first + at);
    return count;
}

/* Copies `wanted` elements from `index` on: those that are kept, or else those that are `rejected`. Every element is
 * written, and the place moves on only past a wanted one, so there is no branch to mispredict. The loop ends at the
 * last element wanted, so nothing is written past this tile's share. */
ANYCL_INLINE void compact_run(source input, global const uchar *flags, ulong index, global element *output, uint wanted,
                              bool rejected) {
    enum { BATCH = 8 };
    ulong written = 0;
    for (; written + BATCH <= wanted; index += BATCH) {
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            element value = input_at(input, index + i);
            bool keep = keeps(value, input, flags, index + i);
            output[written] = value;
            written += keep != rejected;
        }
    }
    for (; written < wanted; index++)
        if (keeps(input_at(input, index), input, flags, index) != rejected) output[written++] = input_at(input, index);
}

#if SINGLE_PASS
/* Look-back, with a work-item for each tile. */
ANYCL_KERNEL void select_elements(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                                  global ulong *counts, ulong counts_first, uint epoch, global element *output,
                                  ulong output_first, global ulong *kept_count, ulong kept_count_first) {
    source input = INPUT;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
    local lookback_window window;
    lookback walk = lookback_begin(counts, epoch, &window, false);
    ulong first = (ulong)walk.tile * TILE;
    uint length = tile_length(walk.tile, count), kept_in_tile = count_run(input, flags, first, length);
    lookback_offer(&walk, kept_in_tile);
    lookback_resolve(&walk, &window); /* in this shape, the first call succeeds */
    ulong kept_before = walk.prefix;
    compact_run(input, flags, first, output + kept_before, kept_in_tile, false);
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
#else
/* Count-then-write, with a work-item for each tile in both kernels. */
ANYCL_KERNEL void select_count(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                               global ulong *counts, ulong counts_first) {
    ulong tile = anycl_group_id();
    uint kept_in_tile = count_run(INPUT, flags + flags_first, tile * TILE, tile_length(tile, count));
    if (anycl_item() == 0) counts[counts_first + tile] = kept_in_tile;
}

ANYCL_KERNEL void select_elements(INPUT_AND(ulong count), global const uchar *flags, ulong flags_first,
                                  global ulong *counts, ulong counts_first, uint epoch, global element *output,
                                  ulong output_first, global ulong *kept_count, ulong kept_count_first) {
    source input = INPUT;
    flags += flags_first;
    counts += counts_first;
    output += output_first;
    uint tile = (uint)anycl_group_id();
    ulong first = (ulong)tile * TILE;
    uint length = tile_length(tile, count);
    uint kept_in_tile = (uint)(counts[tile] - (tile ? counts[tile - 1] : 0));
    ulong kept_before = counts[tile] - kept_in_tile;
    ulong rejected_before = PARTITION ? counts[anycl_group_count() - 1] + first - kept_before : 0;
    compact_run(input, flags, first, output + kept_before, kept_in_tile, false);
    if (PARTITION) compact_run(input, flags, first, output + rejected_before, length - kept_in_tile, true);
    if (first + length == count && anycl_item() == 0) kept_count[kept_count_first] = kept_before + kept_in_tile;
}
#endif
