/* Reading a tile of the input in the GPU shape, into vectors that are striped as cl/elements/gpu.cl describes. */

#if LANES == 1
#define VECTOR_OF(type) type
#else
#define VECTOR_OF(type) ANYCL_JOIN(type, LANES)
#endif

/* Whether each array can be read in vectors throughout the tile at `input`. */
ANYCL_INLINE bool reads_in_vectors(source input, uint length) {
#define AND_ALIGNED(type, name) &&anycl_is_aligned(input.name, LANES * sizeof(type))
    return length == TILE && (LANES == 1 || (true EACH_ARRAY(AND_ALIGNED)));
}

#if COMPUTED
/* An expression's branches would keep the compiler from issuing later loads early, so the rows of ROW_VECTORS vectors
 * are loaded before any is evaluated. That is as many as fit the registers that the tile itself takes. */
enum { HELD_BYTES = sizeof(element) < 4 ? 4 : sizeof(element) };
enum { ROW_VECTORS = ROW_BYTES <= HELD_BYTES ? VECTORS : (VECTORS * HELD_BYTES - 1) / INPUT_BYTES + 1 };

/* One vector of each array. Both ways of loading fill these, since a compiler that saw only single lanes being used
 * would turn the loads of vectors into loads of scalars. */
#define DECLARE_VECTOR(type, name)                                                                                     \
    union {                                                                                                            \
        VECTOR_OF(type) whole;                                                                                         \
        type lanes[LANES];                                                                                             \
    } name;
typedef struct {
    EACH_ARRAY(DECLARE_VECTOR)
    ulong first;
} row_vector;

/* These and load_rows store field by field, because Mesa 22 loses a struct that is copied into a private array. */
ANYCL_INLINE void load_whole_vector(row_vector *loaded, source at) {
#define LOAD_WHOLE(type, name) loaded->name.whole = *(global const VECTOR_OF(type) *)at.name;
    loaded->first = at.first;
    EACH_ARRAY(LOAD_WHOLE)
}

ANYCL_INLINE void load_lanes(row_vector *loaded, source at, int lanes) {
#define LOAD_LANE(type, name) loaded->name.lanes[lane] = lane < lanes ? at.name[lane] : 0;
    loaded->first = at.first;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        EACH_ARRAY(LOAD_LANE)
    }
}

/* The rows of this work-item's vectors from `first_vector` on. Those past `length` hold zeros. */
ANYCL_INLINE void load_rows(row rows[ROW_VECTORS * LANES], source input, uint first_vector, uint length) {
    enum { STRIDE = ANYCL_GROUP * LANES }; /* constant distances from the first vector take no registers */
    const source own = input_from(input, place_of(0));
    const int left = length == TILE ? TILE : (int)length - (int)place_of(0);
    row_vector loaded[ROW_VECTORS];
    /* A vector past the last repeats the last, and is never used. */
#define PLACE(v) ((first_vector + (v) < VECTORS ? first_vector + (v) : VECTORS - 1) * STRIDE)
    if (reads_in_vectors(input, length)) {
#pragma unroll
        for (uint v = 0; v < ROW_VECTORS; v++) load_whole_vector(&loaded[v], input_from(own, PLACE(v)));
    } else {
#pragma unroll
        for (uint v = 0; v < ROW_VECTORS; v++) load_lanes(&loaded[v], input_from(own, PLACE(v)), left - (int)PLACE(v));
    }
#define FROM_LANE(type, name) rows[i].name = loaded[i / LANES].name.lanes[i % LANES];
#pragma unroll
    for (uint i = 0; i < ROW_VECTORS * LANES; i++) {
        EACH_ARRAY(FROM_LANE)
        rows[i].index = loaded[i / LANES].first + i % LANES;
    }
}

ANYCL_INLINE void read_whole_tile(pack held[VECTORS], source input) {
#pragma unroll
    for (uint first_vector = 0; first_vector < VECTORS; first_vector += ROW_VECTORS) {
        row rows[ROW_VECTORS * LANES];
        load_rows(rows, input, first_vector, TILE);
#pragma unroll
        for (uint i = 0; i < ROW_VECTORS * LANES; i++)
            if (first_vector + i / LANES < VECTORS)
                held[first_vector + i / LANES].lanes[i % LANES] = evaluate(input, rows[i]);
    }
}

/* Only the last tile is short, so this loop is kept small rather than fast. Registers cannot be indexed by a variable,
 * so each vector enters `held` at the end, and moves down a place in each later turn. */
ANYCL_INLINE void read_short_tile(pack held[VECTORS], source input, uint length, element padding) {
#pragma unroll
    for (uint i = 0; i < VECTORS * LANES; i++) held[i / LANES].lanes[i % LANES] = padding;
#pragma unroll 1
    for (uint v = 0; v < VECTORS; v++) {
#pragma unroll
        for (uint i = 0; i + LANES < VECTORS * LANES; i++)
            held[i / LANES].lanes[i % LANES] = held[i / LANES + 1].lanes[i % LANES];
#pragma unroll
        for (uint lane = 0; lane < LANES; lane++)
            held[VECTORS - 1].lanes[lane] = place_of(v) + lane < length ? input_at(input, place_of(v) + lane) : padding;
    }
}

/* Places past `length` get `padding`, and the expression is not evaluated for them. */
ANYCL_INLINE void read_tile(pack held[VECTORS], source input, uint length, element padding) {
    if (length == TILE)
        read_whole_tile(held, input);
    else
        read_short_tile(held, input, length, padding);
}
#else
ANYCL_INLINE void read_tile(pack held[VECTORS], source input, uint length, element padding) {
    load_tile(held, input.operand0, length, padding);
}
#endif
