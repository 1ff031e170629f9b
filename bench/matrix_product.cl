/* The product of two square matrices in row order, for bench/tuning.py to tune.
 *
 * A work-group of LX by LY work-items computes one tile of the product, and each work-item WX by WY of its elements.
 * The group passes along the shared dimension DEPTH columns of `a` and rows of `b` at a time, staging them in local
 * memory. `size` must be a multiple of the tile's width, its height and DEPTH. */

#define TILE_WIDTH (LX * WX)
#define TILE_HEIGHT (LY * WY)

__kernel __attribute__((reqd_work_group_size(LX, LY, 1))) void multiply(int size, __global const float *a,
                                                                        __global const float *b, __global float *c) {
    __local float a_tile[TILE_HEIGHT][DEPTH], b_tile[DEPTH][TILE_WIDTH];
    const int x = get_local_id(0), y = get_local_id(1), item = y * LX + x;
    const int left = get_group_id(0) * TILE_WIDTH, top = get_group_id(1) * TILE_HEIGHT;
    float sums[WY][WX] = {{0}};

    for (int start = 0; start < size; start += DEPTH) {
        for (int i = item; i < TILE_HEIGHT * DEPTH; i += LX * LY)
            a_tile[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * size + start + i % DEPTH];
        for (int i = item; i < DEPTH * TILE_WIDTH; i += LX * LY)
            b_tile[i / TILE_WIDTH][i % TILE_WIDTH] = b[(start + i / TILE_WIDTH) * size + left + i % TILE_WIDTH];
        barrier(CLK_LOCAL_MEM_FENCE); /* the tiles are whole before anyone reads them */

        for (int k = 0; k < DEPTH; k++)
            for (int row = 0; row < WY; row++)
                for (int column = 0; column < WX; column++)
                    sums[row][column] += a_tile[row * LY + y][k] * b_tile[k][column * LX + x];
        barrier(CLK_LOCAL_MEM_FENCE); /* everyone has read them before they are replaced */
    }

    for (int row = 0; row < WY; row++)
        for (int column = 0; column < WX; column++)
            c[(top + row * LY + y) * size + left + column * LX + x] = sums[row][column];
}
