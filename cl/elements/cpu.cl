/* Tiles in the CPU shape. A group is one work-item, and a tile is a run of elements that fits its cache. Scalars are
 * moved 16 at a time. */

#ifdef ELEMENT
typedef ANYCL_JOIN(ELEMENT, 16) element16;

/* One unaligned load or store. Some drivers compile vload16 and vstore16 to sixteen scalar accesses. */
#if ANYCL_BUILTINS
typedef element16 __attribute__((aligned(1))) loose_element16;
ANYCL_INLINE element16 load16(global const element *place) { return *(global const loose_element16 *)place; }
ANYCL_INLINE void store16(element16 values, global element *place) { *(global loose_element16 *)place = values; }
#else
ANYCL_INLINE element16 load16(global const element *place) { return vload16(0, place); }
ANYCL_INLINE void store16(element16 values, global element *place) { vstore16(values, 0, place); }
#endif
#endif
