/* Sorts one bucket on one core, stably.
 *
 * Two passes of a radix sort order the keys by their prefixes: the leading bits of their distances from the least key.
 * A prefix has a few more bits than it takes to count the keys, so most keys have one to themselves, and the other bits
 * never need a pass. A scan then finds the runs of one prefix that are still out of order. It sorts a short run by
 * insertion, and a long one in the same way as the bucket. Each such level uses up bits, so the time is linear. */

enum { MAX_DIGIT_BITS = 11, MAX_DIGITS = 1 << MAX_DIGIT_BITS, SPARE_BITS = 6, INSERTION_KEYS = 24 };
/* A range of more than CACHED_KEYS is split by one narrow digit instead, into runs that fit the cache. */
enum { CACHED_KEYS = 32 * BUCKET_KEYS, SPLIT_BITS = 8, MAX_LEVELS = KEY_BITS / SPLIT_BITS };

typedef struct digit_counts {
    POSITION of_pass[2][MAX_DIGITS];
} digit_counts;

/* A key's prefix is (rank - least) >> shift. It has `low_bits` for the first pass, if any, and `high_bits`. */
typedef struct prefix {
    KEY least;
    uint shift, low_bits, high_bits;
    bool is_whole; /* keys with the same prefix are equal */
} prefix;

ANYCL_INLINE void choose_prefix(global const KEY *keys, range part, prefix *chosen) {
    KEY first = ordered(keys[part.first]), least = first, greatest = first, varying = 0;
    key_vector lows = first, highs = first, differences = 0;
    for (ulong at = part.first; at < part.end; at += LANES) {
        key_vector ranks = load_ranks(keys, at, part.end);
        lows = ranks < lows ? ranks : lows;
        highs = ranks > highs ? ranks : highs;
        differences |= ranks ^ first;
    }
    key_lanes lanes[] = {{lows}, {highs}, {differences}};
    for (uint lane = 0; lane < LANES; lane++) {
        least = min(least, lanes[0].of_lane[lane]);
        greatest = max(greatest, lanes[1].of_lane[lane]);
        varying |= lanes[2].of_lane[lane];
    }
    *chosen = (prefix){.is_whole = true};
    if (!varying) return;
    uint top = bit_length(greatest - least), bottom = bit_length(varying & -varying) - 1;
    uint count_bits = bit_length(part.end - part.first), digit_bits = min(count_bits + 1, (uint)MAX_DIGIT_BITS);
    uint bits = min(top - bottom, min(count_bits + SPARE_BITS, 2 * digit_bits));
    if (part.end - part.first > CACHED_KEYS && bits > digit_bits) bits = digit_bits = SPLIT_BITS;
    uint low_bits = bits > digit_bits ? bits / 2 : 0;
    *chosen = (prefix){least, top - bits, low_bits, bits - low_bits, bits == top - bottom};
}

ANYCL_INLINE KEY prefix_of(KEY key, prefix by) { return (ordered(key) - by.least) >> by.shift; }

ANYCL_INLINE void find_digits(global const KEY *keys, ulong first, uint length, KEY least, uint shift, uint bits,
                              block *digits) {
    for (uint i = 0; i < length; i += LANES) {
        key_vector distances = load_ranks(keys, first + i, first + length) - least;
        digits->vectors[i / LANES] = convert_uint16(distances >> shift) & ((1u << bits) - 1);
    }
}

/* Finds where each digit starts, for both passes at once. Meanwhile it fetches the memory that the first will write. */
ANYCL_INLINE void find_starts(pairs from, pairs to, range part, prefix by, global digit_counts *counts) {
    global POSITION *low = counts->of_pass[0], *high = counts->of_pass[1];
    uint digit_count = 1u << by.high_bits;
    for (ulong digit = 0; digit < digit_count; digit++) low[digit] = high[digit] = 0;
    for (ulong first = part.first; first < part.end; first += BLOCK) {
        uint length = (uint)min((ulong)BLOCK, part.end - first);
        block prefixes;
        find_digits(from.keys, first, length, by.least, by.shift, by.low_bits + by.high_bits, &prefixes);
        prefetch_block(to, first);
#pragma unroll 4
        for (ulong i = 0; i < length; i++) {
            uint digits = prefixes.of_key[i];
            if (by.low_bits) low[digits & ((1u << by.low_bits) - 1)]++;
            high[digits >> by.low_bits]++;
        }
    }
    POSITION low_start = (POSITION)part.first, high_start = low_start;
    for (ulong digit = 0; digit < digit_count; digit++) {
        POSITION low_count = low[digit], high_count = high[digit];
        low[digit] = low_start;
        high[digit] = high_start;
        low_start += low_count;
        high_start += high_count;
    }
}

/* Orders a range by its prefixes, going back and forth between two arrays in one pass or two. */
ANYCL_INLINE void order_by_prefix(pairs from, pairs to, range part, prefix by, global digit_counts *counts) {
    find_starts(from, to, part, by, counts);
    pairs source = from;
#pragma nounroll
    for (uint pass = by.low_bits ? 0 : 1; pass < 2; pass++) {
        uint shift = by.shift + pass * by.low_bits, bits = pass ? by.high_bits : by.low_bits;
        for (ulong first = part.first; first < part.end; first += BLOCK) {
            uint length = (uint)min((ulong)BLOCK, part.end - first);
            block digits;
            find_digits(from.keys, first, length, by.least, shift, bits, &digits);
            if (pass) prefetch_block(source, first + (part.end - part.first)); /* the next bucket lies there */
            scatter_block(from, to, first, length, &digits, counts->of_pass[pass], false);
        }
        pairs written = to;
        to = from;
        from = written;
    }
}

ANYCL_INLINE void sort_by_insertion(pairs array, range run) {
    for (ulong next = run.first + 1; next < run.end; next++) {
        KEY key = array.keys[next];
        VALUE value = HAS_VALUES ? array.values[next] : (VALUE)(0);
        ulong place = next;
        for (; place > run.first && ordered(array.keys[place - 1]) > ordered(key); place--) {
            array.keys[place] = array.keys[place - 1];
            if (HAS_VALUES) array.values[place] = array.values[place - 1];
        }
        array.keys[place] = key;
        if (HAS_VALUES) array.values[place] = value;
    }
}

/* Sorts the short runs at the front of `rest`, and drops them from it, up to and including the first long run that is
 * out of order. That run goes to `found`, unsorted. False if there is none. */
ANYCL_INLINE bool find_long_run(pairs array, range *rest, prefix by, range *found) {
    for (;;) {
        ulong descent = next_descent(array.keys, rest->first, rest->end);
        if (descent == rest->end) return false;
        KEY shared = prefix_of(array.keys[descent], by);
        range run = {descent - 1, descent + 1};
        while (run.first > rest->first && prefix_of(array.keys[run.first - 1], by) == shared) run.first--;
        while (run.end < rest->end && prefix_of(array.keys[run.end], by) == shared) run.end++;
        rest->first = run.end;
        *found = run;
        if (run.end - run.first > INSERTION_KEYS) return true;
        sort_by_insertion(array, run);
    }
}

/* Sorts a range of `spare`, which is not empty and gets spoilt, into the same range of `output`. OpenCL C has no
 * recursion, so the levels that have runs left to look at are kept on a stack. */
ANYCL_INLINE void sort_bucket(pairs spare, pairs output, range part, global digit_counts *counts) {
    range rests[MAX_LEVELS];
    prefix prefixes[MAX_LEVELS];
    uint levels = 0;
    do {
        pairs from = levels ? output : spare, to = levels ? spare : output;
        prefix by;
        choose_prefix(from.keys, part, &by);
        if (by.high_bits) order_by_prefix(from, to, part, by, counts);
        copy_pairs(by.high_bits && !by.low_bits ? to : from, output, part);
        if (!by.is_whole) {
            rests[levels] = part;
            prefixes[levels++] = by;
        }
        while (levels && !find_long_run(output, &rests[levels - 1], prefixes[levels - 1], &part)) levels--;
    } while (levels);
}
