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

/* These work on vectors too. NaN is the largest value, and of two equal values the first is kept. */
#if IS_FLOAT
#define IS_LESS(a, b) (((a) < (b)) | (((a) == (a)) & ((b) != (b))))
#else
#define IS_LESS(a, b) ((a) < (b))
#endif
#define OP_SUM(a, b) ((a) + (b))
#define OP_MIN(a, b) (IS_LESS(b, a) ? (b) : (a))
#define OP_MAX(a, b) (IS_LESS(a, b) ? (b) : (a))

/* The elements of tile `tile` that lie within `count`. */
ANYCL_INLINE uint tile_length(ulong tile, ulong count) { return (uint)min((ulong)TILE, count - tile * TILE); }
