/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A counter and a key give a block of 16 random bytes, with no
 * state in between. The counter is the block's number followed by the stream, and the key is the seed. Each block makes
 * PER_BLOCK elements, by operations that are exact, so every device gives the same.
 *
 * Defines: `element`; `bits`, the unsigned type of its size; FRACTION_BITS, the precision of a float, or 0 for an
 * integer; and ITEMS, how many blocks a work-item makes. */

enum { PER_BLOCK = 16 / sizeof(element), ROUNDS = 10 };

typedef union {
    uint4 whole;
    uint words[4];
    bits parts[PER_BLOCK];
    element elements[PER_BLOCK];
} block;

ANYCL_INLINE block philox(ulong number, ulong stream, ulong seed) {
    uint a = (uint)number, b = (uint)(number >> 32), c = (uint)stream, d = (uint)(stream >> 32);
    uint low_key = (uint)seed, high_key = (uint)(seed >> 32);
#pragma unroll
    for (uint i = 0; i < ROUNDS; i++) {
        ulong product_of_a = (ulong)a * 0xD2511F53u, product_of_c = (ulong)c * 0xCD9E8D57u;
        a = (uint)(product_of_c >> 32) ^ b ^ low_key;
        b = (uint)product_of_c;
        c = (uint)(product_of_a >> 32) ^ d ^ high_key;
        d = (uint)product_of_a;
        low_key += 0x9E3779B9u;
        high_key += 0xBB67AE85u;
    }
    block made;
    made.words[0] = a, made.words[1] = b, made.words[2] = c, made.words[3] = d;
    return made;
}

/* A float is the top bits as a fraction. */
ANYCL_INLINE element element_of(bits random) {
#if FRACTION_BITS
    return (element)(random >> (8 * sizeof(bits) - FRACTION_BITS)) * ((element)1 / (1ul << FRACTION_BITS));
#else
    return random;
#endif
}

/* A GPU wants one store of 16 bytes. A CPU's compiler works on many blocks at once only if it sees scalars. */
ANYCL_INLINE void store_block(block made, global element *place) {
#pragma unroll
    for (uint i = 0; i < PER_BLOCK; i++) {
        made.elements[i] = element_of(made.parts[i]);
        if (ANYCL_SHAPE_CPU) place[i] = made.elements[i];
    }
    if (ANYCL_SHAPE_GPU) *(global uint4 *)place = made.whole;
}

/* The output starts `skipped` elements into the block `first_block`. */
ANYCL_KERNEL void fill_random(global element *output, ulong output_first, ulong count, ulong first_block, uint skipped,
                              ulong stream, ulong seed) {
    output += output_first;
    ulong tile_start = anycl_group_id() * (ulong)(ANYCL_GROUP * ITEMS), own = tile_start + anycl_item();
    if (!skipped && anycl_is_aligned(output, sizeof(block)) &&
        (tile_start + ANYCL_GROUP * ITEMS) * PER_BLOCK <= count) {
#if ANYCL_SHAPE_CPU
#pragma clang loop vectorize_width(16) interleave_count(1)
#endif
        for (ulong turn = 0; turn < ITEMS; turn++) {
            ulong number = own + turn * ANYCL_GROUP;
            block made = philox(first_block + number, stream, seed);
            store_block(made, output + number * PER_BLOCK);
        }
        return;
    }
    for (uint turn = 0; turn < ITEMS && (own + turn * ANYCL_GROUP) * PER_BLOCK < count + skipped; turn++) {
        ulong number = own + turn * ANYCL_GROUP;
        block made = philox(first_block + number, stream, seed);
#pragma unroll
        for (uint i = 0; i < PER_BLOCK; i++) {
            ulong at = number * PER_BLOCK + i - skipped; /* a skipped element wraps round, and so is past the end */
            if (at < count) output[at] = element_of(made.parts[i]);
        }
    }
}
