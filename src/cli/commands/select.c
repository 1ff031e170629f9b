/* anycl select */
#include "cli/session.h"
#include "io/array.h"
#include <inttypes.h>
#include <string.h>

static bool is_set(const io_array *flags, uint64_t index) {
    if (flags->type == ANYCL_F32) return ((const float *)flags->data)[index] != 0;
    if (flags->type == ANYCL_F64) return ((const double *)flags->data)[index] != 0;
    uint64_t bits = 0;
    size_t size = anycl_type_size(flags->type);
    memcpy(&bits, (const char *)flags->data + index * size, size);
    return bits != 0;
}

static void read_flags(io_array *flags, const char *path, uint64_t count, anycl_error *err) {
    if (io_array_read(flags, path, ANYCL_RECORD, &cli_warnings, err) && flags->count != count)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %" PRIu64 " flags, but the input has %" PRIu64 " elements", path,
                   flags->count, count);
    io_array bytes = {0};
    if (anycl_type_size(flags->type) == 1 || !io_array_new(&bytes, ANYCL_U8, count, err)) return;
    for (uint64_t i = 0; i < count; i++) ((uint8_t *)bytes.data)[i] = is_set(flags, i);
    io_array_free(flags);
    *flags = bytes;
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    const char *flags_path = cli_value(call, "flags");
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.unique = cli_flag(call, "unique");
    options.partition = cli_flag(call, "partition");
    if (!cli_flag(call, "input")) cli_misuse(call, "give the elements with --input");
    if (!flags_path == !options.unique) cli_misuse(call, "give either --flags or --unique");
    io_array input = {0}, flags = {0}, output = {0};
    io_array_read(&input, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    if (flags_path) read_flags(&flags, flags_path, input.count, err);
    io_array_new(&output, input.type, input.count, err);
    output.is_bool = input.is_bool;

    anycl_context *ctx = cli_open(call);
    if (flags_path) options.flags = io_array_input(ctx, &flags, err);
    anycl_buffer *selected = io_array_output(ctx, &output, err), *count = anycl_buffer_new(ctx, ANYCL_U64, 1, err);
    anycl_select(io_array_input(ctx, &input, err), selected, count, &options, err);
    if (!options.partition) anycl_read(count, &output.count, 1, err);
    anycl_map(anycl_buffer_view(selected, 0, output.count, err), ANYCL_READ, err);
    io_array_write(&output, cli_value(call, "output"), err);
    cli_close(call, ctx);
    io_array_free(&output);
    io_array_free(&flags);
    io_array_free(&input);
}

const cli_command cli_command_select = {
    .name = "select",
    .summary = "keep the flagged elements of an array, in order",
    .example = "anycl select --input a.npy --flags f.npy --output kept.npy",
    .options =
        (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                             {"type", "TYPE", "of a text input (default: i64, or f64 if a number has a point)", 0},
                             {"flags", "FILE", "one for each element; keep where it is not 0", 0},
                             {"unique", NULL, "keep the first of each run of equal elements instead", 0},
                             {"partition", NULL, "write the other elements too, after those that are kept", 0},
                             {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
                             {0}},
    .computes = true,
    .run = run,
};
