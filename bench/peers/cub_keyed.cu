/* CUB's top-k, reduce-by-key and run-length encoding, with temporary storage allocated outside the timed runs. */
#include "peers/cub_keyed.h"
#include <algorithm>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#include <map>

struct bench_cub_keyed {
    anycl_type type;
    int count;
    void *keys, *values, *result_keys, *results, *unsorted_keys, *temporary;
    uint32_t *unsorted_indices, *run_count;
    size_t temporary_bytes;
    std::map<std::pair<bench_keyed_kind, size_t>, size_t> needs; /* the temporary bytes of each job so far */
};

namespace {

void check(cudaError_t status) { bench_require(status == cudaSuccess, cudaGetErrorString(status)); }

size_t size_of(anycl_type type) { return type == ANYCL_U32 || type == ANYCL_F32 ? 4 : 8; }

/* As CUB's own calls do, this only sets `bytes` if `temporary` is null. */
template <class T> void call(bench_cub_keyed &on, bench_keyed_kind kind, int k, void *temporary, size_t &bytes) {
    T *keys = static_cast<T *>(on.keys), *result_keys = static_cast<T *>(on.result_keys);
    T *unsorted_keys = static_cast<T *>(on.unsorted_keys);
    uint32_t *numbers = static_cast<uint32_t *>(on.results);
    if (kind == BENCH_BY_KEY)
        return check(cub::DeviceReduce::ReduceByKey(temporary, bytes, keys, result_keys, static_cast<T *>(on.values),
                                                    static_cast<T *>(on.results), on.run_count, cuda::std::plus<>{},
                                                    on.count));
    if (kind == BENCH_RUN_LENGTHS)
        return check(
            cub::DeviceRunLengthEncode::Encode(temporary, bytes, keys, result_keys, numbers, on.run_count, on.count));
    auto any_order = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                              cuda::execution::output_ordering::unsorted);
    size_t sort_bytes = temporary ? bytes : 0;
    check(cub::DeviceTopK::MinPairs(temporary, bytes, keys, unsorted_keys, cuda::counting_iterator<uint32_t>{0},
                                    on.unsorted_indices, on.count, k, any_order));
    if (kind == BENCH_TOP)
        check(cub::DeviceRadixSort::SortPairs(temporary, sort_bytes, unsorted_keys, result_keys, on.unsorted_indices,
                                              numbers, k));
    bytes = std::max(bytes, sort_bytes);
}

void call_for_type(bench_cub_keyed &on, bench_keyed_kind kind, int k, void *temporary, size_t &bytes) {
    switch (on.type) {
    case ANYCL_U32: return call<uint32_t>(on, kind, k, temporary, bytes);
    case ANYCL_U64: return call<uint64_t>(on, kind, k, temporary, bytes);
    case ANYCL_F32: return call<float>(on, kind, k, temporary, bytes);
    default: return call<double>(on, kind, k, temporary, bytes);
    }
}

} // namespace

bench_cub_keyed *bench_cub_keyed_new(const anycl_device_info *device, anycl_type type, const void *keys,
                                     const void *values, size_t count) {
    int card = 0;
    if (std::strcmp(device->platform, "NVIDIA CUDA") != 0) return nullptr;
    if (cudaDeviceGetByPCIBusId(&card, device->pci) != cudaSuccess) cudaGetLastError();
    check(cudaSetDevice(card));
    bench_cub_keyed *peer = new bench_cub_keyed{type, static_cast<int>(count)};
    size_t bytes = count * size_of(type);
    for (void **block : {&peer->keys, &peer->values, &peer->result_keys, &peer->results, &peer->unsorted_keys})
        check(cudaMalloc(block, bytes));
    check(cudaMalloc(&peer->unsorted_indices, count * sizeof(uint32_t)));
    check(cudaMalloc(&peer->run_count, sizeof(uint32_t)));
    check(cudaMemcpy(peer->keys, keys, bytes, cudaMemcpyHostToDevice));
    if (values) check(cudaMemcpy(peer->values, values, bytes, cudaMemcpyHostToDevice));
    return peer;
}

void bench_cub_keyed_free(bench_cub_keyed *peer) {
    if (!peer) return;
    void *blocks[] = {peer->keys,          peer->values,    peer->result_keys,      peer->results,
                      peer->unsorted_keys, peer->temporary, peer->unsorted_indices, peer->run_count};
    for (void *block : blocks) check(cudaFree(block));
    delete peer;
}

void bench_cub_keyed_run(bench_cub_keyed *peer, bench_keyed_kind kind, size_t k) {
    size_t &bytes = peer->needs[{kind, k}];
    if (!bytes) call_for_type(*peer, kind, static_cast<int>(k), nullptr, bytes);
    if (bytes > peer->temporary_bytes) {
        check(cudaFree(peer->temporary));
        check(cudaMalloc(&peer->temporary, peer->temporary_bytes = bytes));
    }
    call_for_type(*peer, kind, static_cast<int>(k), peer->temporary, bytes);
    check(cudaDeviceSynchronize());
}

void bench_cub_keyed_fetch(bench_cub_keyed *peer, void *keys, size_t count, void *results, size_t result_bytes) {
    check(cudaMemcpy(keys, peer->result_keys, count * size_of(peer->type), cudaMemcpyDeviceToHost));
    check(cudaMemcpy(results, peer->results, result_bytes, cudaMemcpyDeviceToHost));
}
