/* anycl histogram */
#include "cli/schedule.h"
#include "io/array.h"
#include "io/number.h"
#include <math.h>

static double extreme(anycl_scheduler *scheduler, const io_array *input, anycl_op op, anycl_error *err) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {0};
    int64_t whole = 0;
    if (anycl_host_reduce(scheduler, input->type, input->data, input->count, &value, op, err)) return 0;
    if (input->type >= ANYCL_F32) return input->type == ANYCL_F32 ? value.f32 : value.f64;
    return io_convert_integer(input->type, &value, ANYCL_I64, &whole) ? (double)whole : (double)value.bits;
}

/* NumPy's choice: the data's own range, or 0 to 1 for no data. */
static void find_range(cli_call *call, anycl_scheduler *scheduler, const io_array *input, double range[2]) {
    range[0] = input->count ? extreme(scheduler, input, ANYCL_MIN, call->err) : 0;
    range[1] = input->count ? extreme(scheduler, input, ANYCL_MAX, call->err) : 1;
    if (!isfinite(range[0]) || !isfinite(range[1]))
        anycl_fail(call->err, ANYCL_ERROR_FORMAT,
                   "%s holds NaN or infinity, so it has no range of its own; give --range", cli_value(call, "input"));
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    uint64_t bins = cli_count(call, "bins", 10, 1, INT32_MAX);
    double range[2] = {0};
    bool has_range = cli_pair(call, "range", ':', ANYCL_F64, range);
    if (!isfinite(range[0]) || !isfinite(range[1]) || range[0] > range[1])
        cli_misuse(call, "--range takes two finite numbers, the lower first, not '%s'", cli_value(call, "range"));
    if (!cli_flag(call, "input")) cli_misuse(call, "--input is needed; - is standard input");
    io_array input, counts;
    io_writer writer;
    io_array_read(&input, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    io_array_new(&counts, ANYCL_U64, bins, err);
    io_writer_open(&writer, &counts, cli_value(call, "output"), err);
    anycl_scheduler *scheduler = cli_schedule_open(call, cli_flag(call, "explain"));
    if (!has_range) find_range(call, scheduler, &input, range);
    /* As in NumPy, a range of no width is widened to 1. */
    double margin = range[0] == range[1] ? 0.5 : 0;
    anycl_host_histogram(scheduler, input.type, input.data, input.count, counts.data, bins, range[0] - margin,
                         range[1] + margin, err);
    io_writer_add(&writer, counts.data, bins, err);
    cli_schedule_close(call, scheduler);
    io_array_free(&input);
    io_array_free(&counts);
}

const cli_command cli_command_histogram = {
    .name = "histogram",
    .summary = "count an array's values in even bins, as NumPy does",
    .details = "A bin includes its lower edge, and the last its upper edge too. NaNs and values outside the range are\n"
               "not counted.",
    .example = "anycl histogram --bins 256 --range 0:256 --input a.npy",
    .options =
        (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                             {"type", "TYPE", "of a text input (default: i64 for integers, otherwise f64)", 0},
                             {"bins", "N", "how many (default: 10)", 0},
                             {"range", "LOW:HIGH", "what they cover (default: the input's least to greatest)", 0},
                             {"output", "FILE", "the counts, as .npy of u64 or as text", 'o'},
                             CLI_EXPLAIN_OPTION,
                             {0}},
    .computes = true,
    .run = run,
};
