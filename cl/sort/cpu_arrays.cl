/* Reading, copying and scattering ranges of keys and values, for the sort's CPU shape. A key's rank is its ordered().
 */

/* Keys are handled a block at a time: vectors work out where each key belongs, and then a scalar loop, which has
 * nothing else to do, counts or moves the keys. */
enum { LANES = 16, BLOCK = 256, KEY_BITS = 8 * sizeof(KEY), LINE_BYTES = 64 };

typedef ANYCL_JOIN(KEY, 16) key_vector;

/* A number for each key of a block. */
typedef union block {
    uint16 vectors[BLOCK / LANES];
    uint of_key[BLOCK];
} block;

/* pocl builds vload16 from several narrower loads. And its compiler turns a loop that looks up a table into gathers,
 * which are slower, unless the loop is marked as scalar. */
#if ANYCL_BUILTINS
#define SCALAR_LOOP _Pragma("clang loop vectorize(disable) interleave(disable) unroll_count(4)")
typedef key_vector unaligned_vector __attribute__((aligned(sizeof(KEY))));
ANYCL_INLINE key_vector load_keys(global const KEY *keys) { return *(global const unaligned_vector *)keys; }
#else
#define SCALAR_LOOP
ANYCL_INLINE key_vector load_keys(global const KEY *keys) { return vload16(0, keys); }
#endif

typedef union key_lanes {
    key_vector vector;
    KEY of_lane[LANES];
} key_lanes;

/* Keys with their values. In an argsort's input, `numbered` is set, and a key's value is its position. */
typedef struct pairs {
    global KEY *keys;
    global VALUE *values;
    bool numbered;
} pairs;

typedef struct range {
    ulong first, end;
} range;

/* This group's share of `count` elements. */
ANYCL_INLINE range own_stretch(ulong count, ulong stretch) {
    ulong first = anycl_group_id() * stretch;
    return (range){first, min(first + stretch, count)};
}

ANYCL_INLINE uint bit_length(ulong number) { return 64 - (uint)clz(number); }

/* The ranks of sixteen keys from `at`. Lanes past `end` repeat the last key. */
ANYCL_INLINE key_vector load_ranks(global const KEY *keys, ulong at, ulong end) {
    key_vector bits;
    if (at + LANES <= end) {
        bits = load_keys(keys + at);
    } else {
        key_lanes padded;
#pragma nounroll
        for (uint lane = 0; lane < LANES; lane++) padded.of_lane[lane] = keys[min(at + lane, end - 1)];
        bits = padded.vector;
    }
    key_vector ranks = KIND == SIGNED_KEYS ? bits ^ SIGN_BIT : bits, magnitudes = bits & ~SIGN_BIT;
    if (KIND == FLOAT_KEYS) {
        ranks = bits == magnitudes ? INFINITY_BITS + magnitudes : INFINITY_BITS - magnitudes;
        ranks = magnitudes > INFINITY_BITS ? (key_vector)(~(KEY)0) : ranks;
    }
    return DESCENDING ? ~ranks : ranks;
}

/* The first position after `at` whose key belongs before its predecessor, or `end` if the keys are in order. */
ANYCL_INLINE ulong next_descent(global const KEY *keys, ulong at, ulong end) {
    for (; at + LANES < end; at += LANES) {
        int16 descends = convert_int16(load_ranks(keys, at, ULONG_MAX) > load_ranks(keys, at + 1, ULONG_MAX));
        if (!anycl_any16(descends)) continue;
        int16 bits = descends & (int16)(32768, 16384, 8192, 4096, 2048, 1024, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1);
        int8 eight = bits.lo | bits.hi;
        int4 four = eight.lo | eight.hi;
        return at + 1 + LANES - bit_length((uint)(four.x | four.y | four.z | four.w));
    }
    for (at++; at < end; at++)
        if (ordered(keys[at - 1]) > ordered(keys[at])) return at;
    return end;
}

ANYCL_INLINE VALUE value_at(pairs from, ulong at) { return from.numbered ? (VALUE)(at) : from.values[at]; }

/* An array that is its own destination is left alone. */
ANYCL_INLINE void copy_pairs(pairs from, pairs to, range part) {
    if (from.keys != to.keys)
        for (ulong at = part.first; at < part.end; at++) to.keys[at] = from.keys[at];
    if (HAS_VALUES && (from.numbered || from.values != to.values))
        for (ulong at = part.first; at < part.end; at++) to.values[at] = value_at(from, at);
}

ANYCL_INLINE void prefetch_block(pairs array, ulong first) {
    for (uint i = 0; i < BLOCK; i += LINE_BYTES / sizeof(KEY)) anycl_prefetch(array.keys + first + i);
    for (uint i = 0; HAS_VALUES && !array.numbered && i < BLOCK; i += LINE_BYTES / sizeof(VALUE))
        anycl_prefetch(array.values + first + i);
}

/* Moves the block at `first`, each key to the next free place of its digit. A CPU's own prefetcher cannot follow
 * hundreds of streams of writes, so a destination that is `uncached` is fetched a line ahead. */
ANYCL_INLINE void scatter_block(pairs from, pairs to, ulong first, uint length, const block *digits,
                                global POSITION *places, bool uncached) {
#pragma unroll 4
    for (ulong i = 0; i < length; i++) {
        KEY key = from.keys[first + i];
        POSITION place = places[digits->of_key[i]]++;
        if (uncached) anycl_prefetch((global const char *)(to.keys + place) + LINE_BYTES);
        to.keys[place] = key;
        if (!HAS_VALUES) continue;
        if (uncached) anycl_prefetch((global const char *)(to.values + place) + LINE_BYTES);
        to.values[place] = value_at(from, first + i);
    }
}
