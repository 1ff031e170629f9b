/* The rates at which work-items share data: reads of local memory, and atomic additions. Each walks its places by
 * `step`, an odd number that the compiler does not know, so that no access can be lifted out of a loop or merged. */

#define TILE_WORDS 4096
#define TILE_READS 8
#define LOCAL_COUNTERS 256

#if ANYCL_SHAPE_GPU
typedef uint4 vector;
ANYCL_INLINE uint4 fold(uint4 lanes) { return lanes; }
#else
typedef uint16 vector;
ANYCL_INLINE uint4 fold(uint16 lanes) { return lanes.lo.lo + lanes.lo.hi + lanes.hi.lo + lanes.hi.hi; }
#endif

#define TILE_VECTORS (TILE_WORDS * 4 / (uint)sizeof(vector))
#define PLACES (TILE_VECTORS / 2)

/* Neighbouring work-items read neighbouring vectors, so there are no bank conflicts. */
ANYCL_KERNEL void bench_local_read(global const vector *input, ulong input_first, global uint *sums, ulong sums_first,
                                   uint rounds, uint unused, uint step) {
    local vector tile[TILE_VECTORS];
    for (uint i = anycl_item(); i < TILE_VECTORS; i += ANYCL_GROUP) tile[i] = input[i];
    barrier(CLK_LOCAL_MEM_FENCE); /* the tile is whole before it is read */
    vector sum = 0;
    for (uint round = 0, place = anycl_item(); round < rounds; round++, place += step) {
        local const vector *first = tile + place % PLACES;
#pragma unroll
        for (uint read = 0; read < TILE_READS; read++) sum += first[read * (PLACES / TILE_READS)];
    }
    uint4 four = fold(sum);
    sums[get_global_id(0)] = four.x + four.y + four.z + four.w;
}

/* `mask` is one less than the number of counters: with 0, all work-items contend for one. */
ANYCL_KERNEL void bench_global_atomics(global const uint *addends, ulong addends_first, global uint *counters,
                                       ulong counters_first, uint rounds, uint mask, uint step) {
    const uint addend = addends[get_global_id(0)];
    uint place = addends[anycl_group_id() * ANYCL_GROUP] * ANYCL_GROUP + anycl_item();
    for (uint round = 0; round < rounds; round++, place += step * ANYCL_GROUP)
        atomic_add(counters + (place & mask), addend);
}

ANYCL_KERNEL void bench_local_atomics(global const uint *addends, ulong addends_first, global uint *counters,
                                      ulong counters_first, uint rounds, uint mask, uint step) {
    local uint tile[LOCAL_COUNTERS];
    for (uint i = anycl_item(); i < LOCAL_COUNTERS; i += ANYCL_GROUP) tile[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE); /* the counters are cleared before they are added to */
    const uint addend = addends[get_global_id(0)];
    for (uint round = 0, place = anycl_item(); round < rounds; round++, place += step)
        atomic_add(tile + (place & mask), addend);
    barrier(CLK_LOCAL_MEM_FENCE); /* all additions are done before the counters are read */
    for (uint i = anycl_item(); i < LOCAL_COUNTERS; i += ANYCL_GROUP) atomic_add(counters + i, tile[i]);
}
