/* Decoupled look-back (Merrill and Garland, 2016): in one pass, each group learns what all earlier tiles add up to. A
 * launch has a group for each tile, and every work-item of the group goes through these steps:
 *
 *     lookback walk = lookback_begin(state, epoch, &window, false);
 *     lookback_offer(&walk, the total of walk.tile);
 *     while (!lookback_resolve(&walk, &window)) lookback_offer(&walk, the total of walk.wanted);
 *
 * After them, `walk.prefix` is what precedes the group's tile. Finding a total must involve a barrier. The loop's body
 * runs only when another group is late, so it should be small sooner than fast, but it must give the very value that
 * the tile's own group would. The last argument of lookback_begin says that groups overwrite their input, so that none
 * may read another's tile. That needs ANYCL_LOOKBACK, as does the CPU shape.
 *
 * Before including this, define LOOKBACK_TYPE, LOOKBACK_COMBINE(a, b) and LOOKBACK_IDENTITY. The state needs two slots
 * for each tile. */
#include "anycl/lookback.cl"

typedef struct {
    global ulong *state;
    uint epoch;
    uint tile, wanted;
    LOOKBACK_TYPE offered, prefix;
    uint goal;     /* in the GPU shape, the tile whose prefix is wanted in the end */
    uint position; /* the one whose prefix is being looked for on the way */
    uint polls;    /* and how often to read a slot before giving up on it */
    bool in_place;
} lookback;

ANYCL_INLINE void lookback_offer(lookback *walk, LOOKBACK_TYPE total) {
    walk->offered = total;
    if (anycl_item() == 0) lookback_publish(walk->state, walk->epoch, walk->wanted, LOOKBACK_OWN_TOTAL, total);
}
