/* anycl random */
#include "cli/session.h"
#include "io/array.h"

/* The numbers are made and written in parts of this many, so there may be more than fit in memory. */
enum { PART = 1 << 22 };

static void run(cli_call *call) {
    anycl_error *err = call->err;
    if (!cli_flag(call, "count")) cli_misuse(call, "say how many numbers with --count");
    io_array whole = {.type = cli_type(call, "type", ANYCL_F32),
                      .count = cli_count(call, "count", 0, 0, INT64_MAX / 8)};
    anycl_random_options options = ANYCL_RANDOM_OPTIONS_INIT;
    options.seed = cli_count(call, "seed", 0, 0, UINT64_MAX);
    options.stream = cli_count(call, "stream", 0, 0, UINT64_MAX);
    io_writer writer;
    io_writer_open(&writer, &whole, cli_value(call, "output"), err);

    anycl_context *ctx = cli_open(call);
    anycl_buffer *room = anycl_buffer_new(ctx, whole.type, anycl_min(whole.count, PART), err);
    for (; options.first < whole.count && !err->code; options.first += PART) {
        anycl_buffer *part = anycl_buffer_view(room, 0, anycl_min(whole.count - options.first, PART), err);
        anycl_fill_random(part, &options, err);
        io_writer_add(&writer, anycl_map(part, ANYCL_READ, err), anycl_buffer_count(part), err);
        anycl_unmap(part, err);
        anycl_buffer_free(part);
    }
    cli_close(call, ctx);
}

const cli_command cli_command_random = {
    .name = "random",
    .summary = "uniform random numbers, which are the same on every device",
    .details =
        "Floats are from 0 up to, but never, 1. Integers cover their whole type. The generator is Philox4x32-10,\n"
        "which is for simulation and not for secrets.",
    .example = "anycl random --count 1000000 --seed 7 --output u.npy",
    .options = (const cli_option[]){{"count", "N", "how many numbers", 'n'},
                                    {"type", "TYPE", "of the numbers (default: f32)", 0},
                                    {"seed", "N", "chooses the numbers (default: 0)", 0},
                                    {"stream", "N", "chooses among the sequences of one seed (default: 0)", 0},
                                    {"output", "FILE", ".npy, or else text (default: text on standard output)", 'o'},
                                    {0}},
    .computes = true,
    .run = run,
};
