/* What bench/fused.c asks of CUB. */
#ifndef ANYCL_BENCH_FUSED_H
#define ANYCL_BENCH_FUSED_H

#include "peers/peer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { BENCH_FUSED_SCALE = 3 };

/* The sum of x * y, in 64 bits for integers; or else the array BENCH_FUSED_SCALE * x + y. */
typedef struct bench_fused_job {
    bool sums;
    anycl_type type; /* u32, u64, f32 or f64 */
    size_t count;
    const void *x, *y;
    const anycl_device_info *device;
} bench_fused_job;

/* These are as the functions of a bench_peer. */
void *bench_cub_fused_prepare(const bench_fused_job *job);
void bench_cub_fused_run(void *state);
size_t bench_cub_fused_finish(void *state, void *result);

#ifdef __cplusplus
}
#endif
#endif
