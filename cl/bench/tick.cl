/* The least that a kernel can do and still prove that it ran, for timing launches and builds. The host defines STEP. */

ANYCL_KERNEL void bench_tick(global ulong *counter, ulong counter_first) { counter[counter_first] += STEP; }
