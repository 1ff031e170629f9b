/* A transform in the CPU shape. One work-item writes a tile from start to end, 16 elements at a time. */

enum { STREAMING_BYTES = 16 << 20, PREFETCH_BYTES = 1024 };

#ifdef ELEMENT
/* Writes the whole vectors that lie between `at` and `length`, and returns where they end. A large output is written
 * past the cache, where it would only push other data out. */
ANYCL_INLINE uint write_vectors(source input, global element *output, uint at, uint length, ulong count) {
    bool streams = count * sizeof(element) >= STREAMING_BYTES && !is_in_place(input, output) &&
                   anycl_is_aligned(output + at, sizeof(element16));
    for (; at + 16 <= length; at += 16) {
        prefetch_input(input, at, PREFETCH_BYTES);
        element16 values = read16(input, at);
        if (streams)
            ANYCL_STREAM(values, (global element16 *)(output + at));
        else
            store16(values, output + at);
    }
    if (streams) anycl_end_streaming();
    return at;
}
#endif

ANYCL_INLINE void transform_tile(source input, global element *output, uint length, ulong count) {
    uint start = 0, end = 0; /* of the part that is written in vectors */
#ifdef ELEMENT
    start = min((uint)(-(size_t)output % sizeof(element16) / sizeof(element)), length);
    end = write_vectors(input, output, start, length, count);
#endif
    /* One loop takes the elements before and after that part, which spares a copy of the expression's code. */
    for (uint i = 0; i < length - (end - start); i++) {
        uint at = i < start ? i : i + (end - start);
        output[at] = input_at(input, at);
    }
}
