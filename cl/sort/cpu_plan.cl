/* The plan of a sort, and the rules by which it puts keys in buckets. Under every rule, a later bucket has only later
 * keys. */

/* The methods are in the order of their cost, and the first that suits the keys is taken. */
enum {
    ALREADY_SORTED,
    BY_TALLY,   /* each bucket is the copies of one key, and nothing is moved */
    BY_RANGE,   /* the buckets are equal parts of the sample's range */
    BY_CURVE,   /* each cell of that range gets buckets in proportion to its share of the sample, which suits floats */
    AROUND_KEY, /* the same, but the commonest key, such as a mark for missing data, has a bucket to itself */
    BY_SEARCH   /* even buckets lie between splitters, and odd ones hold the keys that equal a splitter */
};

enum { CELL_BITS = 12, CELLS = 1 << CELL_BITS, SAMPLES_PER_BUCKET = 8 };

typedef struct sort_plan {
    uint method, buckets;
    KEY least, greatest; /* the sample's range of ranks */
    uint leading_zeros;  /* of its length */
    uint curve[CELLS];   /* the sampled keys before each cell in the upper half, and those in it in the lower */
    KEY common;          /* for AROUND_KEY, that key's rank */
    uint common_bucket;
    KEY sample[MAX_BUCKETS * SAMPLES_PER_BUCKET];
    KEY splitters[MAX_BUCKETS]; /* ranks for BY_SEARCH, and keys for BY_TALLY */
    POSITION starts[MAX_BUCKETS + 1];
} sort_plan;

/* Where each key of a block lies in the sample's range, as a fraction of 2^32, shifted right by `shift`. */
ANYCL_INLINE void find_fractions(global const sort_plan *plan, global const KEY *keys, ulong first, uint length,
                                 uint shift, block *fractions) {
    key_vector least = plan->least, greatest = plan->greatest;
    uint leading_zeros = plan->leading_zeros;
    for (uint i = 0; i < length; i += LANES) {
        key_vector ranks = load_ranks(keys, first + i, first + length);
        ranks = ranks < least ? least : ranks;
        ranks = ranks > greatest ? greatest : ranks;
        fractions->vectors[i / LANES] = convert_uint16((ranks - least) << leading_zeros >> (KEY_BITS - 32 + shift));
    }
}

/* Turns fractions of 2^(CELL_BITS + 16) into buckets. It interpolates how many sampled keys come earlier, with 16 bits
 * after the point. */
ANYCL_INLINE void follow_curve(global const sort_plan *plan, uint length, block *fractions) {
    uint16 last = plan->buckets - (plan->method == AROUND_KEY ? 3 : 1);
    block cells;
    ulong vectors = (length + LANES - 1) / LANES;
    SCALAR_LOOP
    for (ulong i = 0; i < vectors * LANES; i++) cells.of_key[i] = plan->curve[fractions->of_key[i] >> 16];
    for (ulong vector = 0; vector < vectors; vector++) {
        uint16 cell = cells.vectors[vector];
        uint16 bucket = ((cell & 0xFFFF0000u) + (cell & 0xFFFFu) * (fractions->vectors[vector] & 0xFFFFu)) /
                        (uint)(SAMPLES_PER_BUCKET << 16);
        fractions->vectors[vector] = bucket < last ? bucket : last;
    }
}

/* Cuts the common key's bucket in three: the keys before it, those equal to it, and those after. */
ANYCL_INLINE void set_common_apart(global const sort_plan *plan, global const KEY *keys, ulong first, uint length,
                                   block *buckets) {
    key_vector common = plan->common;
    for (uint i = 0; i < length; i += LANES) {
        key_vector ranks = load_ranks(keys, first + i, first + length);
        /* True is -1. Oclgrind miscalculates a comparison that is negated before it is converted. */
        buckets->vectors[i / LANES] -= convert_uint16(ranks >= common) + convert_uint16(ranks > common);
    }
}

/* Each step of the binary searches is taken for the whole block, so that no load waits for the one before. */
ANYCL_INLINE void search_splitters(global const sort_plan *plan, global const KEY *keys, ulong first, uint length,
                                   block *buckets) {
    union {
        key_vector vectors[BLOCK / LANES];
        KEY of_key[BLOCK];
    } ranks;
    uint *below = buckets->of_key; /* how many splitters are known to be below each key */
    for (uint i = 0; i < length; i += LANES) {
        ranks.vectors[i / LANES] = load_ranks(keys, first + i, first + length);
        buckets->vectors[i / LANES] = 0;
    }
    for (uint step = plan->buckets / 4; step; step /= 2) {
        global const KEY *middles = plan->splitters + step - 1;
        SCALAR_LOOP
        for (ulong i = 0; i < length; i++) below[i] += step & -(uint)(middles[below[i]] < ranks.of_key[i]);
    }
    SCALAR_LOOP
    for (ulong i = 0; i < length; i++)
        buckets->of_key[i] = 2 * below[i] + (plan->splitters[below[i]] == ranks.of_key[i]);
}

ANYCL_INLINE void find_buckets(global const sort_plan *plan, global const KEY *keys, ulong first, uint length,
                               block *buckets) {
    if (plan->method == BY_SEARCH) {
        search_splitters(plan, keys, first, length, buckets);
        return;
    }
    bool by_curve = plan->method != BY_RANGE;
    find_fractions(plan, keys, first, length, by_curve ? 16 - CELL_BITS : 33 - bit_length(plan->buckets), buckets);
    if (by_curve) follow_curve(plan, length, buckets);
    if (plan->method == AROUND_KEY) set_common_apart(plan, keys, first, length, buckets);
}

ANYCL_INLINE bool holds_equal_keys(global const sort_plan *plan, uint bucket) {
    return plan->method == BY_SEARCH ? bucket % 2 : plan->method == AROUND_KEY && bucket == plan->common_bucket;
}

ANYCL_INLINE void count_buckets(global const sort_plan *plan, global const KEY *keys, range part,
                                global POSITION *counts) {
    for (uint bucket = 0; bucket < plan->buckets; bucket++) counts[bucket] = 0;
    for (ulong first = part.first; first < part.end; first += BLOCK) {
        uint length = (uint)min((ulong)BLOCK, part.end - first);
        block buckets;
        find_buckets(plan, keys, first, length, &buckets);
#pragma unroll 4
        for (ulong i = 0; i < length; i++) counts[buckets.of_key[i]]++;
    }
}
