/* Peak arithmetic: independent chains of x = x * multiplier + addend, enough of them to hide the latency of each.
 * Both operands are arguments, so the compiler can shorten nothing, while the host knows where each chain must end.
 *
 * The host defines SCALAR, WIDTH (lanes of a vector) and START_SHIFT, which keeps floats small enough to be exact. */
#pragma OPENCL FP_CONTRACT ON

#define ITEM_VECTORS 12

/* Without AVX-512, a CPU has too few registers for twelve vectors of 64 bytes. */
#if ANYCL_SHAPE_GPU || defined(__AVX512F__)
#define CHAINS 12
#else
#define CHAINS 6
#endif

/* Enough steps between branches for a GPU's loop to cost under 1%. */
#define UNROLLED (ANYCL_SHAPE_GPU ? 32 : 1)

#if WIDTH == 1
#define VECTOR_OF(scalar) scalar
#else
#define VECTOR_OF(scalar) ANYCL_JOIN(scalar, WIDTH)
#endif
#define CONVERT(scalar, value) ANYCL_JOIN(convert_, VECTOR_OF(scalar))(value)

typedef VECTOR_OF(SCALAR) vector;
typedef VECTOR_OF(uint) words;

ANYCL_KERNEL void bench_multiply_add(global const words *starts, ulong starts_first, global words *ends,
                                     ulong ends_first, uint rounds, uint whole_multiplier, uint whole_addend) {
    const vector multiplier = (SCALAR)whole_multiplier, addend = (SCALAR)whole_addend;
    for (uint first = 0; first < ITEM_VECTORS; first += CHAINS) {
        const size_t at = (anycl_group_id() * ITEM_VECTORS + first) * ANYCL_GROUP + anycl_item();
        vector chains[CHAINS];
#pragma unroll
        for (uint i = 0; i < CHAINS; i++) chains[i] = CONVERT(SCALAR, starts[at + i * ANYCL_GROUP] >> START_SHIFT);
#pragma unroll 1
        for (uint round = 0; round < rounds; round += UNROLLED) {
#pragma unroll
            for (uint i = 0; i < UNROLLED * CHAINS; i++) chains[i % CHAINS] = chains[i % CHAINS] * multiplier + addend;
        }
#pragma unroll
        for (uint i = 0; i < CHAINS; i++) ends[at + i * ANYCL_GROUP] = CONVERT(uint, chains[i]);
    }
}
