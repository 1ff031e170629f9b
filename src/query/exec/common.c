/* What the steps on a device share. */
#include "query/exec/execute.h"
#include <inttypes.h>

anycl_buffer *anycl_working_memory(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err) {
    if (count > ctx->traits->max_alloc / anycl_type_size(type))
        anycl_fail(err, ANYCL_ERROR_MEMORY, "the query needs %" PRIu64 " bytes at once, which %s cannot allocate",
                   count * anycl_type_size(type), ctx->device->info.name);
    return anycl_scratch(ctx, type, count, err);
}

sql_helper anycl_query_helper(anycl_context *ctx, const char *file, const char *preamble, uint64_t count,
                              anycl_error *err) {
    enum { GPU_GROUP = 256, GPU_ITEMS = 16, CPU_SPAN = 1 << 14 };
    bool on_gpu = ctx->traits->shape == ANYCL_SHAPE_GPU;
    sql_helper helper = {
        .module = anycl_module_get(ctx, &(anycl_module_spec){file, preamble, NULL, on_gpu ? GPU_GROUP : 1}, err)};
    helper.span = on_gpu ? (uint64_t)anycl_module_group(helper.module) * GPU_ITEMS : CPU_SPAN;
    helper.groups = anycl_divide_up(count, helper.span);
    return helper;
}

void anycl_shorten_to(anycl_buffer *buffer, anycl_buffer *count, anycl_error *err) {
    uint64_t length = 0;
    if (anycl_read(count, &length, 1, err) == ANYCL_OK) buffer->count = length;
    anycl_buffer_free(count);
}

anycl_buffer *anycl_places_where(anycl_context *ctx, uint64_t count, const char *predicate,
                                 const anycl_operand *operands, size_t operand_count, anycl_error *err) {
    anycl_buffer *places = anycl_scratch(ctx, ANYCL_U32, count, err), *found = anycl_scratch(ctx, ANYCL_U64, 1, err);
    anycl_expression input = {sizeof input, "index", NULL, operands, operand_count, count, ANYCL_U32};
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.predicate = predicate;
    anycl_transform_select(&input, places, found, &options, err);
    anycl_shorten_to(places, found, err);
    return places;
}
