/* anycl sort */
#include "cli/session.h"
#include "io/array.h"
#include <inttypes.h>

/* Sorting is of all the elements, whatever their shape. */
static void write_flat(io_array *array, anycl_buffer *buffer, const char *path, anycl_error *err) {
    array->dimensions = 0;
    anycl_map(buffer, ANYCL_READ, err);
    io_array_write(array, path, err);
}

/* The indices are i64, as NumPy's are. */
static void write_indices(cli_call *call, anycl_context *ctx, anycl_buffer *keys) {
    io_array indices = {0};
    io_array_new(&indices, ANYCL_I64, anycl_buffer_count(keys), call->err);
    anycl_buffer *buffer = io_array_output(ctx, &indices, call->err);
    anycl_argsort_options options = ANYCL_ARGSORT_OPTIONS_INIT;
    options.descending = cli_flag(call, "descending");
    anycl_argsort(keys, buffer, &options, call->err);
    write_flat(&indices, buffer, cli_value(call, "output"), call->err);
    anycl_buffer_free(buffer);
    io_array_free(&indices);
}

static void write_sorted(cli_call *call, anycl_context *ctx, io_array *keys, io_array *values) {
    anycl_error *err = call->err;
    anycl_sort_options options = ANYCL_SORT_OPTIONS_INIT;
    options.descending = cli_flag(call, "descending");
    if (values) options.values = options.sorted_values = io_array_input(ctx, values, err);
    anycl_buffer *sorted = io_array_input(ctx, keys, err);
    anycl_sort(sorted, sorted, &options, err);
    if (values) write_flat(values, options.values, cli_value(call, "values-output"), err);
    write_flat(keys, sorted, cli_value(call, "output"), err);
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    const char *values_path = cli_value(call, "values");
    if (!cli_flag(call, "input")) cli_misuse(call, "give the keys with --input");
    if (cli_flag(call, "values") != cli_flag(call, "values-output"))
        cli_misuse(call, "--values and --values-output go together");
    if (values_path && cli_flag(call, "indices")) cli_misuse(call, "give --values or --indices, not both");
    io_array keys = {0}, values = {0};
    io_array_read(&keys, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    if (values_path && io_array_read(&values, values_path, ANYCL_RECORD, &cli_warnings, err) &&
        values.count != keys.count)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %" PRIu64 " values, but there are %" PRIu64 " keys", values_path,
                   values.count, keys.count);

    anycl_context *ctx = cli_open(call);
    if (cli_flag(call, "indices"))
        write_indices(call, ctx, io_array_input(ctx, &keys, err));
    else
        write_sorted(call, ctx, &keys, values_path ? &values : NULL);
    cli_close(call, ctx);
    io_array_free(&values);
    io_array_free(&keys);
}

const cli_command cli_command_sort = {
    .name = "sort",
    .summary = "sort 32- or 64-bit keys, with or without values; equal keys keep their order",
    .example = "anycl sort --input keys.npy --output sorted.npy --values v.npy --values-output w.npy",
    .options =
        (const cli_option[]){
            {"input", "FILE", "the keys: .npy, or text with one number a line; - is standard input", 'i'},
            {"type", "TYPE", "of a text input (default: i64, or f64 if a number has a point)", 0},
            {"descending", NULL, "largest first; NaN is the largest value", 0},
            {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
            {"indices", NULL, "write where each sorted key was in the input, from 0, instead of the key (argsort)", 0},
            {"values", "FILE", "an array that moves with the keys", 0},
            {"values-output", "FILE", "where that array goes", 0},
            {0}},
    .computes = true,
    .run = run,
};
