/* What the primitives refuse, and how they say so. */
#include "support/support.h"

static anycl_context *ctx;
static anycl_error err;

static void open_context(void) { ctx = test_open(NULL); }
static void close_context(void) { anycl_close(ctx); }
TestSuite(primitive_arguments, .init = open_context, .fini = close_context);

static anycl_buffer *buffer_of(anycl_type type, uint64_t count) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.uninitialized = true;
    options.record_size = type == ANYCL_RECORD ? 6 : 0;
    anycl_buffer *buffer = anycl_buffer_create(ctx, type, count, &options, &err);
    ASSERT_OK(err);
    return buffer;
}

Test(primitive_arguments, an_output_must_match_its_input_and_not_half_overlap_it) {
    anycl_buffer *input = buffer_of(ANYCL_U32, 8), *count = buffer_of(ANYCL_U64, 1);
    anycl_buffer *front = anycl_buffer_view(input, 0, 7, &err), *back = anycl_buffer_view(input, 1, 7, &err);
    const struct {
        anycl_buffer *input, *output;
        const char *cause;
    } pairs[] = {{input, buffer_of(ANYCL_I32, 8), "i32"},
                 {input, buffer_of(ANYCL_U32, 9), "9"},
                 {front, back, "overlap"},
                 {input, NULL, "NULL"},
                 {NULL, input, "NULL"}};
    anycl_select_options unique = ANYCL_SELECT_OPTIONS_INIT;
    unique.unique = true;
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        anycl_scan(pairs[i].input, pairs[i].output, NULL, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, pairs[i].cause);
        anycl_sort(pairs[i].input, pairs[i].output, NULL, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, pairs[i].cause);
        anycl_select(pairs[i].input, pairs[i].output, count, &unique, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, pairs[i].cause);
        anycl_collatz(pairs[i].input, pairs[i].output, &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, pairs[i].cause);
    }
}

Test(primitive_arguments, a_scan_names_what_is_wrong_with_its_operator) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4), *bytes = buffer_of(ANYCL_U8, 3),
                 *records = buffer_of(ANYCL_RECORD, 4);
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    anycl_scan(bytes, bytes, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "32- or 64-bit elements, not u8");
    anycl_scan(records, records, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "`definitions`");
    options.op = ANYCL_ARGMAX;
    anycl_scan(words, words, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "sum, min or max");
    options.combine = "a ^ b";
    anycl_scan(words, words, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "both `combine` and `identity`");
    options.identity = "0";
    options.heads = bytes;
    anycl_scan(words, words, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "heads");
}

Test(primitive_arguments, an_operator_that_does_not_compile_is_named) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4);
    anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
    options.combine = "a + undeclared_name";
    options.identity = "0";
    anycl_scan(words, words, &options, &err);
    cr_assert_not_null(strstr(err.message, "combine:1"), "%s", err.message);
    ASSERT_FAILED(err, ANYCL_ERROR_BUILD, "undeclared_name");
}

Test(primitive_arguments, a_sum_of_integers_needs_a_result_of_64_bits) {
    anycl_reduce(buffer_of(ANYCL_I32, 4), buffer_of(ANYCL_I32, 1), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "i64");
}

Test(primitive_arguments, a_selection_takes_one_rule) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4), *count = buffer_of(ANYCL_U64, 1);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    anycl_select(words, words, count, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "exactly one");
    options.unique = true;
    options.predicate = "x > 1";
    anycl_select(words, words, count, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "exactly one");
}

Test(primitive_arguments, a_histogram_needs_bins_and_a_finite_range_that_rises) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4), *counts = buffer_of(ANYCL_U64, 4);
    const double ranges[][2] = {{2, 1}, {0, 1.0 / 0.0}, {0.0 / 0.0, 1}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        anycl_histogram(words, counts, ranges[i][0], ranges[i][1], &err);
        ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "range");
    }
    anycl_histogram(words, buffer_of(ANYCL_U64, 0), 0, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "bin");
}

Test(primitive_arguments, a_sort_names_keys_and_values_that_it_cannot_move) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4), *shorts = buffer_of(ANYCL_U16, 4);
    anycl_sort(shorts, shorts, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "32- or 64-bit keys, not u16");
    anycl_sort_options options = ANYCL_SORT_OPTIONS_INIT;
    options.values = shorts;
    anycl_sort(words, words, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "sorted values");
    options.values = options.sorted_values = buffer_of(ANYCL_RECORD, 4);
    anycl_sort(words, words, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "not 6");
}

Test(primitive_arguments, an_argsort_names_indices_that_it_cannot_write) {
    anycl_buffer *words = buffer_of(ANYCL_U32, 4), *indices = buffer_of(ANYCL_I32, 4);
    anycl_argsort(words, buffer_of(ANYCL_F32, 4), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "32- or 64-bit integers, not f32");
    anycl_argsort(words, buffer_of(ANYCL_U16, 4), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "32- or 64-bit integers, not u16");
    anycl_argsort(words, buffer_of(ANYCL_U64, 5), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of indices");
    anycl_argsort(words, NULL, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the buffer of indices");
    anycl_argsort(words, words, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the keys and the indices overlap");
    anycl_argsort_options options = ANYCL_ARGSORT_OPTIONS_INIT;
    options.sorted_keys = indices;
    anycl_argsort(buffer_of(ANYCL_I32, 4), indices, &options, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the sorted keys and the indices overlap");
}

Test(primitive_arguments, only_arithmetic_on_doubles_needs_fp64) {
    anycl_close(ctx);
    ctx = test_open("fp64=0");
    double values[] = {2.5, -1e300, 0.5}, sorted[3];
    anycl_buffer *doubles = anycl_buffer_from(ctx, ANYCL_F64, values, 3, &err);
    anycl_scan(doubles, doubles, NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_UNSUPPORTED, "fp64");
    anycl_sort(doubles, doubles, NULL, &err);
    anycl_read(doubles, sorted, 3, &err);
    ASSERT_OK(err);
    cr_assert_arr_eq(sorted, ((double[]){-1e300, 0.5, 2.5}), sizeof sorted);
}
