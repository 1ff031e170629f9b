/* Aggregates of many groups on a GPU, in one table that is updated with atomics.
 *
 * Each work-group gathers what it can in QUERY_PLACES places in local memory, and adds those to the table at the end.
 * If the entries fit, each has one or more places. Otherwise the first entry that asks for a place gets it, which
 * favours the common ones, so that skewed keys do not all wait for one address in global memory.
 *
 * Only 32-bit atomics are needed. A maximum of 64 bits therefore takes two runs: one for its high word, and one for the
 * low word among the values that have that. Atomics come in no fixed order, so doubles are summed as integers, in the
 * second run, when each group's greatest magnitude is known. Those integers are two more slots, called limbs.
 *
 * Defines: QUERY_WIDE_ATOMICS, whether 64-bit additions are atomic too, and QUERY_PEEKS, whether a plain read may
 * spare an atomic. */
#if QUERY_WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

struct visitor {
    global ulong *table;
    local uint *words;  /* the first word of every place, then the second, and so on */
    local uint *owners; /* one more than the entry that has each place, or 0 */
    uint copies;        /* the places of each entry, or 0 if there are too many entries */
    uint copy;          /* the one of those that this work-item uses */
    bool second_run;
};

/* Updating a slot whose high word is `stride` after its low one. Exactly one addition sees each time that the low word
 * wraps round, and carries it. */
#define DEFINE_UPDATE(space, stride)                                                                                   \
    ANYCL_INLINE void raise_##space(volatile space uint *word, uint value) {                                           \
        if (value && (!QUERY_PEEKS || *word < value)) atomic_max(word, value);                                         \
    }                                                                                                                  \
    ANYCL_INLINE void update_##space(int kind, space uint *words, ulong value) {                                       \
        const uint low = (uint)value, high = (uint)(value >> 32);                                                      \
        if (kind == ACCUMULATE_COUNT) {                                                                                \
            atomic_add(words, low);                                                                                    \
        } else if (kind == ACCUMULATE_SUM) {                                                                           \
            const uint carried = high + (atomic_add(words, low) > ~low);                                               \
            if (carried) atomic_add(words + stride, carried);                                                          \
        } else {                                                                                                       \
            raise_##space(words, low);                                                                                 \
            raise_##space(words + stride, high);                                                                       \
        }                                                                                                              \
    }

DEFINE_UPDATE(local, QUERY_PLACES)
DEFINE_UPDATE(global, 1)

ANYCL_INLINE int kind_of_slot(uint slot) {
    return slot < QUERY_ACCUMULATORS ? query_accumulator_kind(slot) : ACCUMULATE_SUM;
}

ANYCL_INLINE void update_table(global ulong *entry, uint slot, ulong value) {
#if QUERY_WIDE_ATOMICS
    if (kind_of_slot(slot) == ACCUMULATE_SUM) {
        atom_add(entry + slot, value);
        return;
    }
#endif
    update_global(kind_of_slot(slot), (global uint *)(entry + slot), value);
}

enum { FRACTION_BITS = 52, NOT_FINITE = 0x7FF };

/* Makes two limbs of 31 bits from a double, as a multiple of 2^-9 of the last place of the group's greatest magnitude,
 * whose exponent is `scale`. If that is infinite, the limbs count the positive and the negative infinities instead. */
ANYCL_INLINE ulong2 limbs_of(ulong bits, uint scale) {
    enum { GUARD_BITS = 9, LIMB_BITS = 31 };
    const uint exponent = (uint)(bits >> FRACTION_BITS) & NOT_FINITE;
    const ulong is_negative = bits >> 63, is_infinite = exponent == NOT_FINITE;
    if (scale == NOT_FINITE) return (ulong2)(is_infinite & ~is_negative, is_infinite & is_negative);
    const ulong digits = (bits & ((1ul << FRACTION_BITS) - 1)) | (ulong)(exponent != 0) << FRACTION_BITS;
    const long magnitude = (long)(digits << GUARD_BITS >> min(max(scale, 1u) - max(exponent, 1u), 63u));
    const long scaled = is_negative ? -magnitude : magnitude;
    return (ulong2)((ulong)(scaled >> LIMB_BITS), (ulong)scaled & ((1ul << LIMB_BITS) - 1));
}

/* A double's magnitude as bits. The upper word alone gives its exponent, and tells a NaN from an infinity. */
ANYCL_INLINE ulong magnitude_of(ulong bits) {
    return (bits & LONG_MAX) > (ulong)NOT_FINITE << FRACTION_BITS ? LONG_MAX : bits & LONG_MAX;
}

/* Fills in what a row adds to each slot of its entry in this run. */
ANYCL_INLINE void list_updates(const visitor *state, global const ulong *entry, const query_results *results, uint lane,
                               ulong updates[QUERY_ENTRY_SLOTS]) {
    uint limb = QUERY_ACCUMULATORS;
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++) {
        const int kind = query_accumulator_kind(i);
        const ulong value = results->updates[i].at[lane];
        if (kind <= ACCUMULATE_SUM) {
            updates[i] = state->second_run ? 0 : value;
        } else if (!state->second_run) {
            updates[i] = (kind == ACCUMULATE_MAX ? value : magnitude_of(value)) >> 32 << 32;
        } else {
            const uint greatest = ((global const uint *)(entry + i))[1];
            if (kind == ACCUMULATE_MAX) updates[i] = value >> 32 == greatest ? (uint)value : 0;
            if (kind == ACCUMULATE_REAL_SUM) {
                const ulong2 limbs = limbs_of(value, greatest >> (FRACTION_BITS - 32));
                updates[limb] = limbs.x;
                updates[limb + 1] = limbs.y;
            }
        }
        if (kind == ACCUMULATE_REAL_SUM) limb += 2;
    }
}

/* QUERY_PLACES if another entry has the place. */
ANYCL_INLINE uint place_of(const visitor *state, uint entry) {
    if (state->copies) return entry * state->copies + state->copy;
    const uint place = mul_hi(entry * 0x9E3779B1u, (uint)QUERY_PLACES);
    uint owner = QUERY_PEEKS ? ((volatile local uint *)state->owners)[place] : 0;
    if (!owner) owner = atomic_cmpxchg(state->owners + place, 0, entry + 1);
    return !owner || owner == entry + 1 ? place : QUERY_PLACES;
}

ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept) {
    const int_lanes passes = {kept};
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) {
        if (!passes.at[lane]) continue;
        const uint place = place_of(state, (uint)results->entry.at[lane]);
        global ulong *entry = state->table + (ulong)results->entry.at[lane] * QUERY_ENTRY_SLOTS;
        ulong updates[QUERY_ENTRY_SLOTS] = {0};
        list_updates(state, entry, results, lane, updates);
#pragma unroll
        for (uint slot = 0; slot < QUERY_ENTRY_SLOTS; slot++) {
            if (!updates[slot]) continue;
            if (place < QUERY_PLACES)
                update_local(kind_of_slot(slot), state->words + 2 * slot * QUERY_PLACES + place, updates[slot]);
            else
                update_table(entry, slot, updates[slot]);
        }
    }
}

ANYCL_INLINE void empty_places(const visitor *state, uint entries) {
    for (uint first = anycl_item() * max(state->copies, 1u); first < QUERY_PLACES;
         first += ANYCL_GROUP * max(state->copies, 1u)) {
        const uint entry = state->copies ? first / state->copies : state->owners[first] - 1;
        if (entry >= entries) continue;
#pragma unroll
        for (uint slot = 0; slot < QUERY_ENTRY_SLOTS; slot++) {
            local const uint *words = state->words + 2 * slot * QUERY_PLACES + first;
            ulong total = 0;
            for (uint copy = 0; copy < max(state->copies, 1u); copy++)
                total = combine(min(kind_of_slot(slot), (int)ACCUMULATE_MAX), total,
                                upsample(words[QUERY_PLACES + copy], words[copy]));
            if (total) update_table(state->table + (ulong)entry * QUERY_ENTRY_SLOTS, slot, total);
        }
    }
}

ANYCL_KERNEL void query_aggregate(AGGREGATE_PARAMETERS) {
    enum { MOST_COPIES = 32, WORDS = QUERY_PLACES * (2 * QUERY_ENTRY_SLOTS + 1) };
    const query_arguments arguments = QUERY_ARGUMENTS;
    local uint words[WORDS];
    for (uint i = anycl_item(); i < WORDS; i += ANYCL_GROUP) words[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* every place is clear before any is used */
    const uint copies = min(QUERY_PLACES / entries, (uint)MOST_COPIES);
    visitor state = {memory + memory_first + STATUS_SLOTS, words + QUERY_PLACES, words, copies,
                     anycl_item() % max(copies, 1u),       second_run != 0};
    report_failure((global uint *)(memory + memory_first),
                   walk(&arguments, (uint)anycl_group_id(), rows, span, &state));
    barrier(CLK_LOCAL_MEM_FENCE); /* every row is added before any place is read */
    empty_places(&state, entries);
}
