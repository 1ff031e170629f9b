/* The host's side of cl/runs/. */
#include "base/types.h"
#include "primitives/checks.h"
#include "primitives/elements.h"
#include "runtime/memory/lookback.h"
#include <anycl/runs.h>

/* A call's arguments. Without `values`, each key counts as 1. */
typedef struct run_job {
    const anycl_buffer *keys, *values, *run_keys, *totals;
    anycl_buffer *count;
    anycl_op op;
} run_job;

/* Signed sums are made unsigned, where wrapping is defined. Signed keys are too, since only their equality matters. */
static anycl_type without_sign(anycl_type type) {
    return anycl_type_is_signed(type) ? (anycl_type)(type - ANYCL_I8 + ANYCL_U8) : type;
}

/* The size of a `partial`, which is a count and a total. */
static size_t partial_bytes(const run_job *job) {
    return job->keys->count > UINT32_MAX || job->totals->element_size == 8 ? 16 : 8;
}

static anycl_tiled get_module(anycl_context *ctx, const run_job *job, bool single_pass, anycl_error *err) {
    anycl_type total = job->op == ANYCL_SUM ? without_sign(job->totals->type) : job->totals->type;
    /* Narrow totals are combined in 32 bits. Mesa 22 miscompiles 8-bit identities. */
    anycl_type element = anycl_type_size(total) < 4 ? ANYCL_U32 : total;
    if (anycl_type_size(total) < 4 && job->op != ANYCL_SUM) element = ANYCL_I32;
    anycl_tiled_spec spec = {.file = "runs",
                             .type = element,
                             .element_size = anycl_type_size(element),
                             .group = ANYCL_TUNE_RUNS_GROUP,
                             .vectors = ANYCL_TUNE_RUNS_ITEMS,
                             .registers = anycl_tuned(ctx, ANYCL_TUNE_RUNS_REGISTERS),
                             .local_per_vector = job->keys->element_size + anycl_type_size(element),
                             .local_per_item = (1 + single_pass) * partial_bytes(job)};
    anycl_define_op(&spec.preamble, job->op);
    anycl_text_print(&spec.preamble, "#define KEY %s\n#define VALUE %s\n#define COUNTS %d\n",
                     anycl_type_cl_name(without_sign(job->keys->type)),
                     anycl_type_cl_name(job->values ? job->values->type : ANYCL_U8), !job->values);
    size_t position_bytes = job->keys->count > UINT32_MAX ? 8 : 4;
    anycl_text_print(&spec.preamble,
                     "#define TOTAL %s\n#define SINGLE_PASS %d\n#define POSITION %s\n#define PADDED %d\n",
                     anycl_type_cl_name(total), single_pass, position_bytes == 8 ? "ulong" : "uint",
                     position_bytes != spec.element_size);
    anycl_tiled tiled = anycl_tiled_get(ctx, &spec, err);
    /* Each of this kernel's vectors is one pair. */
    ctx->last_tile = tiled.tile /= anycl_lanes(spec.element_size);
    return tiled;
}

static void run(anycl_context *ctx, const run_job *job, anycl_error *err) {
    /* Only the GPU shape's look-back combines in a fixed order, which float sums need in order to repeat exactly. */
    bool rounds = job->op == ANYCL_SUM && anycl_type_is_float(job->totals->type);
    bool single_pass = anycl_can_look_back(ctx, false) && (ctx->traits->shape == ANYCL_SHAPE_GPU || !rounds);
    anycl_tiled tiled = get_module(ctx, job, single_pass, err);
    uint64_t length = job->keys->count, tiles = anycl_divide_up(length, tiled.tile);
    anycl_buffer *carries = NULL;
    anycl_lookback lookback = {0};
    if (single_pass) {
        lookback = anycl_lookback_for_scan(ctx, tiles, partial_bytes(job), err);
    } else if (tiles > 1) {
        carries = anycl_scratch_records(ctx, partial_bytes(job), tiles, err);
        ANYCL_LAUNCH(tiled.module, "survey_runs", tiles, err, ANYCL_BUFFER(job->keys), ANYCL_BUFFER(job->values),
                     ANYCL_VALUE(uint64_t, length), ANYCL_BUFFER(carries));
        ANYCL_LAUNCH(tiled.module, "carry_runs", 1, err, ANYCL_BUFFER(carries), ANYCL_VALUE(uint32_t, (uint32_t)tiles));
    }
    ANYCL_LAUNCH(tiled.module, "reduce_runs", tiles, err, ANYCL_BUFFER(job->keys), ANYCL_BUFFER(job->values),
                 ANYCL_VALUE(uint64_t, length), ANYCL_BUFFER(single_pass ? lookback.state : carries),
                 ANYCL_VALUE(uint32_t, lookback.epoch), ANYCL_BUFFER(job->run_keys), ANYCL_BUFFER(job->totals),
                 ANYCL_BUFFER(job->count));
    anycl_buffer_free(carries);
}

static bool check_scalars(const anycl_buffer *buffer, const char *what, anycl_error *err) {
    if (buffer->type == ANYCL_RECORD)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s takes scalars, not records", what);
    anycl_refuse_half(buffer->type, what, err);
    if (buffer->type == ANYCL_F64) anycl_require_fp64(buffer->ctx, "work on f64 elements", err);
    return !err->code;
}

/* The values and the totals have been checked. */
static void check_and_run(anycl_context *ctx, const run_job *job, const char *what, anycl_error *err) {
    check_scalars(job->keys, what, err);
    anycl_buffer_expect(ctx, job->run_keys, "the buffer of the runs' keys", job->keys->type, job->keys->count, err);
    anycl_buffer_expect(ctx, job->count, "the count", ANYCL_U64, 1, err);
    const anycl_named_buffer buffers[] = {{job->run_keys, "the runs' keys"},
                                          {job->totals, job->values ? "the results" : "the lengths"},
                                          {job->count, "the count"},
                                          {job->keys, "the keys"},
                                          {job->values, "the values"}};
    if (!anycl_check_outputs_apart(buffers, 3, ANYCL_COUNT_OF(buffers), err)) return;
    if (job->keys->count)
        run(ctx, job, err);
    else
        anycl_fill(job->count, &(uint64_t){0}, err);
}

static bool check_values(anycl_context *ctx, const run_job *job, anycl_error *err) {
    if ((unsigned)job->op > ANYCL_MAX)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the op of a reduction by key is sum, min or max");
    anycl_type type = anycl_buffer_type(job->values);
    return anycl_buffer_expect(ctx, job->values, "the buffer of values", type, job->keys->count, err) &&
           check_scalars(job->values, "a reduction by key", err) &&
           anycl_buffer_expect(ctx, job->totals, "the buffer of results",
                               anycl_buffer_type(job->totals) == type ? type : anycl_reduce_type(type, job->op),
                               job->keys->count, err);
}

anycl_code anycl_reduce_by_key(anycl_buffer *keys, anycl_buffer *values, anycl_buffer *run_keys, anycl_buffer *results,
                               anycl_buffer *count, const anycl_reduce_by_key_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_reduce_by_key_options options = ANYCL_REDUCE_BY_KEY_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    run_job job = {keys, values, run_keys, results, count, options.op};
    if (check_values(ctx, &job, err)) check_and_run(ctx, &job, "a reduction by key", err);
    return anycl_leave(ctx, err);
}

anycl_code anycl_run_lengths(anycl_buffer *keys, anycl_buffer *run_keys, anycl_buffer *lengths, anycl_buffer *count,
                             anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    run_job job = {keys, NULL, run_keys, lengths, count, ANYCL_SUM};
    if (anycl_check_wide_integers(ctx, lengths, "the buffer of lengths", keys->count, keys->count, err))
        check_and_run(ctx, &job, "run-length encoding", err);
    return anycl_leave(ctx, err);
}
