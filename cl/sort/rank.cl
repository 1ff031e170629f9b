/* Ranking: putting one tile of keys in order of their digits, in local memory. There are two ways, in the files that
 * this one includes. Both define `ranking`, the local memory that they need, and two steps that every work-item calls:
 *
 *     count_digits   gives each work-item the tile's count of each digit that it owns
 *     stage_keys     gives those digits' starts and each held key's rank, and writes the key to that slot
 *
 * The caller places a barrier before it reads the slots. Held key i is the tile's element index_of(i). */

/* Each work-item owns a range of digits, whose counts and starts it looks after. */
enum { OWN_DIGITS = (DIGITS + ANYCL_GROUP - 1) / ANYCL_GROUP };
ANYCL_INLINE uint first_own_digit(void) { return anycl_item() * OWN_DIGITS; }
ANYCL_INLINE uint end_own_digits(void) { return min(first_own_digit() + OWN_DIGITS, (uint)DIGITS); }

typedef union {
    KEY keys[TILE];
    VALUE values[HAS_VALUES ? TILE : 1];
    uint entries[TILE];
} workspace;

ANYCL_INLINE void find_digit_starts(const uint counts[OWN_DIGITS], uint starts[OWN_DIGITS], local uint *scratch) {
    uint own_total = 0, total;
    for (uint i = 0; i < OWN_DIGITS; i++) own_total += counts[i];
    uint start = anycl_sum_uint_scan(own_total, scratch, &total);
    for (uint i = 0; i < OWN_DIGITS; i++) {
        starts[i] = start;
        start += counts[i];
    }
}

#if ANYCL_WARPS
#include "anycl/sort/rank_by_ballot.cl"
#else
#include "anycl/sort/rank_by_counters.cl"
#endif
