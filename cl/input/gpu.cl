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

/* The rows of this work-item's vectors from `first_vector` on. Those past `length` are not set. */
ANYCL_INLINE void load_rows(row rows[ROW_VECTORS * LANES], source input, uint first_vector, uint length) {
#define LOAD_VECTOR(type, name)                                                                                        \
    union {                                                                                                            \
        VECTOR_OF(type) whole;                                                                                         \
        type lanes[LANES];                                                                                             \
    } name = {*(global const VECTOR_OF(type) *)(input.name + place)};
#define FROM_LANE(type, name) name.lanes[lane],
    const uint vectors = VECTORS - first_vector < ROW_VECTORS ? VECTORS - first_vector : ROW_VECTORS;
    if (reads_in_vectors(input, length)) {
#pragma unroll
        for (uint v = 0; v < ROW_VECTORS; v++) {
            if (v >= vectors) continue;
            uint place = place_of(first_vector + v);
            EACH_ARRAY(LOAD_VECTOR)
#pragma unroll
            for (uint lane = 0; lane < LANES; lane++)
                rows[v * LANES + lane] = (row){EACH_ARRAY(FROM_LANE) input.first + place + lane};
        }
        return;
    }
#pragma unroll
    for (uint i = 0; i < ROW_VECTORS * LANES; i++) {
        uint place = place_of(first_vector + i / LANES) + i % LANES;
        if (i / LANES < vectors && place < length) rows[i] = row_at(input, place);
        rows[i].index = input.first + place;
    }
}

/* Places past `length` get `padding`, and the expression is not evaluated for them. */
ANYCL_INLINE void read_tile(pack held[VECTORS], source input, uint length, element padding) {
#pragma unroll
    for (uint first_vector = 0; first_vector < VECTORS; first_vector += ROW_VECTORS) {
        row rows[ROW_VECTORS * LANES];
        load_rows(rows, input, first_vector, length);
#pragma unroll
        for (uint i = 0; i < ROW_VECTORS * LANES; i++) {
            uint v = first_vector + i / LANES, lane = i % LANES;
            if (v < VECTORS) held[v].lanes[lane] = place_of(v) + lane < length ? evaluate(input, rows[i]) : padding;
        }
    }
}
#else
ANYCL_INLINE void read_tile(pack held[VECTORS], source input, uint length, element padding) {
    load_tile(held, input.operand0, length, padding);
}
#endif
