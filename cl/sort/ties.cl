/* A short cut for many 64-bit keys. Their high digits often tell nearly all of them apart, and then passes over the low
 * ones are wasted. `sort_choose` leaves those out, and after the other passes `sort_ties` orders each run of keys whose
 * high digits tie. If a long run is out of order, the estimate was wrong, and the sort starts over with every pass. */

enum { LONGEST_TIE = 16, FEWEST_LEFT_OUT = 2 };

/* The passes to leave out. If the digits are independent, a key ties with `count` times the product of the chances that
 * two keys share each digit. They are not if many keys have the same high digits but differ below, as when a hash is
 * followed by a time. That makes the high digits more uneven than the lowest. */
ANYCL_INLINE uint choose_left_out(uint varying, local const float *unevenness, float count) {
    const float few_ties = 0.5f, by_chance = 4;
    float ties = count;
    for (int pass = PASSES - 1; pass > 0; pass--) {
        if (!(varying >> pass & 1)) continue;
        ties *= (1 + unevenness[pass] * (DIGITS - 1) / count) / DIGITS;
        if (ties > few_ties) continue;
        uint lower = varying & ((1u << pass) - 1), lowest = popcount((lower & -lower) - 1);
        return popcount(lower) >= FEWEST_LEFT_OUT && unevenness[pass] <= by_chance + 2 * unevenness[lowest] ? lower : 0;
    }
    return 0;
}

/* One group runs this. A pass's unevenness is chi-squared for each degree of freedom: about 1 for random digits. */
ANYCL_KERNEL void sort_choose(global uint *words, ulong words_first, ulong count) {
    local float unevenness[PASSES];
    global survey *found = (global survey *)(words + words_first);
    for (uint pass = anycl_item(); pass < PASSES; pass += ANYCL_GROUP) {
        float mean = (float)count / DIGITS, squares = 0;
#pragma unroll 16
        for (uint digit = 0; digit < DIGITS; digit++) {
            float excess = (float)count_of(found, pass, digit) - mean;
            squares += excess * excess;
        }
        unevenness[pass] = squares / mean / (DIGITS - 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* all are written before they are read */
    if (anycl_item() == 0 && found->unsorted) found->left_out = choose_left_out(found->varying, unevenness, count);
}

/* Two keys tie if they differ only in the bits `low`. */
ANYCL_INLINE bool is_tie(KEY a, KEY b, KEY low) { return (a ^ b) <= low; }

/* The place of the key at `index` once its run of ties is in order. Returns false if the run is too long for that. */
ANYCL_INLINE bool settle(global const KEY *keys, ulong count, ulong index, KEY own, KEY low, ulong *place) {
    if (index >= LONGEST_TIE && is_tie(radix_of(keys[index - LONGEST_TIE]), own, low)) return false;
    if (index + LONGEST_TIE < count && is_tie(radix_of(keys[index + LONGEST_TIE]), own, low)) return false;
    int others = 0, moved = 0;
    for (ulong i = index; i > 0 && is_tie(radix_of(keys[i - 1]), own, low); i--, others++)
        moved -= radix_of(keys[i - 1]) > own;
    for (ulong i = index + 1; i < count && is_tie(radix_of(keys[i]), own, low); i++, others++)
        moved += radix_of(keys[i]) < own;
    if (others < LONGEST_TIE) *place = index + moved;
    return others < LONGEST_TIE;
}

/* The keys of a long run stay where they are, which is right if they are equal. This also clears the tiles' states, in
 * case the sort starts over. */
ANYCL_KERNEL void sort_ties(SIDE_PARAMETERS(from), SIDE_PARAMETERS(to), ulong count, global uint *words,
                            ulong words_first, global uint *states, ulong states_first, uint tiles) {
    enum { BATCH = 4, STEP = ANYCL_GROUP * BATCH };
    global survey *found = (global survey *)(words + words_first);
    if (!found->left_out) return;
    clear_states(states + states_first, tiles);
    const KEY low = ((KEY)1 << (32 - clz(found->left_out)) * DIGIT_BITS) - 1;
    global const KEY *keys = SIDE(from).keys;
    bool has_failed = false;
    for (ulong first = anycl_group_id() * (ulong)STEP + anycl_item(); first < count;
         first += anycl_group_count() * (ulong)STEP) {
        KEY held[BATCH], before[BATCH], after[BATCH];
        VALUE values[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            ulong index = min(first + i * ANYCL_GROUP, count - 1);
            held[i] = keys[index];
            before[i] = keys[index - (index > 0)];
            after[i] = keys[index + (index + 1 < count)];
            values[i] = value_at(SIDE(from), index, 0);
        }
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            ulong index = first + i * ANYCL_GROUP, place = index;
            if (index >= count) continue;
            KEY own = radix_of(held[i]), previous = radix_of(before[i]);
            bool ties = is_tie(previous, own, low) || is_tie(radix_of(after[i]), own, low);
            if (ties && !settle(keys, count, index, own, low, &place)) has_failed |= previous > own;
            put(SIDE(to), place, held[i], values[i], 0);
        }
    }
    if (has_failed) atomic_or(&found->has_failed, 1);
}
