/* Boost.Compute on anycl's own queue. It has no histogram, selects by a predicate, and sums in the element's width. It
 * sorts in place, so its time includes one copy on the device. */
#include "peers/peer.h"
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

namespace {
namespace compute = boost::compute;

template <class T> struct runner : bench_runner {
    bench_job job;
    compute::command_queue queue;
    compute::vector<T> input, output;
    compute::vector<uint32_t> values, sorted_values;
    size_t kept;

    explicit runner(const bench_job &given)
        : job(given), queue(static_cast<cl_command_queue>(given.queue)),
          input(static_cast<const T *>(job.input), static_cast<const T *>(job.input) + job.count, queue),
          output(job.count, queue.get_context()),
          values(job.values, job.values + (job.kind == BENCH_SORT_PAIRS ? job.count : 1), queue),
          sorted_values(values.size(), queue.get_context()), kept(job.kind == BENCH_REDUCE ? 1 : job.count) {}

    void run() override {
        if (job.kind >= BENCH_SORT_KEYS) compute::copy(input.begin(), input.end(), output.begin(), queue);
        switch (job.kind) {
        case BENCH_SCAN: compute::inclusive_scan(input.begin(), input.end(), output.begin(), queue); break;
        case BENCH_REDUCE: compute::reduce(input.begin(), input.end(), output.begin(), queue); break;
        case BENCH_SELECT:
            kept =
                compute::copy_if(input.begin(), input.end(), output.begin(), compute::_1 % 2 != 0, queue).get_index();
            break;
        case BENCH_SORT_KEYS: compute::sort(output.begin(), output.end(), queue); break;
        default:
            compute::copy(values.begin(), values.end(), sorted_values.begin(), queue);
            compute::sort_by_key(output.begin(), output.end(), sorted_values.begin(), queue);
        }
        queue.finish();
    }

    size_t fetch(void *result) override {
        bool pairs = job.kind == BENCH_SORT_PAIRS;
        size_t bytes = kept * (pairs ? sizeof(uint32_t) : sizeof(T));
        if (bytes)
            queue.enqueue_read_buffer(pairs ? sorted_values.get_buffer() : output.get_buffer(), 0, bytes, result);
        return bytes;
    }
};

/* On a CPU its sort is a merge sort, and the standard library is the peer to beat. */
void *prepare(const bench_job *job) {
    bool skipped =
        job->kind == BENCH_HISTOGRAM || (job->kind >= BENCH_SORT_KEYS && job->device->device_class == ANYCL_CPU);
    return skipped ? nullptr : bench_runner::make<runner>(job);
}

} // namespace

extern "C" const bench_peer bench_boost = {"Boost.Compute", prepare, bench_runner::run_state,
                                           bench_runner::finish_state};
