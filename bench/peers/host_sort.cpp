/* Highway's vqsort, which has one thread and picks the CPU's widest vectors, and IPS4o on all cores. */
#include "peers/host_sort.h"
#include <hwy/contrib/sort/vqsort.h>
#include <ips4o.hpp>

namespace {

template <class Sort> void with_typed_keys(anycl_type type, void *keys, Sort sort) {
    switch (type) {
    case ANYCL_U32: return sort(static_cast<uint32_t *>(keys));
    case ANYCL_F32: return sort(static_cast<float *>(keys));
    case ANYCL_U64: return sort(static_cast<uint64_t *>(keys));
    default: return sort(static_cast<double *>(keys));
    }
}

} // namespace

void bench_vqsort(anycl_type type, void *keys, uint64_t count) {
    static const hwy::Sorter sorter;
    with_typed_keys(type, keys, [count](auto *first) { sorter(first, count, hwy::SortAscending()); });
}

void bench_ips4o(anycl_type type, void *keys, uint64_t count) {
    with_typed_keys(type, keys, [count](auto *first) {
        static auto sorter = ips4o::parallel::make_sorter<decltype(first)>();
        sorter(first, first + count);
    });
}
