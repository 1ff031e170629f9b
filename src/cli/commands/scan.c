/* anycl scan */
#include "check/overflow.h"
#include "cli/schedule.h"
#include "io/array.h"
#include <inttypes.h>
#include <string.h>

static void open_inputs(cli_call *call, io_reader *input, io_reader *heads) {
    const char *path = cli_value(call, "input"), *heads_path = cli_value(call, "heads");
    if (!path) cli_misuse(call, "--input is needed; - is standard input");
    if (path && heads_path && strcmp(path, "-") == 0 && strcmp(heads_path, "-") == 0)
        cli_misuse(call, "--input and --heads cannot both be standard input");
    io_reader_open(input, path, cli_type(call, "type", ANYCL_RECORD), &cli_warnings, call->err);
    if (anycl_type_size(input->array.type) < sizeof(uint32_t))
        anycl_fail(call->err, ANYCL_ERROR_FORMAT, "%s holds %s, and a scan takes 32- or 64-bit integers or floats",
                   input->path, input->array.is_bool ? "bool" : anycl_type_name(input->array.type));
    if (!heads_path || !io_reader_open(heads, heads_path, ANYCL_RECORD, &cli_warnings, call->err)) return;
    if (heads->array.count != input->array.count)
        anycl_fail(call->err, ANYCL_ERROR_FORMAT, "%s has %" PRIu64 " heads, and %s has %" PRIu64 " elements",
                   heads->path, heads->array.count, input->path, input->array.count);
}

/* Narrows heads of any type to a byte each, where they are. */
static const uint8_t *next_heads(io_reader *heads, uint64_t count, anycl_error *err) {
    anycl_type type = heads->array.type;
    size_t size = anycl_type_size(type);
    uint8_t *bytes = heads->path ? io_reader_next(heads, count, err) : NULL;
    /* The sign of a float does not count, so that -0 is 0. */
    uint64_t mask = type >= ANYCL_F32 ? UINT64_MAX >> (65 - 8 * size) : UINT64_MAX;
    for (uint64_t i = 0; bytes && size > 1 && i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * size, size);
        bytes[i] = (bits & mask) != 0;
    }
    return bytes;
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    anycl_host_scan_options options = ANYCL_HOST_SCAN_OPTIONS_INIT;
    uint64_t carry = 0;
    options.op = (anycl_op)cli_choice(call, "op", (const char *[]){"sum", "min", "max", NULL}, ANYCL_SUM);
    options.exclusive = cli_flag(call, "exclusive");
    options.total = &carry;
    io_reader input, heads = {0};
    io_writer writer;
    open_inputs(call, &input, &heads);
    io_writer_open(&writer, &input.array, cli_value(call, "output"), err);
    anycl_scheduler *scheduler = cli_schedule_open(call, cli_flag(call, "explain"));
    anycl_type type = input.array.type;
    check_running_sums sums = {.type = type};
    for (uint64_t first = 0, total = input.array.count, count; first < total && !err->code; first += count) {
        count = CLI_PART_BYTES / anycl_type_size(type);
        if (count > total - first) count = total - first;
        cli_schedule_part(scheduler, first, count, total);
        void *part = io_reader_next(&input, count, err);
        options.heads = next_heads(&heads, count, err);
        anycl_host_scan(scheduler, type, part, part, count, &options, err);
        options.initial = &carry;
        if (!err->code && options.op == ANYCL_SUM) check_running_sums_add(&sums, part, options.heads, count);
        io_writer_add(&writer, part, count, err);
    }
    cli_schedule_close(call, scheduler);
    if (!err->code && sums.wrapped)
        cli_message("warning: the sum overflows %s at index %" PRIu64 ", and wraps around", anycl_type_name(type),
                    sums.first_wrapped);
    io_reader_close(&input);
    io_reader_close(&heads);
}

const cli_command cli_command_scan = {
    .name = "scan",
    .summary = "running sums, minima or maxima of an array",
    .details =
        "For 32- and 64-bit integers and floats. Integer sums wrap, with a warning, and NaN is the largest value. An\n"
        ".npy file of any size is streamed; one of several dimensions is scanned in C order, and keeps its shape.",
    .example = "anycl scan --input a.npy --output b.npy",
    .options = (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                                    {"type", "TYPE", "of a text input (default: i64 for integers, otherwise f64)", 0},
                                    {"op", "OP", "sum, min or max (default: sum)", 0},
                                    {"exclusive", NULL, "leave each element out of its own result", 0},
                                    {"heads", "FILE", "as long as the input: start afresh wherever this is not 0", 0},
                                    {"output", "FILE", ".npy or text; it may be the input", 'o'},
                                    CLI_EXPLAIN_OPTION,
                                    {0}},
    .computes = true,
    .run = run,
};
