/* The part of query_operations.cl that works on floats and doubles. Where a device's own operation would give another
 * answer than IEEE 754, it is done on the bits.
 *
 * Defines: QUERY_EXACT_DIVIDE, whether the device divides floats with correct rounding. */

/* fmod of two floats as bits, by long division. pocl's own gives wrong remainders, and for some operands never ends. */
static ulong remainder_of_bits(ulong a, ulong b, uint fraction_bits, ulong sign) {
    const ulong infinity = sign - (1ul << fraction_bits), dividend = a & (sign - 1), divisor = b & (sign - 1);
    if (dividend >= infinity || divisor > infinity || divisor == 0) return sign - 1; /* a NaN */
    if (dividend < divisor) return a;
    const ulong scale = max(divisor >> fraction_bits, 1ul) - 1, room = 63 - fraction_bits;
    const ulong modulus = divisor - (scale << fraction_bits);
    ulong exponent = max(dividend >> fraction_bits, 1ul) - 1, digits = dividend - (exponent << fraction_bits);
    do {
        const ulong shift = min(exponent - scale, room);
        digits = (digits << shift) % modulus;
        exponent -= shift;
    } while (exponent > scale);
    const ulong shift = min(clz(digits) - room, scale);
    return (a & sign) | (digits ? (digits << shift) + ((scale - shift) << fraction_bits) : 0);
}

/* NaN equals NaN, and is greater than everything else. */
#define DEFINE_COMPARISONS(type)                                                                                       \
    ANYCL_INLINE intv equal_##type(type##v a, type##v b) { return MASK((a == b) | ((a != a) & (b != b))); }            \
    ANYCL_INLINE intv less_##type(type##v a, type##v b) { return MASK(~(a >= b) & (a == a)); }                         \
    ANYCL_INLINE intv less_equal_##type(type##v a, type##v b) { return MASK((a <= b) | (b != b)); }

#define DEFINE_FLOAT(type, selector, sign, digits)                                                                     \
    DEFINE_HELD(type, selector)                                                                                        \
    ANYCL_INLINE type##v unsigned_zero_##type(type##v a) {                                                             \
        return pick_##type(MASK(BITS_AS(selector, a) == sign), (type##v)(0), a);                                       \
    }                                                                                                                  \
    ANYCL_INLINE intv infinite_##type(type##v a) { return MASK(fabs(a) == (type)INFINITY); }                           \
    ANYCL_INLINE type##v remainder_##type(type##v a, type##v b) {                                                      \
        u##selector##_lanes left = {BITS_AS(u##selector, a)}, right = {BITS_AS(u##selector, b)};                       \
        for (uint lane = 0; lane < QUERY_LANES; lane++)                                                                \
            left.at[lane] =                                                                                            \
                (u##selector)remainder_of_bits(left.at[lane], right.at[lane], digits - 1, (u##selector)sign);          \
        return BITS_AS(type, left.whole);                                                                              \
    }                                                                                                                  \
    ANYCL_INLINE ulongv rank_##type(type##v a) {                                                                       \
        selector##v bits = BITS_AS(selector, a);                                                                       \
        return CONVERT(ulong, BITS_AS(u##selector, (bits ^ ((bits < 0) | sign)) | (a != a)));                          \
    }

DEFINE_FLOAT(float, int, INT_MIN, FLT_MANT_DIG)

#if ANYCL_FLUSHES_DENORMALS
ANYCL_INLINE ulongv order_of(floatv a) { return rank_float(unsigned_zero_float(a)); }
ANYCL_INLINE intv equal_float(floatv a, floatv b) { return equal_ulong(order_of(a), order_of(b)); }
ANYCL_INLINE intv less_float(floatv a, floatv b) { return less_ulong(order_of(a), order_of(b)); }
ANYCL_INLINE intv less_equal_float(floatv a, floatv b) { return less_equal_ulong(order_of(a), order_of(b)); }
#else
DEFINE_COMPARISONS(float)
#endif

#if QUERY_EXACT_DIVIDE && !ANYCL_FLUSHES_DENORMALS
ANYCL_INLINE floatv quotient_float(floatv a, floatv b) { return a / b; }
#else
enum { FLOAT_FRACTION_BITS = 23, FLOAT_BIAS = 127, FLOAT_INFINITY = 0x7F800000 };

/* The 24 digits of a positive, finite float, with the first one set. A denormal gets an exponent below 1. */
ANYCL_INLINE uint digits_of(uint bits, int *exponent) {
    const int stored = max((int)(bits >> FLOAT_FRACTION_BITS), 1);
    const uint digits = bits - ((uint)(stored - 1) << FLOAT_FRACTION_BITS), shift = clz(digits) - 8;
    *exponent = stored - (int)shift;
    return digits << shift;
}

/* The quotient of two floats as bits, rounded to the nearest, with ties to even. */
static uint quotient_of_bits(uint a, uint b) {
    enum { EXTRA_BITS = 3 };
    const uint sign = (a ^ b) & ~INT_MAX, x = a & INT_MAX, y = b & INT_MAX;
    if (x > FLOAT_INFINITY || y > FLOAT_INFINITY || (x == y && (x == 0 || x == FLOAT_INFINITY)))
        return INT_MAX; /* a NaN */
    if (x == FLOAT_INFINITY || y == 0) return sign | FLOAT_INFINITY;
    if (x == 0 || y == FLOAT_INFINITY) return sign;
    int x_exponent, y_exponent;
    const uint top = digits_of(x, &x_exponent), bottom = digits_of(y, &y_exponent);
    const int exponent = x_exponent - y_exponent + FLOAT_BIAS - (top < bottom);
    if (exponent > 2 * FLOAT_BIAS) return sign | FLOAT_INFINITY;
    const ulong dividend = (ulong)top << (FLOAT_FRACTION_BITS + EXTRA_BITS + (top < bottom));
    /* The last bit says whether anything remains, which tells a tie from a little more. */
    const uint digits = (uint)(dividend / bottom) | (dividend % bottom != 0);
    const uint dropped = (uint)min(EXTRA_BITS + max(1 - exponent, 0), 30);
    const uint rounded = (digits + (1u << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    return sign | (((uint)(max(exponent, 1) - 1) << FLOAT_FRACTION_BITS) + rounded);
}

ANYCL_INLINE floatv quotient_float(floatv a, floatv b) {
    uint_lanes left = {BITS_AS(uint, a)}, right = {BITS_AS(uint, b)};
    for (uint lane = 0; lane < QUERY_LANES; lane++) left.at[lane] = quotient_of_bits(left.at[lane], right.at[lane]);
    return BITS_AS(float, left.whole);
}
#endif

#if ANYCL_FP64
DEFINE_FLOAT(double, long, LONG_MIN, DBL_MANT_DIG)
DEFINE_COMPARISONS(double)

ANYCL_INLINE doublev quotient_double(doublev a, doublev b) { return a / b; }

ANYCL_INLINE doublev widen_float(floatv a) {
    if (!ANYCL_FLUSHES_DENORMALS) return CONVERT(double, a);
    const intv bits = BITS_AS(int, a), magnitude = bits & INT_MAX;
    const doublev tiny = CONVERT(double, bits < 0 ? -magnitude : magnitude) * 0x1p-149;
    return pick_double((magnitude > 0) & (magnitude < as_int(FLT_MIN)), tiny, CONVERT(double, a));
}

/* With AVX-512, pocl's pow is wrong for vectors of more than four doubles. */
static doublev power(doublev a, doublev b) {
    union {
        doublev whole;
        double4 at[QUERY_LANES / 4];
    } bases = {a}, exponents = {b};
    for (uint i = 0; i < QUERY_LANES / 4; i++) bases.at[i] = pow(bases.at[i], exponents.at[i]);
    return bases.whole;
}
#endif
