/* The arguments of anycl_sort and anycl_argsort. The sorting itself is in sort_cpu.c and sort_gpu.c. */
#include "primitives/sort.h"
#include <inttypes.h>

static void check_keys(const anycl_buffer *keys, anycl_error *err) {
    if (anycl_type_size(keys->type) < 4)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sort takes 32- or 64-bit keys, not %s", anycl_type_name(keys->type));
}

static bool check_values(anycl_pairs input, anycl_pairs output, anycl_error *err) {
    if (!anycl_buffer_expect(input.keys->ctx, input.values, "the buffer of values", anycl_buffer_type(input.values),
                             input.keys->count, err) ||
        !input.values)
        return false;
    size_t size = input.values->element_size;
    if (size > 16 || (size & (size - 1)))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "a sort moves values of 1, 2, 4, 8 or 16 bytes, not %zu; sort indices instead", size);
    if (anycl_check_output(input.values, output.values, "the buffer of sorted values", err) &&
        ((uintptr_t)input.values->storage->wrapped | (uintptr_t)output.values->storage->wrapped) % size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "wrapped values must be aligned to their size, %zu bytes", size);
    return anycl_check_apart(output.keys, output.values, "the sorted keys and the sorted values", err);
}

static void check_indices(const anycl_buffer *keys, anycl_pairs output, anycl_error *err) {
    anycl_type type = anycl_buffer_type(output.values);
    if (!anycl_buffer_expect(keys->ctx, output.values, "the buffer of indices", type, keys->count, err)) return;
    if (anycl_type_size(type) < 4 || anycl_type_is_float(type))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "an argsort's indices are 32- or 64-bit integers, not %s",
                   anycl_type_name(type));
    else if (anycl_type_size(type) == 4 && keys->count > UINT64_C(1) << (32 - anycl_type_is_signed(type)))
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the positions of %" PRIu64 " keys do not fit indices of %s", keys->count,
                   anycl_type_name(type));
    anycl_check_apart(keys, output.values, "the keys and the indices", err);
    anycl_check_apart(output.keys, output.values, "the sorted keys and the indices", err);
}

static anycl_code run_and_leave(const anycl_sort_job *job, anycl_error *err) {
    if (!err->code && job->input.keys->count) {
        if (job->ctx->traits->shape == ANYCL_SHAPE_CPU)
            anycl_sort_on_cpu(job, err);
        else
            anycl_sort_on_gpu(job, err);
    }
    return anycl_leave(job->ctx, err);
}

anycl_code anycl_sort(anycl_buffer *keys, anycl_buffer *sorted_keys, const anycl_sort_options *given,
                      anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_sort_options options = ANYCL_SORT_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    anycl_sort_job job = {ctx, {keys, options.values}, {sorted_keys, options.sorted_values}, options.descending};
    check_keys(keys, err);
    anycl_check_output(keys, sorted_keys, "the buffer of sorted keys", err);
    if (options.values || options.sorted_values) check_values(job.input, job.output, err);
    return run_and_leave(&job, err);
}

anycl_code anycl_argsort(anycl_buffer *keys, anycl_buffer *indices, const anycl_argsort_options *given,
                         anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_argsort_options options = ANYCL_ARGSORT_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    anycl_sort_job job = {ctx, {keys, NULL}, {options.sorted_keys, indices}, options.descending};
    check_keys(keys, err);
    if (options.sorted_keys) anycl_check_output(keys, options.sorted_keys, "the buffer of sorted keys", err);
    check_indices(keys, job.output, err);
    return run_and_leave(&job, err);
}
