/* CUB as its documentation recommends: temporary storage allocated once, 32-bit counts, results left on the device.
 * Its partition leaves the rejected elements in reverse order. They are turned round only after the timing. */
#include "peers/peer.h"
#include <algorithm>
#include <cstring>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/execution>
#include <type_traits>
#include <vector>

namespace {

void check(cudaError_t status) { bench_require(status == cudaSuccess, cudaGetErrorString(status)); }

struct keeps {
    template <class T> __device__ bool operator()(T value) const {
        if constexpr (std::is_integral_v<T>)
            return value & 1;
        else
            return value > 0;
    }
};

template <class T> struct runner : bench_runner {
    using sum = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    bench_job job;
    std::vector<void *> blocks;
    T *input, *output;
    uint8_t *flags;
    uint32_t *bins;
    uint64_t *kept;
    sum *total;
    void *temporary = nullptr;
    size_t temporary_bytes = 0;

    template <class U> U *allocate(size_t count, const void *from = nullptr) {
        void *block = nullptr;
        check(cudaMalloc(&block, std::max<size_t>(count, 1) * sizeof(U)));
        if (from) check(cudaMemcpy(block, from, count * sizeof(U), cudaMemcpyHostToDevice));
        blocks.push_back(block);
        return static_cast<U *>(block);
    }

    explicit runner(const bench_job &given) : job(given) {
        input = allocate<T>(job.count, job.input);
        output = allocate<T>(job.count);
        flags = job.flags ? allocate<uint8_t>(job.count, job.flags) : nullptr;
        bins = allocate<uint32_t>(BENCH_BINS);
        kept = allocate<uint64_t>(1);
        total = allocate<sum>(1);
        check(call());
        temporary = allocate<char>(temporary_bytes);
    }

    cudaError_t call() {
        int count = static_cast<int>(job.count);
        switch (job.kind) {
        case BENCH_SCAN: return cub::DeviceScan::InclusiveSum(temporary, temporary_bytes, input, output, count);
        case BENCH_REDUCE: return cub::DeviceReduce::Sum(temporary, temporary_bytes, input, total, count);
        case BENCH_SELECT:
            if (!flags) return cub::DeviceSelect::If(temporary, temporary_bytes, input, output, kept, count, keeps{});
            return cub::DeviceSelect::Flagged(temporary, temporary_bytes, input, flags, output, kept, count);
        case BENCH_PARTITION:
            if (!flags)
                return cub::DevicePartition::If(temporary, temporary_bytes, input, output, kept, count, keeps{});
            return cub::DevicePartition::Flagged(temporary, temporary_bytes, input, flags, output, kept, count);
        case BENCH_UNIQUE: return cub::DeviceSelect::Unique(temporary, temporary_bytes, input, output, kept, count);
        default:
            if constexpr (std::is_integral_v<T>)
                return cub::DeviceHistogram::HistogramEven(temporary, temporary_bytes, input, bins, BENCH_BINS + 1,
                                                           T(0), T(BENCH_BINS), count);
            else
                return cudaErrorNotSupported;
        }
    }

    void run() override {
        check(call());
        check(cudaDeviceSynchronize());
    }

    template <class U> static size_t download(void *result, const U *from, size_t count) {
        check(cudaMemcpy(result, from, count * sizeof(U), cudaMemcpyDeviceToHost));
        return count * sizeof(U);
    }

    size_t fetch(void *result) override {
        if (job.kind == BENCH_REDUCE) return download(result, total, 1);
        if (job.kind == BENCH_HISTOGRAM) {
            uint32_t narrow[BENCH_BINS];
            download(narrow, bins, BENCH_BINS);
            std::copy(narrow, narrow + BENCH_BINS, static_cast<uint64_t *>(result));
            return BENCH_BINS * sizeof(uint64_t);
        }
        uint64_t selected = job.count;
        if (job.kind != BENCH_SCAN) download(&selected, kept, 1);
        size_t count = job.kind == BENCH_PARTITION ? job.count : selected, bytes = download(result, output, count);
        std::reverse(static_cast<T *>(result) + selected, static_cast<T *>(result) + count);
        return bytes;
    }

    ~runner() override {
        for (void *block : blocks) cudaFree(block);
    }
};

/* CUB's repeatable scan takes its temporary storage from a memory resource. This one allocates only once. */
struct kept_storage {
    void **block;
    void *allocate_sync(size_t bytes, size_t = 0) {
        if (!*block) check(cudaMalloc(block, bytes));
        return *block;
    }
    void *allocate(cuda::stream_ref, size_t bytes, size_t = 0) { return allocate_sync(bytes); }
    void deallocate_sync(void *, size_t, size_t = 0) noexcept {}
    void deallocate(cuda::stream_ref, void *, size_t, size_t = 0) noexcept {}
    bool operator==(const kept_storage &other) const { return block == other.block; }
    bool operator!=(const kept_storage &other) const { return block != other.block; }
};

template <class T> struct repeatable_runner : runner<T> {
    using runner<T>::runner;
    void *storage = nullptr;

    void run() override {
        cuda::std::execution::env settings{
            cuda::execution::require(cuda::execution::determinism::run_to_run),
            cuda::std::execution::prop{cuda::mr::get_memory_resource, kept_storage{&storage}}};
        check(cub::DeviceScan::InclusiveSum(this->input, this->output, static_cast<int>(this->job.count), settings));
        check(cudaDeviceSynchronize());
    }

    ~repeatable_runner() override { cudaFree(storage); }
};

/* Only on the very card that anycl runs on. */
bool choose_card(const bench_job *job) {
    int card = 0;
    if (std::strcmp(job->device->platform, "NVIDIA CUDA") != 0) return false;
    check(cudaDeviceGetByPCIBusId(&card, job->device->pci) == cudaSuccess ? cudaSetDevice(card)
                                                                          : (cudaGetLastError(), cudaSetDevice(0)));
    return true;
}

void *prepare(const bench_job *job) { return choose_card(job) ? bench_runner::make<runner>(job) : nullptr; }

/* CUB's reductions repeat as they are, and its scans of floats do not. */
void *prepare_repeatable(const bench_job *job) {
    bool differs = job->kind == BENCH_SCAN && (job->type == ANYCL_F32 || job->type == ANYCL_F64);
    return differs && choose_card(job) ? bench_runner::make<repeatable_runner>(job) : nullptr;
}

} // namespace

extern "C" const bench_peer bench_cub = {"CUB", prepare, bench_runner::run_state, bench_runner::finish_state};
extern "C" const bench_peer bench_cub_repeatable = {"CUB repeatable", prepare_repeatable, bench_runner::run_state,
                                                    bench_runner::finish_state};
