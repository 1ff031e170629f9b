/* The radix sort of the GPU shape, which is Onesweep (Adinets and Merrill, 2022). It takes eight bits a pass, from the
 * lowest, and a pass moves each key to its digit's start plus the number of earlier keys with that digit.
 *
 *     survey.cl   reads the keys once, counts the digits of every pass, and finds which passes are needed
 *     pass.cl     makes one pass, with rank.cl for the order within a tile and earlier.cl for that between tiles
 *     ties.cl     lets a sort of long keys leave out their low digits, if the high ones tell most of them apart
 *
 * The host never learns what the survey found. It launches every pass, and those that are not needed end at once.
 * Short arrays go to compare.cl instead.
 *
 * Defines: those of common.cl, ITEMS (keys for each work-item), and those of earlier.cl. */
#include "anycl/sort/sides.cl"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, PASSES = sizeof(KEY), TILE = ANYCL_GROUP * ITEMS };

/* Like `ordered`, in fewer instructions, which matters in a pass. Every NaN, and nothing else, lands past the greatest
 * number before it is clamped. */
ANYCL_INLINE KEY radix_of(KEY key) {
    if (KIND != FLOAT_KEYS) return ordered(key);
    KEY rank = min(key & SIGN_BIT ? INFINITY_BITS + SIGN_BIT - key : INFINITY_BITS + key, 2 * INFINITY_BITS + 1);
    return DESCENDING ? ~rank : rank;
}

#if ANYCL_WARPS
/* A word of four of the eight bytes of `low` and `high`. Each hexadecimal digit of `choice` numbers one. */
ANYCL_INLINE uint pick_bytes(uint low, uint high, uint choice) {
    uint word;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(choice));
    return word;
}
#endif

ANYCL_INLINE uint digit_of(KEY key, uint pass) {
#if ANYCL_WARPS
    if (sizeof key == 4) return pick_bytes((uint)radix_of(key), 0, 0x4440 + pass);
#endif
    return (uint)(radix_of(key) >> pass * DIGIT_BITS) % DIGITS;
}

/* Each work-item owns a range of digits, whose counts and starts it looks after. */
enum { OWN_DIGITS = (DIGITS + ANYCL_GROUP - 1) / ANYCL_GROUP };
ANYCL_INLINE uint first_own_digit(void) { return anycl_item() * OWN_DIGITS; }
ANYCL_INLINE uint end_own_digits(void) { return min(first_own_digit() + OWN_DIGITS, (uint)DIGITS); }

/* clang-format off */
#include "anycl/sort/earlier.cl"
#include "anycl/sort/survey.cl"
#include "anycl/sort/rank.cl"
#include "anycl/sort/pass.cl"
#if LEAVES_TIES
#include "anycl/sort/ties.cl"
#endif
/* clang-format on */
