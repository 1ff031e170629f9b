/* CUB's radix sort, with temporary storage allocated once. CUB has no argsort, so that is a kernel which numbers the
 * keys, and then a sort of pairs. */
#include "peers/cub_sort.h"
#include <algorithm>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>

struct bench_cub_sort {
    anycl_type type;
    int count;
    void *keys, *sorted_keys, *temporary;
    uint32_t *values, *sorted_values;
    unsigned long long *fingerprint;
    size_t temporary_bytes;
};

namespace {

constexpr int BLOCK = 256, MOST_BLOCKS = 4096;

void check(cudaError_t status) { bench_require(status == cudaSuccess, cudaGetErrorString(status)); }

int blocks_for(int count) { return std::min(MOST_BLOCKS, (count + BLOCK - 1) / BLOCK); }

size_t size_of(anycl_type type) { return type == ANYCL_U32 || type == ANYCL_F32 ? 4 : 8; }

__global__ void number(uint32_t *values, int count) {
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK) values[i] = i;
}

template <class Bits> __global__ void add_fingerprint(const Bits *elements, int count, unsigned long long *total) {
    unsigned long long own = 0;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK)
        own += elements[i] * (2ull * i + 1);
    atomicAdd(total, own);
}

template <class Key> cudaError_t call_for(bench_cub_sort *sort, bool pairs, size_t &bytes) {
    const Key *keys = static_cast<Key *>(sort->keys);
    Key *sorted = static_cast<Key *>(sort->sorted_keys);
    if (!pairs) return cub::DeviceRadixSort::SortKeys(sort->temporary, bytes, keys, sorted, sort->count);
    return cub::DeviceRadixSort::SortPairs(sort->temporary, bytes, keys, sorted, sort->values, sort->sorted_values,
                                           sort->count);
}

/* Without temporary storage, it only says how many bytes it needs. */
size_t call(bench_cub_sort *sort, bool pairs) {
    size_t bytes = sort->temporary_bytes;
    switch (sort->type) {
    case ANYCL_U32: check(call_for<uint32_t>(sort, pairs, bytes)); break;
    case ANYCL_U64: check(call_for<uint64_t>(sort, pairs, bytes)); break;
    case ANYCL_F32: check(call_for<float>(sort, pairs, bytes)); break;
    default: check(call_for<double>(sort, pairs, bytes));
    }
    return bytes;
}

} // namespace

bench_cub_sort *bench_cub_sort_new(const anycl_device_info *device, anycl_type type, const void *keys, size_t count) {
    int card = 0;
    if (std::strcmp(device->platform, "NVIDIA CUDA") != 0) return nullptr;
    if (cudaDeviceGetByPCIBusId(&card, device->pci) != cudaSuccess) cudaGetLastError();
    check(cudaSetDevice(card));
    bench_cub_sort *sort = new bench_cub_sort{type, static_cast<int>(count)};
    for (void **block : {&sort->keys, &sort->sorted_keys}) check(cudaMalloc(block, count * size_of(type)));
    for (uint32_t **block : {&sort->values, &sort->sorted_values}) check(cudaMalloc(block, count * sizeof(uint32_t)));
    check(cudaMalloc(&sort->fingerprint, sizeof *sort->fingerprint));
    sort->temporary_bytes = std::max(call(sort, false), call(sort, true));
    check(cudaMalloc(&sort->temporary, sort->temporary_bytes));
    check(cudaMemcpy(sort->keys, keys, count * size_of(type), cudaMemcpyHostToDevice));
    number<<<blocks_for(sort->count), BLOCK>>>(sort->values, sort->count);
    return sort;
}

void bench_cub_sort_free(bench_cub_sort *sort) {
    if (!sort) return;
    void *blocks[] = {sort->keys,   sort->sorted_keys,   sort->temporary,
                      sort->values, sort->sorted_values, sort->fingerprint};
    for (void *block : blocks) check(cudaFree(block));
    delete sort;
}

void bench_cub_sort_run(bench_cub_sort *sort, bench_sort_kind kind) {
    if (kind == BENCH_ARGSORT) number<<<blocks_for(sort->count), BLOCK>>>(sort->values, sort->count);
    call(sort, kind != BENCH_KEYS);
    check(cudaDeviceSynchronize());
}

uint64_t bench_cub_sort_fingerprint(bench_cub_sort *sort, bool of_values) {
    const void *elements = of_values ? sort->sorted_values : sort->sorted_keys;
    int blocks = blocks_for(sort->count);
    uint64_t total = 0;
    check(cudaMemset(sort->fingerprint, 0, sizeof total));
    if (of_values || size_of(sort->type) == 4)
        add_fingerprint<<<blocks, BLOCK>>>(static_cast<const uint32_t *>(elements), sort->count, sort->fingerprint);
    else
        add_fingerprint<<<blocks, BLOCK>>>(static_cast<const uint64_t *>(elements), sort->count, sort->fingerprint);
    check(cudaMemcpy(&total, sort->fingerprint, sizeof total, cudaMemcpyDeviceToHost));
    return total;
}
