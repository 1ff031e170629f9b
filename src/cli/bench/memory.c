/* The limits suite: the bandwidth of global memory. */
#include "cli/bench/analysis.h"
#include "cli/bench/runner.h"
#include <inttypes.h>
#include <stdio.h>

typedef struct memory_test {
    const char *kernel;
    anycl_module *module;
    uint64_t words, groups;
    const uint32_t *source;
    uint32_t *readback;
    anycl_buffer *input, *output;
} memory_test;

/* The same as in cl/bench/memory.cl. */
static const uint32_t write_pattern = 0x5BD1E995;

static void launch(void *state, anycl_error *err) {
    memory_test *test = state;
    ANYCL_LAUNCH(test->module, test->kernel, test->groups, err, ANYCL_BUFFER(test->input), ANYCL_BUFFER(test->output));
}

static void check_read(void *state, anycl_error *err) {
    memory_test *test = state;
    uint64_t items = test->groups * anycl_module_group(test->module);
    if (anycl_read(test->output, test->readback, items, err)) return;
    bench_expect_value("the sum", (uint32_t)bench_sum(items, bench_array_word, test->readback),
                       (uint32_t)bench_sum(test->words, bench_array_word, test->source), err);
}

static uint32_t written_word(const void *unused, uint64_t index) {
    (void)unused;
    return (uint32_t)index * write_pattern;
}

static void check_write(void *state, anycl_error *err) {
    memory_test *test = state;
    anycl_read(test->output, test->readback, test->words, err);
    bench_expect_rule(test->readback, test->words, 1, written_word, NULL, err);
}

static void check_copy(void *state, anycl_error *err) {
    memory_test *test = state;
    anycl_read(test->output, test->readback, test->words, err);
    bench_expect_words(test->readback, test->source, test->words, err);
}

/* Vectors for each work-item. On a GPU, reading takes more, so that writing the sums out costs next to nothing. */
static const struct memory_kind {
    const char *variant, *kernel;
    bench_step *check;
    uint32_t gpu_vectors, cpu_vectors, streams;
} kinds[] = {
    {"read", "bench_read", check_read, 32, 4096, 1},
    {"write", "bench_write", check_write, 2, 4096, 1},
    {"copy", "bench_copy", check_copy, 2, 4096, 2},
};

static void set_up(bench_runner *runner, memory_test *test, anycl_error *err) {
    bool gpu = runner->traits->shape == ANYCL_SHAPE_GPU;
    char preamble[96];
    snprintf(preamble, sizeof preamble, "#define READ_VECTORS %u\n#define WRITE_VECTORS %u\n",
             gpu ? kinds[0].gpu_vectors : kinds[0].cpu_vectors, gpu ? kinds[1].gpu_vectors : kinds[1].cpu_vectors);
    test->module =
        internal_module(runner->ctx, &(anycl_module_spec){"bench/memory.cl", preamble, NULL, bench_group(runner)}, err);
    if (test->input && test->output) return;
    uint32_t *source = bench_host_array(&runner->host, BENCH_INPUT, 4 * test->words, err);
    bench_fill(source, test->words, bench_random_word, NULL);
    test->source = source;
    test->readback = bench_host_array(&runner->host, BENCH_OUTPUT, 4 * test->words, err);
    if (!test->input) test->input = anycl_buffer_from(runner->ctx, ANYCL_U32, source, test->words, err);
    test->output = bench_buffer(runner->ctx, ANYCL_U32, test->words, err);
}

void bench_run_memory(bench_runner *runner) {
    const anycl_device_info *info = runner->device->info;
    uint64_t cache_bytes = bench_cache_bytes(info), wanted = info->device_class == ANYCL_DISCRETE ? 1 << 30 : 256 << 20;
    uint64_t bytes = bench_fitting_bytes(runner, anycl_max(wanted, 8 * cache_bytes), 2);
    memory_test test = {.words = bytes / 4};
    for (const struct memory_kind *kind = kinds; kind < kinds + ANYCL_COUNT_OF(kinds); kind++) {
        bench_row *row = bench_claim_yardstick(runner, (bench_key){BENCH_LIMITS, "memory", kind->variant, 0});
        if (!row) continue;
        if (bytes < anycl_max(2 * cache_bytes, 1 << 20)) {
            bench_skip(row, "buffers of %" PRIu64 " KiB are the largest that fit, and would be served by the cache",
                       bytes >> 10);
            continue;
        }
        anycl_error err = {0};
        set_up(runner, &test, &err);
        bench_poison(test.output, &err);
        uint64_t item_words = runner->traits->shape == ANYCL_SHAPE_GPU ? 4 * kind->gpu_vectors : 16 * kind->cpu_vectors;
        test.kernel = kind->kernel;
        test.groups = test.words / item_words / anycl_module_group(test.module);
        row->unit = BENCH_BYTES;
        row->amount = (double)(kind->streams * bytes);
        bench_measure(runner, row, &(bench_task){runner->ctx, &test, NULL, launch, kind->check, .device_clock = true},
                      &err);
    }
    anycl_buffer_free(test.input);
    anycl_buffer_free(test.output);
}
