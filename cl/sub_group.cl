/* Sub-groups, which are part of the prelude: runs of ANYCL_SUB_GROUP neighbouring work-items, called lanes, that
 * exchange values. The same calls work on every device. They need ANYCL_GROUP, and a kernel declared as ANYCL_KERNEL.
 *
 *     ANYCL_SUB_GROUP         The lanes in a sub-group. That is the device's 8, 16, 32 or 64 if ANYCL_GROUP is a
 *                             multiple of it, and otherwise the largest power of two of which it is one.
 *     ANYCL_SUB_GROUP_NATIVE  1 if the hardware exchanges the values. Then a sub-group may make a call without the
 *                             others. If it is 0, each call holds barriers, and the whole work-group must make it.
 *
 * In both cases all the lanes of a sub-group make each call. `scratch` holds ANYCL_SCRATCH elements for the whole
 * work-group, and is free again on return. */

#if ANYCL_GROUP % ANYCL_DEVICE_SUB_GROUP == 0
#define ANYCL_SUB_GROUP ANYCL_DEVICE_SUB_GROUP
#else
#define ANYCL_SUB_GROUP ((ANYCL_GROUP) & -(ANYCL_GROUP))
#endif

/* A bit for each lane of a sub-group, with lane 0 in the lowest. */
#if ANYCL_SUB_GROUP > 32
typedef ulong anycl_lane_mask;
#else
typedef uint anycl_lane_mask;
#endif

ANYCL_INLINE uint anycl_sub_group_lane(void) { return anycl_item() % ANYCL_SUB_GROUP; }
ANYCL_INLINE uint anycl_sub_group_id(void) { return anycl_item() / ANYCL_SUB_GROUP; }

/* The word of the given lane, which is taken modulo ANYCL_SUB_GROUP. */
ANYCL_INLINE uint anycl_sub_group_shuffle(uint word, uint lane, local uint *scratch);

/* The lanes that passed true. */
ANYCL_INLINE anycl_lane_mask anycl_sub_group_ballot(bool vote, local uint *scratch);

/* The lanes whose low byte equals this one's. */
ANYCL_INLINE anycl_lane_mask anycl_sub_group_peers(uint byte, local uint *scratch);

/* Orders the sub-group's accesses to local memory. */
ANYCL_INLINE void anycl_sub_group_barrier(void);

/* The compiler's own macros have the last word, because a device may be posing as another. */
#if ANYCL_SUB_GROUPS && ANYCL_SUB_GROUP == ANYCL_DEVICE_SUB_GROUP &&                                                   \
    (ANYCL_WARPS || defined(__AMDGCN__) || (defined(cl_intel_subgroups) && defined(cl_intel_required_subgroup_size)))
#include "anycl/sub_group/instructions.cl"
#else
#include "anycl/sub_group/local.cl"
#endif
