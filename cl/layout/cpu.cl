/* Layout in the CPU shape: each work-item has 16 nodes, and reads the others straight from the cache. */

void load_points(points *loaded, global const float2 *positions) {
    lanes low = vload16(0, (global const float *)positions), high = vload16(1, (global const float *)positions);
    loaded->x = (lanes)(low.even, high.even);
    loaded->y = (lanes)(low.odd, high.odd);
}

/* Division is the slowest step, so two nodes share one: 1/a = b/ab and 1/b = a/ab. `tile` is not used. */
void repel_range(points *force, const points *own, global const float2 *positions, uint first, uint end,
                 local float2 *tile) {
    points second = {(lanes)0.0f, (lanes)0.0f};
    uint other = first;
    for (; other + 1 < end; other += 2) {
        lanes ax = own->x - positions[other].x, ay = own->y - positions[other].y;
        lanes bx = own->x - positions[other + 1].x, by = own->y - positions[other + 1].y;
        lanes a = ax * ax + (ay * ay + LAYOUT_SOFTENING), b = bx * bx + (by * by + LAYOUT_SOFTENING);
        lanes both = 1.0f / (a * b), over_a = b * both, over_b = a * both;
        force->x += ax * over_a;
        force->y += ay * over_a;
        second.x += bx * over_b;
        second.y += by * over_b;
    }
    if (other < end) repel(force, own, positions[other]);
    force->x += second.x;
    force->y += second.y;
}
