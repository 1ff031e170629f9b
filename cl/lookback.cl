/* Decoupled look-back (Merrill and Garland, 2016): in one pass, each group learns what all earlier tiles add up to.
 * A group publishes its tile's own total at once, then walks back over earlier tiles until it meets one that has
 * published a whole prefix, and publishes its own prefix in turn. Only for devices with ANYCL_LOOKBACK.
 *
 * Before including this, define LOOKBACK_TYPE, LOOKBACK_COMBINE(a, b), LOOKBACK_IDENTITY, and LOOKBACK_COLLECTIVES as
 * the name given to ANYCL_DEFINE_COLLECTIVES for the same three. src/runtime/memory/lookback.h gives the host's side.
 *
 * Each 32 bits of a value travel in one 64-bit word with a tag, so no fence is needed. The tag holds the launch's
 * epoch, which makes what earlier launches left behind read as "not yet", so the state is never cleared. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

enum { LOOKBACK_WORDS = sizeof(LOOKBACK_TYPE) / 4, LOOKBACK_HEADER_WORDS = 16 };
enum { LOOKBACK_NOTHING, LOOKBACK_OWN_TOTAL, LOOKBACK_PREFIX };

typedef union {
    LOOKBACK_TYPE whole;
    uint words[LOOKBACK_WORDS];
} lookback_parts;

#if ANYCL_WARPS
ANYCL_INLINE ulong lookback_load(global ulong *word) {
    ulong value;
    __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word));
    return value;
}
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) {
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value));
}
#else
ANYCL_INLINE ulong lookback_load(global ulong *word) { return atom_add(word, 0); }
ANYCL_INLINE void lookback_store(global ulong *word, ulong value) { atom_xchg(word, value); }
#endif

/* The next tile that no work-item has taken. `tickets` is how many calls the whole launch makes. */
ANYCL_INLINE uint lookback_ticket(global ulong *state, uint tickets) {
    uint tile = (uint)atom_inc(state);
    if (tile == tickets - 1) atom_xchg(state, 0); /* ready for the next launch */
    return tile;
}

/* This group's tile, in a launch of one group for each. Every work-item calls it. Tiles are taken in the order that
 * groups start, so a group waits only for groups that are already running. */
ANYCL_INLINE uint lookback_tile(global ulong *state, local uint *shared) {
#if ANYCL_WARPS
    return (uint)get_group_id(0); /* NVIDIA's cards start groups in order, as CUB also assumes */
#else
    if (anycl_item() == 0) *shared = lookback_ticket(state, (uint)get_num_groups(0));
    barrier(CLK_LOCAL_MEM_FENCE); /* the ticket is written before it is read */
    return *shared;
#endif
}

/* A group that waits for earlier tiles has no loads in flight, which leaves memory idle. So each group starts fetching
 * into L2 a tile for a group that starts a little later: 32 KiB of the main input on, for each compute unit. The array
 * at `tile` has `left` elements of `size` bytes, and may be one that runs beside the main input. */
ANYCL_INLINE void lookback_fetch_ahead(global const void *tile, uint length, ulong left, uint size, uint main_size) {
#if ANYCL_WARPS
    enum { LINE = 128 };
    const uint distance = (ANYCL_UNITS << 15) / main_size;
    if (left < distance + length) return;
    global const char *own = (global const char *)tile + distance * size + anycl_item() * LINE;
#pragma unroll
    for (uint at = 0; at < length * size; at += ANYCL_GROUP * LINE)
        if (at + anycl_item() * LINE < length * size) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(own + at));
#endif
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

#if ANYCL_WARPS
#define LOOKBACK_WORKERS ANYCL_WARP
/* One warp reads 32 tiles at a time, the nearest in its last lane. */
ANYCL_INLINE LOOKBACK_TYPE lookback_walk(global ulong *state, uint epoch, uint tile) {
    LOOKBACK_TYPE prefix = LOOKBACK_IDENTITY;
    /* The nearest tiles are rarely ready at once, and polling them slows their writers. */
    if (tile >= ANYCL_UNITS) __asm__ volatile("nanosleep.u32 300;");
    for (int other = (int)tile - ANYCL_WARP + (int)anycl_lane();; other -= ANYCL_WARP) {
        LOOKBACK_TYPE value = LOOKBACK_IDENTITY;
        uint kind = other < 0 ? LOOKBACK_PREFIX : LOOKBACK_NOTHING, prefixes, missing;
        do {
            if (kind == LOOKBACK_NOTHING) kind = lookback_peek(state, epoch, (uint)other, &value);
            prefixes = anycl_warp_ballot(kind == LOOKBACK_PREFIX);
            missing = anycl_warp_ballot(kind == LOOKBACK_NOTHING);
        } while (missing > prefixes); /* tiles before the nearest prefix do not matter */
        if (prefixes >> anycl_lane() > 1) value = LOOKBACK_IDENTITY;
        value = ANYCL_JOIN(LOOKBACK_COLLECTIVES, _warp_scan)(value);
        prefix = LOOKBACK_COMBINE(ANYCL_JOIN(LOOKBACK_COLLECTIVES, _shuffle)(value, ANYCL_WARP - 1), prefix);
        if (prefixes) return prefix;
    }
}
#else
#define LOOKBACK_WORKERS 1
ANYCL_INLINE LOOKBACK_TYPE lookback_walk(global ulong *state, uint epoch, uint tile) {
    LOOKBACK_TYPE prefix = LOOKBACK_IDENTITY, value;
    for (uint kind = LOOKBACK_NOTHING; tile > 0 && kind != LOOKBACK_PREFIX;) {
        kind = lookback_peek(state, epoch, tile - 1, &value);
        if (kind == LOOKBACK_NOTHING) continue;
        prefix = LOOKBACK_COMBINE(value, prefix);
        tile--;
    }
    return prefix;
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
