/* Choosing, from a sample of the keys, a rule that gives buckets of similar sizes. */

/* Takes one key at random from each of `size` equal parts of the input. */
ANYCL_INLINE void draw_sample(global KEY *sample, uint size, global const KEY *keys, ulong count, ulong seed) {
    ulong spacing = count / size;
    for (uint i = 0; i < size; i++) {
        seed = seed * 6364136223846793005ul + 1442695040888963407ul; /* Knuth's linear congruential generator */
        sample[i] = keys[i * count / size + ((seed >> 32) * spacing >> 32)];
    }
}

/* A Shell sort. */
ANYCL_INLINE void sort_sample(global KEY *sample, uint size) {
    for (uint gap = 1093; gap; gap /= 3) {
        for (uint next = gap; next < size; next++) {
            KEY key = sample[next];
            uint place = next;
            for (; place >= gap && ordered(sample[place - gap]) > ordered(key); place -= gap)
                sample[place] = sample[place - gap];
            sample[place] = key;
        }
    }
}

/* Where the longest run of equal keys starts in a sorted sample. */
ANYCL_INLINE uint find_commonest(global const KEY *sample, uint size) {
    uint start = 0, longest = 1;
    for (uint last = 1; last < size; last++)
        if (ordered(sample[last]) == ordered(sample[last - longest])) start = last - longest++;
    return start;
}

ANYCL_INLINE bool is_set_apart(global const sort_plan *plan, KEY rank) {
    return plan->method == AROUND_KEY && rank == plan->common;
}

ANYCL_INLINE void fit_range(global sort_plan *plan, uint size) {
    KEY least = ~(KEY)0, greatest = 0;
    for (uint i = 0; i < size; i++) {
        KEY rank = ordered(plan->sample[i]);
        if (is_set_apart(plan, rank)) continue;
        least = min(least, rank);
        greatest = max(greatest, rank);
    }
    least = min(least, greatest); /* in case all were set apart */
    /* A round start keeps the floats of one exponent, which are evenly spaced, from sharing a cell with others. */
    uint length_bits = bit_length(greatest - least), cell_shift = length_bits - min(length_bits, CELL_BITS - 1u);
    plan->least = least >> cell_shift << cell_shift;
    plan->greatest = greatest;
    plan->leading_zeros = KEY_BITS - bit_length((greatest - plan->least) | 1);
}

ANYCL_INLINE void fit_curve(global sort_plan *plan, uint size) {
    for (uint cell = 0; cell < CELLS; cell++) plan->curve[cell] = 0;
    for (uint i = 0; i < size; i++) {
        KEY rank = ordered(plan->sample[i]);
        if (!is_set_apart(plan, rank))
            plan->curve[(rank - plan->least) << plan->leading_zeros >> (KEY_BITS - CELL_BITS)]++;
    }
    for (uint cell = 0, earlier = 0; cell < CELLS; cell++) {
        uint inside = plan->curve[cell];
        plan->curve[cell] = earlier << 16 | inside;
        earlier += inside;
    }
}

/* Takes evenly spaced ranks of the sorted sample. The last splitter is the largest rank of all. */
ANYCL_INLINE void choose_splitters(global sort_plan *plan) {
    uint splitters = plan->buckets / 2;
    for (uint i = 1; i < splitters; i++) plan->splitters[i - 1] = ordered(plan->sample[i * 2 * SAMPLES_PER_BUCKET]);
    plan->splitters[splitters - 1] = ~(KEY)0;
}

/* Tries the plan's method on the sample, and returns the size of the fullest bucket that would need sorting. */
ANYCL_INLINE uint try_method(global sort_plan *plan, uint size) {
    uint common_start = 0, fullest = 0;
    if (plan->method == AROUND_KEY) {
        sort_sample(plan->sample, size);
        common_start = find_commonest(plan->sample, size);
        plan->common = ordered(plan->sample[common_start]);
    }
    fit_range(plan, size);
    if (plan->method != BY_RANGE) fit_curve(plan, size);
    global POSITION *counts = plan->starts;
    count_buckets(plan, plan->sample, (range){0, size}, counts);
    for (uint bucket = 0, earlier = 0; bucket < plan->buckets; earlier += (uint)counts[bucket++]) {
        if (plan->method == AROUND_KEY && earlier == common_start && counts[bucket])
            plan->common_bucket = bucket;
        else
            fullest = max(fullest, (uint)counts[bucket]);
    }
    return fullest;
}

/* A method suits if no bucket gets much more than its share of the sample. Before paying for a search, which suits any
 * keys, it accepts a bucket as large as a stretch. */
ANYCL_INLINE void choose_method(global sort_plan *plan, global const KEY *keys, ulong count, uint stretches,
                                ulong seed) {
    uint size = plan->buckets * SAMPLES_PER_BUCKET;
    draw_sample(plan->sample, size, keys, count, seed);
#pragma nounroll
    for (plan->method = BY_RANGE; plan->method < BY_SEARCH; plan->method++) {
        uint fullest = try_method(plan, size);
        if (fullest <= 5 * SAMPLES_PER_BUCKET || (plan->method != BY_RANGE && fullest <= size / stretches)) return;
    }
    choose_splitters(plan);
}
