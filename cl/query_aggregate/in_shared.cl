/* Aggregates of many groups on a GPU. Work-groups share tables, and update them with 64-bit atomics. Those come in no
 * fixed order, so doubles are summed as integers, in a second run that knows each group's greatest magnitude. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#include "anycl/query_aggregate/tables.cl"

ANYCL_INLINE ulong claim(global ulong *slot, ulong key) {
#if ANYCL_WARPS
    const ulong held = *(volatile global ulong *)slot; /* a slot that is set never changes */
    return held ? held : atom_cmpxchg(slot, 0, key);
#else
    return atom_cmpxchg(slot, 0, key);
#endif
}

/* Adds a double to two limbs of 31 bits, as a multiple of 2^-9 of the last place of the group's `greatest` magnitude.
 * If that is infinite, the limbs count the positive and the negative infinities instead. */
ANYCL_INLINE void add_scaled(global ulong *limbs, ulong greatest, ulong bits) {
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, NOT_FINITE = 0x7FF };
    const uint exponent = (uint)(bits >> FRACTION_BITS) & NOT_FINITE, scale = (uint)(greatest >> FRACTION_BITS);
    if (scale == NOT_FINITE) {
        if (exponent == NOT_FINITE) atom_inc(limbs + (bits >> 63));
        return;
    }
    const ulong digits = (bits & ((1ul << FRACTION_BITS) - 1)) | (ulong)(exponent != 0) << FRACTION_BITS;
    const long magnitude = (long)(digits << GUARD_BITS >> min(max(scale, 1u) - max(exponent, 1u), 63u));
    const long scaled = bits >> 63 ? -magnitude : magnitude;
    atom_add(limbs, (ulong)(scaled >> LIMB_BITS));
    atom_add(limbs + 1, (ulong)scaled & ((1ul << LIMB_BITS) - 1));
}

ANYCL_INLINE void add_row(const visitor *state, global ulong *accumulators, const query_results *results, uint lane) {
    global ulong *limbs = accumulators + QUERY_ACCUMULATORS;
#pragma unroll
    for (uint i = 0; i < QUERY_ACCUMULATORS; i++) {
        const int kind = query_accumulator_kind(i);
        const ulong value = results->updates[i].at[lane];
        if (value && state->second_run) {
            if (kind == ACCUMULATE_REAL_SUM) add_scaled(limbs, accumulators[i], value);
        } else if (value) {
            if (kind == ACCUMULATE_SUM)
                atom_add(accumulators + i, value);
            else
                atom_max(accumulators + i, kind == ACCUMULATE_REAL_SUM ? value & LONG_MAX : value);
        }
        if (kind == ACCUMULATE_REAL_SUM) limbs += 2;
    }
}
