/* Aggregation in the GPU shape. Registers are scarce, so a running total is one scalar, and loops over lanes are
 * unrolled, since indexing a vector by a variable would move it to memory. */
#define UNROLL_LANES _Pragma("unroll")

typedef ulong running_total;

ANYCL_INLINE void add_to_total(int kind, running_total *total, const ulong_lanes *updates) {
    *total = fold_lanes(kind, *total, updates);
}

ANYCL_INLINE ulong finish_total(int kind, const running_total *total) { return *total; }
