/* A pass of the sort in the CPU shape. One work-item walks its stretch in order, and writes each key to the next free
 * place of its digit. */

enum { DIGITS = 256 };

ANYCL_INLINE uint digit_of(KEY key, uint shift) { return (uint)(ordered(key) >> shift) % DIGITS; }

/* `counts` has a row for each digit and a column for each group, so its scan gives each group's starts. */
ANYCL_KERNEL void sort_count(global const KEY *keys, ulong keys_first, ulong count, uint shift, ulong stretch,
                             global ulong *counts, ulong counts_first) {
    POSITION counters[DIGITS] = {0};
    ulong first = get_group_id(0) * stretch, end = min(first + stretch, count);
    for (ulong index = first; index < end; index++) counters[digit_of(keys[keys_first + index], shift)]++;
    for (uint digit = 0; digit < DIGITS; digit++)
        counts[counts_first + digit * get_num_groups(0) + get_group_id(0)] = counters[digit];
}

ANYCL_KERNEL void sort_pass(global const KEY *keys, ulong keys_first, global KEY *sorted, ulong sorted_first,
                            global const VALUE *values, ulong values_first, global VALUE *sorted_values,
                            ulong sorted_values_first, ulong count, uint shift, ulong stretch, global ulong *starts,
                            ulong starts_first, uint numbering) {
    enum { PREFETCH_BYTES = 128 };
    keys += keys_first;
    sorted += sorted_first;
    values += values_first;
    sorted_values += sorted_values_first;
    POSITION places[DIGITS];
    for (uint digit = 0; digit < DIGITS; digit++)
        places[digit] = starts[starts_first + digit * get_num_groups(0) + get_group_id(0)];
    ulong first = get_group_id(0) * stretch, end = min(first + stretch, count);
#pragma unroll 4
    for (ulong index = first; index < end; index++) {
        KEY key = keys[index];
        POSITION place = places[digit_of(key, shift)]++;
        /* A CPU's own prefetcher cannot follow 256 streams of writes. */
        anycl_prefetch((global const char *)(sorted + place) + PREFETCH_BYTES);
        sorted[place] = key;
        if (!HAS_VALUES) continue;
        anycl_prefetch((global const char *)(sorted_values + place) + PREFETCH_BYTES);
        sorted_values[place] = numbering ? (VALUE)(index) : values[index];
    }
}
