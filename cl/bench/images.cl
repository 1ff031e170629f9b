/* Sampling images of four floats, with whichever filter the sampler has. Neighbouring work-items sample neighbouring
 * pixels, a random quarter of a pixel off centre along each axis. Pixels are whole numbers up to 255 and the weights
 * are multiples of 1/64, so a filter with 8 fractional bits is exact too. src/cli/bench/variants.c has the twin in C.
 */
#pragma OPENCL FP_CONTRACT OFF

static uint advance(uint x) { return x * 1664525u + 1013904223u; }

/* Along one axis, away from the edges. */
static float coordinate(uint place, uint side, uint bit) {
    return (float)(place % (side - 2) + 1) + (bit ? 0.75f : 0.25f);
}

static uint sixty_fourths(float4 pixel) { return (uint)((pixel.x + pixel.y + pixel.z + pixel.w) * 64 + 0.5f); }

#define SIDE_2D 258
#define SIDE_3D 34

kernel void sample_2d(read_only image2d_t image, sampler_t sampler, global uint *results, uint rounds) {
    const uint item = (uint)get_global_id(0);
    uint x = advance(item * 0x7FEB352Du), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) {
        float2 at = (float2)(coordinate(item, SIDE_2D, x >> 31),
                             coordinate(item / (SIDE_2D - 2) + round, SIDE_2D, x >> 30 & 1));
        sum += sixty_fourths(read_imagef(image, sampler, at));
    }
    results[item] = sum;
}

kernel void sample_3d(read_only image3d_t image, sampler_t sampler, global uint *results, uint rounds) {
    const uint item = (uint)get_global_id(0), row = item / (SIDE_3D - 2);
    uint x = advance(item * 0x7FEB352Du), sum = 0;
    for (uint round = 0; round < rounds; round++, x = advance(x)) {
        float4 at = (float4)(coordinate(item, SIDE_3D, x >> 31), coordinate(row, SIDE_3D, x >> 30 & 1),
                             coordinate(row / (SIDE_3D - 2) + round, SIDE_3D, x >> 29 & 1), 0);
        sum += sixty_fourths(read_imagef(image, sampler, at));
    }
    results[item] = sum;
}
