/* One thread on the host, for CPU devices: std::sort, std::stable_sort, and the obvious loop for a histogram. The sorts
 * work in place, so their time includes one copy of the input. */
#include "peers/peer.h"
#include <algorithm>
#include <cstring>
#include <vector>

namespace {

template <class T> struct runner : bench_runner {
    bench_job job;
    const T *input;
    std::vector<T> keys;
    std::vector<std::pair<T, uint32_t>> pairs;
    uint64_t bins[BENCH_BINS];

    explicit runner(const bench_job &given) : job(given), input(static_cast<const T *>(given.input)) {}

    void run() override {
        if (job.kind == BENCH_SORT_KEYS) {
            keys.assign(input, input + job.count);
            std::sort(keys.begin(), keys.end());
        } else if (job.kind == BENCH_SORT_PAIRS) {
            pairs.resize(job.count);
            for (size_t i = 0; i < job.count; i++) pairs[i] = {input[i], job.values[i]};
            std::stable_sort(pairs.begin(), pairs.end(),
                             [](const auto &a, const auto &b) { return a.first < b.first; });
        } else {
            uint64_t counts[BENCH_BINS + 1] = {};
            for (const T *at = input, *end = input + job.count; at < end; at++)
                if (*at <= BENCH_BINS) counts[*at]++;
            counts[BENCH_BINS - 1] += counts[BENCH_BINS];
            std::copy(counts, counts + BENCH_BINS, bins);
        }
    }

    size_t fetch(void *result) override {
        if (job.kind == BENCH_HISTOGRAM) return std::memcpy(result, bins, sizeof bins), sizeof bins;
        std::copy(keys.begin(), keys.end(), static_cast<T *>(result));
        for (size_t i = 0; i < pairs.size(); i++) static_cast<uint32_t *>(result)[i] = pairs[i].second;
        return keys.size() * sizeof(T) + pairs.size() * sizeof(uint32_t);
    }
};

void *prepare(const bench_job *job) {
    return job->kind >= BENCH_HISTOGRAM && job->device->device_class == ANYCL_CPU ? bench_runner::make<runner>(job)
                                                                                  : nullptr;
}

} // namespace

extern "C" const bench_peer bench_standard_library = {"one thread", prepare, bench_runner::run_state,
                                                      bench_runner::finish_state};
