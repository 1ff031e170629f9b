/* Boost.Compute on anycl's own queue, for scan, reduce and select. It selects by a predicate, and sums in the element's
 * width. */
#include "peers/peer.h"
#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

namespace {
namespace compute = boost::compute;

template <class T> struct runner : bench_runner {
    bench_job job;
    compute::command_queue queue;
    compute::vector<T> input, output;
    size_t kept;

    explicit runner(const bench_job &given)
        : job(given), queue(static_cast<cl_command_queue>(given.queue)),
          input(static_cast<const T *>(job.input), static_cast<const T *>(job.input) + job.count, queue),
          output(job.count, queue.get_context()), kept(job.kind == BENCH_REDUCE ? 1 : job.count) {}

    template <class Predicate> void select(Predicate keeps) {
        kept = compute::copy_if(input.begin(), input.end(), output.begin(), keeps, queue).get_index();
    }

    void run() override {
        if (job.kind == BENCH_SCAN)
            compute::inclusive_scan(input.begin(), input.end(), output.begin(), queue);
        else if (job.kind == BENCH_REDUCE)
            compute::reduce(input.begin(), input.end(), output.begin(), queue);
        else if (std::is_integral<T>::value)
            select(compute::_1 % 2 != 0);
        else
            select(compute::_1 > 0);
        queue.finish();
    }

    size_t fetch(void *result) override {
        if (kept) queue.enqueue_read_buffer(output.get_buffer(), 0, kept * sizeof(T), result);
        return kept * sizeof(T);
    }
};

void *prepare(const bench_job *job) { return job->kind <= BENCH_SELECT ? bench_runner::make<runner>(job) : nullptr; }

} // namespace

extern "C" const bench_peer bench_boost = {"Boost.Compute", prepare, bench_runner::run_state,
                                           bench_runner::finish_state};
