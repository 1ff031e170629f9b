/* The limits suite: rates of arithmetic, local memory and atomics. The amount of work follows from the device's number
 * of compute units alone, so that two runs time the same thing. */
#include "cli/bench/runner.h"
#include <stdio.h>

/* The same as in cl/bench/arithmetic.cl and cl/bench/sharing.cl. */
enum { ITEM_VECTORS = 12, TILE_WORDS = 4096, TILE_READS = 8 };

enum { GPU_ITEMS_PER_UNIT = 8192, CPU_ITEMS_PER_UNIT = 128, WALK_STEP = 97 };

typedef struct rate_test {
    const char *kernel;
    anycl_module *module;
    anycl_type type;
    uint64_t items, count; /* work-items, and elements of the output */
    uint32_t rounds, width, parameter;
    uint32_t multiplier, addend; /* what the rounds come to for integers */
    void *source, *readback;
    anycl_buffer *input, *output;
} rate_test;

static rate_test new_test(const bench_runner *runner, const char *kernel, anycl_type type) {
    bool gpu = runner->traits->shape == ANYCL_SHAPE_GPU;
    uint64_t units = anycl_max(1, runner->device->info->compute_units);
    return (rate_test){
        .kernel = kernel, .type = type, .items = units * (gpu ? GPU_ITEMS_PER_UNIT : CPU_ITEMS_PER_UNIT)};
}

static void launch(void *state, anycl_error *err) {
    rate_test *test = state;
    ANYCL_LAUNCH(test->module, test->kernel, test->items / anycl_module_group(test->module), err,
                 ANYCL_BUFFER(test->input), ANYCL_BUFFER(test->output), ANYCL_VALUE(uint32_t, test->rounds),
                 ANYCL_VALUE(uint32_t, test->parameter), ANYCL_VALUE(uint32_t, WALK_STEP));
}

/* The input is random words. */
static void measure(bench_runner *runner, bench_row *row, rate_test *test, uint64_t input_words, bench_task task,
                    anycl_error *err) {
    test->source = bench_host_array(&runner->host, BENCH_INPUT, 4 * input_words, err);
    test->readback = bench_host_array(&runner->host, BENCH_OUTPUT, 4 * test->count, err);
    bench_fill(test->source, input_words, bench_random_word, NULL);
    test->input = anycl_buffer_from(runner->ctx, ANYCL_U32, test->source, input_words, err);
    test->output = anycl_buffer_new(runner->ctx, ANYCL_U32, test->count, err);
    bench_measure(runner, row, &(bench_task){runner->ctx, test, task.reset, launch, task.check, .device_clock = true},
                  err);
    anycl_buffer_free(test->input);
    anycl_buffer_free(test->output);
}

/* Floats are multiplied by 1 and stay whole and below 2^24, so fused and separate operations give the same answer. */
static uint32_t chain_end(const void *state, uint64_t index) {
    const rate_test *test = state;
    uint32_t start = bench_array_word(test->source, index);
    if (test->type == ANYCL_U32) return start * test->multiplier + test->addend;
    return (start >> 10) + test->rounds * WALK_STEP;
}

static void check_chains(void *state, anycl_error *err) {
    rate_test *test = state;
    test->multiplier = 1;
    test->addend = 0;
    for (uint32_t round = 0; round < test->rounds; round++) {
        test->multiplier *= test->parameter;
        test->addend = test->addend * test->parameter + WALK_STEP;
    }
    anycl_read(test->output, test->readback, test->count, err);
    bench_expect_rule(test->readback, test->count, 1, chain_end, test, err);
}

static void run_arithmetic(bench_runner *runner, const char *variant, anycl_type type, const char *scalar) {
    bench_key key = {BENCH_LIMITS, "arithmetic", variant, 0};
    bench_row *row = type == ANYCL_F64 ? bench_claim(runner, key) : bench_claim_yardstick(runner, key);
    if (!row) return;
    if (type == ANYCL_F64 && !runner->traits->fp64) {
        bench_skip(row, "the device has no fp64");
        return;
    }
    bool gpu = runner->traits->shape == ANYCL_SHAPE_GPU, integer = type == ANYCL_U32;
    rate_test test = new_test(runner, "bench_multiply_add", type);
    test.width = gpu ? 1 : 64 / (uint32_t)anycl_type_size(type);
    test.count = test.items * ITEM_VECTORS * test.width;
    test.rounds = gpu ? (type == ANYCL_F32 ? 8192 : 4096) : 32768;
    while (!anycl_loops_fit(runner->ctx, (uint64_t)test.rounds * ITEM_VECTORS * 2)) test.rounds /= 2;
    test.parameter = integer ? 0x9E3779B1 : 1;
    char preamble[96];
    snprintf(preamble, sizeof preamble, "#define SCALAR %s\n#define WIDTH %u\n#define START_SHIFT %d\n", scalar,
             test.width, integer ? 0 : 10);
    anycl_error err = {0};
    test.module = internal_module(
        runner->ctx, &(anycl_module_spec){"bench/arithmetic.cl", preamble, NULL, bench_group(runner)}, &err);
    row->unit = integer ? BENCH_OPERATIONS : BENCH_FLOPS;
    row->amount = 2.0 * (double)test.count * test.rounds;
    measure(runner, row, &test, test.count, (bench_task){.check = check_chains}, &err);
}

static anycl_module *sharing_module(bench_runner *runner, anycl_error *err) {
    if (runner->traits->local_mem < 4 * TILE_WORDS)
        anycl_fail(err, ANYCL_ERROR_LIMIT, "it needs %d KiB of local memory", 4 * TILE_WORDS / 1024);
    return internal_module(runner->ctx, &(anycl_module_spec){"bench/sharing.cl", NULL, NULL, bench_group(runner)}, err);
}

static uint32_t total_of(const void *state, uint64_t unused) {
    (void)unused;
    return *(const uint32_t *)state;
}

/* The step is odd and the rounds are a multiple of the places, so every work-item visits every place equally often. */
static void check_local_reads(void *state, anycl_error *err) {
    rate_test *test = state;
    uint32_t lap = 0;
    for (uint32_t word = 0; word < TILE_WORDS / 2; word++)
        for (uint32_t read = 0; read < TILE_READS; read++)
            lap += bench_array_word(test->source, word + read * (TILE_WORDS / 2 / TILE_READS));
    uint32_t total = lap * (test->rounds / (TILE_WORDS / 2 / test->width));
    anycl_read(test->output, test->readback, test->count, err);
    bench_expect_rule(test->readback, test->count, 1, total_of, &total, err);
}

static void run_local_reads(bench_runner *runner) {
    bench_row *row = bench_claim(runner, (bench_key){BENCH_LIMITS, "local", "read", 0});
    if (!row) return;
    bool gpu = runner->traits->shape == ANYCL_SHAPE_GPU;
    anycl_error err = {0};
    rate_test test = new_test(runner, "bench_local_read", ANYCL_U32);
    test.module = sharing_module(runner, &err);
    test.count = test.items;
    test.width = gpu ? 4 : 16;
    test.rounds = gpu ? 512 : 16384;
    row->unit = BENCH_BYTES;
    row->amount = (double)test.items * test.rounds * TILE_READS * test.width * 4;
    measure(runner, row, &test, TILE_WORDS, (bench_task){.check = check_local_reads}, &err);
}

static void clear_counters(void *state, anycl_error *err) {
    anycl_fill(((rate_test *)state)->output, &(uint32_t){0}, err);
}

/* An update that was lost would be missing from the total. */
static void check_counters(void *state, anycl_error *err) {
    rate_test *test = state;
    if (anycl_read(test->output, test->readback, test->count, err)) return;
    bench_expect_value("the total of the counters", (uint32_t)bench_sum(test->count, bench_array_word, test->readback),
                       (uint32_t)(bench_sum(test->items, bench_array_word, test->source) * test->rounds), err);
}

/* Rounds are odd, so that no bit of the total is lost in multiplying by them. */
static const struct atomic_kind {
    const char *variant, *kernel;
    uint32_t counters, gpu_rounds, cpu_rounds;
} atomic_kinds[] = {
    {"global_spread", "bench_global_atomics", 65536, 65, 2049},
    {"global_contended", "bench_global_atomics", 1, 5, 2049},
    {"local", "bench_local_atomics", 256, 257, 8193},
};

static void run_atomics(bench_runner *runner, const struct atomic_kind *kind) {
    bench_row *row = bench_claim(runner, (bench_key){BENCH_LIMITS, "atomics", kind->variant, 0});
    if (!row) return;
    anycl_error err = {0};
    rate_test test = new_test(runner, kind->kernel, ANYCL_U32);
    test.module = sharing_module(runner, &err);
    test.count = kind->counters;
    test.parameter = kind->counters - 1;
    test.rounds = runner->traits->shape == ANYCL_SHAPE_GPU ? kind->gpu_rounds : kind->cpu_rounds;
    row->unit = BENCH_OPERATIONS;
    row->amount = (double)test.items * test.rounds;
    measure(runner, row, &test, test.items, (bench_task){.reset = clear_counters, .check = check_counters}, &err);
}

void bench_run_rates(bench_runner *runner) {
    run_arithmetic(runner, "f32", ANYCL_F32, "float");
    run_arithmetic(runner, "f64", ANYCL_F64, "double");
    run_arithmetic(runner, "i32", ANYCL_U32, "uint");
    run_local_reads(runner);
    for (size_t i = 0; i < ANYCL_COUNT_OF(atomic_kinds); i++) run_atomics(runner, &atomic_kinds[i]);
}
