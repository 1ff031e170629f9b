/* Aggregates of many groups on a GPU. Work-groups share tables, and update them with atomics. Those come in no fixed
 * order, so doubles are summed as integers, in a second run that knows each group's greatest magnitude. */
#include "anycl/query_aggregate/tables.cl"
#if QUERY_WIDE_ATOMICS
#include "anycl/query_aggregate/atomics_64.cl"
#else
#include "anycl/query_aggregate/atomics_32.cl"
#endif

/* Adds a double to two limbs of 31 bits, as a multiple of 2^-9 of the last place of the group's `greatest` magnitude.
 * If that is infinite, the limbs count the positive and the negative infinities instead. */
ANYCL_INLINE void add_scaled(global ulong *limbs, ulong greatest, ulong bits) {
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, NOT_FINITE = 0x7FF };
    const uint exponent = (uint)(bits >> FRACTION_BITS) & NOT_FINITE, scale = (uint)(greatest >> FRACTION_BITS);
    if (scale == NOT_FINITE) {
        if (exponent == NOT_FINITE) add_to_slot(limbs + (bits >> 63), 1);
        return;
    }
    const ulong digits = (bits & ((1ul << FRACTION_BITS) - 1)) | (ulong)(exponent != 0) << FRACTION_BITS;
    const long magnitude = (long)(digits << GUARD_BITS >> min(max(scale, 1u) - max(exponent, 1u), 63u));
    const long scaled = bits >> 63 ? -magnitude : magnitude;
    add_to_slot(limbs, (ulong)(scaled >> LIMB_BITS));
    add_to_slot(limbs + 1, (ulong)scaled & ((1ul << LIMB_BITS) - 1));
}

/* A double's magnitude as bits. The upper word alone gives its exponent, and tells a NaN from an infinity. */
ANYCL_INLINE ulong magnitude_of(ulong bits) { return (bits & LONG_MAX) > 0x7FFul << 52 ? LONG_MAX : bits & LONG_MAX; }

ANYCL_INLINE void add_row(const visitor *state, global ulong *accumulators, const query_results *results, uint lane) {
    global ulong *limbs = accumulators + QUERY_ACCUMULATORS;
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++) {
        const int kind = query_accumulator_kind(i);
        const ulong value = results->updates[i].at[lane];
        if (value && state->second_run) {
            if (kind == ACCUMULATE_REAL_SUM) add_scaled(limbs, accumulators[i], value);
            if (kind == ACCUMULATE_MAX) finish_maximum(accumulators + i, value);
        } else if (value) {
            if (kind == ACCUMULATE_SUM)
                add_to_slot(accumulators + i, value);
            else
                start_maximum(accumulators + i, kind == ACCUMULATE_REAL_SUM ? magnitude_of(value) : value);
        }
        if (kind == ACCUMULATE_REAL_SUM) limbs += 2;
    }
}
