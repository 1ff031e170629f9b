/* Scan as a job. Each chunk starts from a carry, which is the running total of the chunks before it. A chunk holds the
 * turn from just before its kernel until its last element has reached the host, since that gives the next carry.
 * Uploads and downloads are outside the turn, so they overlap freely. */
#include "primitives/reference.h"
#include "runtime/contexts/open.h"
#include "runtime/memory/buffer.h"
#include "runtime/programs/shared.h"
#include "schedule/job.h"
#include <string.h>

typedef struct scan {
    anycl_type type;
    size_t size;
    anycl_host_scan_options options;
    size_t input, output, heads; /* indices in the job's arrays */
    /* Only the chunk that holds the turn may use these. */
    bool carries;
    uint64_t carry, last_input;
} scan;

/* An exclusive scan's last result leaves out the last element, which the carry needs. */
static void pass_carry(scan *state, anycl_chunk *chunk, const void *last_output) {
    uint64_t last = 0;
    memcpy(&last, last_output, state->size);
    state->carry = last;
    state->carries = true;
    if (state->options.exclusive)
        anycl_reference_scan(state->type, state->options.op, false, &state->last_input, NULL, &last, &state->carry, 1);
    anycl_turn_pass(chunk);
}

/* Waits for the chunk's turn and saves its last input element, which a scan in place overwrites. */
static bool take_turn(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    scan *state = job->state;
    if (!anycl_turn_wait(chunk, err)) return false;
    memcpy(&state->last_input, anycl_job_host(job, state->input, chunk->first + chunk->count - 1), state->size);
    return true;
}

/* Across a bus, the last element is downloaded before the rest, so that the next chunk need not wait for the whole
 * download. */
static bool fetches_carry(const anycl_job *job, const anycl_chunk *chunk) {
    return chunk->ctx && !chunk->ctx->traits->unified && chunk->first + chunk->count < job->count;
}

static void compute(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    scan *state = job->state;
    if (!take_turn(job, chunk, err)) return;
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    options.op = state->options.op;
    options.exclusive = state->options.exclusive;
    options.heads = state->options.heads ? chunk->buffers[state->heads] : NULL;
    options.initial = state->carries ? &state->carry : NULL;
    anycl_scan(chunk->buffers[state->input], chunk->buffers[state->output], &options, err);
    if (!fetches_carry(job, chunk)) return;
    anycl_buffer last = anycl_buffer_range(chunk->buffers[state->output], chunk->count - 1, 1);
    /* Waiting on a fence would let the chunk's download be queued first, but NVIDIA's driver then signals the fence
     * only after that download. */
    if (anycl_buffer_enqueue_transfer(&last, chunk->readback, false, err) && anycl_finish(chunk->ctx, err) == ANYCL_OK)
        pass_carry(state, chunk, chunk->readback);
}

static void collect(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    scan *state = job->state;
    if (!err->code && !fetches_carry(job, chunk))
        pass_carry(state, chunk, anycl_job_host(job, state->output, chunk->first + chunk->count - 1));
}

static void plain(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    scan *state = job->state;
    if (!take_turn(job, chunk, err)) return;
    anycl_reference_scan(
        state->type, state->options.op, state->options.exclusive, anycl_job_host(job, state->input, chunk->first),
        state->options.heads ? state->options.heads + chunk->first : NULL, state->carries ? &state->carry : NULL,
        anycl_job_host(job, state->output, chunk->first), chunk->count);
    collect(job, chunk, err);
}

anycl_code anycl_host_scan(anycl_scheduler *scheduler, anycl_type type, const void *input, void *output, uint64_t count,
                           const anycl_host_scan_options *options, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    scan state = {.type = type, .size = anycl_type_size(type), .options = ANYCL_HOST_SCAN_OPTIONS_INIT};
    if (!anycl_take_options(&state.options, options, err)) return err->code;
    if (state.size < sizeof(uint32_t))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a scan takes 32- or 64-bit integers or floats, not %s",
                   anycl_type_name(type));
    if ((unsigned)state.options.op > ANYCL_MAX)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a scan's op is ANYCL_SUM, ANYCL_MIN or ANYCL_MAX");
    state.carries = state.options.initial != NULL;
    if (state.carries) memcpy(&state.carry, state.options.initial, state.size);
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_SCAN,
                     .item_work = (double)state.size,
                     .variant = (uint64_t)type << 2 | (uint64_t)(input == output) << 1 | (state.options.heads != NULL),
                     .serial = true,
                     .needs_fp64 = type == ANYCL_F64,
                     .state = &state,
                     .compute = compute,
                     .collect = collect,
                     .plain = plain};
    state.input = anycl_job_add(&job, "the input", type, state.size, 1, input, ANYCL_READ, err);
    state.output = anycl_job_add(&job, "the output", type, state.size, 1, output, ANYCL_WRITE, err);
    if (state.options.heads)
        state.heads = anycl_job_add(&job, "the array of heads", ANYCL_U8, 1, 1, state.options.heads, ANYCL_READ, err);
    if (anycl_job_run(scheduler, &job, err) == ANYCL_OK && count && state.options.total)
        memcpy(state.options.total, &state.carry, state.size);
    return err->code;
}
