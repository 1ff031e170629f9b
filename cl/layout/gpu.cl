/* Layout in the GPU shape: each work-item has 4 nodes, and its group reads the others through local memory. */

void load_points(points *loaded, global const float2 *positions) {
    float8 pairs = *(global const float8 *)positions;
    loaded->x = pairs.even;
    loaded->y = pairs.odd;
}

/* A group stages a tile of positions in local memory, from where each is broadcast to all its work-items. */
void repel_range(points *force, const points *own, global const float2 *positions, uint first, uint end,
                 local float2 *tile) {
    uint item = get_local_id(0), group = get_local_size(0);
    for (uint start = first; start < end; start += group) {
        uint count = min(group, end - start);
        if (item < count) tile[item] = positions[start + item];
        barrier(CLK_LOCAL_MEM_FENCE); /* the tile is written before it is read */
#pragma unroll 8
        for (uint other = 0; other < count; other++) repel(force, own, tile[other]);
        barrier(CLK_LOCAL_MEM_FENCE); /* and read before the next is written */
    }
}
