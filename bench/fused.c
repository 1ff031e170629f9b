/* A fused sum(x * y) and the transform a * x + y, against CUB and the device's bandwidth, on data that is resident.
 *
 *     bench-fused [u32] [f32] [u64] [f64] [EXPONENT...] [FILE.csv]
 *
 * The default is every type, at 2^28 elements on a GPU and 2^26 on a CPU. "read" and "copy" move as many bytes as the
 * row does, so their time divided by anycl's is the share of the bandwidth that it reaches. "unfused" stores the
 * products before it sums them. The numbers are small and whole, so every entrant's result must be exact. */
#include "peers/fused.h"
#include "base/error.h"
#include "harness/grid.h"
#include "harness/plain.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct ours {
    anycl_context *ctx;
    anycl_buffer *output, *total;
    uint64_t scale;
    anycl_operand operands[3];
    anycl_expression expression;
} ours;

static void set_element(anycl_type type, void *elements, size_t index, int64_t value) {
    if (type == ANYCL_F32) ((float *)elements)[index] = (float)value;
    if (type == ANYCL_F64) ((double *)elements)[index] = (double)value;
    if (type == ANYCL_U32) ((uint32_t *)elements)[index] = (uint32_t)value;
    if (type == ANYCL_U64) ((uint64_t *)elements)[index] = (uint64_t)value;
}

/* Fills the inputs and the expected result, and returns the bytes of that. */
static size_t make_data(const bench_fused_job *job, void *x, void *y, void *expected) {
    uint8_t *draws = bench_random_bytes(job->count, job->count);
    bool is_float = job->type == ANYCL_F32 || job->type == ANYCL_F64;
    int64_t total = 0;
    for (size_t i = 0; i < job->count; i++) {
        int64_t first = (draws[i] & 1) * 2 + 1 - 2 * is_float, second = draws[i] >> 5;
        set_element(job->type, x, i, first);
        set_element(job->type, y, i, second);
        if (!job->sums) set_element(job->type, expected, i, BENCH_FUSED_SCALE * first + second);
        total += first * second;
    }
    free(draws);
    if (!job->sums) return job->count * anycl_type_size(job->type);
    set_element(anycl_reduce_type(job->type, ANYCL_SUM), expected, 0, total);
    return anycl_type_size(anycl_reduce_type(job->type, ANYCL_SUM));
}

static void prepare_ours(ours *made, anycl_context *ctx, const bench_fused_job *job) {
    anycl_error err = {0};
    *made = (ours){.ctx = ctx, .expression = ANYCL_EXPRESSION_INIT};
    set_element(job->type, &made->scale, 0, BENCH_FUSED_SCALE);
    made->operands[0] =
        (anycl_operand){.name = "x", .buffer = anycl_buffer_from(ctx, job->type, job->x, job->count, &err)};
    made->operands[1] =
        (anycl_operand){.name = "y", .buffer = anycl_buffer_from(ctx, job->type, job->y, job->count, &err)};
    made->operands[2] = (anycl_operand){.name = "a", .type = job->type, .value = &made->scale};
    made->expression.text = job->sums ? "x * y" : "a * x + y";
    made->expression.operands = made->operands;
    made->expression.operand_count = job->sums ? 2 : 3;
    made->expression.type = job->type;
    made->output = anycl_buffer_new(ctx, job->type, job->count, &err);
    made->total = anycl_buffer_new(ctx, anycl_reduce_type(job->type, ANYCL_SUM), 1, &err);
    anycl_finish(ctx, &err);
    bench_check(&err);
}

static void run_transform(void *state) {
    ours *on = state;
    anycl_error err = {0};
    anycl_transform(&on->expression, on->output, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static void run_fused_sum(void *state) {
    ours *on = state;
    anycl_error err = {0};
    anycl_transform_reduce(&on->expression, on->total, NULL, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static void run_unfused_sum(void *state) {
    ours *on = state;
    anycl_error err = {0};
    anycl_transform(&on->expression, on->output, &err);
    anycl_reduce(on->output, on->total, NULL, &err);
    anycl_finish(on->ctx, &err);
    bench_check(&err);
}

static void finish_ours(ours *on, bool sums, void *result) {
    anycl_error err = {0};
    anycl_buffer *from = sums ? on->total : on->output;
    anycl_fill(from, &(uint64_t){0}, &err);
    (sums ? run_fused_sum : run_transform)(on);
    anycl_read(from, result, anycl_buffer_count(from), &err);
    bench_check(&err);
    anycl_buffer *buffers[] = {on->operands[0].buffer, on->operands[1].buffer, on->output, on->total};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
}

typedef struct bandwidth {
    anycl_buffer *from, *to;
    bench_kernel kernel;
} bandwidth;

static bandwidth prepare_bandwidth(anycl_context *ctx, const bench_fused_job *job) {
    anycl_error err = {0};
    uint64_t count = job->sums ? 2 * job->count : job->count / 2 * 3;
    bandwidth made = {.from = anycl_buffer_new(ctx, job->type, count, &err),
                      .to = anycl_buffer_new(ctx, job->type, job->sums ? job->count : count, &err)};
    anycl_fill_random(made.from, NULL, &err);
    bench_check(&err);
    made.kernel = bench_bandwidth_kernel(ctx, made.from, made.to, !job->sums);
    return made;
}

static void race(const bench_grid *grid, bench_fused_job job) {
    enum { MAX_ENTRANTS = 4, MIN_BANDWIDTH_COUNT = 1 << 24, GPU_RACE_MS = 80 };
    anycl_context *ctx = grid->contexts[0];
    size_t bytes = job.count * anycl_type_size(job.type), count = 1;
    void *x = bench_allocate(bytes), *y = bench_allocate(bytes), *expected = bench_allocate(bytes);
    job.x = x, job.y = y;
    size_t result_bytes = make_data(&job, x, y, expected);
    ours own;
    prepare_ours(&own, ctx, &job);
    bench_entrant entrants[MAX_ENTRANTS] = {{"anycl", job.sums ? run_fused_sum : run_transform, &own, 0}};
#ifdef HAVE_CUB
    void *cub = bench_cub_fused_prepare(&job);
    if (cub) entrants[count++] = (bench_entrant){"CUB", bench_cub_fused_run, cub, 0};
#endif
    if (job.sums) entrants[count++] = (bench_entrant){"unfused", run_unfused_sum, &own, 0};
    bandwidth limit = job.count >= MIN_BANDWIDTH_COUNT ? prepare_bandwidth(ctx, &job) : (bandwidth){0};
    if (limit.from) entrants[count++] = (bench_entrant){job.sums ? "read" : "copy", bench_kernel_run, &limit.kernel, 0};
    if (job.device->device_class == ANYCL_CPU)
        bench_race(entrants, count);
    else
        bench_race_for(entrants, count, GPU_RACE_MS);
    finish_ours(&own, job.sums, x);
    bench_require(memcmp(x, expected, result_bytes) == 0, "anycl's result is right");
#ifdef HAVE_CUB
    bench_require(!cub || (bench_cub_fused_finish(cub, y) == result_bytes && memcmp(y, expected, result_bytes) == 0),
                  "CUB's result is right");
#endif
    bench_cell cell = {job.sums ? "sum(x*y)" : "a*x+y", anycl_type_name(job.type), "random", job.count};
    bench_report_cell(grid, cell, entrants, count);
    bench_kernel_free(&limit.kernel);
    anycl_buffer_free(limit.from);
    anycl_buffer_free(limit.to);
    free(x), free(y), free(expected);
}

static void race_types(const bench_grid *grid, unsigned exponent) {
    static const char *const type_names[] = {"u32", "f32", "u64", "f64", NULL};
    static const anycl_type types[] = {ANYCL_U32, ANYCL_F32, ANYCL_U64, ANYCL_F64};
    for (size_t i = 0; i < 2 * ANYCL_COUNT_OF(types); i++) {
        bench_fused_job job = {.sums = i % 2 == 0,
                               .type = types[i / 2],
                               .count = (size_t)1 << exponent,
                               .device = anycl_context_device(grid->contexts[0])};
        bool is_possible = job.type != ANYCL_F64 || job.device->traits->fp64;
        if (is_possible && bench_is_chosen(grid, type_names, i / 2)) race(grid, job);
    }
}

int main(int argc, char **argv) {
    bench_grid grid = bench_grid_open(argv);
    bool any_size = false;
    for (int i = 1; i < argc; i++) {
        unsigned long exponent = strtoul(argv[i], NULL, 10);
        bench_require(exponent <= 30, "an exponent is at most 30");
        if (exponent) race_types(&grid, (unsigned)exponent);
        any_size |= exponent != 0;
    }
    if (!any_size) race_types(&grid, anycl_context_device(grid.contexts[0])->device_class == ANYCL_CPU ? 26 : 28);
    bench_grid_close(&grid);
    return 0;
}
