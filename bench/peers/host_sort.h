/* The fastest sorts that CPUs' users have, behind a C interface. */
#ifndef ANYCL_BENCH_HOST_SORT_H
#define ANYCL_BENCH_HOST_SORT_H

#include <anycl/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Both sort u32, f32, u64 or f64 in place. They keep their threads and buffers from one call to the next. */
void bench_vqsort(anycl_type type, void *keys, uint64_t count);
void bench_ips4o(anycl_type type, void *keys, uint64_t count);

#ifdef __cplusplus
}
#endif
#endif
