/* Turning columns into keys for sorting and hashing. A value's rank is an unsigned number that has the value's order.
 * The preamble defines `bits`, the unsigned type of the values' size. */
#include "anycl/query/span.cl"

/* src/query/exec/keys.c has the same list. */
enum { AS_UNSIGNED, AS_SIGNED, AS_FLOAT, AS_BOOLEAN };

/* The two zeros have one rank, and so have all NaNs, which come last. */
ANYCL_INLINE bits rank_of(bits value, uint kind) {
    const bits sign = (bits)(1ul << (8 * sizeof(bits) - 1)), magnitude = value & (bits)~sign;
    const bits infinity = (bits)(sizeof(bits) == 8 ? 0x7FFul << 52 : 0xFFul << 23);
    if (kind == AS_BOOLEAN) return value != 0;
    if (kind != AS_FLOAT) return kind == AS_SIGNED ? value ^ sign : value;
    if (magnitude > infinity) return (bits)-1;
    return value > sign ? (bits)~value : value | sign;
}

/* Gives each work-group's least and greatest rank, NULLs aside. The least is the greater if it has only NULLs. */
ANYCL_KERNEL void query_measure(global const bits *values, ulong values_first, global const uchar *valid,
                                ulong valid_first, uint kind, ulong rows, ulong span, global ulong *found,
                                ulong found_first) {
    local ulong scratch[ANYCL_SCRATCH];
    bits least = (bits)-1, greatest = 0;
    FOR_EACH_IN_SPAN(row, rows, span) {
        const bits rank = rank_of(values[values_first + row], kind);
        const bool counts = !anycl_is_given(valid_first) || valid[valid_first + row];
        least = counts && rank < least ? rank : least;
        greatest = counts && rank > greatest ? rank : greatest;
    }
    const ulong group_least = anycl_min_ulong_reduce(least, scratch);
    const ulong group_greatest = anycl_max_ulong_reduce(greatest, scratch);
    if (anycl_item() == 0) vstore2((ulong2)(group_least, group_greatest), anycl_group_id(), found + found_first);
}

/* Appends each row's distance from the rank `origin` to its word, as `width` bits. A width of 0 starts the word. */
ANYCL_KERNEL void query_pack(global const bits *values, ulong values_first, global const uchar *valid,
                             ulong valid_first, uint kind, ulong rows, ulong span, ulong origin, uint descending,
                             uint width, global ulong *words, ulong words_first) {
    FOR_EACH_IN_SPAN(row, rows, span) {
        const ulong rank = rank_of(values[values_first + row], kind);
        const ulong distance = descending ? origin - rank : rank - origin;
        const ulong earlier = width ? words[words_first + row] << width : 0;
        words[words_first + row] = earlier | (!anycl_is_given(valid_first) || valid[valid_first + row] ? distance : 0);
    }
}
