/* A user's element-wise kernel as a job. Each worker keeps its own copy of the program. */
#include "runtime/programs/create.h"
#include "schedule/scheduler.h"
#include <stdlib.h>
#include <string.h>

typedef struct launch {
    anycl_program *program;
    const anycl_signature *signature;
    const anycl_host_argument *arguments;
    size_t argument_count;
    size_t *array_indices; /* for each array argument, its index in the job's arrays */

    pthread_mutex_t lock;
    void *bundle; /* the program's source and binary; made when a worker first needs it */
    size_t bundle_size;
} launch;

static bool is_array(const anycl_host_argument *argument) {
    return argument->role >= ANYCL_ROLE_INPUT && argument->role <= ANYCL_ROLE_UPDATE;
}

static size_t size_of(const anycl_host_argument *argument) {
    return argument->size ? argument->size : anycl_type_size(argument->type);
}

/* Identifies a program by its source and options. Unlike the program's own key, this is the same on every device. */
static anycl_hash source_key(const anycl_program *program) {
    return anycl_hash_string(anycl_hash_string((anycl_hash){0}, program->source), program->options);
}

/* A bundle spares the other contexts a compilation, unless none can be made, or that would compile kernels that are not
 * in use. */
static anycl_program *copy_program(launch *state, anycl_context *ctx, anycl_error *err) {
    if (state->program->piecemeal || state->program->uncached) return anycl_program_copy(ctx, state->program, err);
    pthread_mutex_lock(&state->lock);
    if (!state->bundle) state->bundle = anycl_bundle_programs(&state->program, 1, &state->bundle_size, err);
    pthread_mutex_unlock(&state->lock);
    return anycl_program_from_bundle(ctx, state->bundle, state->bundle_size, err);
}

/* Moves the job's program to the front of the worker's list of recent programs, and builds it if it is not there. */
static void prepare(const anycl_job *job, anycl_worker *worker, anycl_error *err) {
    launch *state = job->state;
    anycl_hash key = source_key(state->program);
    size_t position = 0;
    while (position < ANYCL_WORKER_PROGRAMS - 1 && worker->programs[position] &&
           !anycl_hash_equal(source_key(worker->programs[position]), key))
        position++;
    anycl_program *program = worker->programs[position];
    if (!program || !anycl_hash_equal(source_key(program), key)) {
        program = copy_program(state, worker->ctx, err);
        if (!program) return;
        anycl_program_free(worker->programs[position]);
    }
    memmove(worker->programs + 1, worker->programs, position * sizeof(anycl_program *));
    worker->programs[0] = program;
}

static void compute(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    const launch *state = job->state;
    anycl_kernel *kernel = anycl_kernel_new(chunk->worker->programs[0], state->signature->name, err);
    anycl_set_independent(kernel, true, err);
    for (size_t i = 0; i < state->argument_count; i++) {
        const anycl_host_argument *argument = &state->arguments[i];
        if (is_array(argument))
            anycl_bind_buffer(kernel, argument->name, chunk->buffers[state->array_indices[i]], err);
        else if (argument->role == ANYCL_ROLE_FIRST)
            anycl_bind_u64(kernel, argument->name, chunk->first, err);
        else
            anycl_bind_value(kernel, argument->name, argument->type, argument->data, size_of(argument), err);
    }
    /* A launch that fails may already have changed the caller's memory, so the chunk cannot be retried. */
    for (size_t i = 0; i < job->array_count && chunk->ctx->traits->unified && !err->code; i++)
        chunk->committed |= job->arrays[i].access == ANYCL_READ_WRITE;
    anycl_launch(kernel, chunk->count, err);
    anycl_kernel_free(kernel);
}

/* These checks keep the kernel within its chunk and its answer the same on every device. Binding the arguments checks
 * the rest. */
static const anycl_parameter *check_array(const launch *state, const anycl_host_argument *argument, anycl_error *err) {
    const anycl_parameter *parameter = NULL;
    for (size_t i = 0; (parameter = anycl_signature_parameter(state->signature, i)); i++)
        if (strcmp(parameter->name, argument->name) == 0) break;
    if (!parameter)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s has no parameter '%s'", state->signature->name, argument->name);
    else if (parameter->kind != ANYCL_PARAMETER_GLOBAL)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an array needs a global pointer, not '%s'", parameter->declaration);
    else if (parameter->writable == (argument->role == ANYCL_ROLE_INPUT))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                   parameter->writable ? "'%s' can write to an input: make it const, or give it ANYCL_ROLE_UPDATE"
                                       : "'%s' cannot be written: give it ANYCL_ROLE_INPUT",
                   parameter->declaration);
    else if (!size_of(argument) || size_of(argument) % anycl_max(1, parameter->size))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "'%s' needs a size that is a multiple of %u bytes, not %zu",
                   parameter->declaration, parameter->size, size_of(argument));
    else if ((uintptr_t)argument->data % anycl_max(1, parameter->alignment))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the array for '%s' must be aligned to %u bytes", parameter->declaration,
                   parameter->alignment);
    return err->code ? NULL : parameter;
}

static void add_arguments(anycl_job *job, launch *state, anycl_error *err) {
    static const anycl_access accesses[] = {
        [ANYCL_ROLE_INPUT] = ANYCL_READ, [ANYCL_ROLE_OUTPUT] = ANYCL_WRITE, [ANYCL_ROLE_UPDATE] = ANYCL_READ_WRITE};
    for (size_t i = 0; i < state->argument_count && !err->code; i++) {
        const anycl_host_argument *argument = &state->arguments[i];
        if (!argument->name || (unsigned)argument->role > ANYCL_ROLE_FIRST)
            anycl_fail(err, ANYCL_ERROR_ARGUMENT, "argument %zu needs a name and a role", i);
        const anycl_parameter *parameter =
            argument->name && is_array(argument) ? check_array(state, argument, err) : NULL;
        if (!parameter) continue;
        size_t element_size = argument->type == ANYCL_RECORD ? parameter->size : anycl_type_size(argument->type);
        if (!element_size) element_size = size_of(argument);
        state->array_indices[i] =
            anycl_job_add(job, argument->name, argument->type, element_size, size_of(argument) / element_size,
                          argument->data, accesses[argument->role], err);
    }
    if (!job->array_count) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an element-wise kernel needs at least one array");
}

anycl_code anycl_host_launch(anycl_scheduler *scheduler, anycl_program *program, const char *name,
                             const anycl_host_argument *arguments, size_t argument_count, uint64_t count,
                             anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (argument_count && !arguments) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the arguments are NULL"), err->code;
    anycl_kernel *prototype = anycl_kernel_new(program, name, err);
    if (!prototype) return err->code;
    launch state = {program,
                    anycl_kernel_signature(prototype),
                    arguments,
                    argument_count,
                    anycl_allocate(argument_count, sizeof(size_t), err),
                    .lock = PTHREAD_MUTEX_INITIALIZER};
    /* Until its own times are known, the kernel is taken to be bound by memory, as a scan is. */
    anycl_job job = {.count = count,
                     .workload = ANYCL_WORKLOAD_SCAN,
                     .variant = anycl_hash_string(source_key(program), state.signature->name).low,
                     .uneven = true,
                     .state = &state,
                     .prepare = prepare,
                     .compute = compute};
    if (state.array_indices) add_arguments(&job, &state, err);
    job.item_work = (double)anycl_job_item_bytes(&job, ANYCL_READ_WRITE) / 2;
    anycl_job_run(scheduler, &job, err);
    pthread_mutex_destroy(&state.lock);
    free(state.bundle);
    free(state.array_indices);
    anycl_kernel_free(prototype);
    return err->code;
}
