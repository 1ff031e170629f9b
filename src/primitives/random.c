/* The host's side of cl/random.cl. */
#include "base/types.h"
#include "runtime/programs/module.h"
#include <anycl/random.h>
#include <float.h>

enum { GROUP = 256, GPU_ITEMS = 4, CPU_ITEMS = 4096, BLOCK_BYTES = 16 };

static anycl_module *get_module(const anycl_buffer *output, unsigned items, uint32_t group, anycl_error *err) {
    static const char *const unsigned_types[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    const char *bits = unsigned_types[output->element_size];
    int fraction_bits = output->type == ANYCL_F32 ? FLT_MANT_DIG : output->type == ANYCL_F64 ? DBL_MANT_DIG : 0;
    anycl_text preamble = {0};
    anycl_text_print(&preamble, "typedef %s element;\ntypedef %s bits;\n#define FRACTION_BITS %d\n#define ITEMS %u\n",
                     fraction_bits ? anycl_type_cl_name(output->type) : bits, bits, fraction_bits, items);
    anycl_module_spec spec = {.file = "random.cl", .preamble = anycl_text_get(&preamble, err), .group = group};
    anycl_module *module = anycl_module_get(output->ctx, &spec, err);
    anycl_text_free(&preamble);
    return module;
}

static void run(const anycl_buffer *output, const anycl_random_options *options, anycl_error *err) {
    bool on_cpu = output->ctx->traits->shape == ANYCL_SHAPE_CPU;
    unsigned items = on_cpu ? CPU_ITEMS : GPU_ITEMS;
    anycl_module *module = get_module(output, items, on_cpu ? 1 : GROUP, err);
    uint64_t per_block = BLOCK_BYTES / output->element_size, skipped = options->first % per_block;
    uint64_t tile = output->ctx->last_tile = (uint64_t)anycl_module_group(module) * items * per_block;
    ANYCL_LAUNCH(module, "fill_random", anycl_divide_up(skipped + output->count, tile), err, ANYCL_BUFFER(output),
                 ANYCL_VALUE(uint64_t, output->count), ANYCL_VALUE(uint64_t, options->first / per_block),
                 ANYCL_VALUE(uint32_t, (uint32_t)skipped), ANYCL_VALUE(uint64_t, options->stream),
                 ANYCL_VALUE(uint64_t, options->seed));
}

anycl_code anycl_fill_random(anycl_buffer *output, const anycl_random_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_random_options options = ANYCL_RANDOM_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(output, "the output", err);
    if (!ctx) return err->code;
    if (output->type == ANYCL_RECORD) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "random numbers are scalars, not records");
    if (output->type == ANYCL_F64) anycl_require_fp64(ctx, "work on f64 elements", err);
    anycl_refuse_half(output->type, "a fill with random numbers", err);
    if (!err->code && output->count) run(output, &options, err);
    return anycl_leave(ctx, err);
}
