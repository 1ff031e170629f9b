/* What every built-in kernel starts with, and what a user's kernel gets from #include "anycl/prelude.cl".
 *
 * The runtime defines the traits before this file: ANYCL_SHAPE_GPU, ANYCL_SHAPE_CPU, ANYCL_FP64, ANYCL_IMAGES,
 * ANYCL_LOOKBACK, ANYCL_WARPS, ANYCL_SUB_GROUPS and ANYCL_BUILTINS as 0 or 1, and the sizes ANYCL_MAX_GROUP,
 * ANYCL_DEVICE_SUB_GROUP and ANYCL_LOCAL_MEM. ANYCL_GROUP, if defined, promises the size of every work-group, which
 * makes the collectives below faster and adds the sub-groups of sub_group.cl. */
#ifndef ANYCL_PRELUDE
#define ANYCL_PRELUDE

#if ANYCL_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define ANYCL_INLINE static inline __attribute__((always_inline))
#define ANYCL_JOIN_TOKENS(a, b) a##b
#define ANYCL_JOIN(a, b) ANYCL_JOIN_TOKENS(a, b)

#ifdef ANYCL_GROUP
ANYCL_INLINE uint anycl_group_size(void) { return ANYCL_GROUP; }
ANYCL_INLINE uint anycl_item(void) { return (uint)get_local_id(0); }
#else
ANYCL_INLINE uint anycl_group_size(void) { return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)); }
ANYCL_INLINE uint anycl_item(void) {
    return (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0));
}
#endif

/* Whether an address is known to be aligned. Vulkan's pointers have no value as a number, so there none is. */
#ifdef ANYCL_HIDDEN_ADDRESSES
ANYCL_INLINE bool anycl_is_aligned(global const void *address, uint bytes) { return false; }
#else
ANYCL_INLINE bool anycl_is_aligned(global const void *address, uint bytes) { return (size_t)address % bytes == 0; }
#endif

/* A store that bypasses the cache, for output that is not read again soon. It spares a CPU from fetching the line
 * that it is about to overwrite. The address must be aligned to the value's size, and the work-item must call
 * anycl_end_streaming before it ends, because such stores are not ordered with others. */
#if ANYCL_BUILTINS
#define ANYCL_STREAM(value, address) __builtin_nontemporal_store(value, address)
ANYCL_INLINE void anycl_end_streaming(void) { __sync_synchronize(); }
ANYCL_INLINE void anycl_prefetch(global const void *address) {
    __builtin_prefetch((const void *)(size_t)address, 0, 3);
}
#else
#define ANYCL_STREAM(value, address) (*(address) = (value))
ANYCL_INLINE void anycl_end_streaming(void) {}
ANYCL_INLINE void anycl_prefetch(global const void *address) {}
#endif

/* Whether any bit of any lane is set. CPU drivers compile any() to a branch for each lane. */
ANYCL_INLINE bool anycl_any16(int16 lanes) {
    int8 eight = lanes.lo | lanes.hi;
    int4 four = eight.lo | eight.hi;
    int2 two = four.lo | four.hi;
    return (two.lo | two.hi) != 0;
}

/* NVIDIA's warps, through PTX. All 32 lanes must make each call. The sub-groups below do the same on any device. */
#if ANYCL_WARPS
#define ANYCL_WARP 32
ANYCL_INLINE uint anycl_lane(void) { return anycl_item() % ANYCL_WARP; }
ANYCL_INLINE uint anycl_warp(void) { return anycl_item() / ANYCL_WARP; }

/* The word of the given lane, which is taken modulo 32. */
ANYCL_INLINE uint anycl_warp_shuffle(uint word, uint lane) {
    uint result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(result) : "r"(word), "r"(lane));
    return result;
}

/* A bit for each lane that passed true. */
ANYCL_INLINE uint anycl_warp_ballot(bool vote) {
    uint lanes;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(lanes)
                     : "r"((uint)vote));
    return lanes;
}

/* A bit for each lane whose low byte equals this one's. Eight votes are faster than the match instruction.
 *
 * The logic unit is the bottleneck, so a vote is inverted by the multiplier, as -1 * vote - 1, and votes are combined
 * three at a time. The -1 is made at run time, or the compiler would turn that back into logic. */
ANYCL_INLINE uint anycl_warp_peers(uint byte) {
    uint agreeing[8], minus_one = (uint)((int)-get_num_groups(0) >> 31);
#pragma unroll
    for (uint bit = 0; bit < 8; bit++)
        __asm__ volatile("{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
                         "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p mad.lo.s32 %0, %0, %3, %3; }"
                         : "=r"(agreeing[bit])
                         : "r"(byte), "r"(1u << bit), "r"(minus_one));
    uint peers = agreeing[0] & agreeing[1];
#pragma unroll
    for (uint bit = 2; bit < 8; bit += 2)
        __asm__("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(agreeing[bit]), "r"(agreeing[bit + 1]));
    return peers;
}

/* Orders the warp's accesses to memory. */
ANYCL_INLINE void anycl_warp_barrier(void) { __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }
#endif

#ifdef ANYCL_GROUP
#include "anycl/sub_group.cl"
#define ANYCL_DEFINE_SUB_GROUP_COLLECTIVES(name, type, combine)                                                        \
    ANYCL_DEFINE_SUB_GROUP_SCAN(name, type, combine)                                                                   \
    ANYCL_INLINE type name##_sub_group_reduce(type value, local type *scratch) {                                       \
        return name##_sub_group_shuffle(name##_sub_group_scan(value, scratch), ANYCL_SUB_GROUP - 1, scratch);          \
    }

#if defined(ANYCL_LIMITS_REGISTERS)
#define ANYCL_KERNEL                                                                                                   \
    kernel /* NVIDIA's compiler ignores a limit on registers in a kernel that states its group size                    \
            */
#elif defined(ANYCL_SUB_GROUP_ATTRIBUTE)
#define ANYCL_KERNEL kernel __attribute__((reqd_work_group_size(ANYCL_GROUP, 1, 1))) ANYCL_SUB_GROUP_ATTRIBUTE
#else
#define ANYCL_KERNEL kernel __attribute__((reqd_work_group_size(ANYCL_GROUP, 1, 1)))
#endif
#else
#define ANYCL_DEFINE_SUB_GROUP_COLLECTIVES(name, type, combine)
#endif

/* The names that release 0.1.0 gave these two on NVIDIA's cards. */
#if ANYCL_WARPS && defined(ANYCL_GROUP) && ANYCL_GROUP % 32 == 0
#define ANYCL_DEFINE_WARP_NAMES(name, type)                                                                            \
    ANYCL_INLINE type name##_shuffle(type value, uint lane) { return name##_sub_group_shuffle(value, lane, 0); }       \
    ANYCL_INLINE type name##_warp_scan(type value) { return name##_sub_group_scan(value, 0); }
#else
#define ANYCL_DEFINE_WARP_NAMES(name, type)
#endif

/* ANYCL_DEFINE_COLLECTIVES(name, type, combine, identity) defines, for an associative `combine` that need not be
 * commutative, and a `type` of 4 bytes or a multiple:
 *
 *     type name_reduce(type value, local type *scratch)             all the group's values, combined in order
 *     type name_scan(type value, local type *scratch, type *total)  the values of the work-items before this one
 *
 * Every work-item of the group must make the call. `scratch` holds an element for each work-item (with ANYCL_GROUP,
 * ANYCL_SCRATCH elements are enough), and is free again on return. With ANYCL_GROUP there are also these, under the
 * rules of sub_group.cl:
 *
 *     type name_sub_group_reduce(type value, local type *scratch)              all the sub-group's values
 *     type name_sub_group_scan(type value, local type *scratch)                those up to and including this lane's
 *     type name_sub_group_shuffle(type value, uint lane, local type *scratch)  that of the given lane
 *
 * A group's scan is made of its sub-groups' scans where those are native. Where their width rests on an attribute, that
 * holds only in the built-in programs, because a user's kernel may call it without being an ANYCL_KERNEL. */
#if defined(ANYCL_GROUP) && ANYCL_SUB_GROUP_NATIVE &&                                                                  \
    (!defined(ANYCL_SUB_GROUP_ATTRIBUTE) || defined(ANYCL_BUILT_IN_PROGRAM))
#define ANYCL_SCRATCH (ANYCL_GROUP / ANYCL_SUB_GROUP)
#define ANYCL_DEFINE_GROUP_SCAN(name, type, combine, identity)                                                         \
    ANYCL_INLINE type name##_scan(type value, local type *scratch, type *total) {                                      \
        type inclusive = name##_sub_group_scan(value, scratch);                                                        \
        type before = name##_sub_group_shuffle(inclusive, anycl_sub_group_lane() - 1, scratch);                        \
        if (anycl_sub_group_lane() == ANYCL_SUB_GROUP - 1) scratch[anycl_sub_group_id()] = inclusive;                  \
        if (anycl_sub_group_lane() == 0) before = identity;                                                            \
        barrier(CLK_LOCAL_MEM_FENCE); /* each sub-group's total is written before any is read */                       \
        type running = scratch[0];                                                                                     \
        _Pragma("unroll") for (uint i = 1; i < ANYCL_SCRATCH; i++) {                                                   \
            if (i == anycl_sub_group_id()) before = combine(running, before);                                          \
            running = combine(running, scratch[i]);                                                                    \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */                          \
        *total = running;                                                                                              \
        return before;                                                                                                 \
    }
#else
#ifdef ANYCL_GROUP
#define ANYCL_SCRATCH ANYCL_GROUP
#else
#define ANYCL_SCRATCH ANYCL_MAX_GROUP
#endif
/* One work-item scans each run of 16, then every work-item combines the runs before its own. No barrier is in a loop,
 * which CPU drivers compile slowly and sometimes wrongly. */
#define ANYCL_DEFINE_GROUP_SCAN(name, type, combine, identity)                                                         \
    ANYCL_INLINE type name##_scan(type value, local type *scratch, type *total) {                                      \
        const uint item = anycl_item(), size = anycl_group_size(), run = 16;                                           \
        scratch[item] = value;                                                                                         \
        barrier(CLK_LOCAL_MEM_FENCE); /* the values are written before the runs are scanned */                         \
        if (item * run < size) {                                                                                       \
            type running = scratch[item * run];                                                                        \
            for (uint i = item * run + 1; i < min(item * run + run, size); i++)                                        \
                scratch[i] = running = combine(running, scratch[i]);                                                   \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE); /* the runs are scanned before they are read */                                  \
        type before = identity, running = scratch[min(run, size) - 1];                                                 \
        if (item % run) before = scratch[item - 1];                                                                    \
        for (uint start = run; start < size; start += run) {                                                           \
            if (start == item / run * run) before = combine(running, before);                                          \
            running = combine(running, scratch[min(start + run, size) - 1]);                                           \
        }                                                                                                              \
        barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */                          \
        *total = running;                                                                                              \
        return before;                                                                                                 \
    }
#endif

#define ANYCL_DEFINE_COLLECTIVES(name, type, combine, identity)                                                        \
    ANYCL_DEFINE_SUB_GROUP_COLLECTIVES(name, type, combine)                                                            \
    ANYCL_DEFINE_WARP_NAMES(name, type)                                                                                \
    ANYCL_DEFINE_GROUP_SCAN(name, type, combine, identity)                                                             \
    ANYCL_INLINE type name##_reduce(type value, local type *scratch) {                                                 \
        type total;                                                                                                    \
        name##_scan(value, scratch, &total);                                                                           \
        return total;                                                                                                  \
    }

/* Ready-made collectives: anycl_sum_uint_scan, anycl_max_float_reduce and so on. */
#define ANYCL_ADD(a, b) ((a) + (b))
#define ANYCL_DEFINE_STANDARD_COLLECTIVES(type, least, greatest, lesser, greater)                                      \
    ANYCL_DEFINE_COLLECTIVES(anycl_sum_##type, type, ANYCL_ADD, (type)0)                                               \
    ANYCL_DEFINE_COLLECTIVES(anycl_min_##type, type, lesser, greatest)                                                 \
    ANYCL_DEFINE_COLLECTIVES(anycl_max_##type, type, greater, least)

ANYCL_DEFINE_STANDARD_COLLECTIVES(int, INT_MIN, INT_MAX, min, max)
ANYCL_DEFINE_STANDARD_COLLECTIVES(uint, 0u, UINT_MAX, min, max)
ANYCL_DEFINE_STANDARD_COLLECTIVES(long, LONG_MIN, LONG_MAX, min, max)
ANYCL_DEFINE_STANDARD_COLLECTIVES(ulong, 0ul, ULONG_MAX, min, max)
ANYCL_DEFINE_STANDARD_COLLECTIVES(float, -INFINITY, INFINITY, fmin, fmax)
#if ANYCL_FP64
ANYCL_DEFINE_STANDARD_COLLECTIVES(double, -(double)INFINITY, (double)INFINITY, fmin, fmax)
#endif

#endif
