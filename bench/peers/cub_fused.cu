/* CUB's transform, and its reduction of a transformed input, with temporary storage allocated once. */
#include "peers/fused.h"
#include <cstring>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <vector>

namespace {

void check(cudaError_t status) { bench_require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class Total> struct multiply {
    template <class Pair> __device__ Total operator()(Pair pair) const {
        return cuda::std::get<0>(pair) * cuda::std::get<1>(pair);
    }
};

template <class T> struct scale_and_add {
    T scale;
    __device__ T operator()(T x, T y) const { return scale * x + y; }
};

template <class T, class Total> struct runner : bench_runner {
    bench_fused_job job;
    std::vector<void *> blocks;
    T *x, *y, *output;
    Total *total;
    void *temporary = nullptr;
    size_t temporary_bytes = 0;

    template <class U> U *allocate(size_t count, const void *from = nullptr) {
        void *block = nullptr;
        check(cudaMalloc(&block, count * sizeof(U)));
        if (from) check(cudaMemcpy(block, from, count * sizeof(U), cudaMemcpyHostToDevice));
        blocks.push_back(block);
        return static_cast<U *>(block);
    }

    explicit runner(const bench_fused_job &given) : job(given) {
        x = allocate<T>(job.count, job.x);
        y = allocate<T>(job.count, job.y);
        output = allocate<T>(job.sums ? 1 : job.count);
        total = allocate<Total>(1);
        check(sum());
        temporary = allocate<char>(temporary_bytes);
    }

    cudaError_t sum() {
        return cub::DeviceReduce::TransformReduce(temporary, temporary_bytes, thrust::make_zip_iterator(x, y), total,
                                                  static_cast<int>(job.count), cuda::std::plus<>{}, multiply<Total>{},
                                                  Total{});
    }

    void run() override {
        check(job.sums
                  ? sum()
                  : cub::DeviceTransform::Transform(cuda::std::make_tuple(x, y), output, static_cast<int>(job.count),
                                                    scale_and_add<T>{T(BENCH_FUSED_SCALE)}));
        check(cudaDeviceSynchronize());
    }

    size_t fetch(void *result) override {
        size_t bytes = job.sums ? sizeof(Total) : job.count * sizeof(T);
        check(cudaMemcpy(result, job.sums ? static_cast<void *>(total) : output, bytes, cudaMemcpyDeviceToHost));
        return bytes;
    }

    ~runner() override {
        for (void *block : blocks) cudaFree(block);
    }
};

bench_runner *make_runner(const bench_fused_job &job) {
    switch (job.type) {
    case ANYCL_U32: return new runner<uint32_t, uint64_t>(job);
    case ANYCL_U64: return new runner<uint64_t, uint64_t>(job);
    case ANYCL_F32: return new runner<float, float>(job);
    default: return new runner<double, double>(job);
    }
}

} // namespace

/* Only on the very card that anycl runs on. */
void *bench_cub_fused_prepare(const bench_fused_job *job) {
    int card = 0;
    if (std::strcmp(job->device->platform, "NVIDIA CUDA") != 0) return nullptr;
    if (cudaDeviceGetByPCIBusId(&card, job->device->pci) != cudaSuccess) cudaGetLastError();
    check(cudaSetDevice(card));
    return make_runner(*job);
}

void bench_cub_fused_run(void *state) { bench_runner::run_state(state); }
size_t bench_cub_fused_finish(void *state, void *result) { return bench_runner::finish_state(state, result); }
