/* How a built-in kernel learns about its launch. src/runtime/programs/module_launch.c is the host's side.
 *
 * With ANYCL_SLICED, the groups of one launch may be queued in several slices, each of which ends before the next
 * starts. OpenCL's own get_group_id, get_num_groups and get_global_size then describe only the slice, so built-ins use
 * the functions here. A slice's place travels as the offset of dimension 0, and the number of groups in the whole
 * launch as the offset of dimension 1. */
#if ANYCL_SLICED
ANYCL_INLINE size_t anycl_group_id(void) { return get_global_offset(0) / ANYCL_GROUP + get_group_id(0); }
ANYCL_INLINE size_t anycl_group_count(void) { return get_global_offset(1); }
#else
ANYCL_INLINE size_t anycl_group_id(void) { return get_group_id(0); }
ANYCL_INLINE size_t anycl_group_count(void) { return get_num_groups(0); }
#endif

ANYCL_INLINE size_t anycl_global_size(void) { return anycl_group_count() * ANYCL_GROUP; }

/* Whether the host passed an optional buffer, told by the parameter that follows it. Not every driver has null
 * pointers. */
ANYCL_INLINE bool anycl_is_given(ulong buffer_first) { return buffer_first != ULONG_MAX; }
