/* One pass of the radix sort. A group ranks a tile of keys by their digits, stages them in that order in local memory,
 * and writes them out from there, so that keys with the same digit are written together. The values follow them. */

/* The ranking, the keys and the values take turns in the same memory. */
typedef union {
    ranking ranker;
    KEY keys[TILE];
    VALUE values[HAS_VALUES ? TILE : 1];
} workspace;

/* A group that waits for earlier tiles has no loads in flight, which leaves memory idle. So each brings into the cache
 * the keys of a group that will start a little later. There are `left` keys from `tile` on. */
ANYCL_INLINE void fetch_ahead(global const KEY *tile, long left) {
#if ANYCL_WARPS
    enum { LINE = 128, TILE_BYTES = TILE * sizeof(KEY), DISTANCE = ANYCL_UNITS * (12 << 10) / sizeof(KEY) };
    if (left < DISTANCE + TILE) return;
    global const char *own = (global const char *)(tile + DISTANCE) + anycl_item() * LINE;
#pragma unroll
    for (uint at = 0; at < TILE_BYTES; at += ANYCL_GROUP * LINE)
        if (at + anycl_item() * LINE < TILE_BYTES) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(own + at));
#endif
}

ANYCL_INLINE bool is_within(uint i, uint length) {
    return length == TILE || (int)(i * LANES) < (int)(length - index_of(0));
}

/* Loads the keys and counts their digits. Places past the end get the greatest digit. They also come last, so they
 * never displace a key. */
ANYCL_INLINE void load_keys(local ranking *ranker, global const KEY *keys, uint length, uint pass, KEY held[ITEMS],
                            halves *digits) {
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) held[i] = is_within(i, length) ? (keys + index_of(0))[i * LANES] : 0;
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint digit = is_within(i, length) ? digit_of(held[i], pass) : DIGITS - 1;
        atomic_inc(counter_of(ranker, digit));
        set_half(digits, i, digit);
    }
}

ANYCL_INLINE void load_values(move step, ulong first, uint length, VALUE held[ITEMS]) {
    if (step.flags & NUMBERS) {
#pragma unroll
        for (uint i = 0; i < ITEMS; i++) held[i] = (VALUE)((POSITION)first + index_of(i));
        return;
    }
    global const VALUE *own = step.from.values + first + index_of(0);
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) held[i] = is_within(i, length) ? own[i * LANES] : 0;
}

/* Turns each key's digit into its rank, and writes the key to that slot. */
ANYCL_INLINE void stage_keys(local workspace *shared, const KEY held[ITEMS], halves *ranks) {
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) set_half(ranks, i, take_rank(&shared->ranker, half_at(ranks, i)));
    barrier(CLK_LOCAL_MEM_FENCE); /* every rank is taken before keys replace the counters */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->keys[half_at(ranks, i)] = held[i];
}

/* Neighbouring slots mostly share a digit, so these writes coalesce. A slot's place is its digit's offset further on.
 */
ANYCL_INLINE void write_keys(local workspace *shared, local const POSITION *offsets, uint length, uint pass, move step,
                             halves *digits) {
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint slot = i * ANYCL_GROUP + anycl_item();
        KEY key = shared->keys[slot];
        uint digit = digit_of(key, pass);
        POSITION place = offsets[digit] + slot;
        if (length == TILE || slot < length) step.to.keys[place] = key;
        if (HAS_VALUES) set_half(digits, i, digit);
    }
}

ANYCL_INLINE void stage_values(local workspace *shared, const VALUE held[ITEMS], const halves *ranks) {
    barrier(CLK_LOCAL_MEM_FENCE); /* the keys are read before values take their place */
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) shared->values[half_at(ranks, i)] = held[i];
    barrier(CLK_LOCAL_MEM_FENCE); /* the values are staged before they are read */
}

ANYCL_INLINE void write_values(local workspace *shared, local const POSITION *offsets, uint length, move step,
                               const halves *digits) {
#pragma unroll
    for (uint i = 0; i < ITEMS; i++) {
        uint slot = i * ANYCL_GROUP + anycl_item();
        POSITION place = offsets[half_at(digits, i)] + slot;
        VALUE value = shared->values[slot];
        if (length == TILE || slot < length) step.to.values[place] = value;
    }
}

/* All that keys which are already in order need. */
ANYCL_INLINE void copy_tile(side from, side to, ulong first, ulong count, uint flags) {
    enum { BATCH = 4 };
#pragma unroll 1
    for (uint slot = anycl_item(); slot < TILE && first + slot < count; slot += BATCH * ANYCL_GROUP) {
        const uint left = (uint)min((ulong)TILE, count - first) - slot;
        KEY keys[BATCH];
        VALUE values[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; i++) {
            ulong index = first + slot + (i * ANYCL_GROUP < left ? i * ANYCL_GROUP : 0);
            keys[i] = from.keys[index];
            values[i] = value_at(from, index, flags);
        }
#pragma unroll
        for (uint i = 0; i < BATCH; i++)
            if (i * ANYCL_GROUP < left) put(to, first + slot + i * ANYCL_GROUP, keys[i], values[i], flags);
    }
}

/* The writes of a whole tile have code of their own, with no branches. */
ANYCL_INLINE void write_tile(local workspace *shared, local const POSITION *offsets, uint length, uint pass, move step,
                             const VALUE values[ITEMS], const halves *ranks) {
    halves digits = {{0}};
    const uint key_count = HAS_VALUES && step.flags & DROPS_KEYS ? 0 : length;
    if (key_count == TILE)
        write_keys(shared, offsets, TILE, pass, step, &digits);
    else
        write_keys(shared, offsets, key_count, pass, step, &digits);
    if (!HAS_VALUES) return;
    stage_values(shared, values, ranks);
    if (length == TILE)
        write_values(shared, offsets, TILE, step, &digits);
    else
        write_values(shared, offsets, length, step, &digits);
}

/* Moves this group's tile of the portion that starts at key `portion_first`. `starts` is the row for this pass. */
ANYCL_INLINE void move_tile(local workspace *shared, local fallback *help, local POSITION *offsets, chain tiles,
                            move step, ulong portion_first, ulong count, uint pass, global POSITION *starts) {
    const ulong first = portion_first + tiles.tile * TILE;
    const uint length = (uint)clamp((long)(count - first), 0l, (long)TILE);
    KEY keys[ITEMS];
    VALUE values[ITEMS];
    halves ranks = {{0}}; /* the keys' digits, until stage_keys */
    uint counts[OWN_DIGITS], first_ranks[OWN_DIGITS];
    POSITION bases[OWN_DIGITS];
    if (length == TILE)
        load_keys(&shared->ranker, step.from.keys + first, TILE, pass, keys, &ranks);
    else
        load_keys(&shared->ranker, step.from.keys + first, length, pass, keys, &ranks);
    add_up_counters(&shared->ranker, counts);
    for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++) {
        publish(tiles, digit, counts[i]);
        bases[i] = starts[digit];
    }
    start_counters(&shared->ranker, counts, first_ranks);
    for (uint i = 0; i < OWN_DIGITS && first_own_digit() + i < DIGITS; i++) bases[i] -= first_ranks[i];
    stage_keys(shared, keys, &ranks);
    if (HAS_VALUES) load_values(step, first, length, values);
    find_offsets(tiles, help, step.from.keys + portion_first, count - portion_first, pass, counts, bases, offsets);
    if (tiles.tile == anycl_group_count() - 1)
        for (uint i = 0, digit = first_own_digit(); i < OWN_DIGITS && digit < DIGITS; i++, digit++)
            starts[PASSES * DIGITS + digit] = offsets[digit] + first_ranks[i] + counts[i];
    write_tile(shared, offsets, length, pass, step, values, &ranks);
}

/* A long input is cut into portions, which take a launch each, with a group for each tile. All have the same number of
 * tiles, so the last may end in empty ones. `starts` says where each pass's digits start in the output. It has such a
 * table for each portion, which the last tile of the portion before writes. */
ANYCL_KERNEL void sort_pass(SIDE_PARAMETERS(input), SIDE_PARAMETERS(output), SIDE_PARAMETERS(spare), ulong count,
                            uint flags, global uint *words, ulong words_first, global uint *states, ulong states_first,
                            global POSITION *starts, ulong starts_first, uint pass, uint portion, uint portions) {
    local workspace shared;
    local fallback help;
    local POSITION offsets[DIGITS];
    local uint ticket;
    global survey *found = (global survey *)(words + words_first);
    const ulong portion_first = (ulong)portion * anycl_group_count() * TILE;
    const ulong nearby = portion_first + anycl_group_id() * TILE; /* a tile for work that needs no ticket */
    const route way = find_route(found, flags);
    const bool unsorted = found->unsorted;
    if (!unsorted && pass == 0 && !(flags & STARTS_OVER)) copy_tile(SIDE(input), SIDE(output), nearby, count, flags);
    if (!unsorted || !(way.passes >> pass & 1)) return;
    const uint number = popcount(way.passes & ((1u << pass) - 1));
    const move step = find_move(way, number, SIDE(input), SIDE(output), SIDE(spare), flags);
    if (anycl_item() == 0) ticket = take_ticket(&found->tickets), help.late_end = 0;
    /* With values, the scattered writes need all of the cache. */
    if (!HAS_VALUES) fetch_ahead(step.from.keys + nearby, count - nearby);
    clear_counters(&shared.ranker);
    barrier(CLK_LOCAL_MEM_FENCE); /* the ticket is written and the counters are cleared before they are used */
    const chain tiles = {states + states_first, (number * portions + portion) % 2 ? 0 : TURN_BIT, ticket};
    move_tile(&shared, &help, offsets, tiles, step, portion_first, count, pass,
              starts + starts_first + (portion * PASSES + pass) * DIGITS);
}
