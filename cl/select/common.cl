/* Stable compaction, partition and unique. Each tile counts the elements that it keeps, learns how many the earlier
 * tiles kept, and writes its own after those. This file has the rule that says what is kept. gpu.cl and cpu.cl each
 * have two algorithms:
 *
 * - Look-back, with SINGLE_PASS. `select_elements` does all the work, and its `counts` are the look-back's state.
 * - Count-then-write. `select_count` runs first, and the host gives `select_elements` the inclusive scan of its counts.
 *   All but short partitions work this way, since they need the grand total to place the elements that they reject.
 *
 * Defines: SINGLE_PASS, PARTITION, POSITION (uint or ulong, whichever holds the count), BY_FLAGS and UNIQUE. If the
 * last two are both 0, there is a function `bool anycl_user_predicate(element x, ulong index)`. With COMPUTED, it
 * has the parameters of `anycl_user_value` instead. */
#include "anycl/input"

#if SINGLE_PASS
#define LOOKBACK_TYPE POSITION
#define LOOKBACK_COMBINE ANYCL_ADD
#define LOOKBACK_IDENTITY 0
#include "anycl/lookback"
#endif

#if UNIQUE
ANYCL_INLINE bool differs(element a, element b) { return IS_LESS(a, b) || IS_LESS(b, a); }
#endif

#define TESTS_ROWS (COMPUTED && !BY_FLAGS && !UNIQUE)
#if TESTS_ROWS
ANYCL_INLINE bool passes(source input, row values) { return anycl_user_predicate(USER_ARGUMENTS); }
#endif

ANYCL_INLINE bool keeps(element value, source input, global const uchar *flags, ulong index) {
#if BY_FLAGS
    return flags[index] != 0;
#elif UNIQUE
    return index == 0 || differs(input_at(input, index - 1), value);
#elif TESTS_ROWS
    return passes(input, row_at(input, index));
#else
    return anycl_user_predicate(value, index);
#endif
}
