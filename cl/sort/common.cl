/* The order of keys, which is all that the sort's two shapes share. Top-k uses it too.
 *
 * Defines: KEY (uint or ulong, the key's bits), KIND, DESCENDING, VALUE and HAS_VALUES, and POSITION (uint or ulong,
 * whichever holds the count). */

enum { UNSIGNED_KEYS, SIGNED_KEYS, FLOAT_KEYS };
#define SIGN_BIT ((KEY)1 << (8 * sizeof(KEY) - 1))
#define INFINITY_BITS ((KEY)(sizeof(KEY) == 4 ? 0x7F800000ul : 0x7FF0000000000000ul))

/* An unsigned number in the keys' order. Both zeros are equal, and so are all NaNs. `type` is KEY or a vector of it. */
#define DEFINE_ORDERED(name, type)                                                                                     \
    ANYCL_INLINE type name(type key) {                                                                                 \
        type rank = KIND == SIGNED_KEYS ? key ^ SIGN_BIT : key, magnitude = key & ~SIGN_BIT;                           \
        if (KIND == FLOAT_KEYS) {                                                                                      \
            rank = (key & SIGN_BIT) != 0 ? INFINITY_BITS - magnitude : INFINITY_BITS + magnitude;                      \
            rank = magnitude > INFINITY_BITS ? ~(type)0 : rank;                                                        \
        }                                                                                                              \
        return DESCENDING ? ~rank : rank;                                                                              \
    }
DEFINE_ORDERED(ordered, KEY)
