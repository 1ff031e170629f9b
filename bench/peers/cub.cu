/* CUB as its documentation recommends: temporary storage allocated once, 32-bit counts, results left on the device. */
#include "peers/peer.h"
#include <algorithm>
#include <cstring>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <vector>

namespace {

void check(cudaError_t status) { bench_require(status == cudaSuccess, cudaGetErrorString(status)); }

struct is_odd {
    template <class T> __device__ bool operator()(T value) const { return value & 1; }
};

template <class T> struct runner : bench_runner {
    bench_job job;
    std::vector<void *> blocks;
    T *input, *output;
    uint8_t *flags;
    uint32_t *values, *sorted_values, *bins;
    uint64_t *total;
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
        size_t pairs = job.kind == BENCH_SORT_PAIRS ? job.count : 0;
        input = allocate<T>(job.count, job.input);
        output = allocate<T>(job.count);
        flags = allocate<uint8_t>(job.kind == BENCH_SELECT ? job.count : 0, job.flags);
        values = allocate<uint32_t>(pairs, job.values);
        sorted_values = allocate<uint32_t>(pairs);
        bins = allocate<uint32_t>(BENCH_BINS);
        total = allocate<uint64_t>(1);
        check(call());
        temporary = allocate<char>(temporary_bytes);
    }

    cudaError_t call() {
        int count = static_cast<int>(job.count);
        switch (job.kind) {
        case BENCH_SCAN: return cub::DeviceScan::InclusiveSum(temporary, temporary_bytes, input, output, count);
        case BENCH_REDUCE: return cub::DeviceReduce::Sum(temporary, temporary_bytes, input, total, count);
        case BENCH_SELECT:
            if (job.by_predicate)
                return cub::DeviceSelect::If(temporary, temporary_bytes, input, output, total, count, is_odd{});
            return cub::DeviceSelect::Flagged(temporary, temporary_bytes, input, flags, output, total, count);
        case BENCH_HISTOGRAM:
            return cub::DeviceHistogram::HistogramEven(temporary, temporary_bytes, input, bins, BENCH_BINS + 1, T(0),
                                                       T(BENCH_BINS), count);
        case BENCH_SORT_KEYS: return cub::DeviceRadixSort::SortKeys(temporary, temporary_bytes, input, output, count);
        default:
            return cub::DeviceRadixSort::SortPairs(temporary, temporary_bytes, input, output, values, sorted_values,
                                                   count);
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
        uint64_t kept = job.count;
        uint32_t narrow[BENCH_BINS];
        switch (job.kind) {
        case BENCH_REDUCE: return download(result, total, 1);
        case BENCH_SORT_PAIRS: return download(result, sorted_values, job.count);
        case BENCH_HISTOGRAM:
            download(narrow, bins, BENCH_BINS);
            std::copy(narrow, narrow + BENCH_BINS, static_cast<uint64_t *>(result));
            return BENCH_BINS * sizeof(uint64_t);
        default:
            if (job.kind == BENCH_SELECT) download(&kept, total, 1);
            return download(result, output, kept);
        }
    }

    ~runner() override {
        for (void *block : blocks) cudaFree(block);
    }
};

/* Only on the very card that anycl runs on. */
void *prepare(const bench_job *job) {
    int card = 0;
    if (std::strcmp(job->device->platform, "NVIDIA CUDA") != 0) return nullptr;
    check(cudaDeviceGetByPCIBusId(&card, job->device->pci) == cudaSuccess ? cudaSetDevice(card)
                                                                          : (cudaGetLastError(), cudaSetDevice(0)));
    return bench_runner::make<runner>(job);
}

} // namespace

extern "C" const bench_peer bench_cub = {"CUB", prepare, bench_runner::run_state, bench_runner::finish_state};
