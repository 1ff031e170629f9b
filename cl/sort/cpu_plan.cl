/* Choosing, from a sample of the keys, a rule that puts them in buckets of similar sizes. Under every rule, a later
 * bucket has only later keys. */

/* The methods are in the order of their cost, and the first that suits the keys is taken. */
enum {
    ALREADY_SORTED,
    BY_TALLY, /* each bucket is the copies of one key, and nothing is moved */
    BY_RANGE, /* the buckets are equal parts of the sample's range */
    BY_CURVE, /* each cell of that range gets buckets in proportion to its share of the sample, which suits floats */
    BY_SEARCH /* even buckets lie between splitters, and odd ones hold the keys that equal a splitter */
};

enum { CELL_BITS = 12, CELLS = 1 << CELL_BITS, SAMPLES_PER_BUCKET = 8 };

typedef struct sort_plan {
    uint method, buckets;
    KEY least, greatest; /* the sample's range of ranks */
    uint leading_zeros;  /* of its length */
    uint curve[CELLS];   /* the sampled keys before each cell in the upper half, and those in it in the lower */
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
    uint16 last = plan->buckets - 1;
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
    bool by_curve = plan->method == BY_CURVE;
    find_fractions(plan, keys, first, length, by_curve ? 16 - CELL_BITS : 33 - bit_length(plan->buckets), buckets);
    if (by_curve) follow_curve(plan, length, buckets);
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

/* Takes one key at random from each of `size` equal parts of the input, and finds their range. */
ANYCL_INLINE void draw_sample(global sort_plan *plan, uint size, global const KEY *keys, ulong count, ulong seed) {
    ulong spacing = count / size;
    KEY least = ~(KEY)0, greatest = 0;
    for (uint i = 0; i < size; i++) {
        seed = seed * 6364136223846793005ul + 1442695040888963407ul; /* Knuth's linear congruential generator */
        KEY key = plan->sample[i] = keys[i * count / size + ((seed >> 32) * spacing >> 32)];
        least = min(least, ordered(key));
        greatest = max(greatest, ordered(key));
    }
    /* A round start keeps the floats of one exponent, which are evenly spaced, from sharing a cell with others. */
    uint length_bits = bit_length(greatest - least), cell_shift = length_bits - min(length_bits, CELL_BITS - 1u);
    plan->least = least >> cell_shift << cell_shift;
    plan->greatest = greatest;
    plan->leading_zeros = KEY_BITS - bit_length((greatest - plan->least) | 1);
}

ANYCL_INLINE void fit_curve(global sort_plan *plan, uint size) {
    for (uint cell = 0; cell < CELLS; cell++) plan->curve[cell] = 0;
    for (uint i = 0; i < size; i++)
        plan->curve[(ordered(plan->sample[i]) - plan->least) << plan->leading_zeros >> (KEY_BITS - CELL_BITS)]++;
    for (uint cell = 0, earlier = 0; cell < CELLS; cell++) {
        uint inside = plan->curve[cell];
        plan->curve[cell] = earlier << 16 | inside;
        earlier += inside;
    }
}

/* Takes evenly spaced ranks of the sample, after a Shell sort of it. The last splitter is the largest rank of all. */
ANYCL_INLINE void choose_splitters(global sort_plan *plan, uint size) {
    global KEY *ranks = plan->sample;
    for (uint i = 0; i < size; i++) ranks[i] = ordered(ranks[i]);
    for (uint gap = 1093; gap; gap /= 3) {
        for (uint next = gap; next < size; next++) {
            KEY rank = ranks[next];
            uint place = next;
            for (; place >= gap && ranks[place - gap] > rank; place -= gap) ranks[place] = ranks[place - gap];
            ranks[place] = rank;
        }
    }
    uint splitters = plan->buckets / 2;
    for (uint i = 1; i < splitters; i++) plan->splitters[i - 1] = ranks[i * 2 * SAMPLES_PER_BUCKET];
    plan->splitters[splitters - 1] = ~(KEY)0;
}

/* A method suits if no bucket gets much more than its share of the sample. A search suits any keys. */
ANYCL_INLINE void choose_method(global sort_plan *plan, global const KEY *keys, ulong count, uint stretches,
                                ulong seed) {
    uint size = plan->buckets * SAMPLES_PER_BUCKET;
    draw_sample(plan, size, keys, count, seed);
#pragma nounroll
    for (uint method = BY_RANGE; method <= BY_CURVE; method++) {
        plan->method = method;
        if (method == BY_CURVE) fit_curve(plan, size);
        count_buckets(plan, plan->sample, (range){0, size}, plan->starts);
        POSITION fullest = 0;
        for (uint bucket = 0; bucket < plan->buckets; bucket++) fullest = max(fullest, plan->starts[bucket]);
        /* Before it pays for a search, it accepts any bucket that is no more than a stretch. */
        if (fullest <= 5 * SAMPLES_PER_BUCKET || (method == BY_CURVE && fullest <= size / stretches)) return;
    }
    plan->method = BY_SEARCH;
    choose_splitters(plan, size);
}
