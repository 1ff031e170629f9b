/* anycl gather */
#include "cli/indices.h"
#include "cli/session.h"

static void run(cli_call *call) {
    anycl_error *err = call->err;
    io_array input = {0}, indices = {0}, output = {0};
    anycl_index_options options = cli_read_indexed(call, &input, &indices);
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
