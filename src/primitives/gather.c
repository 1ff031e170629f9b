/* The host's side of cl/gather/. */
#include "primitives/gather.h"
#include "primitives/elements.h"
#include <inttypes.h>

enum { GROUP = 256, GPU_ITEMS = 4, CPU_ITEMS = 16384 };

/* A call's buffers. `target` is the one that the indices point into, and `listed` is as long as the indices. */
typedef struct indexing {
    anycl_context *ctx;
    anycl_buffer *indices;
    const anycl_buffer *target, *listed;
    uint64_t wrap; /* what is added to a negative index */
    anycl_module *module;
    uint64_t tile;
} indexing;

/* Elements are only moved, so doubles need no fp64. */
static void get_module(indexing *job, anycl_error *err) {
    size_t size = job->target->element_size;
    anycl_type word = size % 4 ? ANYCL_U8 : ANYCL_U32;
    if (job->target->type != ANYCL_RECORD && size == 2) word = ANYCL_U16;
    if (job->target->type != ANYCL_RECORD && size == 8) word = ANYCL_U64;
    bool on_cpu = job->ctx->traits->shape == ANYCL_SHAPE_CPU;
    unsigned items = on_cpu ? CPU_ITEMS : GPU_ITEMS;
    anycl_text preamble = {0};
    anycl_text_print(&preamble, "typedef %s index_type;\ntypedef %s word;\n#define WORDS %zu\n#define ITEMS %u\n",
                     anycl_type_cl_name(job->indices->type), anycl_type_cl_name(word), size / anycl_type_size(word),
                     items);
    anycl_module_spec spec = {
        .file = "gather", .preamble = anycl_text_get(&preamble, err), .group = on_cpu ? 1 : GROUP};
    job->module = anycl_module_get(job->ctx, &spec, err);
    job->ctx->last_tile = job->tile = (uint64_t)anycl_module_group(job->module) * items;
    anycl_text_free(&preamble);
}

/* Finds the first index that is out of range, and fails with it. */
static void report_stray(const indexing *job, anycl_error *err) {
    const anycl_operand operands[] = {{.name = "i", .buffer = job->indices},
                                      {.name = "wrap", .type = ANYCL_U64, .value = &job->wrap},
                                      {.name = "length", .type = ANYCL_U64, .value = &job->target->count}};
    anycl_expression strays = ANYCL_EXPRESSION_INIT;
    strays.text = "(ulong)i + (i < 0 ? wrap : 0) < length ? ULONG_MAX : index";
    strays.operands = operands;
    strays.operand_count = ANYCL_COUNT_OF(operands);
    anycl_reduce_options first = ANYCL_REDUCE_OPTIONS_INIT;
    first.op = ANYCL_MIN;
    uint64_t position = 0, bits = 0;
    anycl_buffer *result = anycl_scratch(job->ctx, ANYCL_U64, 1, err);
    anycl_transform_reduce(&strays, result, &first, err);
    anycl_read(result, &position, 1, err);
    anycl_buffer_free(result);
    anycl_buffer *stray = anycl_buffer_view(job->indices, position, 1, err);
    anycl_read(stray, &bits, 1, err);
    anycl_buffer_free(stray);
    uint64_t sign = UINT64_C(1) << (8 * job->indices->element_size - 1);
    bool negative = anycl_type_is_signed(job->indices->type) && bits & sign;
    anycl_fail(err, ANYCL_ERROR_ARGUMENT,
               "the index %s%" PRIu64 ", at position %" PRIu64 ", is out of range for %" PRIu64 " elements",
               negative ? "-" : "", negative ? 2 * sign - bits : bits, position, job->target->count);
}

static anycl_buffer *new_fault(anycl_context *ctx, anycl_error *err) {
    anycl_buffer *fault = anycl_scratch(ctx, ANYCL_U32, 1, err);
    anycl_fill(fault, &(uint32_t){0}, err);
    return fault;
}

/* Waits for the kernel that was given `fault`, and frees that. */
static bool check_fault(const indexing *job, anycl_buffer *fault, anycl_error *err) {
    uint32_t raised = 0;
    anycl_read(fault, &raised, 1, err);
    anycl_buffer_free(fault);
    if (raised) report_stray(job, err);
    return !err->code;
}

static void launch_gather(const indexing *job, const anycl_buffer *fault, anycl_error *err) {
    ANYCL_LAUNCH(job->module, "gather", anycl_divide_up(job->indices->count, job->tile), err, ANYCL_BUFFER(job->target),
                 ANYCL_BUFFER(job->indices), ANYCL_VALUE(uint64_t, job->indices->count),
                 ANYCL_VALUE(uint64_t, job->target->count), ANYCL_VALUE(uint64_t, job->wrap), ANYCL_BUFFER(job->listed),
                 ANYCL_BUFFER(fault));
}

void anycl_queue_gather(const anycl_buffer *input, const anycl_buffer *indices, const anycl_buffer *output,
                        anycl_error *err) {
    if (err->code || !indices->count) return;
    anycl_buffer all_indices = anycl_buffer_range(indices, 0, indices->count);
    indexing job = {.ctx = input->ctx, .indices = &all_indices, .target = input, .listed = output};
    get_module(&job, err);
    launch_gather(&job, NULL, err);
}

static void scatter_in_order(const indexing *job, anycl_error *err) {
    uint64_t count = job->indices->count;
    uint64_t groups = anycl_min(job->ctx->device->units, anycl_divide_up(count, job->tile));
    anycl_buffer *discarded = anycl_scratch_records(job->ctx, ANYCL_MAX_RECORD_BYTES, groups, err);
    ANYCL_LAUNCH(job->module, "scatter_in_order", groups, err, ANYCL_BUFFER(job->listed), ANYCL_BUFFER(job->indices),
                 ANYCL_VALUE(uint64_t, count), ANYCL_VALUE(uint64_t, job->wrap),
                 ANYCL_VALUE(uint64_t, anycl_divide_up(job->target->count, groups)), ANYCL_BUFFER(job->target),
                 ANYCL_BUFFER(discarded), ANYCL_VALUE(uint32_t, ANYCL_MAX_RECORD_BYTES));
    anycl_buffer_free(discarded);
}

static void scatter_by_claims(const indexing *job, uint64_t first, uint64_t count, anycl_error *err) {
    anycl_buffer indices = anycl_buffer_range(job->indices, first, count);
    anycl_buffer input = anycl_buffer_range(job->listed, first, count);
    uint32_t slot_bits = 1;
    while (UINT64_C(1) << slot_bits < 2 * count) slot_bits++;
    if (job->target->count <= UINT64_C(1) << slot_bits) slot_bits = 0;
    uint64_t slot_count = slot_bits ? UINT64_C(1) << slot_bits : job->target->count;
    anycl_buffer *claims = anycl_scratch(job->ctx, ANYCL_U32, slot_count, err);
    anycl_fill(claims, &(uint32_t){0}, err);
    ANYCL_LAUNCH(job->module, "scatter_claim", anycl_divide_up(count, job->tile), err, ANYCL_BUFFER(&indices),
                 ANYCL_VALUE(uint64_t, count), ANYCL_VALUE(uint64_t, job->wrap), ANYCL_BUFFER(claims),
                 ANYCL_VALUE(uint32_t, slot_bits));
    ANYCL_LAUNCH(job->module, "scatter_winners", anycl_divide_up(slot_count, job->tile), err, ANYCL_BUFFER(&input),
                 ANYCL_BUFFER(&indices), ANYCL_VALUE(uint64_t, job->wrap), ANYCL_BUFFER(claims),
                 ANYCL_VALUE(uint64_t, slot_count), ANYCL_VALUE(uint32_t, slot_bits), ANYCL_BUFFER(job->target));
    anycl_buffer_free(claims);
}

static void scatter(const indexing *job, bool distinct, anycl_error *err) {
    uint64_t count = job->indices->count, groups = anycl_divide_up(count, job->tile);
    anycl_buffer *fault = new_fault(job->ctx, err);
    ANYCL_LAUNCH(job->module, "scatter_check", groups, err, ANYCL_BUFFER(job->indices), ANYCL_VALUE(uint64_t, count),
                 ANYCL_VALUE(uint64_t, job->target->count), ANYCL_VALUE(uint64_t, job->wrap), ANYCL_BUFFER(fault));
    if (!check_fault(job, fault, err)) return;
    if (distinct) {
        ANYCL_LAUNCH(job->module, "scatter_distinct", groups, err, ANYCL_BUFFER(job->listed),
                     ANYCL_BUFFER(job->indices), ANYCL_VALUE(uint64_t, count), ANYCL_VALUE(uint64_t, job->wrap),
                     ANYCL_BUFFER(job->target));
    } else if (job->ctx->traits->shape == ANYCL_SHAPE_CPU) {
        scatter_in_order(job, err);
    } else {
        /* A part's table has at most 4 slots of 4 bytes for each position, and must fit one allocation. */
        uint64_t part = anycl_min(job->ctx->traits->max_alloc / 16, UINT64_C(1) << 31);
        for (uint64_t first = 0; first < count; first += part)
            scatter_by_claims(job, first, anycl_min(part, count - first), err);
    }
}

static bool check_arguments(const anycl_buffer *input, const anycl_buffer *indices, const anycl_buffer *output,
                            bool scatters, anycl_error *err) {
    anycl_context *ctx = input->ctx;
    if (!anycl_buffer_check(ctx, indices, "the buffer of indices", err)) return false;
    if (indices->type < ANYCL_I8 || indices->type > ANYCL_U64)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "indices must be integers, not %s",
                          anycl_type_name(indices->type));
    if (scatters) anycl_buffer_expect(ctx, indices, "the buffer of indices", indices->type, input->count, err);
    if (!anycl_buffer_expect(ctx, output, "the output", input->type,
                             scatters ? anycl_buffer_count(output) : indices->count, err))
        return false;
    if (input->element_size != output->element_size)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the output must have records of %zu bytes, not %zu",
                          input->element_size, output->element_size);
    if (input->element_size > ANYCL_MAX_RECORD_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "a %s takes records of up to %d bytes, not %zu",
                          scatters ? "scatter" : "gather", ANYCL_MAX_RECORD_BYTES, input->element_size);
    anycl_check_apart(input, output, "the input and the output", err);
    return anycl_check_apart(indices, output, "the indices and the output", err);
}

static anycl_code check_and_run(anycl_buffer *input, anycl_buffer *indices, anycl_buffer *output,
                                const anycl_index_options *given, bool scatters, anycl_error *err) {
    anycl_index_options options = ANYCL_INDEX_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(input, "the input", err);
    if (!ctx) return err->code;
    if (!check_arguments(input, indices, output, scatters, err) || !indices->count) return anycl_leave(ctx, err);
    indexing job = {
        .ctx = ctx, .indices = indices, .target = scatters ? output : input, .listed = scatters ? input : output};
    job.wrap = options.from_end ? job.target->count : 0;
    get_module(&job, err);
    if (scatters) {
        scatter(&job, options.distinct, err);
    } else {
        anycl_buffer *fault = new_fault(ctx, err);
        launch_gather(&job, fault, err);
        check_fault(&job, fault, err);
    }
    return anycl_leave(ctx, err);
}

anycl_code anycl_gather(anycl_buffer *input, anycl_buffer *indices, anycl_buffer *output,
                        const anycl_index_options *options, anycl_error *err) {
    return check_and_run(input, indices, output, options, false, ANYCL_ERROR_OR_SPARE(err));
}

anycl_code anycl_scatter(anycl_buffer *input, anycl_buffer *indices, anycl_buffer *output,
                         const anycl_index_options *options, anycl_error *err) {
    return check_and_run(input, indices, output, options, true, ANYCL_ERROR_OR_SPARE(err));
}
