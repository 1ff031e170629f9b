/* The experiments suite: runs the variants of variants.c through the API that users' own kernels go through. */
#include "cli/bench/runner.h"
#include "cli/bench/variants.h"
#include "cli/internal.h"

enum {
    USUAL_GROUP = 64,
    ITEM_GRANULE = 65 * 256, /* divides into groups of every size that is tried */
    GPU_ITEMS_PER_UNIT = 8192,
    CPU_ITEMS_PER_UNIT = 16384,
    STEP_ITEMS = 4 * ITEM_GRANULE,
    DATA_BYTES = 256 << 20,
    CHECKED_ITEMS = 8192
};

typedef struct experiment_test {
    bench_runner *runner;
    const bench_experiment *experiment;
    const bench_variant *variant;
    bench_variant_arguments arguments;
    anycl_program *programs[2]; /* without images, and with */
    anycl_kernel *kernel;
    anycl_buffer *data, *results;
    uint32_t *readback;
} experiment_test;

static void launch(void *state, anycl_error *err) {
    experiment_test *test = state;
    uint64_t group = test->variant->group ? test->variant->group : USUAL_GROUP;
    while (!test->variant->group && group > anycl_kernel_max_group(test->kernel)) group /= 2;
    anycl_launch_range(test->kernel, &(anycl_range){1, .global = {test->arguments.items}, .local = {group}}, err);
}

static void take_steps(void *state, anycl_error *err) {
    experiment_test *test = state;
    for (uint32_t step = 0; step < test->arguments.rounds; step++) {
        anycl_bind_u32(test->kernel, "choice", step, err);
        launch(test, err);
        if (test->variant->choice || step + 1 == test->arguments.rounds)
            anycl_read(test->results, test->readback, test->arguments.items, err);
    }
}

/* The stride is odd, so that every work-item of a group is among those checked. */
static void check(void *state, anycl_error *err) {
    experiment_test *test = state;
    uint32_t items = test->arguments.items;
    anycl_read(test->results, test->readback, items, err);
    bench_expect_rule(test->readback, items, items / CHECKED_ITEMS | 1, test->variant->rule, &test->arguments, err);
}

static anycl_program *program_for(experiment_test *test, bool images, anycl_error *err) {
    if (test->programs[images]) return test->programs[images];
    anycl_text source = {0};
    anycl_source_append_embedded(&source, images ? "bench/images.cl" : "bench/experiments.cl", err);
    test->programs[images] = anycl_program_from_text(test->runner->ctx, anycl_text_get(&source, err), NULL, err);
    anycl_text_free(&source);
    return test->programs[images];
}

static void bind_data(experiment_test *test, anycl_error *err) {
    if (!test->data) {
        uint64_t words = anycl_max(bench_fitting_bytes(test->runner, DATA_BYTES, 1) / 4, BENCH_TABLE_WORDS);
        uint32_t *data = bench_host_array(&test->runner->host, BENCH_INPUT, 4 * words, err);
        bench_fill(data, words, bench_variant_data, NULL);
        test->data = anycl_buffer_from(test->runner->ctx, ANYCL_U32, data, words, err);
        test->arguments.data = data;
        test->arguments.mask = (uint32_t)(words - 1);
    }
    anycl_bind_buffer(test->kernel, "data", test->data, err);
    anycl_bind_u32(test->kernel, "mask", test->arguments.mask, err);
    anycl_bind_u32(test->kernel, "choice", test->arguments.choice, err);
}

static void bind_image(experiment_test *test, anycl_error *err) {
    bool deep = test->experiment->apparatus == BENCH_IMAGE_3D;
    uint64_t side = deep ? BENCH_SIDE_3D : BENCH_SIDE_2D, floats = 4 * side * side * (deep ? side : 1);
    uint32_t *pixels = bench_host_array(&test->runner->host, BENCH_SECOND_INPUT, 4 * floats, err);
    bench_fill(pixels, floats, bench_variant_pixel, NULL);
    anycl_image_shape shape = {side, side, deep ? side : 0, 4, ANYCL_F32, false};
    anycl_image *image = anycl_image_new(test->runner->ctx, &shape, pixels, err);
    anycl_bind_image(test->kernel, "image", image, err);
    anycl_bind_sampler(test->kernel, "sampler", (anycl_filter)test->variant->choice, ANYCL_EDGE_CLAMP, false, err);
    anycl_image_free(image);
}

/* By the device's class, not its shape: these kernels are the same in both shapes. */
static void choose_work(experiment_test *test) {
    const anycl_device_info *info = test->runner->device->info;
    bool cpu = info->device_class == ANYCL_CPU;
    uint64_t items = anycl_max(1, info->compute_units) * (cpu ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT);
    if (test->experiment->apparatus == BENCH_STEPS) items = STEP_ITEMS;
    if (test->experiment->apparatus == BENCH_FEW_ITEMS) items = ITEM_GRANULE;
    test->arguments.items = (uint32_t)(anycl_divide_up(items, ITEM_GRANULE) * ITEM_GRANULE);
    test->arguments.rounds = cpu ? test->experiment->cpu_rounds : test->experiment->gpu_rounds;
    test->arguments.choice = test->variant->choice;
}

static void run_variant(experiment_test *test, bench_row *row) {
    bench_runner *runner = test->runner;
    bench_apparatus apparatus = test->experiment->apparatus;
    bool images = apparatus == BENCH_IMAGE_2D || apparatus == BENCH_IMAGE_3D, steps = apparatus == BENCH_STEPS;
    anycl_error err = {0};
    if (images && !runner->traits->images) anycl_fail(&err, ANYCL_ERROR_UNSUPPORTED, "the device has no images");
    if (test->variant->group > runner->traits->max_group)
        anycl_fail(&err, ANYCL_ERROR_LIMIT, "the device's largest group is %u", runner->traits->max_group);
    choose_work(test);
    test->kernel = anycl_kernel_new(program_for(test, images, &err), test->variant->kernel, &err);
    test->results = bench_buffer(runner->ctx, ANYCL_U32, test->arguments.items, &err);
    test->readback = bench_host_array(&runner->host, BENCH_OUTPUT, 4 * (uint64_t)test->arguments.items, &err);
    bench_poison(test->results, &err);
    bench_spoil(test->readback, test->arguments.items);
    anycl_bind_buffer(test->kernel, "results", test->results, &err);
    anycl_bind_u32(test->kernel, "rounds", test->arguments.rounds, &err);
    (images ? bind_image : bind_data)(test, &err);
    row->unit = BENCH_ITEMS;
    row->amount = (double)test->arguments.items * test->arguments.rounds;
    bench_task task = {runner->ctx, test, NULL, steps ? take_steps : launch, check, .device_clock = !steps};
    bench_measure(runner, row, &task, &err);
    anycl_kernel_free(test->kernel);
    anycl_buffer_free(test->results);
}

void bench_run_experiments(bench_runner *runner) {
    experiment_test test = {.runner = runner};
    for (test.experiment = bench_experiments; test.experiment->name; test.experiment++) {
        for (test.variant = test.experiment->variants; test.variant->name; test.variant++) {
            bench_row *row =
                bench_claim(runner, (bench_key){BENCH_EXPERIMENTS, test.experiment->name, test.variant->name, 0});
            if (row) run_variant(&test, row);
        }
    }
    anycl_buffer_free(test.data);
    anycl_program_free(test.programs[0]);
    anycl_program_free(test.programs[1]);
}
