/* A sum of integers that is refused if it does not fit. Each chunk is summed in 128 bits, in the same pass that reads
 * it, and the host adds those up. */
#include "base/types.h"
#include "schedule/job.h"
#include <anycl/transform.h>
#include <string.h>

typedef struct exact_sum {
    pthread_mutex_t lock;
    __int128_t total;
} exact_sum;

static void compute_sum(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    (void)job;
    anycl_expression widened = ANYCL_EXPRESSION_INIT;
    widened.definitions = "typedef struct { ulong low, high; } element;";
    widened.text = "(element){x, -(ulong)(x < 0)}";
    widened.operands = &(anycl_operand){.name = "x", .buffer = chunk->buffers[0]};
    widened.operand_count = 1;
    anycl_reduce_options with_carry = ANYCL_REDUCE_OPTIONS_INIT;
    with_carry.combine = "(element){a.low + b.low, a.high + b.high + (a.low + b.low < a.low)}";
    with_carry.identity = "(element){0, 0}";
    anycl_buffer *total = anycl_scratch_records(chunk->ctx, sizeof(__int128_t), 1, err);
    anycl_transform_reduce(&widened, total, &with_carry, err);
    anycl_buffer_enqueue_transfer(total, chunk->readback, false, err);
    anycl_buffer_free(total);
}

static void collect_sum(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    exact_sum *state = job->state;
    if (err->code) return;
    __int128_t part = 0;
    memcpy(&part, chunk->readback, sizeof part);
    pthread_mutex_lock(&state->lock);
    state->total += part;
    pthread_mutex_unlock(&state->lock);
}

static void plain_sum(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const char *elements = anycl_job_host(job, 0, chunk->first);
    size_t size = job->arrays->element_size;
    /* Flipping the sign bit makes a signed element unsigned, by adding a bias that is taken off at the end. */
    uint64_t bias = (uint64_t)anycl_type_is_signed(job->arrays->type) << (8 * size - 1);
    __int128_t total = -(__int128_t)bias * chunk->count;
    for (uint64_t i = 0; i < chunk->count; i++) {
        uint64_t bits = 0;
        /* With a constant size, the copy compiles to a load. */
        if (size == sizeof bits)
            memcpy(&bits, elements + i * sizeof bits, sizeof bits);
        else
            memcpy(&bits, elements + i * size, size);
        total += bits ^ bias;
    }
    memcpy(chunk->readback, &total, sizeof total);
    collect_sum(job, chunk, err);
}

static bool could_overflow(anycl_type type, uint64_t count) {
    return type >= ANYCL_I8 && type <= ANYCL_U64 && count > UINT64_C(1) << (64 - 8 * anycl_type_size(type));
}

anycl_code anycl_host_checked_sum(anycl_scheduler *scheduler, anycl_type type, const void *input, uint64_t count,
                                  void *result, anycl_error *err) {
    enum { CHECKED = 0xFF }; /* in place of an anycl_op, so that the cost model keeps this job's speed apart */
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!result || !could_overflow(type, count))
        return anycl_host_reduce(scheduler, type, input, count, result, ANYCL_SUM, err);
    exact_sum state = {PTHREAD_MUTEX_INITIALIZER, 0};
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_REDUCE,
                     .item_work = (double)anycl_type_size(type),
                     .variant = (uint64_t)type << 8 | CHECKED,
                     .state = &state,
                     .compute = compute_sum,
                     .collect = collect_sum,
                     .plain = plain_sum};
    anycl_job_add(&job, "the input", type, anycl_type_size(type), 1, input, ANYCL_READ, err);
    anycl_job_run(scheduler, &job, err);
    pthread_mutex_destroy(&state.lock);
    if (anycl_type_is_signed(type) ? state.total < INT64_MIN || state.total > INT64_MAX : state.total > UINT64_MAX)
        anycl_fail(err, ANYCL_ERROR_ARITHMETIC, "the sum overflows %s",
                   anycl_type_name(anycl_reduce_type(type, ANYCL_SUM)));
    if (!err->code) memcpy(result, &(uint64_t){(uint64_t)state.total}, sizeof(uint64_t));
    return err->code;
}
