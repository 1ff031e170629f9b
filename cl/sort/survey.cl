/* What a radix sort learns from one reading of its keys, and the passes that follow from it. */

/* A set of passes has a bit for each. src/primitives/sort_radix.c has the size of this struct. */
typedef struct {
    uint unsorted;    /* whether any key is less than the one before */
    uint significant; /* the passes in which some key's digit is more than copies of its sign */
    uint varying;     /* the passes that a whole sort needs */
    uint left_out;    /* those of them that ties.cl does without */
    uint has_failed;  /* whether ties.cl met ties that it could not settle */
    uint tickets;     /* the tiles that the running pass has handed out */
    uint counts[PASSES * DIGITS], carries[PASSES * DIGITS]; /* the low and high words of each digit's count */
} survey;

ANYCL_KERNEL void sort_clear(global uint *words, ulong words_first) {
    for (uint i = anycl_item(); i < sizeof(survey) / sizeof(uint); i += ANYCL_GROUP) words[words_first + i] = 0;
}

/* With several copies of the counters, the lanes of a sub-group each have a bank of local memory to themselves. */
enum { COPIES = ANYCL_LOCAL_MEM > 32 * DIGITS * 4 ? 32 / PASSES : 1 };
/* Without room for even one copy, each key is counted in global memory. A copy may take only half of the local memory,
 * because Mesa's rusticl counts it twice. */
enum { HAS_ROOM = ANYCL_LOCAL_MEM / 2 > 4 * DIGITS *PASSES, COUNTERS = HAS_ROOM ? PASSES * DIGITS * COPIES : 1 };

ANYCL_INLINE void add_count(global survey *found, uint pass, uint digit, uint count) {
    uint before = atomic_add(found->counts + pass * DIGITS + digit, count);
    if (sizeof(POSITION) > sizeof(uint) && before + count < before) atomic_inc(found->carries + pass * DIGITS + digit);
}

ANYCL_INLINE void count_key(global survey *found, local uint *counters, KEY key) {
#pragma unroll
    for (uint turn = 0; turn < PASSES; turn++) {
        /* Neighbours take the passes in different orders. */
        uint column = (anycl_item() + turn) % PASSES + anycl_item() / PASSES % COPIES * PASSES;
        if (HAS_ROOM)
            atomic_inc(counters + digit_of(key, column % PASSES) * (PASSES * COPIES) + column);
        else
            add_count(found, turn, digit_of(key, turn), 1);
    }
}

ANYCL_INLINE void add_counters(global survey *found, local const uint *counters) {
    for (uint i = anycl_item(); i < PASSES * DIGITS; i += ANYCL_GROUP) {
        uint pass = i % PASSES, digit = i / PASSES, total = 0;
        for (uint copy = 0; copy < COPIES; copy++)
            total += counters[(digit * COPIES + (copy + digit) % COPIES) * PASSES + pass];
        if (total) add_count(found, pass, digit, total);
    }
}

ANYCL_INLINE uint passes_with_bits(KEY bits) {
    uint passes = 0;
    for (uint pass = 0; pass < PASSES; pass++) passes |= (uint)((bits >> pass * DIGIT_BITS) % DIGITS != 0) << pass;
    return passes;
}

/* There must be enough groups that none sees 2^32 keys. This also clears the states of the first pass's tiles. */
ANYCL_KERNEL void sort_survey(global const KEY *keys, ulong keys_first, ulong count, global uint *words,
                              ulong words_first, global uint *states, ulong states_first, uint tiles) {
    enum { BATCH = 64 / PASSES, STEP = ANYCL_GROUP * BATCH };
    local uint counters[COUNTERS], group_unsorted, group_significant;
    global survey *found = (global survey *)(words + words_first);
    clear_states(states + states_first, tiles);
    for (uint i = anycl_item(); i < COUNTERS; i += ANYCL_GROUP) counters[i] = 0;
    if (anycl_item() == 0) group_unsorted = group_significant = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before any is raised */
    bool unsorted = false;
    KEY magnitudes = 0;
    for (ulong first = anycl_group_id() * (ulong)STEP; first < count; first += anycl_group_count() * (ulong)STEP) {
        global const KEY *own = keys + keys_first + first + anycl_item();
        int left = (int)min((ulong)STEP + 1, count - first) - (int)anycl_item();
        KEY held[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) held[i] = i * ANYCL_GROUP < left ? own[i * ANYCL_GROUP] : 0;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (i * ANYCL_GROUP < left) count_key(found, counters, held[i]);
            magnitudes |= held[i] & SIGN_BIT ? ~held[i] : held[i];
        }
        if (unsorted) continue;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            bool has_next = i * ANYCL_GROUP + 1 < left;
            unsorted |= has_next & (radix_of(has_next ? own[i * ANYCL_GROUP + 1] : 0) < radix_of(held[i]));
        }
    }
    if (unsorted) atomic_or(&group_unsorted, 1);
    if (KIND == SIGNED_KEYS) atomic_or(&group_significant, passes_with_bits(magnitudes));
    barrier(CLK_LOCAL_MEM_FENCE); /* all are raised before any is read */
    if (HAS_ROOM) add_counters(found, counters);
    if (anycl_item() == 0 && group_unsorted) atomic_or(&found->unsorted, 1);
    if (anycl_item() == 0 && group_significant) atomic_or(&found->significant, group_significant);
}

ANYCL_INLINE POSITION count_of(global const survey *found, uint pass, uint digit) {
    return (POSITION)upsample(found->carries[pass * DIGITS + digit], found->counts[pass * DIGITS + digit]);
}

#define SUM_POSITIONS ANYCL_JOIN(ANYCL_JOIN(anycl_sum_, POSITION), _scan)

/* A group for each pass turns its counts into the digits' starts, and decides whether the pass is needed. It is not if
 * all keys have the same digit, or if their digits only repeat the sign, which the last pass sorts by. */
ANYCL_KERNEL void sort_starts(global uint *words, ulong words_first, ulong count, global POSITION *starts,
                              ulong starts_first) {
    local POSITION scratch[ANYCL_SCRATCH];
    global survey *found = (global survey *)(words + words_first);
    const uint pass = anycl_group_id();
    POSITION own_total = 0, total;
    for (uint digit = first_own_digit(); digit < end_own_digits(); digit++) own_total += count_of(found, pass, digit);
    POSITION start = SUM_POSITIONS(own_total, scratch, &total);
    bool repeats_sign = KIND == SIGNED_KEYS && pass < PASSES - 1 && !(found->significant >> pass & 1);
    for (uint digit = first_own_digit(); digit < end_own_digits(); digit++) {
        POSITION own = count_of(found, pass, digit);
        starts[starts_first + pass * DIGITS + digit] = start;
        if (start == 0 && own > 0 && own < count && !repeats_sign) atomic_or(&found->varying, 1u << pass);
        start += own;
    }
}

/* A sort is a series of steps, each of which moves all the keys: its passes, and then ties.cl if that is used. They
 * alternate between the spare side and the output so as to end in the output, and only the first reads the input. */
typedef struct {
    uint passes, step_count;
} route;

ANYCL_INLINE route find_route(global const survey *found, uint flags) {
    uint varying = found->varying, left_out = LEAVES_TIES && !(flags & STARTS_OVER) ? found->left_out : 0;
    route way = {flags & STARTS_OVER && !found->has_failed ? 0 : varying & ~left_out, 0};
    way.step_count = popcount(way.passes) + (left_out != 0);
    /* The first step must not write what it reads. One more pass does no harm, and makes the number even. */
    if (flags & IN_PLACE && way.step_count % 2) way.passes |= way.passes + 1, way.step_count++;
    return way;
}

typedef struct {
    side from, to;
    uint flags; /* only those that apply to this step */
} move;

ANYCL_INLINE move find_move(route way, uint step, side input, side output, side spare, uint flags) {
    bool to_output = (way.step_count - step) % 2;
    move made = {make_side(to_output ? spare.keys : output.keys, to_output ? spare.values : output.values),
                 make_side(to_output ? output.keys : spare.keys, to_output ? output.values : spare.values),
                 (step == 0 ? flags & NUMBERS : 0) | (step == way.step_count - 1 ? flags & DROPS_KEYS : 0)};
    if (step == 0) made.from = input;
    return made;
}
