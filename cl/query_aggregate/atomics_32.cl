/* Updating the slots of a shared table on a device with only 32-bit atomics, one word of a slot at a time. A slot may
 * be inconsistent while a run lasts, but is right when it ends. */

ANYCL_INLINE global uint *low_word(global ulong *slot) { return (global uint *)slot; }
ANYCL_INLINE global uint *high_word(global ulong *slot) { return (global uint *)slot + 1; }

/* Whoever sets the high word has matched the low one, so the slot ends up as somebody's whole key. If the low word is
 * another key's, that word alone is returned, which is not zero and equals no key. */
ANYCL_INLINE ulong claim(global ulong *slot, ulong key) {
    const uint low = atomic_cmpxchg(low_word(slot), 0, (uint)key);
    if (low && low != (uint)key) return low;
    const uint high = atomic_cmpxchg(high_word(slot), 0, (uint)(key >> 32));
    return high ? upsample(high, (uint)key) : 0;
}

/* Exactly one addition sees each time that the low word wraps round, and carries it. */
ANYCL_INLINE void add_to_slot(global ulong *slot, ulong value) {
    const uint low = (uint)value, high = (uint)(value >> 32) + (atomic_add(low_word(slot), low) > ~low);
    if (high) atomic_add(high_word(slot), high);
}

/* The first run finds the greatest high word. The second finds the greatest low word among the values that have it. */
ANYCL_INLINE void start_maximum(global ulong *slot, ulong value) {
    if (value >> 32) atomic_max(high_word(slot), (uint)(value >> 32));
}

ANYCL_INLINE void finish_maximum(global ulong *slot, ulong value) {
    if (*high_word(slot) == (uint)(value >> 32)) atomic_max(low_word(slot), (uint)value);
}
