/* Tiles in the GPU shape. Each work-item holds VECTORS vectors of a tile in registers. They are striped: vector v of
 * one work-item lies next to vector v of the next, so that the group's accesses to memory coalesce. */

/* One vector, which moves whole as `raw` and is worked on as `lanes`. */
typedef union {
    RAW raw;
    element lanes[LANES];
} pack;

/* Where this work-item's vector `v` starts in a tile. */
ANYCL_INLINE uint place_of(uint v) { return (v * ANYCL_GROUP + anycl_item()) * LANES; }

/* The same place as a constant distance from this work-item's first, and whether a lane there lies within `length`.
 * Compilers would otherwise keep each place in a register of its own. */
ANYCL_INLINE uint offset_of(uint v) { return v * ANYCL_GROUP * LANES; }
ANYCL_INLINE bool is_within(uint v, uint lane, uint length) {
    return (int)(offset_of(v) + lane) < (int)length - (int)place_of(0);
}

ANYCL_INLINE bool is_whole_and_aligned(global const element *tile, uint length) {
    return length == TILE && (LANES == 1 || anycl_is_aligned(tile, sizeof(RAW)));
}

/* Every load is issued before any is used. Places past `length` get `padding`. */
ANYCL_INLINE void load_tile(pack held[VECTORS], global const element *tile, uint length, element padding) {
    global const element *own = tile + place_of(0);
    if (is_whole_and_aligned(tile, length)) {
#pragma unroll
        for (uint v = 0; v < VECTORS; v++) held[v].raw = *(global const RAW *)(own + offset_of(v));
        return;
    }
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            held[v].lanes[lane] = is_within(v, lane, length) ? own[offset_of(v) + lane] : padding;
    }
}

ANYCL_INLINE void store_tile(const pack held[VECTORS], global element *tile, uint length) {
    global element *own = tile + place_of(0);
    if (is_whole_and_aligned(tile, length)) {
#pragma unroll
        for (uint v = 0; v < VECTORS; v++) *(global RAW *)(own + offset_of(v)) = held[v].raw;
        return;
    }
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            if (is_within(v, lane, length)) own[offset_of(v) + lane] = held[v].lanes[lane];
    }
}

/* The one-byte flags beside this work-item's vectors, a word for each vector; 0 past `length`. */
ANYCL_INLINE void load_flags(uint held[VECTORS], global const uchar *flags, uint length) {
    global const uchar *own = flags + place_of(0);
    if (length == TILE && anycl_is_aligned(flags, LANES)) {
#pragma unroll
        for (uint v = 0; v < VECTORS; v++) {
            global const uchar *place = own + offset_of(v);
            held[v] = LANES == 4 ? *(global const uint *)place : LANES == 2 ? *(global const ushort *)place : *place;
        }
        return;
    }
#pragma unroll
    for (uint v = 0; v < VECTORS; v++) {
        held[v] = 0;
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            if (is_within(v, lane, length)) held[v] |= (uint)own[offset_of(v) + lane] << 8 * lane;
    }
}

ANYCL_INLINE bool is_flagged(uint flags, uint lane) { return (flags & 0xFFu << 8 * lane) != 0; }

/* Defines `type name_scan(local type *slots, local type *scratch)`, from the collectives of the same operator. Each
 * work-item has put the total of its vector v in slots[v * ANYCL_GROUP + item]. After the call and one more barrier,
 * that slot holds all that comes before the vector in the tile. The call returns the tile's total. Only totals pass
 * through local memory, and the elements stay in registers. An odd VECTORS avoids bank conflicts. */
#define DEFINE_TILE_SCAN(name, type, combine, collectives)                                                             \
    ANYCL_INLINE type name##_scan(local type *slots, local type *scratch) {                                            \
        barrier(CLK_LOCAL_MEM_FENCE); /* the slots are written in stripes before they are read in runs */              \
        local type *run = slots + anycl_item() * VECTORS;                                                              \
        type run_total = run[0], tile_total;                                                                           \
        _Pragma("unroll") for (uint v = 1; v < VECTORS; v++) run_total = combine(run_total, run[v]);                   \
        type before = collectives##_scan(run_total, scratch, &tile_total);                                             \
        _Pragma("unroll") for (uint v = 0; v < VECTORS; v++) {                                                         \
            type own = run[v];                                                                                         \
            run[v] = before;                                                                                           \
            before = combine(before, own);                                                                             \
        }                                                                                                              \
        return tile_total;                                                                                             \
    }
