/* What bench/sort_gpu.c asks of CUB. */
#ifndef ANYCL_BENCH_CUB_SORT_H
#define ANYCL_BENCH_CUB_SORT_H

#include "harness/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The values of pairs, and the indices of an argsort, are the u32 positions of the keys. */
typedef enum bench_sort_kind { BENCH_KEYS, BENCH_PAIRS, BENCH_ARGSORT } bench_sort_kind;

typedef struct bench_cub_sort bench_cub_sort;

/* Uploads keys of u32, u64, f32 or f64, and allocates all that the sorts need. NULL unless `device` is NVIDIA's. */
bench_cub_sort *bench_cub_sort_new(const anycl_device_info *device, anycl_type type, const void *keys, size_t count);
void bench_cub_sort_free(bench_cub_sort *sort);

/* Sorts and waits. */
void bench_cub_sort_run(bench_cub_sort *sort, bench_sort_kind kind);

/* The sum of each element's bits times one more than twice its position, for the sorted keys or the sorted values. */
uint64_t bench_cub_sort_fingerprint(bench_cub_sort *sort, bool of_values);

#ifdef __cplusplus
}
#endif
#endif
