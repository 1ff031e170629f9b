/* What generated query code is made of: SQL's operations on vectors of QUERY_LANES rows.
 *
 * Integers of 8 and 16 bits, dates and string codes are held as int. A mask is an intv with all bits set in each lane
 * where it holds; a boolean is one. No operation traps, whatever its operands: every arm of a CASE is computed for
 * every row, and a separate mask says where a result is an error. Of that mask only the sign bits count, which is
 * where a test for overflow leaves its answer. */
#pragma OPENCL FP_CONTRACT OFF

#define VECTOR(type) ANYCL_JOIN(type, QUERY_LANES)
typedef VECTOR(int) intv;
typedef VECTOR(uint) uintv;
typedef VECTOR(long) longv;
typedef VECTOR(ulong) ulongv;
typedef VECTOR(float) floatv;
#if ANYCL_FP64
typedef VECTOR(double) doublev;
#endif

#define BITS_AS(type, vector) ANYCL_JOIN(as_, VECTOR(type))(vector)
#if ANYCL_BUILTINS
#define CONVERT(type, vector) __builtin_convertvector(vector, VECTOR(type))
#else
#define CONVERT(type, vector) ANYCL_JOIN(convert_, VECTOR(type))(vector)
#endif
#define MASK(comparison) CONVERT(int, comparison)
#define ALL ((intv)(-1))
#define NONE ((intv)(0))

#if QUERY_LANES == 16
#define LANE_NUMBERS ((intv)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
ANYCL_INLINE bool any_lane(intv mask) { return anycl_any16(mask < 0); }
#else
#define LANE_NUMBERS ((intv)(0, 1, 2, 3))
ANYCL_INLINE bool any_lane(intv mask) { return (mask.s0 | mask.s1 | mask.s2 | mask.s3) < 0; }
#endif

ANYCL_INLINE intv first_lanes(uint count) { return LANE_NUMBERS < (int)count; }

/* A GPU makes one 16-byte access only through a pointer to a vector. Results are always aligned for one. */
#if QUERY_ALIGNED
#define LOAD_WHOLE(type, address) (*(global const VECTOR(type) *)(address))
#else
#define LOAD_WHOLE(type, address) VECTOR(vload)(0, address)
#endif

/* Columns of `stored` elements, which are `held` in vectors. `count` is QUERY_LANES except at a table's end. */
#define DEFINE_COLUMN(stored, held)                                                                                    \
    ANYCL_INLINE held##v load_##stored(global const stored *column, ulong row, uint count) {                           \
        if (count == QUERY_LANES) return CONVERT(held, LOAD_WHOLE(stored, column + row));                              \
        held##_lanes lanes;                                                                                            \
        _Pragma("unroll") for (uint lane = 0; lane < QUERY_LANES; lane++) lanes.at[lane] =                             \
            column[row + min(lane, count - 1)];                                                                        \
        return lanes.whole;                                                                                            \
    }                                                                                                                  \
    ANYCL_INLINE void store_##stored(global stored *column, ulong row, held##v value) {                                \
        global VECTOR(stored) *address = (global VECTOR(stored) *)(column + row);                                      \
        if (sizeof(stored) < 4)                                                                                        \
            *address = CONVERT(stored, value); /* streaming pays only for whole cache lines */                         \
        else                                                                                                           \
            ANYCL_STREAM(CONVERT(stored, value), address);                                                             \
    }

/* The operations of every type that is held in vectors. `selector` is the signed integer type of the same size. */
#define DEFINE_HELD(type, selector)                                                                                    \
    typedef union {                                                                                                    \
        type##v whole;                                                                                                 \
        type at[QUERY_LANES];                                                                                          \
    } type##_lanes;                                                                                                    \
    DEFINE_COLUMN(type, type)                                                                                          \
    ANYCL_INLINE type##v constant_##type(ulong bits) { return (type##v)(as_##type((u##selector)bits)); }               \
    ANYCL_INLINE type##v pick_##type(intv mask, type##v taken, type##v otherwise) {                                    \
        const selector##v bits = CONVERT(selector, mask);                                                              \
        if (sizeof(type) == 4) return bits ? taken : otherwise;                                                        \
        /* Mesa 22's ?: reads a widened mask as false, so bitwise operations are used. */                              \
        return BITS_AS(type, (bits & BITS_AS(selector, taken)) | (~bits & BITS_AS(selector, otherwise)));              \
    }                                                                                                                  \
    /* An entry of a table of constants for each lane. Codes under a NULL can be anything. */                          \
    ANYCL_INLINE type##v look_up_##type(global const ulong *pool, ulong start, ulong last, intv codes) {               \
        int_lanes positions = {codes};                                                                                 \
        type##_lanes found;                                                                                            \
        _Pragma("unroll") for (uint lane = 0; lane < QUERY_LANES; lane++) found.at[lane] =                             \
            ((global const type *)(pool + QUERY_CONSTANTS + start))[min((uint)positions.at[lane], (uint)last)];        \
        return found.whole;                                                                                            \
    }

/* Sums, differences and products wrap. Division by zero, or of the least value by -1, is done by 1 instead. */
#define DEFINE_INTEGER(type, selector)                                                                                 \
    DEFINE_HELD(type, selector)                                                                                        \
    ANYCL_INLINE intv equal_##type(type##v a, type##v b) { return MASK(a == b); }                                      \
    ANYCL_INLINE intv less_##type(type##v a, type##v b) { return MASK(a < b); }                                        \
    ANYCL_INLINE intv less_equal_##type(type##v a, type##v b) { return MASK(a <= b); }                                 \
    ANYCL_INLINE intv outside_##type(type##v a, type##v least, type##v greatest) {                                     \
        return MASK(BITS_AS(u##selector, a) - BITS_AS(u##selector, least) >                                            \
                    BITS_AS(u##selector, greatest) - BITS_AS(u##selector, least));                                     \
    }                                                                                                                  \
    ANYCL_INLINE type##v add_##type(type##v a, type##v b) {                                                            \
        return BITS_AS(type, BITS_AS(u##selector, a) + BITS_AS(u##selector, b));                                       \
    }                                                                                                                  \
    ANYCL_INLINE type##v subtract_##type(type##v a, type##v b) {                                                       \
        return BITS_AS(type, BITS_AS(u##selector, a) - BITS_AS(u##selector, b));                                       \
    }                                                                                                                  \
    ANYCL_INLINE type##v multiply_##type(type##v a, type##v b) {                                                       \
        return BITS_AS(type, BITS_AS(u##selector, a) * BITS_AS(u##selector, b));                                       \
    }                                                                                                                  \
    ANYCL_INLINE type##v negate_##type(type##v a) { return subtract_##type((type##v)(0), a); }                         \
    ANYCL_INLINE intv division_fails_##type(type##v a, type##v b, type least) {                                        \
        return MASK(least ? (b == 0) | ((a == least) & (b == (type)-1)) : b == 0);                                     \
    }                                                                                                                  \
    ANYCL_INLINE type##v divisor_##type(type##v a, type##v b, type least) {                                            \
        return pick_##type(division_fails_##type(a, b, least), (type##v)(1), b);                                       \
    }

ANYCL_INLINE intv signs_int(intv a) { return a; }
ANYCL_INLINE intv signs_long(longv a) { return CONVERT(int, a >> 32); }

/* A rank is a sort key: an unsigned number whose order is that of the values. */
#define DEFINE_SIGNED_AND_UNSIGNED(type, least)                                                                        \
    DEFINE_INTEGER(type, type)                                                                                         \
    DEFINE_INTEGER(u##type, type)                                                                                      \
    ANYCL_INLINE intv add_fails_##type(type##v a, type##v b) {                                                         \
        return signs_##type(~(a ^ b) & (a ^ add_##type(a, b)));                                                        \
    }                                                                                                                  \
    ANYCL_INLINE intv subtract_fails_##type(type##v a, type##v b) {                                                    \
        return signs_##type((a ^ b) & (a ^ subtract_##type(a, b)));                                                    \
    }                                                                                                                  \
    ANYCL_INLINE intv multiply_fails_##type(type##v a, type##v b) {                                                    \
        return MASK(mul_hi(a, b) != (multiply_##type(a, b) < 0));                                                      \
    }                                                                                                                  \
    ANYCL_INLINE intv add_fails_u##type(u##type##v a, u##type##v b) { return MASK(a + b < a); }                        \
    ANYCL_INLINE intv subtract_fails_u##type(u##type##v a, u##type##v b) { return MASK(a < b); }                       \
    ANYCL_INLINE intv multiply_fails_u##type(u##type##v a, u##type##v b) { return MASK(mul_hi(a, b) != 0); }           \
    ANYCL_INLINE type##v abs_##type(type##v a) { return a < 0 ? negate_##type(a) : a; }                                \
    ANYCL_INLINE ulongv rank_##type(type##v a) { return CONVERT(ulong, BITS_AS(u##type, a ^ least)); }                 \
    ANYCL_INLINE ulongv rank_u##type(u##type##v a) { return CONVERT(ulong, a); }

DEFINE_SIGNED_AND_UNSIGNED(int, INT_MIN)
DEFINE_SIGNED_AND_UNSIGNED(long, LONG_MIN)
DEFINE_COLUMN(char, int)
DEFINE_COLUMN(uchar, int)
DEFINE_COLUMN(short, int)
DEFINE_COLUMN(ushort, int)

/* CPUs divide integers a lane at a time, but doubles a vector at a time, and for 32 bits that is exact. */
#if ANYCL_SHAPE_CPU && ANYCL_FP64
#define DIVIDE_32_BITS(type, a, b) CONVERT(type, CONVERT(double, a) / CONVERT(double, b))
#else
#define DIVIDE_32_BITS(type, a, b) ((a) / (b))
#endif
#define DIVIDE_64_BITS(type, a, b) ((a) / (b))

#define DEFINE_DIVISION(type, least, divide)                                                                           \
    ANYCL_INLINE type##v quotient_##type(type##v a, type##v b) {                                                       \
        return divide(type, a, divisor_##type(a, b, least));                                                           \
    }                                                                                                                  \
    ANYCL_INLINE type##v remainder_##type(type##v a, type##v b) {                                                      \
        return subtract_##type(a, multiply_##type(quotient_##type(a, b), b));                                          \
    }

DEFINE_DIVISION(int, INT_MIN, DIVIDE_32_BITS)
DEFINE_DIVISION(uint, 0, DIVIDE_32_BITS)
DEFINE_DIVISION(long, LONG_MIN, DIVIDE_64_BITS)
DEFINE_DIVISION(ulong, 0, DIVIDE_64_BITS)

#include "anycl/query/floats.cl"

/* Whether each rank is among `count` sorted ranks in `pool`, the buffer of the query's constants. This is a binary
 * search that takes the same number of steps in all lanes. */
ANYCL_INLINE intv is_listed(global const ulong *pool, ulong start, ulong count, ulongv ranks) {
    if (count == 0) return NONE;
    intv low = NONE;
    for (uint span = (uint)count; span > 1; span -= span / 2) {
        intv middle = low + (int)(span / 2);
        low = pick_int(less_equal_ulong(look_up_ulong(pool, start, count - 1, middle), ranks), middle, low);
    }
    return equal_ulong(look_up_ulong(pool, start, count - 1, low), ranks);
}

/* As look_up_int, in a table of one bit for each code. */
ANYCL_INLINE intv look_up_bit(global const ulong *pool, ulong start, ulong last, intv codes) {
    const uintv positions = min(BITS_AS(uint, codes), (uintv)((uint)last));
    return (look_up_uint(pool, start, last / 32, BITS_AS(int, positions >> 5)) >> (positions & 31) & 1) != 0;
}

/* Division that rounds down, by a positive number. */
ANYCL_INLINE longv floor_quotient(longv a, long divisor) { return a / divisor + (a - a / divisor * divisor < 0); }
ANYCL_INLINE longv floor_remainder(longv a, long divisor) { return a - floor_quotient(a, divisor) * divisor; }

/* The calendar repeats every era of 400 years. Years here start in March, so that a leap day ends its year. */
enum { DAYS_IN_ERA = 146097, DAYS_FROM_YEAR_ZERO = 719468 };

/* The months from the start of year 0 to a date. */
ANYCL_INLINE longv month_count(intv days) {
    intv eras = days / DAYS_IN_ERA, day = days - eras * DAYS_IN_ERA + DAYS_FROM_YEAR_ZERO;
    eras += day / DAYS_IN_ERA;
    day -= day / DAYS_IN_ERA * DAYS_IN_ERA;
    intv year = (day - day / 1460 + day / 36524 - day / 146096) / 365;
    day -= 365 * year + year / 4 - year / 100;
    return CONVERT(long, (eras * 400 + year) * 12 + (5 * day + 2) / 153 + 2);
}

/* The first day of such a month. */
ANYCL_INLINE longv month_start(longv months) {
    const longv eras = floor_quotient(months - 2, 400 * 12);
    const intv in_era = CONVERT(int, months - 2 - eras * (400 * 12)), year = in_era / 12, month = in_era - year * 12;
    const intv day = 365 * year + year / 4 - year / 100 + (153 * month + 2) / 5;
    return eras * (long)DAYS_IN_ERA + CONVERT(long, day - DAYS_FROM_YEAR_ZERO);
}

/* The kinds of accumulator, which query/query_aggregate.cl describes. */
enum { ACCUMULATE_COUNT, ACCUMULATE_SUM, ACCUMULATE_MAX, ACCUMULATE_REAL_SUM };

ANYCL_INLINE ulongv zero_unless(intv mask, ulongv update) { return pick_ulong(mask, update, (ulongv)(0)); }

/* The position of a key among the `values` from `least` on, of which NULL, if it can be, is the last. */
ANYCL_INLINE intv key_digit(uintv key, intv valid, ulong least, ulong values) {
    return BITS_AS(int, min((key - (uint)least) | BITS_AS(uint, ~valid), (uintv)((uint)values - 1)));
}

/* What a kernel tells the host, in fields that start as zero. src/query/codegen/kernel.h has the same layout. */
enum { STATUS_FAILURE, STATUS_ROWS_KEPT };
#define NO_ROW UINT_MAX

/* The complement is stored, so that the greatest value is the first row and zero is none. */
ANYCL_INLINE void report_failure(global uint *status, uint row) {
    if (row != NO_ROW) atomic_max(status + STATUS_FAILURE, ~row);
}
