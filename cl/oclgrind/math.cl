/* The arithmetic built-ins that Oclgrind gets wrong or lacks. */

/* Oclgrind stops at a built-in that gives a second result through a private or local pointer, and loses track of a
 * vector's lanes through a global one. These do the write themselves. */
#define ANYCL_TWO_RESULTS_IN(space, real, integer)                                                                     \
    ANYCL_REPLACEMENT real sincos(real _x, space real *_cosine) {                                                      \
        *_cosine = cos(_x);                                                                                            \
        return sin(_x);                                                                                                \
    }                                                                                                                  \
    ANYCL_REPLACEMENT real modf(real _x, space real *_whole) {                                                         \
        *_whole = trunc(_x);                                                                                           \
        return copysign(isinf(_x) ? (real)0 : _x - trunc(_x), _x);                                                     \
    }                                                                                                                  \
    ANYCL_REPLACEMENT real fract(real _x, space real *_whole) {                                                        \
        *_whole = floor(_x);                                                                                           \
        real _part = _x - floor(_x);                                                                                   \
        return (isinf(_x) | (_x == 0)) ? copysign((real)0, _x) : _part == 1 ? nextafter((real)1, (real)0) : _part;     \
    }                                                                                                                  \
    ANYCL_REPLACEMENT real frexp(real _x, space integer *_exponent) {                                                  \
        integer _power = ilogb(isfinite(_x) & (_x != 0) ? _x : (real)0.5f) + 1;                                        \
        *_exponent = _power;                                                                                           \
        return ldexp(_x, -_power);                                                                                     \
    }                                                                                                                  \
    ANYCL_REPLACEMENT real lgamma_r(real _x, space integer *_sign) {                                                   \
        *_sign = convert_##integer(signbit(_x) & ((_x == 0) | (fmod(floor(_x), (real)2) != 0)) ? (real)-1 : (real)1);  \
        return lgamma(_x);                                                                                             \
    }                                                                                                                  \
    ANYCL_REPLACEMENT real remquo(real _x, real _y, space integer *_quotient) {                                        \
        real _rest = remainder(_x, _y); /* only the quotient's sign and its lowest seven bits are defined */           \
        *_quotient = convert_##integer##_sat_rte(fmod(_x, 128 * _y) / _y - _rest / _y) % 128;                          \
        return _rest;                                                                                                  \
    }

#define ANYCL_TWO_RESULTS(type, width)                                                                                 \
    ANYCL_TWO_RESULTS_IN(private, type##width, int##width)                                                             \
    ANYCL_TWO_RESULTS_IN(local, type##width, int##width)                                                               \
    ANYCL_TWO_RESULTS_IN(global, type##width, int##width)

/* Given a vector and a scalar integer, Oclgrind reads the scalar as if it were a vector too. */
#define ANYCL_SCALAR_EXPONENT(type, width)                                                                             \
    ANYCL_REPLACEMENT type##width ldexp(type##width _x, int _power) { return ldexp(_x, (int##width)_power); }
#define ANYCL_SCALAR_BOUNDS(type, width)                                                                               \
    ANYCL_REPLACEMENT type##width min(type##width _x, type _bound) { return min(_x, (type##width)_bound); }            \
    ANYCL_REPLACEMENT type##width max(type##width _x, type _bound) { return max(_x, (type##width)_bound); }            \
    ANYCL_REPLACEMENT type##width clamp(type##width _x, type _least, type _most) {                                     \
        return clamp(_x, (type##width)_least, (type##width)_most);                                                     \
    }
#define ANYCL_SCALAR_BOUNDS_OF(type)                                                                                   \
    ANYCL_EACH_VECTOR(ANYCL_SCALAR_BOUNDS, type) ANYCL_EACH_VECTOR(ANYCL_SCALAR_BOUNDS, u##type)

#define ANYCL_TRAILING_ZEROS(type, width)                                                                              \
    ANYCL_REPLACEMENT type##width ctz(type##width _x) { return popcount((type##width)(~_x & (_x - (type)1))); }
#define ANYCL_TRAILING_ZEROS_OF(type)                                                                                  \
    ANYCL_EACH_WIDTH(ANYCL_TRAILING_ZEROS, type) ANYCL_EACH_WIDTH(ANYCL_TRAILING_ZEROS, u##type)

/* clang-format off */
ANYCL_EACH_WIDTH(ANYCL_TWO_RESULTS, float)
ANYCL_EACH_WIDTH(ANYCL_TWO_RESULTS, double)

ANYCL_EACH_VECTOR(ANYCL_SCALAR_EXPONENT, float)
ANYCL_EACH_VECTOR(ANYCL_SCALAR_EXPONENT, double)
ANYCL_SCALAR_BOUNDS_OF(char)
ANYCL_SCALAR_BOUNDS_OF(short)
ANYCL_SCALAR_BOUNDS_OF(int)
ANYCL_SCALAR_BOUNDS_OF(long)

#if __OPENCL_C_VERSION__ >= 200
ANYCL_TRAILING_ZEROS_OF(char)
ANYCL_TRAILING_ZEROS_OF(short)
ANYCL_TRAILING_ZEROS_OF(int)
ANYCL_TRAILING_ZEROS_OF(long)
#endif
/* clang-format on */
