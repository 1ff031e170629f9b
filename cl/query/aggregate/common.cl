/* What the strategies of query/query_aggregate.cl share: updating accumulators, and visiting rows. A strategy defines
 * `struct visitor`, which is what a work-item remembers between rows, and add_rows. */

/* In `memory`, the status comes before the tables, which are `table_slots` apart. */
enum { STATUS_SLOTS = 16 };

#define AGGREGATE_PARAMETERS                                                                                           \
    global ulong *memory, ulong memory_first, ulong rows, ulong span, ulong table_slots, uint entries, uint parts,     \
        uint second_run, QUERY_PARAMETERS

/* Each of these defines has a bit for each accumulator. Comparing the index instead would compile to a switch on two or
 * three bits, which Oclgrind gets wrong. */
ANYCL_INLINE int query_accumulator_kind(uint index) {
    if (QUERY_REAL_SUMS >> index & 1) return ACCUMULATE_REAL_SUM;
    if (QUERY_MAXIMA >> index & 1) return ACCUMULATE_MAX;
    return QUERY_COUNTS >> index & 1 ? ACCUMULATE_COUNT : ACCUMULATE_SUM;
}

ANYCL_INLINE ulong combine(int kind, ulong a, ulong b) {
#if ANYCL_FP64
    if (kind == ACCUMULATE_REAL_SUM) return as_ulong(as_double(a) + as_double(b));
#endif
    return kind == ACCUMULATE_MAX ? max(a, b) : a + b;
}

ANYCL_INLINE ulongv combine_lanes(int kind, ulongv a, ulongv b) {
#if ANYCL_FP64
    if (kind == ACCUMULATE_REAL_SUM) return BITS_AS(ulong, BITS_AS(double, a) + BITS_AS(double, b));
#endif
    return kind == ACCUMULATE_MAX ? (a > b ? a : b) : a + b;
}

ANYCL_INLINE ulong fold_lanes(int kind, ulong total, const ulong_lanes *updates) {
#pragma unroll
    for (uint lane = 0; lane < QUERY_LANES; lane++) total = combine(kind, total, updates->at[lane]);
    return total;
}

typedef struct visitor visitor;

/* Adds a vector of rows to their groups. A row that is not kept has updates of zero, which change nothing. */
ANYCL_INLINE void add_rows(visitor *state, const query_results *results, intv kept);

ANYCL_INLINE intv visit(visitor *state, const query_arguments *arguments, const query_inputs *inputs, ulong row,
                        uint count) {
    const intv live = first_lanes(count);
    intv filter_failed, failed;
    const intv kept = query_filter(arguments, inputs, &filter_failed) & live;
    const query_results results = query_evaluate(arguments, inputs, kept, &failed);
    add_rows(state, &results, kept);
    return (filter_failed & live) | (failed & kept);
}

#include "anycl/query/walk.cl"
