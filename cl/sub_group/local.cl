/* Sub-groups through local memory, for any device. In each call every work-item posts its value in the scratch, and
 * then reads those of its sub-group. */
#define ANYCL_SUB_GROUP_NATIVE 0

ANYCL_INLINE void anycl_sub_group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }

ANYCL_INLINE uint anycl_sub_group_start(void) { return anycl_sub_group_id() * ANYCL_SUB_GROUP; }

ANYCL_INLINE uint anycl_sub_group_shuffle(uint word, uint lane, local uint *scratch) {
    scratch[anycl_item()] = word;
    barrier(CLK_LOCAL_MEM_FENCE); /* the words are written before they are read */
    word = scratch[anycl_sub_group_start() + lane % ANYCL_SUB_GROUP];
    barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */
    return word;
}

/* The lanes that passed `wanted` as their word. */
ANYCL_INLINE anycl_lane_mask anycl_sub_group_find(uint word, uint wanted, local uint *scratch) {
    scratch[anycl_item()] = word;
    barrier(CLK_LOCAL_MEM_FENCE); /* the words are written before they are read */
    anycl_lane_mask lanes = 0;
    for (uint lane = 0; lane < ANYCL_SUB_GROUP; lane++)
        lanes |= (anycl_lane_mask)(scratch[anycl_sub_group_start() + lane] == wanted) << lane;
    barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */
    return lanes;
}

ANYCL_INLINE anycl_lane_mask anycl_sub_group_ballot(bool vote, local uint *scratch) {
    return anycl_sub_group_find(vote, 1, scratch);
}

ANYCL_INLINE anycl_lane_mask anycl_sub_group_peers(uint byte, local uint *scratch) {
    return anycl_sub_group_find(byte & 0xFF, byte & 0xFF, scratch);
}

/* The part of ANYCL_DEFINE_COLLECTIVES that works on one sub-group. */
#define ANYCL_DEFINE_SUB_GROUP_SCAN(name, type, combine)                                                               \
    ANYCL_INLINE type name##_sub_group_shuffle(type value, uint lane, local type *scratch) {                           \
        scratch[anycl_item()] = value;                                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE); /* the values are written before they are read */                                \
        value = scratch[anycl_sub_group_start() + lane % ANYCL_SUB_GROUP];                                             \
        barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */                          \
        return value;                                                                                                  \
    }                                                                                                                  \
    ANYCL_INLINE type name##_sub_group_scan(type value, local type *scratch) {                                         \
        scratch[anycl_item()] = value;                                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE); /* the values are written before they are read */                                \
        value = scratch[anycl_sub_group_start()];                                                                      \
        for (uint i = anycl_sub_group_start() + 1; i <= anycl_item(); i++) value = combine(value, scratch[i]);         \
        barrier(CLK_LOCAL_MEM_FENCE); /* all are read before the caller reuses the scratch */                          \
        return value;                                                                                                  \
    }
