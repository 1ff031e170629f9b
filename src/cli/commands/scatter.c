/* anycl scatter */
#include "cli/indices.h"
#include "cli/session.h"
#include <string.h>

/* The array whose elements are replaced: that of --into, or zeros. */
static void make_target(cli_call *call, const io_array *input, io_array *target) {
    anycl_error *err = call->err;
    if (cli_flag(call, "into")) {
        io_array_read(target, cli_value(call, "into"), input->type, &cli_warnings, err);
    } else if (io_array_new(target, input->type, cli_count(call, "count", input->count, 0, UINT64_MAX), err)) {
        memset(target->data, 0, target->count * anycl_type_size(target->type));
        target->is_bool = input->is_bool;
    }
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    if (cli_flag(call, "into") && cli_flag(call, "count")) cli_misuse(call, "give --into or --count, but not both");
    io_array input = {0}, indices = {0}, target = {0};
    anycl_index_options options = cli_read_indexed(call, &input, &indices);
    make_target(call, &input, &target);

    anycl_context *ctx = cli_open(call);
    anycl_buffer *elements = io_array_input(ctx, &input, err), *places = io_array_input(ctx, &indices, err);
    anycl_buffer *scattered = io_array_input(ctx, &target, err);
    anycl_scatter(elements, places, scattered, &options, err);
    anycl_map(scattered, ANYCL_READ, err);
    io_array_write(&target, cli_value(call, "output"), err);
    cli_close(call, ctx);
    io_array_free(&target);
    io_array_free(&indices);
    io_array_free(&input);
}

const cli_command cli_command_scatter = {
    .name = "scatter",
    .summary = "put the elements of an array at the places that another names",
    .details = "Indices count from 0 in C order, and one that is out of range is an error. Where several name one\n"
               "place, the last wins.",
    .example = "anycl scatter --input sorted.npy --indices order.npy --output unsorted.npy",
    .options = (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                                    {"type", "TYPE", "of a text input (default: i64 for integers, otherwise f64)", 0},
                                    {"indices", "FILE", "an integer for each element of the input", 0},
                                    {"from-end", NULL, "count a negative index from the end, as NumPy does", 0},
                                    {"into", "FILE", "start from a copy of this array (default: from zeros)", 0},
                                    {"count", "N", "how many zeros to start from (default: as many as the input)", 0},
                                    {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
                                    {0}},
    .computes = true,
    .run = run,
};
