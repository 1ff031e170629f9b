/* Look-back in the GPU shape. It needs no promise about when other groups run, and always combines in the same order.
 *
 * Tiles are taken in blocks. Each tile publishes its total, and the first tile of a block also publishes the total of
 * the block before it, and then that block's prefix. So what precedes a tile can be read all at once, from a window of
 * slots that has a work-item for each:
 *
 *     earlier blocks, from the nearest prefix on  |  the previous block's tiles  |  its own block's tiles so far
 *
 * Each part is combined from left to right. A prefix is therefore the same value whichever earlier one it was built on,
 * and float sums repeat exactly.
 *
 * A group that has waited too long for a slot fills it in itself (Decoupled Fallback: Smith, Levien and Owens, 2025).
 * For a tile it finds the total from the input. For a block it stands in for that block's successor, going back
 * as far as it must and then forward again. Whoever fills a slot computes the same value, so no write is ever wrong.
 *
 * ANYCL_LOOKBACK_LATE is 1, except to test all this: the tiles of each run of that many are given to groups in reverse.
 */

enum { LOOKBACK_BLOCK = ANYCL_GROUP >= 128 ? 32 : ANYCL_GROUP >= 8 ? ANYCL_GROUP / 4 : 2 };
enum { LOOKBACK_POLLS = 256 }; /* with 8, an H100 gives up on tiles that are merely slow, and takes twice as long */
#define LOOKBACK_NO_TILE (~0u)

typedef struct {
    LOOKBACK_TYPE tiles[2 * LOOKBACK_BLOCK], blocks[LOOKBACK_BLOCK];
    LOOKBACK_TYPE previous_block, own_block; /* the two halves of `tiles`, combined */
    uint first_late;                         /* of the tiles that work-items have given up on so far */
    uint late_tile;                          /* the same, once all have finished */
    uint ticket;
    uchar block_kinds[LOOKBACK_BLOCK];
} lookback_window;

ANYCL_INLINE lookback lookback_begin(global ulong *state, uint epoch, local lookback_window *window, bool in_place) {
    uint group = (uint)anycl_group_id(), run = group / ANYCL_LOOKBACK_LATE * ANYCL_LOOKBACK_LATE;
    uint tile = ANYCL_LOOKBACK_LATE == 1
                    ? group
                    : min(run + ANYCL_LOOKBACK_LATE, (uint)anycl_group_count()) - 1 - (group - run);
    if (anycl_item() == 0) window->first_late = LOOKBACK_NO_TILE;
    if (in_place) tile = lookback_tile(state, &window->ticket);
    return (lookback){.state = state,
                      .epoch = epoch,
                      .tile = tile,
                      .wanted = tile,
                      .goal = tile,
                      .position = tile,
                      .polls = LOOKBACK_POLLS,
                      .in_place = in_place};
}

/* Reads a slot until it has a value, at most `polls` times unless it is `patient`. */
ANYCL_INLINE uint lookback_await(const lookback *walk, uint slot, uint polls, bool patient, LOOKBACK_TYPE *value) {
    uint kind;
    do kind = lookback_peek(walk->state, walk->epoch, slot, value);
    while (kind == LOOKBACK_NOTHING && (patient || --polls));
    return kind;
}

ANYCL_INLINE uint lookback_block_slot(uint block) { return (uint)anycl_group_count() + block; }

/* Both fill place `i` of their part of the window. Places before the first tile hold the identity. */
ANYCL_INLINE void lookback_read_tile(const lookback *walk, local lookback_window *window, uint i) {
    uint tile = (walk->position / LOOKBACK_BLOCK - 1) * LOOKBACK_BLOCK + i; /* wraps round before the first */
    LOOKBACK_TYPE total = LOOKBACK_IDENTITY;
    if (tile < walk->position && tile == walk->wanted)
        total = walk->offered;
    else if (tile < walk->position && !lookback_await(walk, tile, walk->polls, walk->in_place, &total))
        atomic_min(&window->first_late, tile);
    window->tiles[i] = total;
}

ANYCL_INLINE void lookback_read_block(const lookback *walk, local lookback_window *window, uint i, uint polls) {
    int block = (int)(walk->position / LOOKBACK_BLOCK + i) - 1 - LOOKBACK_BLOCK;
    LOOKBACK_TYPE value = LOOKBACK_IDENTITY;
    window->block_kinds[i] =
        block < 0 ? LOOKBACK_PREFIX : lookback_await(walk, lookback_block_slot(block), polls, false, &value);
    window->blocks[i] = value;
}

/* Publishes for the previous block, if the position is the first of its own. */
ANYCL_INLINE void lookback_publish_block(const lookback *walk, uint kind, LOOKBACK_TYPE value) {
    if (anycl_item() == 0 && walk->position && walk->position % LOOKBACK_BLOCK == 0)
        lookback_publish(walk->state, walk->epoch, lookback_block_slot(walk->position / LOOKBACK_BLOCK - 1), kind,
                         value);
}

/* For the first work-item, once the tiles are read. */
ANYCL_INLINE void lookback_combine_tiles(const lookback *walk, local lookback_window *window) {
    LOOKBACK_TYPE previous = window->tiles[0], own = window->tiles[LOOKBACK_BLOCK];
#pragma unroll 8
    for (uint i = 1; i < LOOKBACK_BLOCK; i++) {
        previous = LOOKBACK_COMBINE(previous, window->tiles[i]);
        own = LOOKBACK_COMBINE(own, window->tiles[LOOKBACK_BLOCK + i]);
    }
    if (window->first_late == LOOKBACK_NO_TILE) lookback_publish_block(walk, LOOKBACK_OWN_TOTAL, previous);
    window->previous_block = previous;
    window->own_block = own;
    window->late_tile = window->first_late;
    window->first_late = LOOKBACK_NO_TILE;
}

/* A block's total is published before any block is waited for. Otherwise each block would wait for the one before. */
ANYCL_INLINE void lookback_fill_window(const lookback *walk, local lookback_window *window) {
    uint from_last = ANYCL_GROUP - 1 - anycl_item();
    for (uint i = from_last; i < LOOKBACK_BLOCK; i += ANYCL_GROUP) lookback_read_block(walk, window, i, 1);
    for (uint i = anycl_item(); i < 2 * LOOKBACK_BLOCK; i += ANYCL_GROUP) lookback_read_tile(walk, window, i);
    barrier(CLK_LOCAL_MEM_FENCE); /* the tiles are written before they are combined */
    if (anycl_item() == 0) lookback_combine_tiles(walk, window);
    for (uint i = from_last; i < LOOKBACK_BLOCK; i += ANYCL_GROUP)
        if (window->block_kinds[i] == LOOKBACK_NOTHING) lookback_read_block(walk, window, i, walk->polls);
    barrier(CLK_LOCAL_MEM_FENCE); /* the whole window is written before it is read */
}

/* Sets the prefix of the position. False if the window's blocks do not lead back to one. */
ANYCL_INLINE bool lookback_combine_window(lookback *walk, local const lookback_window *window) {
    uint i = LOOKBACK_BLOCK - 1;
    while (i > 0 && window->block_kinds[i] == LOOKBACK_OWN_TOTAL) i--;
    if (window->block_kinds[i] != LOOKBACK_PREFIX) return false;
    LOOKBACK_TYPE prefix = window->blocks[i];
#pragma unroll 1
    while (++i < LOOKBACK_BLOCK) prefix = LOOKBACK_COMBINE(prefix, window->blocks[i]);
    prefix = LOOKBACK_COMBINE(prefix, window->previous_block);
    lookback_publish_block(walk, LOOKBACK_PREFIX, prefix);
    walk->prefix = LOOKBACK_COMBINE(prefix, window->own_block);
    return true;
}

ANYCL_INLINE bool lookback_resolve(lookback *walk, local lookback_window *window) {
    lookback_fill_window(walk, window);
    uint block_start = walk->position / LOOKBACK_BLOCK * LOOKBACK_BLOCK, late_tile = window->late_tile;
    walk->wanted = late_tile == LOOKBACK_NO_TILE ? walk->tile : late_tile;
    walk->polls = 1;
    if (late_tile != LOOKBACK_NO_TILE) return false;
    if (!lookback_combine_window(walk, window))
        walk->position = block_start - LOOKBACK_BLOCK;
    else if (walk->position != walk->goal)
        walk->position = walk->goal - block_start < 2 * LOOKBACK_BLOCK ? walk->goal : block_start + LOOKBACK_BLOCK;
    else
        return true;
    return false;
}

/* After a walk has ended, this starts another whose prefix will be the total of all the tiles. Later groups then have
 * to be waited for, which is quick only if the whole launch runs at once. */
ANYCL_INLINE void lookback_turn_to_end(lookback *walk) {
    barrier(CLK_LOCAL_MEM_FENCE); /* the window is read before it is filled again */
    walk->goal = walk->position = (uint)anycl_group_count();
    walk->wanted = LOOKBACK_NO_TILE;
    walk->polls = LOOKBACK_POLLS;
}
