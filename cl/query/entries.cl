/* What follows query/query_aggregate.cl: combining its tables of entries into one, and turning that into columns. */
#include "anycl/query/span.cl"

ANYCL_INLINE ulong combine(bool is_maximum, bool is_real, ulong a, ulong b) {
#if ANYCL_FP64
    if (is_real) return as_ulong(as_double(a) + as_double(b));
#endif
    return is_maximum ? max(a, b) : a + b;
}

/* Adds the other tables to the first, in a fixed order. `maxima` and `reals` have a bit for each slot of an entry that
 * is a maximum or a sum of doubles. A GPU has many small tables, so there a work-group takes a single slot. */
ANYCL_KERNEL void query_combine(global ulong *tables, ulong tables_first, ulong table_count, ulong table_slots,
                                ulong slots, ulong span, uint entry_slots, uint maxima, uint reals) {
    tables += tables_first;
#if ANYCL_SHAPE_GPU
    local ulong scratch[ANYCL_SCRATCH];
    const uint slot = (uint)anycl_group_id(), bit = 1u << slot % entry_slots;
    ulong own = 0;
    for (ulong table = anycl_item(); table < table_count; table += ANYCL_GROUP)
        own = combine(maxima & bit, reals & bit, own, tables[table * table_slots + slot]);
    const ulong sum = anycl_sum_ulong_reduce(own, scratch), maximum = anycl_max_ulong_reduce(own, scratch);
    ulong total = maxima & bit ? maximum : sum;
#if ANYCL_FP64
    const double real_sum = anycl_sum_double_reduce(as_double(own), (local double *)scratch);
    if (reals & bit) total = as_ulong(real_sum);
#endif
    if (anycl_item() == 0) tables[slot] = total;
#else
    const ulong first = anycl_group_id() * span, end = min(first + span, slots);
    for (ulong table = 1; table < table_count; table++) {
        uint in_entry = (uint)(first % entry_slots);
        for (ulong slot = first; slot < end; slot++, in_entry = in_entry + 1 < entry_slots ? in_entry + 1 : 0)
            tables[slot] = combine(maxima >> in_entry & 1, reals >> in_entry & 1, tables[slot],
                                   tables[table * table_slots + slot]);
    }
#endif
}

/* The inverse of limbs_of in query/aggregate/in_shared.cl. The two terms are exact, so the sum is rounded once. */
ANYCL_INLINE ulong from_limbs(ulong greatest, ulong high, ulong low) {
#if ANYCL_FP64
    enum { FRACTION_BITS = 52, GUARD_BITS = 9, LIMB_BITS = 31, BIAS = 1023, SPARE_BITS = 22 };
    if (isnan(as_double(greatest))) return greatest;
    if (isinf(as_double(greatest))) return as_ulong((double)((high ? INFINITY : 0) - (low ? INFINITY : 0)));
    high += low >> LIMB_BITS;
    low = (high & ((1ul << SPARE_BITS) - 1)) << LIMB_BITS | (low & ((1ul << LIMB_BITS) - 1));
    const int scale = (int)max(greatest >> FRACTION_BITS, 1ul) - BIAS - FRACTION_BITS - GUARD_BITS;
    return as_ulong(ldexp((double)((long)high >> SPARE_BITS) * 0x1p53 + (double)low, scale));
#else
    return 0;
#endif
}

/* How a value is made from an entry and three numbers. src/query/exec/extract.c has the same list. */
enum {
    SLOT,         /* slot `first`, masked by `second` */
    SLOT_IS_SET,  /* whether slot `first` is not zero */
    FIXED_POINT,  /* the sum whose greatest magnitude is in slot `first`, and whose limbs start at `second` */
    INTEGER_RANK, /* slot `first`, with the bits of `second` flipped, and shifted down by `third` */
    FLOAT_RANK,   /* the float that has that rank */
    DIGIT,        /* `third` plus the digit of the entry's index that counts `first` entries and has `second` values */
    DIGIT_IS_SET  /* whether that digit is not the last, which stands for NULL */
};

ANYCL_INLINE ulong value_of(global const ulong *entry, uint index, uint how, ulong first, ulong second, ulong third) {
    if (how == DIGIT) return third + index / (uint)first % (uint)second;
    if (how == DIGIT_IS_SET) return index / (uint)first % (uint)second != second - 1;
    if (how == SLOT) return entry[first] & second;
    if (how == SLOT_IS_SET) return entry[first] != 0;
    if (how == FIXED_POINT) return from_limbs(entry[first], entry[second], entry[second + 1]);
    const ulong rank = (entry[first] ^ second) >> third, sign = 1ul << 63 >> third;
    if (how == INTEGER_RANK) return rank;
    return rank & sign ? rank ^ sign : ~rank;
}

/* Makes a column, whose values have `size` bytes, from the entries at `places`, or from all. */
ANYCL_KERNEL void query_extract(global const ulong *table, ulong table_first, uint entry_slots,
                                global const uint *places, ulong places_first, ulong rows, ulong span, uint how,
                                ulong first, ulong second, ulong third, global uchar *values, ulong values_first,
                                uint size) {
    FOR_EACH_IN_SPAN(row, rows, span) {
        const uint index = anycl_is_given(places_first) ? places[places_first + row] : row;
        const ulong value =
            value_of(table + table_first + (ulong)index * entry_slots, index, how, first, second, third);
        if (size == 1) values[values_first + row] = (uchar)value;
        if (size == 2) ((global ushort *)values)[values_first + row] = (ushort)value;
        if (size == 4) ((global uint *)values)[values_first + row] = (uint)value;
        if (size == 8) ((global ulong *)values)[values_first + row] = value;
    }
}
