/* Decoupled look-back (Merrill and Garland, 2016): in one pass, each group learns what all earlier tiles add up to.
 * A group publishes its tile's own total at once, then walks back over earlier tiles until it meets one that has
 * published a whole prefix, and publishes its own prefix in turn. Only for devices with ANYCL_LOOKBACK.
 *
 * Before including this, define LOOKBACK_TYPE, LOOKBACK_COMBINE(a, b), LOOKBACK_IDENTITY, and LOOKBACK_COLLECTIVES as
 * the name given to ANYCL_DEFINE_COLLECTIVES for the same three. src/runtime/memory/lookback.h gives the host's side.
 *
 * Each 32 bits of a value travel in one 64-bit word with a tag, so no fence is needed. The tag holds the launch's
 * epoch, a number that the host raises for each launch. What an earlier launch left behind has another epoch, and so
 * counts as not yet published: the state never needs to be cleared. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

enum { LOOKBACK_WORDS = sizeof(LOOKBACK_TYPE) / 4, LOOKBACK_HEADER_WORDS = 16 };
enum { LOOKBACK_NOTHING, LOOKBACK_OWN_TOTAL, LOOKBACK_PREFIX };

typedef union {
    LOOKBACK_TYPE whole;
    uint words[LOOKBACK_WORDS];
} lookback_parts;

/* These read and write one word of the state atomically. The file that is included below defines them. */
ANYCL_INLINE ulong lookback_load(global ulong *word);
ANYCL_INLINE void lookback_store(global ulong *word, ulong value);

/* The next tile that no work-item has taken. `tickets` is how many calls the whole launch makes. */
ANYCL_INLINE uint lookback_ticket(global ulong *state, uint tickets) {
    uint tile = (uint)atom_inc(state);
    if (tile == tickets - 1) atom_xchg(state, 0); /* ready for the next launch */
    return tile;
}

ANYCL_INLINE void lookback_publish(global ulong *state, uint epoch, uint tile, uint kind, LOOKBACK_TYPE value) {
    lookback_parts parts = {value};
    global ulong *words = state + LOOKBACK_HEADER_WORDS + (ulong)tile * LOOKBACK_WORDS;
#pragma unroll
    for (uint i = 0; i < LOOKBACK_WORDS; i++) lookback_store(words + i, upsample(epoch * 4 + kind, parts.words[i]));
}

/* What a tile has published so far. Words with different tags are from a value that is still being written. */
ANYCL_INLINE uint lookback_peek(global ulong *state, uint epoch, uint tile, LOOKBACK_TYPE *value) {
    lookback_parts parts;
    global ulong *words = state + LOOKBACK_HEADER_WORDS + (ulong)tile * LOOKBACK_WORDS;
    uint tag = 0;
    bool whole = true;
#pragma unroll
    for (uint i = 0; i < LOOKBACK_WORDS; i++) {
        ulong word = lookback_load(words + i);
        parts.words[i] = (uint)word;
        if (i == 0) tag = (uint)(word >> 32);
        whole &= tag == (uint)(word >> 32);
    }
    *value = parts.whole;
    return whole && tag / 4 == epoch ? tag % 4 : LOOKBACK_NOTHING;
}

/* Both files define:
 *     lookback_tile         This group's tile, in a launch of one group for each. Every work-item calls it. Tiles are
 *                           taken in the order that groups start, so a group waits only for groups that are running.
 *     lookback_fetch_ahead  A hint that brings a later tile into the cache.
 *     lookback_walk         What the tiles before one add up to. The first LOOKBACK_WORKERS work-items call it. */
#if ANYCL_WARPS
#include "anycl/lookback/warps.cl"
#else
#include "anycl/lookback/atomics.cl"
#endif

#ifdef EACH_ARRAY
/* The hint for each array of a primitive's input, which has `left` elements from this group's tile on. */
ANYCL_INLINE void lookback_fetch_input_ahead(source tile, ulong left) {
#define FETCH_AHEAD(type, name) lookback_fetch_ahead(tile.name, TILE, left, sizeof(type), INPUT_BYTES);
    EACH_ARRAY(FETCH_AHEAD)
}
#endif

/* What the tiles before `tile` add up to, given this one's `total`. The first LOOKBACK_WORKERS work-items call it. */
ANYCL_INLINE LOOKBACK_TYPE lookback_exchange(global ulong *state, uint epoch, uint tile, LOOKBACK_TYPE total) {
    if (anycl_item() == 0) lookback_publish(state, epoch, tile, LOOKBACK_OWN_TOTAL, total);
    LOOKBACK_TYPE prefix = lookback_walk(state, epoch, tile);
    if (anycl_item() == 0) lookback_publish(state, epoch, tile, LOOKBACK_PREFIX, LOOKBACK_COMBINE(prefix, total));
    return prefix;
}

/* The same for a whole group: every work-item calls it, with the same `total`. */
ANYCL_INLINE LOOKBACK_TYPE lookback_prefix(global ulong *state, uint epoch, uint tile, LOOKBACK_TYPE total,
                                           local LOOKBACK_TYPE *shared) {
    if (anycl_item() < LOOKBACK_WORKERS) {
        LOOKBACK_TYPE prefix = lookback_exchange(state, epoch, tile, total);
        if (anycl_item() == 0) *shared = prefix;
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* the prefix is written before it is read */
    return *shared;
}
