/* A query with no WHERE and no aggregates: each row's results go to the same row of the outputs. */
typedef int visitor; /* there is nothing to remember */

ANYCL_INLINE intv visit(visitor *state, const query_arguments *arguments, const query_inputs *inputs, ulong row,
                        uint count) {
    intv failed;
    query_results results = query_evaluate(arguments, inputs, ALL, &failed);
    query_store(arguments, &results, row); /* the outputs have room for a whole last vector */
    return failed & first_lanes(count);
}

#include "anycl/query/walk.cl"

ANYCL_KERNEL void query_project(global uint *status, ulong status_first, ulong rows, ulong span, QUERY_PARAMETERS) {
    const query_arguments arguments = QUERY_ARGUMENTS;
    visitor state = 0;
    report_failure(status + status_first, walk(&arguments, (uint)anycl_group_id(), rows, span, &state));
    anycl_end_streaming();
}
