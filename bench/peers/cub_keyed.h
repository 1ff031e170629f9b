/* What bench/keyed.c asks of CUB. */
#ifndef ANYCL_BENCH_CUB_KEYED_H
#define ANYCL_BENCH_CUB_KEYED_H

#include "harness/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* CUB's top-k is in no order, so BENCH_TOP sorts its result. Indices and lengths are u32. */
typedef enum bench_keyed_kind { BENCH_TOP, BENCH_TOP_UNSORTED, BENCH_BY_KEY, BENCH_RUN_LENGTHS } bench_keyed_kind;

typedef struct bench_cub_keyed bench_cub_keyed;

/* Uploads keys, and values of the same type or NULL. The result is NULL unless `device` is NVIDIA's. */
bench_cub_keyed *bench_cub_keyed_new(const anycl_device_info *device, anycl_type type, const void *keys,
                                     const void *values, size_t count);
void bench_cub_keyed_free(bench_cub_keyed *peer);

/* Does the job and waits. The first call for a job allocates its temporary storage. */
void bench_cub_keyed_run(bench_cub_keyed *peer, bench_keyed_kind kind, size_t k);

/* Copies out the first `count` keys of the result, and `result_bytes` of what goes with them. */
void bench_cub_keyed_fetch(bench_cub_keyed *peer, void *keys, size_t count, void *results, size_t result_bytes);

#ifdef __cplusplus
}
#endif
#endif
