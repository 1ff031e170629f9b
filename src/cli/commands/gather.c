/* anycl gather */
#include "cli/session.h"
#include "io/array.h"

static void read_indices(io_array *indices, const char *path, anycl_error *err) {
    if (io_array_read_any(indices, path, ANYCL_I64, &cli_warnings, err) && indices->is_bool)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds bools, not indices; give a mask to 'anycl select --flags'", path);
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    if (!cli_flag(call, "input") || !cli_flag(call, "indices")) cli_misuse(call, "give both --input and --indices");
    anycl_index_options options = ANYCL_INDEX_OPTIONS_INIT;
    options.from_end = cli_flag(call, "from-end");
    io_array input = {0}, indices = {0}, output = {0};
    io_array_read(&input, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    read_indices(&indices, cli_value(call, "indices"), err);
    io_array_like(&output, &indices, input.type, err);
    output.is_bool = input.is_bool;

    anycl_context *ctx = cli_open(call);
    anycl_buffer *elements = io_array_input(ctx, &input, err), *gathered = io_array_output(ctx, &output, err);
    anycl_gather(elements, io_array_input(ctx, &indices, err), gathered, &options, err);
    anycl_map(gathered, ANYCL_READ, err);
    io_array_write(&output, cli_value(call, "output"), err);
    cli_close(call, ctx);
    io_array_free(&output);
    io_array_free(&indices);
    io_array_free(&input);
}

const cli_command cli_command_gather = {
    .name = "gather",
    .summary = "the elements of an array at the places that another names",
    .details = "Indices count from 0 in C order, and one that is out of range is an error. The result has their shape.",
    .example = "anycl gather --input a.npy --indices order.npy --output b.npy",
    .options = (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                                    {"type", "TYPE", "of a text input (default: i64 for integers, otherwise f64)", 0},
                                    {"indices", "FILE", "an array of integers", 0},
                                    {"from-end", NULL, "count a negative index from the end, as NumPy does", 0},
                                    {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
                                    {0}},
    .computes = true,
    .run = run,
};
