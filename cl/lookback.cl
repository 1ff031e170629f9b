/* The state through which the groups of one launch pass values to each other. It is an array of slots, in each of which
 * a group can publish a value as either a total of its own or a whole prefix. The folder lookback/ builds a scan on it,
 * and src/runtime/memory/lookback.h gives the host's side.
 *
 * Before including this, define LOOKBACK_TYPE, whose size is a multiple of 4 bytes.
 *
 * Each 32 bits of a value travel in one 64-bit word with a tag, so no fence is needed. The tag holds the launch's
 * epoch, a number that the host raises for each launch. What an earlier launch left behind has another epoch, and so
 * counts as not yet published: the state never needs to be cleared. */

enum { LOOKBACK_WORDS = sizeof(LOOKBACK_TYPE) / 4, LOOKBACK_HEADER_WORDS = 16, LOOKBACK_STRIPE = 32 };
enum { LOOKBACK_NOTHING, LOOKBACK_OWN_TOTAL, LOOKBACK_PREFIX };

typedef union {
    LOOKBACK_TYPE whole;
    uint words[LOOKBACK_WORDS];
} lookback_parts;

/* These read and write one word of the state atomically. On NVIDIA's cards, PTX's relaxed loads would also do, but a
 * scan that polls with those is a fifth slower. */
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
ANYCL_INLINE ulong lookback_load(global ulong *word) { return atom_add(word, 0); }
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) { atom_xchg(word, value); }
#else
/* With only 32-bit atomics, each half of the word has 16 bits of the value and a copy of the tag, which is short
 * enough. Halves with different tags read as nothing. */
ANYCL_INLINE ulong lookback_load(global ulong *word) {
    uint low = atomic_add((global uint *)word, 0), high = atomic_add((global uint *)word + 1, 0);
    return low >> 16 == high >> 16 ? upsample(low >> 16, high << 16 | (low & 0xFFFF)) : 0;
}
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) {
    uint tag = (uint)(value >> 32) << 16;
    atomic_xchg((global uint *)word, tag | ((uint)value & 0xFFFF));
    atomic_xchg((global uint *)word + 1, tag | (uint)value >> 16);
}
#endif

/* Word `i` of a slot. The same words of neighbouring slots lie side by side, so that reading a run of slots coalesces.
 */
ANYCL_INLINE global ulong *lookback_word(global ulong *state, uint slot, uint i) {
    ulong stripe = (ulong)(slot / LOOKBACK_STRIPE) * LOOKBACK_WORDS + i;
    return state + LOOKBACK_HEADER_WORDS + stripe * LOOKBACK_STRIPE + slot % LOOKBACK_STRIPE;
}

ANYCL_INLINE void lookback_publish(global ulong *state, uint epoch, uint slot, uint kind, LOOKBACK_TYPE value) {
    lookback_parts parts = {value};
#pragma unroll
    for (uint i = 0; i < LOOKBACK_WORDS; i++)
        lookback_store(lookback_word(state, slot, i), upsample(epoch * 4 + kind, parts.words[i]));
}

/* The kind of value that a slot holds so far. Words with different tags are from one that is still being written. */
ANYCL_INLINE uint lookback_peek(global ulong *state, uint epoch, uint slot, LOOKBACK_TYPE *value) {
    lookback_parts parts;
    uint tag = 0;
    bool whole = true;
#pragma unroll
    for (uint i = 0; i < LOOKBACK_WORDS; i++) {
        ulong word = lookback_load(lookback_word(state, slot, i));
        parts.words[i] = (uint)word;
        if (i == 0) tag = (uint)(word >> 32);
        whole &= tag == (uint)(word >> 32);
    }
    *value = parts.whole;
    return whole && tag / 4 == epoch ? tag % 4 : LOOKBACK_NOTHING;
}

/* How many calls were made before this one. `tickets` is how many the whole launch makes. */
ANYCL_INLINE uint lookback_ticket(global ulong *state, uint tickets) {
    uint ticket = atomic_inc((global uint *)state);
    if (ticket == tickets - 1) atomic_xchg((global uint *)state, 0); /* ready for the next launch */
    return ticket;
}

/* A ticket for the group, in a launch where each draws one. Every work-item calls it. If that is the group's tile, then
 * the groups of all earlier tiles have started, and with ANYCL_LOOKBACK it is safe to wait for them. */
ANYCL_INLINE uint lookback_tile(global ulong *state, local uint *shared) {
    if (anycl_item() == 0) *shared = lookback_ticket(state, (uint)anycl_group_count());
    barrier(CLK_LOCAL_MEM_FENCE); /* the ticket is written before it is read */
    return *shared;
}
