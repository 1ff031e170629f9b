/* How a tile learns the number of keys of each digit in the tiles before it: by decoupled look-back (Merrill and
 * Garland, 2016), with a walk for each digit. A tile publishes its own counts at once, walks back over earlier tiles
 * until it meets a whole prefix, and publishes its own prefix in turn.
 *
 * OpenCL does not promise that a group which waits lets others run. So a group that has waited too long counts the late
 * tile's digits itself, which is Decoupled Fallback (Smith, Levien and Owens, 2025), and no device can hang.
 *
 * A state is one 32-bit word, so it needs no fence. Every launch rewrites all the states, and flips their turn bit. So
 * what the launch before has left counts as not yet published, and the states are cleared only once.
 *
 * Defines: LOOKBACK_BATCH (states read at once), PATIENCE (readings in vain before a tile counts as late), and
 * PRETENDS_LATE, with which tests make two tiles in three seem late. */

#define TURN_BIT (1u << 31)
enum { PREFIX_BIT = 1 << 30, COUNT_BITS = PREFIX_BIT - 1 };

#if ANYCL_WARPS
ANYCL_INLINE uint load_state(global uint *word) {
    uint state;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(state) : "l"(word));
    return state;
}
ANYCL_INLINE void store_state(global uint *word, uint state) {
    __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(word), "r"(state));
}
#else
ANYCL_INLINE uint load_state(global uint *word) { return atomic_or(word, 0); }
ANYCL_INLINE void store_state(global uint *word, uint state) { atomic_xchg(word, state); }
#endif

/* All the work-items of a launch call this. The next launch must have the turn bit set. */
ANYCL_INLINE void clear_states(global uint *states, uint tiles) {
    for (uint i = get_global_id(0); i < tiles * DIGITS; i += anycl_global_size()) states[i] = 0;
}

typedef struct {
    global uint *states; /* a row of DIGITS for each tile of the launch */
    uint turn;           /* TURN_BIT or 0 */
    uint tile;           /* this group's */
} chain;

/* The next tile that no group has taken, so that a group waits only for groups that have started. */
ANYCL_INLINE uint take_ticket(global uint *tickets) {
    uint tile = atomic_inc(tickets);
    if (tile == anycl_group_count() - 1) atomic_xchg(tickets, 0); /* ready for the next launch */
    return tile;
}

ANYCL_INLINE void publish(chain tiles, uint digit, uint count) {
    store_state(tiles.states + (tiles.tile * DIGITS + digit), tiles.turn | count);
}

/* One digit's walk. It has counted `earlier` keys, and has the first `left` tiles still to count. */
typedef struct {
    uint earlier, left;
} walk;

/* Goes on until the walk ends or meets a late tile. Several tiles are read at once, since each reading is slow. */
ANYCL_INLINE walk walk_back(chain tiles, uint digit, walk so_far) {
    for (uint patience = PATIENCE; so_far.left && patience;) {
        uint states[LOOKBACK_BATCH];
#pragma unroll
        for (int i = 0; i < LOOKBACK_BATCH; i++)
            states[i] = load_state(tiles.states + (max((int)so_far.left - 1 - i, 0) * DIGITS + digit));
#pragma unroll
        for (int i = 0; i < LOOKBACK_BATCH; i++) {
            if ((states[i] & TURN_BIT) != tiles.turn || (PRETENDS_LATE && so_far.left % 3)) {
                patience--;
                break;
            }
            so_far.earlier += states[i] & COUNT_BITS;
            so_far.left = states[i] & PREFIX_BIT ? 0 : so_far.left - 1;
            if (!so_far.left) break;
        }
    }
    return so_far;
}

typedef struct {
    uint late_end; /* one past the last tile that holds up a walk, or 0 */
    uint counts[DIGITS];
} fallback;

/* Counts the late tile, whose keys are the first TILE of these, for the walks that it holds up. The whole group calls
 * it. */
ANYCL_INLINE void count_late_tile(local fallback *help, uint late_end, global const KEY *keys, long count, uint pass,
                                  walk walks[OWN_DIGITS]) {
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) help->counts[digit] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counts are cleared, and all have read which tile is late */
    if (anycl_item() == 0) help->late_end = 0;
#pragma unroll 1
    for (uint i = anycl_item(); i < TILE && i < count; i += ANYCL_GROUP)
        atomic_inc(help->counts + digit_of(keys[i], pass));
    barrier(CLK_LOCAL_MEM_FENCE); /* the counts are complete before they are read */
    for (uint i = 0; i < OWN_DIGITS; i++)
        if (walks[i].left == late_end) walks[i].earlier += help->counts[first_own_digit() + i], walks[i].left--;
}

/* Takes the own digits' walks as far as they go. Those that end publish their prefix, and set their `offsets`, which
 * is `bases` plus the earlier keys. */
ANYCL_INLINE void advance_walks(chain tiles, local fallback *help, const uint counts[OWN_DIGITS],
                                walk walks[OWN_DIGITS], const POSITION bases[OWN_DIGITS], local POSITION *offsets) {
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
        walks[i] = walk_back(tiles, digit, walks[i]);
        if (walks[i].left) {
            atomic_max(&help->late_end, walks[i].left);
            continue;
        }
        publish(tiles, digit, PREFIX_BIT | (walks[i].earlier + counts[i]));
        offsets[digit] = bases[i] + walks[i].earlier;
    }
}

/* Sets each digit's offset, and ends with a barrier. The whole group calls it, with `help->late_end` at 0. The launch
 * covers the `count` keys at `keys`, which nothing writes meanwhile. */
ANYCL_INLINE void find_offsets(chain tiles, local fallback *help, global const KEY *keys, long count, uint pass,
                               const uint counts[OWN_DIGITS], const POSITION bases[OWN_DIGITS],
                               local POSITION *offsets) {
    walk walks[OWN_DIGITS];
    for (uint i = 0; i < OWN_DIGITS; i++) {
        walks[i].earlier = 0;
        walks[i].left = first_own_digit() + i < DIGITS ? tiles.tile : 0;
    }
    for (;;) {
        advance_walks(tiles, help, counts, walks, bases, offsets);
        barrier(CLK_LOCAL_MEM_FENCE); /* each walk has set its offset or named a late tile */
        uint late_end = help->late_end;
        if (!late_end) break;
        uint first = (late_end - 1) * TILE;
        count_late_tile(help, late_end, keys + first, count - first, pass, walks);
    }
}
