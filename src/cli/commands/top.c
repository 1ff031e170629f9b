/* anycl top */
#include "cli/session.h"
#include "io/array.h"
#include <inttypes.h>

enum { DEFAULT_COUNT = 10 };

static void run(cli_call *call) {
    anycl_error *err = call->err;
    const char *values_path = cli_value(call, "values");
    uint64_t k = cli_count(call, "count", DEFAULT_COUNT, 0, UINT64_MAX);
    if (!cli_flag(call, "input")) cli_misuse(call, "give the keys with --input");
    if (values_path && cli_flag(call, "indices")) cli_misuse(call, "give --values or --indices, not both");
    io_array keys = {0}, values = {0}, result = {0};
    io_array_read(&keys, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    if (values_path && io_array_read(&values, values_path, ANYCL_RECORD, &cli_warnings, err) &&
        values.count != keys.count)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %" PRIu64 " values, but there are %" PRIu64 " keys", values_path,
                   values.count, keys.count);
    k = anycl_min(k, keys.count);
    io_array_new(&result, cli_flag(call, "indices") ? ANYCL_I64 : values_path ? values.type : keys.type, k, err);
    result.is_bool = values.is_bool;

    anycl_context *ctx = cli_open(call);
    anycl_buffer *output = io_array_output(ctx, &result, err);
    anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
    options.descending = !cli_flag(call, "least");
    if (cli_flag(call, "indices")) options.indices = output;
    if (values_path) {
        options.values = io_array_input(ctx, &values, err);
        options.top_values = output;
    }
    anycl_buffer *top_keys = options.indices || values_path ? anycl_buffer_new(ctx, keys.type, k, err) : output;
    anycl_top_k(io_array_input(ctx, &keys, err), top_keys, &options, err);
    anycl_map(output, ANYCL_READ, err);
    io_array_write(&result, cli_value(call, "output"), err);
    cli_close(call, ctx);
    io_array_free(&result);
    io_array_free(&values);
    io_array_free(&keys);
}

const cli_command cli_command_top = {
    .name = "top",
    .summary = "the greatest or least few of 32- or 64-bit keys, in order",
    .details = "The result is the start of what `anycl sort` gives: NaN is the largest value, and of equal keys the\n"
               "earliest are taken. If there are too few keys, all of them are written.",
    .example = "anycl top --input scores.npy -k 5 --indices",
    .options =
        (const cli_option[]){
            {"input", "FILE", "the keys: .npy, or text with one number a line; - is standard input", 'i'},
            {"type", "TYPE", "of a text input (default: i64, or f64 if a number has a point)", 0},
            {"count", "K", "how many to take (default: 10)", 'k'},
            {"least", NULL, "take the least keys instead of the greatest", 0},
            {"indices", NULL, "write where each key was in the input, from 0, instead of the key", 0},
            {"values", "FILE", "an array with an element for each key; write those instead of the keys", 0},
            {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
            {0}},
    .computes = true,
    .run = run,
};
