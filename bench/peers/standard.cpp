/* One thread on the host, for CPU devices: the obvious loop for a histogram. */
#include "peers/peer.h"
#include <algorithm>
#include <cstring>

namespace {

template <class T> struct runner : bench_runner {
    const T *input, *end;
    uint64_t bins[BENCH_BINS];

    explicit runner(const bench_job &job) : input(static_cast<const T *>(job.input)), end(input + job.count) {}

    void run() override {
        uint64_t counts[BENCH_BINS + 1] = {};
        for (const T *at = input, *last = end; at < last; at++)
            if (*at <= BENCH_BINS) counts[static_cast<size_t>(*at)]++;
        counts[BENCH_BINS - 1] += counts[BENCH_BINS];
        std::copy(counts, counts + BENCH_BINS, bins);
    }

    size_t fetch(void *result) override { return std::memcpy(result, bins, sizeof bins), sizeof bins; }
};

void *prepare(const bench_job *job) {
    return job->kind == BENCH_HISTOGRAM && job->device->device_class == ANYCL_CPU ? bench_runner::make<runner>(job)
                                                                                  : nullptr;
}

} // namespace

extern "C" const bench_peer bench_standard_library = {"one thread", prepare, bench_runner::run_state,
                                                      bench_runner::finish_state};
