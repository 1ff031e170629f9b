/* anycl runs */
#include "cli/session.h"
#include "io/array.h"
#include "io/number.h"
#include "io/output.h"
#include <inttypes.h>

/* The key and the result of each run. Both arrays are as long as the input until the runs have been counted. */
typedef struct run_list {
    io_array keys, results;
} run_list;

/* Without `values`, the results are the lengths. */
static void find_runs(anycl_context *ctx, anycl_buffer *keys, anycl_buffer *values, anycl_op op, run_list *found,
                      anycl_error *err) {
    anycl_type result_type = values ? anycl_reduce_type(anycl_buffer_type(values), op) : ANYCL_I64;
    io_array_new(&found->keys, anycl_buffer_type(keys), anycl_buffer_count(keys), err);
    io_array_new(&found->results, result_type, anycl_buffer_count(keys), err);
    anycl_buffer *run_keys = io_array_output(ctx, &found->keys, err);
    anycl_buffer *results = io_array_output(ctx, &found->results, err);
    anycl_buffer *count = anycl_buffer_new(ctx, ANYCL_U64, 1, err);
    anycl_reduce_by_key_options options = ANYCL_REDUCE_BY_KEY_OPTIONS_INIT;
    options.op = op;
    if (values)
        anycl_reduce_by_key(keys, values, run_keys, results, count, &options, err);
    else
        anycl_run_lengths(keys, run_keys, results, count, err);
    anycl_read(count, &found->keys.count, 1, err);
    found->results.count = found->keys.count;
    anycl_map(anycl_buffer_view(run_keys, 0, found->keys.count, err), ANYCL_READ, err);
    anycl_map(anycl_buffer_view(results, 0, found->keys.count, err), ANYCL_READ, err);
}

/* Whether a sum of 64-bit integers fits its type, though its partial sums need not. */
static bool sum_fits(anycl_type type, const uint64_t *values, uint64_t count) {
    uint64_t low = 0, high = 0;
    for (uint64_t i = 0; i < count; i++) {
        high += __builtin_add_overflow(low, values[i], &low);
        if (type == ANYCL_I64) high -= values[i] >> 63;
    }
    return high == (type == ANYCL_I64 ? 0 - (low >> 63) : 0);
}

static void check_sums(const io_array *values, const io_array *lengths, anycl_error *err) {
    for (uint64_t run = 0, first = 0; run < lengths->count && !err->code; run++) {
        uint64_t length = ((const uint64_t *)lengths->data)[run];
        if (!sum_fits(values->type, (const uint64_t *)values->data + first, length))
            anycl_fail(err, ANYCL_ERROR_ARITHMETIC,
                       "the sum of the run that starts at index %" PRIu64
                       " overflows %s; for an approximate one, give the values as floats",
                       first, anycl_type_name(values->type));
        first += length;
    }
}

static void print_pairs(const run_list *found, anycl_error *err) {
    FILE *stream = io_output(NULL, err);
    const char *keys = found->keys.data, *results = found->results.data;
    for (uint64_t run = 0; !err->code && run < found->keys.count && !ferror(stream); run++) {
        char key[IO_NUMBER_LENGTH], result[IO_NUMBER_LENGTH];
        io_format_number(key, found->keys.type, keys + run * anycl_type_size(found->keys.type));
        io_format_number(result, found->results.type, results + run * anycl_type_size(found->results.type));
        fprintf(stream, "%s\t%s\n", key, result);
    }
}

static void write_runs(cli_call *call, const run_list *found) {
    const char *keys_path = cli_value(call, "keys-output"), *results_path = cli_value(call, "output");
    if (keys_path) io_array_write(&found->keys, keys_path, call->err);
    if (keys_path || results_path)
        io_array_write(&found->results, results_path, call->err);
    else
        print_pairs(found, call->err);
}

static void run(cli_call *call) {
    static const char *const ops[] = {"sum", "min", "max", NULL};
    anycl_error *err = call->err;
    const char *values_path = cli_value(call, "values");
    anycl_op op = (anycl_op)cli_choice(call, "op", ops, ANYCL_SUM);
    if (!cli_flag(call, "input")) cli_misuse(call, "give the keys with --input");
    if (cli_flag(call, "op") && !values_path) cli_misuse(call, "--op needs --values");
    io_array keys = {0}, values = {0};
    io_array_read(&keys, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    if (values_path && io_array_read(&values, values_path, ANYCL_RECORD, &cli_warnings, err) &&
        values.count != keys.count)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds %" PRIu64 " values, but there are %" PRIu64 " keys", values_path,
                   values.count, keys.count);

    anycl_context *ctx = cli_open(call);
    anycl_buffer *key_buffer = io_array_input(ctx, &keys, err);
    run_list found = {0}, lengths = {0};
    if (op == ANYCL_SUM && (values.type == ANYCL_I64 || values.type == ANYCL_U64)) {
        find_runs(ctx, key_buffer, NULL, op, &lengths, err);
        check_sums(&values, &lengths.results, err);
    }
    find_runs(ctx, key_buffer, values_path ? io_array_input(ctx, &values, err) : NULL, op, &found, err);
    found.keys.is_bool = keys.is_bool;
    found.results.is_bool = values.is_bool && op != ANYCL_SUM;
    write_runs(call, &found);
    cli_close(call, ctx);
    io_array *arrays[] = {&keys, &values, &found.keys, &found.results, &lengths.keys, &lengths.results};
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) io_array_free(arrays[i]);
}

const cli_command cli_command_runs = {
    .name = "runs",
    .summary = "count each run of equal keys, or reduce the values beside it",
    .details =
        "A run is of neighbouring keys, so sort first to get one for each distinct key. Each line has a run's key,\n"
        "a tab and its result, unless --output or --keys-output is given. Integers are summed in 64 bits, and a\n"
        "sum that overflows them is an error.",
    .example = "anycl runs --input days.npy --values rain.npy --op max",
    .options =
        (const cli_option[]){
            {"input", "FILE", "the keys: .npy, or text with one number a line; - is standard input", 'i'},
            {"type", "TYPE", "of a text input (default: i64, or f64 if a number has a point)", 0},
            {"values", "FILE", "an array with an element for each key; without it, a run's result is its length", 0},
            {"op", "OP", "sum, min or max of the values (default: sum)", 0},
            {"output", "FILE", "the results alone: .npy, or else text", 'o'},
            {"keys-output", "FILE", "the key of each run", 0},
            {0}},
    .computes = true,
    .run = run,
};
