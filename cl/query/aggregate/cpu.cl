/* Aggregation in the CPU shape. A running total has an accumulator for each lane, so that adding to it is one vector
 * operation. The compiler decides whether to unroll loops over lanes. */
#define UNROLL_LANES

typedef ulong_lanes running_total;

ANYCL_INLINE void add_to_total(int kind, running_total *total, const ulong_lanes *updates) {
    total->whole = combine_lanes(kind, total->whole, updates->whole);
}

ANYCL_INLINE ulong finish_total(int kind, const running_total *total) { return fold_lanes(kind, 0, total); }
