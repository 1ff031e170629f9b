/* The list of experiments, and a twin in C of each kernel of cl/bench/experiments.cl and cl/bench/images.cl. */
#include "cli/bench/variants.h"

enum { TILE_WORDS = 2048, CHANNELS = 4 };

static uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x7FEB352DU;
    x = (x ^ x >> 15) * 0x846CA68BU;
    return x ^ x >> 16;
}

static uint32_t advance(uint32_t x) { return x * 1664525U + 1013904223U; }

uint32_t bench_variant_data(const void *unused, uint64_t index) {
    return index < BENCH_TABLE_WORDS ? scramble((uint32_t)index) : bench_random_word(unused, index);
}

static uint32_t channel_value(uint64_t index) { return bench_random_word(NULL, index) >> 24; }

uint32_t bench_variant_pixel(const void *unused, uint64_t index) {
    (void)unused;
    uint32_t bits = 0;
    memcpy(&bits, &(float){(float)channel_value(index)}, sizeof bits);
    return bits;
}

static uint32_t sum_of_scrambles(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t x = scramble((uint32_t)item), sum = 0;
    for (uint32_t round = 0; round < given->rounds; round++, x = advance(x)) sum += scramble(x >> 16);
    return sum;
}

/* With `choice` 1, each address depends on the sum so far. */
static uint32_t sum_of_reads(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t x = scramble((uint32_t)item), sum = 0;
    for (uint32_t round = 0; round < given->rounds; round++, x = advance(x))
        sum += given->data[(x >> 6 ^ given->choice * sum) & given->mask];
    return sum;
}

static uint32_t branch(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t x = (uint32_t)item;
    for (uint32_t round = 0; round < given->rounds; round++)
        x = item >> given->choice & 1 ? (x ^ x >> 7) * 0x7FEB352DU + round : (x ^ x << 9) * 0x846CA68BU - round;
    return x;
}

/* With `choice` 1, each work-item's words are together. */
static uint32_t sum_of_run(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t sum = 0;
    for (uint64_t round = 0; round < given->rounds; round++)
        sum += given->data[(given->choice ? item * given->rounds + round : round * given->items + item) & given->mask];
    return sum;
}

static uint32_t gather(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t x = scramble((uint32_t)item), sum = 0;
    for (uint32_t round = 0; round < given->rounds; round++, x = advance(x))
        sum += given->data[x / (UINT32_MAX / TILE_WORDS + 1)];
    return sum;
}

static uint32_t loop(const void *state, uint64_t item) {
    const bench_variant_arguments *given = state;
    uint32_t x = (uint32_t)item;
    for (uint32_t round = 0; round < given->rounds; round++) x = (x ^ given->choice) * 0x7FEB352DU;
    return x;
}

static uint32_t steps(const void *state, uint64_t item) {
    uint32_t x = (uint32_t)item;
    for (uint32_t round = 0; round < ((const bench_variant_arguments *)state)->rounds; round++) x = scramble(x);
    return x;
}

/* In 64ths. Along each axis a linear filter takes 3/4 of the nearest pixel, and 1/4 of the one that `bits` picks. */
static uint32_t sample(const uint32_t places[3], uint32_t bits, uint32_t axes, uint32_t side, bool linear) {
    uint32_t sum = 0;
    for (uint32_t corner = 0; corner < (linear ? 1U << axes : 1); corner++) {
        uint32_t pixel = 0, weight = 64;
        for (uint32_t axis = axes; axis-- > 0;) {
            uint32_t place = places[axis] % (side - 2) + 1;
            bool beside = corner >> axis & 1;
            if (beside) place = bits >> (31 - axis) & 1 ? place + 1 : place - 1;
            if (linear) weight = weight / 4 * (beside ? 1 : 3);
            pixel = pixel * side + place;
        }
        for (uint32_t channel = 0; channel < CHANNELS; channel++)
            sum += weight * channel_value(pixel * CHANNELS + channel);
    }
    return sum;
}

static uint32_t sum_of_samples(const bench_variant_arguments *given, uint32_t item, uint32_t axes, uint32_t side) {
    uint32_t x = advance(item * 0x7FEB352DU), sum = 0;
    for (uint32_t round = 0; round < given->rounds; round++, x = advance(x)) {
        uint32_t places[] = {item, item / (side - 2), item / (side - 2) / (side - 2)};
        places[axes - 1] += round;
        sum += sample(places, x, axes, side, given->choice);
    }
    return sum;
}

static uint32_t sample_2d(const void *state, uint64_t item) {
    return sum_of_samples(state, (uint32_t)item, 2, BENCH_SIDE_2D);
}

static uint32_t sample_3d(const void *state, uint64_t item) {
    return sum_of_samples(state, (uint32_t)item, 3, BENCH_SIDE_3D);
}

const bench_experiment bench_experiments[] = {
    /* clang-format off */
    {"table", "A table against computing", BENCH_ONE_LAUNCH, 512, 256, {
        {"computed", "computing it in 8 operations", "compute_values", sum_of_scrambles, 0, 0},
        {"looked_up", "reading a value from a 256 KiB table", "look_up_values", sum_of_scrambles, 0, 0}}},
    {"image_2d", "Linear against nearest, 2-D", BENCH_IMAGE_2D, 128, 8, {
        {"nearest", "taking the nearest pixel", "sample_2d", sample_2d, 0, 0},
        {"linear", "linear sampling of a 2-D image", "sample_2d", sample_2d, 1, 0}}},
    {"image_3d", "Linear against nearest, 3-D", BENCH_IMAGE_3D, 128, 8, {
        {"nearest", "taking the nearest pixel", "sample_3d", sample_3d, 0, 0},
        {"linear", "linear sampling of a 3-D image", "sample_3d", sample_3d, 1, 0}}},
    {"dependent_reads", "Dependent against independent reads", BENCH_ONE_LAUNCH, 64, 32, {
        {"independent", "one that does not", "read_independently", sum_of_reads, 0, 0},
        {"dependent", "a random read that depends on the last one", "read_dependently", sum_of_reads, 1, 0}}},
    {"dependent_reads_few", "Dependent reads, with few work-items", BENCH_FEW_ITEMS, 512, 32, {
        {"independent", "an independent one", "read_independently", sum_of_reads, 0, 0},
        {"dependent", "among 16,640 work-items, a dependent read", "read_dependently", sum_of_reads, 1, 0}}},
    {"group_size", "Other group sizes against 64", BENCH_ONE_LAUNCH, 2048, 256, {
        {"64", "in groups of 64", "compute_values", sum_of_scrambles, 0, 64},
        {"32", "arithmetic in groups of 32", "compute_values", sum_of_scrambles, 0, 32},
        {"65", "arithmetic in groups of 65", "compute_values", sum_of_scrambles, 0, 65},
        {"128", "arithmetic in groups of 128", "compute_values", sum_of_scrambles, 0, 128},
        {"256", "arithmetic in groups of 256", "compute_values", sum_of_scrambles, 0, 256}}},
    {"branches", "Divergent against uniform branches", BENCH_ONE_LAUNCH, 2048, 256, {
        {"uniform", "one that whole groups take", "branch", branch, 8, 0},
        {"divergent", "a branch on which neighbours disagree", "branch", branch, 0, 0}}},
    {"access", "Strided against coalesced access", BENCH_ONE_LAUNCH, 128, 512, {
        {"coalesced", "reading beside its neighbours", "read_coalesced", sum_of_run, 0, 0},
        {"strided", "each work-item reading a run of its own", "read_strided", sum_of_run, 1, 0}}},
    {"local_memory", "Global against local memory", BENCH_ONE_LAUNCH, 1024, 512, {
        {"local", "from a copy in local memory", "gather_local", gather, 0, 0},
        {"global", "gathering from 8 KiB of global memory", "gather_global", gather, 0, 0}}},
    {"unrolling", "Rolled against unrolled", BENCH_ONE_LAUNCH, 4096, 256, {
        {"unrolled", "when unrolled 16 times", "loop_unrolled", loop, 0x5BD1E995, 0},
        {"rolled", "a rolled loop of two operations", "loop_rolled", loop, 0x5BD1E995, 0}}},
    {"readback", "Reading back against chaining", BENCH_STEPS, 32, 32, {
        {"chained", "reading once at the end", "take_step", steps, 0, 0},
        {"each_step", "reading 260 KiB back after each of 32 steps", "take_step", steps, 1, 0}}},
    /* clang-format on */
    {0}};
