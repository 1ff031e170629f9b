/* Rules of thumb of GPU programming, each written both ways. These are plain scalar kernels, the same on every device,
 * because the question is what such code costs. src/cli/bench/variants.c has each one's twin in C.
 *
 * All take the same arguments: `data` is `mask` + 1 random words, and each work-item writes one word of `results`. */
#define VARIANT(name)                                                                                                  \
    kernel void name(global const uint *data, global uint *results, uint mask, uint rounds, uint choice)

#define TABLE_WORDS 65536
#define TILE_WORDS 2048

static uint scramble(uint x) {
    x = (x ^ x >> 16) * 0x7FEB352Du;
    x = (x ^ x >> 15) * 0x846CA68Bu;
    return x ^ x >> 16;
}

/* A cheap random sequence, whose high bits are the good ones. */
static uint advance(uint x) { return x * 1664525u + 1013904223u; }

static uint item(void) { return (uint)get_global_id(0); }

VARIANT(compute_values) {
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += scramble(x >> 16);
    results[item()] = sum;
}

/* The first TABLE_WORDS of `data` are the scrambles of their own indices. */
VARIANT(look_up_values) {
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += data[x >> 16];
    results[item()] = sum;
}

VARIANT(read_independently) {
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += data[x >> 6 & mask];
    results[item()] = sum;
}

VARIANT(read_dependently) {
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += data[(x >> 6 ^ sum) & mask];
    results[item()] = sum;
}

/* Bit `choice` of the work-item's id picks one of two loops of equal cost. */
VARIANT(branch) {
    uint x = item();
    if (item() >> choice & 1)
        for (uint round = 0; round < rounds; round++) x = (x ^ x >> 7) * 0x7FEB352Du + round;
    else
        for (uint round = 0; round < rounds; round++) x = (x ^ x << 9) * 0x846CA68Bu - round;
    results[item()] = x;
}

VARIANT(read_coalesced) {
    uint sum = 0;
    for (uint round = 0; round < rounds; round++) sum += data[(round * (uint)get_global_size(0) + item()) & mask];
    results[item()] = sum;
}

VARIANT(read_strided) {
    uint sum = 0;
    for (uint round = 0; round < rounds; round++) sum += data[(item() * rounds + round) & mask];
    results[item()] = sum;
}

VARIANT(gather_global) {
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += data[x / (UINT_MAX / TILE_WORDS + 1)];
    results[item()] = sum;
}

VARIANT(gather_local) {
    local uint tile[TILE_WORDS];
    for (uint i = (uint)get_local_id(0); i < TILE_WORDS; i += (uint)get_local_size(0)) tile[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE); /* the tile is whole before it is read */
    uint x = scramble(item()), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) sum += tile[x / (UINT_MAX / TILE_WORDS + 1)];
    results[item()] = sum;
}

VARIANT(loop_rolled) {
    uint x = item();
#pragma unroll 1
    for (uint round = 0; round < rounds; round++) x = (x ^ choice) * 0x7FEB352Du;
    results[item()] = x;
}

VARIANT(loop_unrolled) {
    uint x = item();
#pragma unroll 16
    for (uint round = 0; round < rounds; round++) x = (x ^ choice) * 0x7FEB352Du;
    results[item()] = x;
}

/* One of a sequence of launches, which the host counts in `choice`. */
VARIANT(take_step) { results[item()] = scramble(choice ? results[item()] : item()); }
