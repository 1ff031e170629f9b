/* The part of query/operations.cl that works on floats and doubles. Where a device's own operation would give another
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

/* With AVX-512, pocl has functions that are wrong for vectors of more than four doubles. */
typedef union {
    doublev whole;
    double4 at[QUERY_LANES / 4];
} double_fours;

#define DEFINE_OF_ONE(function)                                                                                        \
    static doublev function##_of(doublev a) {                                                                          \
        double_fours values = {a};                                                                                     \
        for (uint i = 0; i < QUERY_LANES / 4; i++) values.at[i] = function(values.at[i]);                              \
        return values.whole;                                                                                           \
    }

#define DEFINE_OF_TWO(name, function)                                                                                  \
    static doublev name(doublev a, doublev b) {                                                                        \
        double_fours left = {a}, right = {b};                                                                          \
        for (uint i = 0; i < QUERY_LANES / 4; i++) left.at[i] = function(left.at[i], right.at[i]);                     \
        return left.whole;                                                                                             \
    }

DEFINE_OF_ONE(cbrt)
DEFINE_OF_ONE(exp)
DEFINE_OF_ONE(log)
DEFINE_OF_ONE(log2)
DEFINE_OF_ONE(log10)
DEFINE_OF_ONE(sin)
DEFINE_OF_ONE(cos)
DEFINE_OF_ONE(tan)
DEFINE_OF_ONE(asin)
DEFINE_OF_ONE(acos)
DEFINE_OF_ONE(atan)
DEFINE_OF_ONE(tanh)
DEFINE_OF_TWO(atan2_of, atan2)
DEFINE_OF_TWO(power_of, pow)

/* Rounds 64 digits to the nearest, with ties to even. `rest` compares what was cut off with a half, by its sign. */
ANYCL_INLINE ulong round_digits(ulong digits, int rest, int *exponent) {
    digits += rest > 0 || (rest == 0 && digits & 1);
    *exponent += digits == 0;
    return digits ? digits : 1ul << 63;
}

/* A positive number of 128 bits over a count, rounded as the host's long doubles of 64 digits round it. */
static double extended_quotient(ulong high, ulong low, ulong count) {
    int exponent = 64 - (int)clz(high);
    if (high) {
        const ulong dropped = low << (64 - exponent), middle = 1ul << 63;
        low =
            round_digits(high << (64 - exponent) | low >> exponent, (dropped > middle) - (dropped < middle), &exponent);
    }
    ulong digits = low / count, rest = low % count * 2;
    for (; !(digits >> 63); exponent--) {
        digits = digits * 2 + (rest >= count);
        rest = (rest >= count ? rest - count : rest) * 2;
    }
    digits = round_digits(digits, (rest > count) - (rest < count), &exponent);
    return ldexp((double)(digits >> 32) * 0x1p32 + (double)(uint)digits, exponent);
}

/* The mean of integers whose sum is high * 2^32 + low. With small numbers, rounding once gives the same as twice. */
static double mean_of_lane(long high, uint low, ulong count) {
    enum { SMALL_COUNT = 1 << 10, SMALL_HIGH = 1 << 21 };
    const ulong bottom = (ulong)high << 32 | low, top = (ulong)(high >> 32);
    if ((count <= SMALL_COUNT && abs(high) < SMALL_HIGH) || !(top | bottom))
        return (double)(long)bottom / (double)count;
    return high < 0 ? -extended_quotient(~top + !bottom, -bottom, count) : extended_quotient(top, bottom, count);
}

static doublev mean_of(longv high, longv low, longv count) {
    const long_lanes highs = {high}, lows = {low}, counts = {count};
    double_lanes means;
    for (uint lane = 0; lane < QUERY_LANES; lane++)
        means.at[lane] = mean_of_lane(highs.at[lane], (uint)lows.at[lane], (ulong)max(counts.at[lane], 1l));
    return means.whole;
}
#endif
