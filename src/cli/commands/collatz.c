/* anycl collatz */
#include "cli/schedule.h"
#include "io/array.h"
#include "io/number.h"
#include <string.h>

/* The numbers are an array, or else `array.count` of them from `start`, with no data. */
typedef struct numbers {
    io_array array;
    uint64_t start;
} numbers;

static void read_operands(cli_call *call, io_array *array, anycl_type type) {
    io_array_new(array, type, call->operand_count, call->err);
    for (size_t i = 0; i < call->operand_count && !call->err->code; i++) {
        const char *text = call->operands[i];
        io_parsed parsed = io_parse_number(text, type, (char *)array->data + i * anycl_type_size(type));
        bool fits_wider = parsed == IO_OUT_OF_RANGE && io_parse_number(text, ANYCL_U64, &(uint64_t){0}) == IO_PARSED;
        if (parsed != IO_PARSED)
            anycl_fail(call->err, ANYCL_ERROR_FORMAT, "operand %zu: '%.40s' is %s%s", i + 1, text,
                       io_parse_problem(parsed), fits_wider ? " for u32; add --type u64" : "");
    }
}

static void read_range(cli_call *call, numbers *read, anycl_type type) {
    uint64_t ends[2] = {0};
    if (!cli_pair(call, "range", ':', ANYCL_U64, ends)) return;
    if (ends[0] > ends[1]) cli_misuse(call, "--range %s ends before it starts", cli_value(call, "range"));
    if (ends[1] - ends[0] == UINT64_MAX) cli_misuse(call, "--range can hold at most 2^64 - 1 numbers");
    if (type == ANYCL_U32 && ends[1] > UINT32_MAX)
        cli_misuse(call, "--range %s is out of range for u32; add --type u64", cli_value(call, "range"));
    *read = (numbers){{.type = type, .count = ends[1] - ends[0] + 1}, ends[0]};
}

/* An .npy file may hold any integers, since NumPy's own default is i64. */
static void read_input(cli_call *call, io_array *array, anycl_type type) {
    const char *path = cli_value(call, "input");
    io_array_read_any(array, path, type, &cli_warnings, call->err);
    if (array->type == ANYCL_U64 && !cli_flag(call, "type")) type = ANYCL_U64;
    io_array_convert(array, type, strcmp(path, "-") == 0 ? "standard input" : path, call->err);
}

static numbers read_numbers(cli_call *call) {
    numbers read = {0};
    anycl_type type = cli_choice(call, "type", (const char *[]){"u32", "u64", NULL}, 0) ? ANYCL_U64 : ANYCL_U32;
    if ((call->operand_count > 0) + cli_flag(call, "range") + cli_flag(call, "input") != 1)
        cli_misuse(call, "give the numbers in one way: as operands, with --range or with --input");
    else if (call->operand_count)
        read_operands(call, &read.array, type);
    else if (cli_flag(call, "range"))
        read_range(call, &read, type);
    else
        read_input(call, &read.array, type);
    return read;
}

static const void *part_of(const numbers *all, uint64_t first, uint64_t count, void *room) {
    if (all->array.data) return (const char *)all->array.data + first * anycl_type_size(all->array.type);
    if (all->array.type == ANYCL_U32)
        for (uint64_t i = 0; i < count; i++) ((uint32_t *)room)[i] = (uint32_t)(all->start + first + i);
    else
        for (uint64_t i = 0; i < count; i++) ((uint64_t *)room)[i] = all->start + first + i;
    return room;
}

static void run(cli_call *call) {
    anycl_error *err = call->err;
    numbers all = read_numbers(call);
    uint64_t total = all.array.count, count = CLI_PART_BYTES / sizeof(uint32_t);
    if (count > total) count = total;
    io_array model = all.array, room, steps;
    model.type = ANYCL_U32;
    io_writer writer;
    io_writer_open(&writer, &model, cli_value(call, "output"), err);
    writer.all_ones = "overflow";
    io_array_new(&room, all.array.type, all.array.data ? 0 : count, err);
    io_array_new(&steps, ANYCL_U32, count, err);
    anycl_scheduler *scheduler = cli_schedule_open(call, cli_flag(call, "explain"));
    for (uint64_t first = 0; first < total && !err->code; first += count) {
        if (count > total - first) count = total - first;
        cli_schedule_part(scheduler, first, count, total);
        anycl_host_collatz(scheduler, all.array.type, part_of(&all, first, count, room.data), steps.data, count, err);
        io_writer_add(&writer, steps.data, count, err);
    }
    cli_schedule_close(call, scheduler);
    io_array_free(&all.array);
    io_array_free(&room);
    io_array_free(&steps);
}

const cli_command cli_command_collatz = {
    .name = "collatz",
    .summary = "count the steps that numbers take to reach 1",
    .operands = "[NUMBER...]",
    .details =
        "0 and 1 take no steps. A trajectory that would leave the type gives 'overflow', which is 4294967295 in\n"
        "an .npy file. For u32 the first such number is 159487.",
    .example = "anycl collatz 1 2 3 27",
    .options =
        (const cli_option[]){{"range", "FIRST:LAST", "every number from FIRST to LAST, both included", 0},
                             {"input", "FILE", ".npy of integers, or text with one a line; - is standard input", 'i'},
                             {"type", "TYPE", "u32 or u64 (default: u32, or u64 for an .npy file of u64)", 0},
                             {"output", "FILE", "the steps, as .npy of u32 or as text", 'o'},
                             CLI_EXPLAIN_OPTION,
                             {0}},
    .computes = true,
    .run = run,
};
