/* What the primitives share: how elements are ordered, and how an input is cut into tiles. A tile is the part of the
 * input that one work-group handles at a time. gpu.cl and cpu.cl load and store them.
 *
 * src/primitives/elements.c defines:
 *     element           the type of the input's elements
 *     ELEMENT           the name of that type, if it is a scalar, with its LEAST and GREATEST values
 *     IS_FLOAT          whether it is float or double
 *     LANES, RAW        how many elements make one vector of up to 16 bytes, and a type of that size
 *     VECTORS           how many vectors of a tile each work-item handles */

enum { TILE = ANYCL_GROUP * VECTORS * LANES };

/* An integer that orders as the float does, with both zeros equal and all NaNs equal and greatest. A device that
 * flushes denormals would take them for zero in a comparison, so there floats are compared by this. Such a device has
 * only the GPU shape, which compares no vectors. */
ANYCL_INLINE int float_order(float value) {
    const int magnitude = as_int(value) & INT_MAX;
    return magnitude > as_int(INFINITY) ? INT_MAX : as_int(value) < 0 ? -magnitude : magnitude;
}
#define IS_FLUSHED(type) (ANYCL_FLUSHES_DENORMALS && sizeof(type) == sizeof(float) && (type)0.5f != 0)

/* These work on vectors too. NaN is the largest value, and of two equal values the first is kept. */
#if IS_FLOAT && ANYCL_FLUSHES_DENORMALS
#define IS_LESS(a, b) (IS_FLUSHED(element) ? float_order(a) < float_order(b) : (a) < (b) || ((a) == (a) && (b) != (b)))
#elif IS_FLOAT
#define IS_LESS(a, b) (((a) < (b)) | (((a) == (a)) & ((b) != (b))))
#else
#define IS_LESS(a, b) ((a) < (b))
#endif
#define OP_SUM(a, b) ((a) + (b))
#define OP_MIN(a, b) (IS_LESS(b, a) ? (b) : (a))
#define OP_MAX(a, b) (IS_LESS(a, b) ? (b) : (a))

/* The elements of tile `tile` that lie within `count`. */
ANYCL_INLINE uint tile_length(ulong tile, ulong count) { return (uint)min((ulong)TILE, count - tile * TILE); }
