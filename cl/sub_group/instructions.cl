/* Sub-groups through the device's own instructions. Each vendor supplies a shuffle, a ballot and a barrier. */

#if ANYCL_WARPS
/* NVIDIA's driver has no sub-group extension, so the prelude reaches its warps through PTX. */
#define ANYCL_SUB_GROUP_NATIVE 1
ANYCL_INLINE uint anycl_sub_group_shuffle(uint word, uint lane, local uint *scratch) {
    return anycl_warp_shuffle(word, lane);
}
ANYCL_INLINE anycl_lane_mask anycl_sub_group_ballot(bool vote, local uint *scratch) { return anycl_warp_ballot(vote); }
ANYCL_INLINE void anycl_sub_group_barrier(void) { anycl_warp_barrier(); }

#elif defined(__AMDGCN__)
/* AMD's driver has no extension for shuffles or ballots, but its compiler is Clang. */
#define ANYCL_SUB_GROUP_NATIVE 1
ANYCL_INLINE uint anycl_sub_group_shuffle(uint word, uint lane, local uint *scratch) {
    return (uint)__builtin_amdgcn_ds_bpermute((int)(lane % ANYCL_SUB_GROUP * sizeof word), (int)word);
}
ANYCL_INLINE anycl_lane_mask anycl_sub_group_ballot(bool vote, local uint *scratch) {
    enum { ANYCL_NOT_EQUAL = 33 }; /* LLVM's number for that comparison */
    return (anycl_lane_mask)__builtin_amdgcn_uicmp((uint)vote, 0, ANYCL_NOT_EQUAL);
}
ANYCL_INLINE void anycl_sub_group_barrier(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#else
/* Only Intel's extensions let a kernel fix the width, and offer sub-groups in OpenCL C 1.2. Khronos's shuffle and
 * ballot are used where the compiler has them too. pocl makes all of them out of work-group barriers. */
#define ANYCL_SUB_GROUP_ATTRIBUTE __attribute__((intel_reqd_sub_group_size(ANYCL_SUB_GROUP)))
#ifdef POCL_DEVICE_ADDRESS_BITS
#define ANYCL_SUB_GROUP_NATIVE 0
#else
#define ANYCL_SUB_GROUP_NATIVE 1
#endif
ANYCL_INLINE uint anycl_sub_group_shuffle(uint word, uint lane, local uint *scratch) {
#ifdef cl_khr_subgroup_shuffle
    return sub_group_shuffle(word, lane % ANYCL_SUB_GROUP);
#else
    return intel_sub_group_shuffle(word, lane % ANYCL_SUB_GROUP);
#endif
}
ANYCL_INLINE anycl_lane_mask anycl_sub_group_ballot(bool vote, local uint *scratch) {
#ifdef cl_khr_subgroup_ballot
    return (anycl_lane_mask)as_ulong(sub_group_ballot(vote).lo) &
           ~(anycl_lane_mask)0 >> (sizeof(anycl_lane_mask) * 8 - ANYCL_SUB_GROUP);
#else
    return sub_group_reduce_add((anycl_lane_mask)vote << anycl_sub_group_lane());
#endif
}
ANYCL_INLINE void anycl_sub_group_barrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }
#endif

ANYCL_INLINE anycl_lane_mask anycl_sub_group_peers(uint byte, local uint *scratch) {
#if ANYCL_WARPS
    return anycl_warp_peers(byte);
#else
    anycl_lane_mask peers = anycl_sub_group_ballot(true, scratch);
#pragma unroll
    for (uint bit = 0; bit < 8; bit++) {
        anycl_lane_mask set = anycl_sub_group_ballot(byte >> bit & 1, scratch);
        peers &= byte >> bit & 1 ? set : ~set;
    }
    return peers;
#endif
}

/* The part of ANYCL_DEFINE_COLLECTIVES that works on one sub-group. */
#define ANYCL_DEFINE_SUB_GROUP_SCAN(name, type, combine)                                                               \
    ANYCL_INLINE type name##_sub_group_shuffle(type value, uint lane, local type *scratch) {                           \
        union {                                                                                                        \
            type whole;                                                                                                \
            uint words[sizeof(type) / 4];                                                                              \
        } parts = {value};                                                                                             \
        _Pragma("unroll") for (uint i = 0; i < sizeof(type) / 4; i++) parts.words[i] =                                 \
            anycl_sub_group_shuffle(parts.words[i], lane, 0);                                                          \
        return parts.whole;                                                                                            \
    }                                                                                                                  \
    ANYCL_INLINE type name##_sub_group_scan(type value, local type *scratch) {                                         \
        _Pragma("unroll") for (uint distance = 1; distance < ANYCL_SUB_GROUP; distance *= 2) {                         \
            type earlier = name##_sub_group_shuffle(value, anycl_sub_group_lane() - distance, scratch);                \
            if (anycl_sub_group_lane() >= distance) value = combine(earlier, value);                                   \
        }                                                                                                              \
        return value;                                                                                                  \
    }
