/* Bandwidth of global memory: read, write and copy. On a GPU, neighbouring work-items take neighbouring 16-byte
 * vectors. On a CPU the group is one work-item, so the same indexing walks a run of cache lines.
 *
 * The host defines READ_VECTORS and WRITE_VECTORS, for each work-item, and launches whole groups over whole buffers. */

#if ANYCL_SHAPE_GPU
typedef uint4 vector;
#define LANES (uint4)(0, 1, 2, 3)
ANYCL_INLINE uint sum_of(uint4 lanes) { return lanes.x + lanes.y + lanes.z + lanes.w; }
#else
typedef uint16 vector;
#define LANES (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
ANYCL_INLINE uint sum_of(uint16 lanes) {
    uint4 four = lanes.lo.lo + lanes.lo.hi + lanes.hi.lo + lanes.hi.hi;
    return four.x + four.y + four.z + four.w;
}
#endif

/* No two words are alike, so that memory compression has nothing to save. */
#define WRITE_PATTERN 0x5BD1E995u

/* A work-item's vectors are walked as this many runs side by side. A CPU core needs several to keep its memory busy. */
#define READ_RUNS 4
#define WRITE_RUNS 2

ANYCL_INLINE size_t place(uint vector_count, uint run_count, uint run, uint step) {
    return (anycl_group_id() * vector_count + run * (vector_count / run_count) + step) * ANYCL_GROUP + anycl_item();
}

ANYCL_KERNEL void bench_read(global const vector *input, ulong input_first, global uint *sums, ulong sums_first) {
    vector sum = 0;
    for (uint step = 0; step < READ_VECTORS / READ_RUNS; step++) {
#pragma unroll
        for (uint run = 0; run < READ_RUNS; run++) sum += input[place(READ_VECTORS, READ_RUNS, run, step)];
    }
    sums[get_global_id(0)] = sum_of(sum);
}

ANYCL_KERNEL void bench_write(global const vector *input, ulong input_first, global vector *output,
                              ulong output_first) {
    for (uint step = 0; step < WRITE_VECTORS; step++) {
        size_t at = place(WRITE_VECTORS, 1, 0, step);
        ANYCL_STREAM(((uint)(at * vec_step(vector)) + LANES) * WRITE_PATTERN, output + at);
    }
    anycl_end_streaming();
}

ANYCL_KERNEL void bench_copy(global const vector *input, ulong input_first, global vector *output, ulong output_first) {
    for (uint step = 0; step < WRITE_VECTORS / WRITE_RUNS; step++) {
        vector held[WRITE_RUNS];
#pragma unroll
        for (uint run = 0; run < WRITE_RUNS; run++) held[run] = input[place(WRITE_VECTORS, WRITE_RUNS, run, step)];
#pragma unroll
        for (uint run = 0; run < WRITE_RUNS; run++)
            ANYCL_STREAM(held[run], output + place(WRITE_VECTORS, WRITE_RUNS, run, step));
    }
    anycl_end_streaming();
}
