/* The sort of short arrays in the GPU shape. A key's place is the number of keys that belong before it, and a GPU can
 * count those for every key in less time than a radix sort takes to launch its passes.
 *
 * `sort_runs` sorts each run of the array by comparing every two of its keys. If there are several runs, `sort_merge`
 * then finds each key's place by a binary search of every other run. In both, a group places BLOCK neighbouring keys,
 * and SLICES work-items share the counting for each.
 *
 * Defines: those of common.cl, and LONGEST_RUN. That and the length of a run are multiples of BLOCK. */
#include "anycl/sort/common.cl"
#include "anycl/sort/sides.cl"

enum { BLOCK = 32, SLICES = (ANYCL_GROUP + BLOCK - 1) / BLOCK, LANES = 4 };
typedef ANYCL_JOIN(KEY, 4) key_vector;

ANYCL_INLINE uint count_less(key_vector a, key_vector b) {
    return (a.s0 < b.s0) + (a.s1 < b.s1) + (a.s2 < b.s2) + (a.s3 < b.s3);
}

/* How many keys in one slice of a run belong before the key at `index`. Of two equal keys, the earlier comes first. */
ANYCL_INLINE uint count_in_slice(local const key_vector *vectors, uint length, uint index, uint slice) {
    local const KEY *run = (local const KEY *)vectors;
    const uint block = index / BLOCK * BLOCK;
    const KEY own = run[index];
    uint before = 0;
#pragma unroll 4
    for (uint i = slice; i < block / LANES; i += SLICES) before += LANES - count_less(own, vectors[i]);
    for (uint i = block + slice; i < block + BLOCK; i += SLICES) before += i < index ? run[i] <= own : run[i] < own;
#pragma unroll 4
    for (uint i = (block + BLOCK) / LANES + slice; i < length / LANES; i += SLICES)
        before += count_less(vectors[i], own);
    return before;
}

/* Moves the group's keys to `first` plus their places. */
ANYCL_INLINE void move_block(side from, side to, uint count, uint first, local const uint *places, uint flags) {
    for (uint i = anycl_item(), index = anycl_group_id() * BLOCK + i; i < BLOCK && index < count;
         i += ANYCL_GROUP, index += ANYCL_GROUP)
        put(to, first + places[i], from.keys[index], value_at(from, index, flags), flags);
}

ANYCL_KERNEL void sort_runs(SIDE_PARAMETERS(from), SIDE_PARAMETERS(to), uint count, uint run_length, uint flags) {
    local key_vector vectors[LONGEST_RUN / LANES];
    local uint places[BLOCK];
    const uint block = anycl_group_id() * BLOCK, first = block / run_length * run_length;
    const uint length = min(run_length, count - first), padded = (length + BLOCK - 1) / BLOCK * BLOCK;
    global const KEY *keys = SIDE(from).keys + first;
#pragma unroll 4
    for (uint i = anycl_item(); i < padded; i += ANYCL_GROUP) {
        KEY key = keys[min(i, length - 1)];
        ((local KEY *)vectors)[i] = i < length ? ordered(key) : ~(KEY)0;
    }
    for (uint i = anycl_item(); i < BLOCK; i += ANYCL_GROUP) places[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the run is staged and the places are cleared before the counting */
    for (uint i = anycl_item(); i < BLOCK * SLICES; i += ANYCL_GROUP)
        atomic_add(places + i % BLOCK, count_in_slice(vectors, padded, block - first + i % BLOCK, i / BLOCK));
    barrier(CLK_LOCAL_MEM_FENCE); /* every slice is counted before the places are read */
    move_block(SIDE(from), SIDE(to), count, first, places, flags);
}

/* How many keys of a sorted run belong before `own`, which is ordered. Equal ones do if the run is an earlier one. */
ANYCL_INLINE uint count_in_run(global const KEY *run, uint length, KEY own, bool earlier) {
    uint before = 0;
    while (length) {
        uint middle = length / 2;
        KEY other = ordered(run[before + middle]);
        bool precedes = earlier ? other <= own : other < own;
        before += precedes ? middle + 1 : 0;
        length = precedes ? length - middle - 1 : middle;
    }
    return before;
}

ANYCL_KERNEL void sort_merge(SIDE_PARAMETERS(from), SIDE_PARAMETERS(to), uint count, uint run_length, uint flags) {
    local uint places[BLOCK];
    const uint block = anycl_group_id() * BLOCK, own_first = block / run_length * run_length;
    global const KEY *keys = SIDE(from).keys;
    for (uint i = anycl_item(); i < BLOCK; i += ANYCL_GROUP) places[i] = block + i - own_first;
    barrier(CLK_LOCAL_MEM_FENCE); /* the places within the own run are written before others are added */
    for (uint i = anycl_item(); i < BLOCK * SLICES; i += ANYCL_GROUP) {
        KEY own = ordered(keys[min(block + i % BLOCK, count - 1)]);
        uint before = 0;
        for (uint first = i / BLOCK * run_length; first < count; first += SLICES * run_length)
            if (first != own_first)
                before += count_in_run(keys + first, min(run_length, count - first), own, first < own_first);
        atomic_add(places + i % BLOCK, before);
    }
    barrier(CLK_LOCAL_MEM_FENCE); /* every run is counted before the places are read */
    move_block(SIDE(from), SIDE(to), count, 0, places, flags);
}
