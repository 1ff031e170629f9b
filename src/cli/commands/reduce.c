/* anycl reduce */
#include "cli/schedule.h"
#include "io/array.h"

static void sum(anycl_scheduler *scheduler, const io_array *input, void *total, anycl_error *err) {
    if (anycl_host_checked_sum(scheduler, input->type, input->data, input->count, total, err) != ANYCL_ERROR_ARITHMETIC)
        return;
    err->code = ANYCL_OK; /* to say it again, with the remedy */
    anycl_fail(err, ANYCL_ERROR_ARITHMETIC,
               "the sum overflows %s; for an approximate one, give text with --type f64, or an .npy file of floats",
               anycl_type_name(anycl_reduce_type(input->type, ANYCL_SUM)));
}

static void run(cli_call *call) {
    static const char *const ops[] = {"sum", "min", "max", "argmin", "argmax", NULL};
    anycl_error *err = call->err;
    anycl_op op = (anycl_op)cli_choice(call, "op", ops, ANYCL_SUM);
    if (!cli_flag(call, "input")) cli_misuse(call, "--input is needed; - is standard input");
    io_array input;
    io_array_read(&input, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    uint64_t value = 0;
    /* The library's identity would look like an element, or like an index. */
    io_array result = {.type = anycl_reduce_type(input.type, op), .count = input.count || op == ANYCL_SUM};
    io_writer writer;
    io_writer_open(&writer, &result, cli_value(call, "output"), err);
    anycl_scheduler *scheduler = cli_schedule_open(call, cli_flag(call, "explain"));
    if (op == ANYCL_SUM)
        sum(scheduler, &input, &value, err);
    else
        anycl_host_reduce(scheduler, input.type, input.data, input.count, &value, op, err);
    io_writer_add(&writer, &value, result.count, err);
    cli_schedule_close(call, scheduler);
    if (!err->code && !result.count) cli_message("the input is empty, so it has no %s", ops[op]);
    io_array_free(&input);
}

const cli_command cli_command_reduce = {
    .name = "reduce",
    .summary = "the sum, minimum or maximum of an array, or where that is",
    .details =
        "Integers are summed in 64 bits, and a sum that overflows them is an error. Indices count from 0 in C\n"
        "order, and ties go to the first. NaN is the largest value. An empty input has a sum of 0, and gives an\n"
        "empty result for the other ops.",
    .example = "anycl reduce --op argmax --input a.npy",
    .options = (const cli_option[]){{"input", "FILE", ".npy, or text with one number a line; - is standard input", 'i'},
                                    {"type", "TYPE", "of a text input (default: i64 for integers, otherwise f64)", 0},
                                    {"op", "OP", "sum, min, max, argmin or argmax (default: sum)", 0},
                                    {"output", "FILE", ".npy of one element, or text", 'o'},
                                    CLI_EXPLAIN_OPTION,
                                    {0}},
    .computes = true,
    .run = run,
};
