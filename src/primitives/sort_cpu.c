/* The host's side of the sort's CPU shape, which cl/sort/cpu.cl describes. What to do with the keys is decided on the
 * device, so nothing is read back. */
#include "base/system.h"
#include "primitives/sort.h"

enum { MIN_BUCKETS = 32, MAX_BUCKETS = 1024, STRETCHES_PER_UNIT = 4, SMALL_BUCKETS = 8 };
/* Room for the kernels' structs. The odd cache line keeps the groups' tables out of each other's sets in a cache. */
enum { PLAN_BYTES = 128 << 10, WORKSPACE_BYTES = (34 << 10) + 64 };

typedef struct sorter {
    anycl_module *module;
    anycl_pairs input, spare, output;
    anycl_buffer *workspaces, *plan;
    uint64_t count, stretch;
    uint32_t stretches, buckets;
} sorter;

static anycl_module *get_module(const anycl_sort_job *job, uint32_t bucket_keys, anycl_error *err) {
    anycl_text preamble = {0};
    anycl_define_sort(&preamble, job);
    anycl_text_print(
        &preamble,
        "#define BUCKET_KEYS %u\n#define MAX_BUCKETS %d\n#define PLAN_BYTES %d\n#define WORKSPACE_BYTES %d\n",
        bucket_keys, MAX_BUCKETS, PLAN_BYTES, WORKSPACE_BYTES);
    anycl_module_spec spec = {.file = "sort", .preamble = anycl_text_get(&preamble, err), .group = 1};
    anycl_module *module = anycl_module_get(job->ctx, &spec, err);
    anycl_text_free(&preamble);
    return module;
}

/* Each core gets several stretches and several buckets, so that one which is held up delays the rest but little. */
static void share_out(sorter *sort, uint64_t units, uint64_t bucket_keys) {
    uint64_t stretches = 1;
    if (sort->count > SMALL_BUCKETS * bucket_keys)
        stretches = anycl_min(units * STRETCHES_PER_UNIT, sort->count / (2 * bucket_keys));
    sort->stretch = anycl_divide_up(sort->count, stretches);
    sort->stretches = (uint32_t)anycl_divide_up(sort->count, sort->stretch);
    sort->buckets = MIN_BUCKETS;
    while (sort->buckets < MAX_BUCKETS && sort->buckets * bucket_keys < sort->count) sort->buckets *= 2;
}

/* The sample is drawn afresh in each call, so that no input defeats it. The result does not depend on it. */
static void split_into_buckets(const sorter *sort, anycl_error *err) {
    anycl_argument keys = ANYCL_BUFFER(sort->input.keys), count = ANYCL_VALUE(uint64_t, sort->count);
    anycl_argument stretch = ANYCL_VALUE(uint64_t, sort->stretch), stretches = ANYCL_VALUE(uint32_t, sort->stretches);
    anycl_argument workspaces = ANYCL_BUFFER(sort->workspaces), plan = ANYCL_BUFFER(sort->plan);
    ANYCL_LAUNCH(sort->module, "sort_survey", sort->stretches, err, keys, count, stretch, workspaces);
    ANYCL_LAUNCH(sort->module, "sort_choose", 1, err, keys, count, stretches, ANYCL_VALUE(uint32_t, sort->buckets),
                 ANYCL_VALUE(uint64_t, (uint64_t)(anycl_now_ms() * 1e6)), workspaces, plan);
    ANYCL_LAUNCH(sort->module, "sort_count", sort->stretches, err, keys, count, stretch, workspaces, plan);
    ANYCL_LAUNCH(sort->module, "sort_place", 1, err, stretches, workspaces, plan);
    ANYCL_LAUNCH(sort->module, "sort_split", sort->stretches, err, keys, ANYCL_BUFFER(sort->input.values),
                 ANYCL_VALUE(uint32_t, !sort->input.values), ANYCL_BUFFER(sort->spare.keys),
                 ANYCL_BUFFER(sort->spare.values), count, stretch, workspaces, plan);
}

void anycl_sort_on_cpu(const anycl_sort_job *job, anycl_error *err) {
    anycl_context *ctx = job->ctx;
    const anycl_buffer *keys = job->input.keys, *values = job->output.values;
    uint32_t bucket_keys = anycl_tuned(ctx, ANYCL_TUNE_SORT_BUCKET);
    sorter sort = {get_module(job, bucket_keys, err), .input = job->input, .output = job->output, .count = keys->count};
    share_out(&sort, ctx->device->units, bucket_keys);
    ctx->last_tile = (uint64_t)SMALL_BUCKETS * bucket_keys;
    sort.spare.keys = anycl_scratch(ctx, keys->type, sort.count, err);
    if (values) sort.spare.values = anycl_scratch_records(ctx, values->element_size, sort.count, err);
    if (!job->output.keys) sort.output.keys = anycl_scratch(ctx, keys->type, sort.count, err);
    sort.workspaces = anycl_scratch_records(ctx, WORKSPACE_BYTES, sort.stretches, err);
    if (sort.stretches > 1) {
        sort.plan = anycl_scratch_records(ctx, PLAN_BYTES, 1, err);
        split_into_buckets(&sort, err);
    }
    ANYCL_LAUNCH(sort.module, "sort_finish", sort.stretches, err, ANYCL_BUFFER(keys), ANYCL_BUFFER(sort.input.values),
                 ANYCL_VALUE(uint32_t, !sort.input.values), ANYCL_BUFFER(sort.spare.keys),
                 ANYCL_BUFFER(sort.spare.values), ANYCL_BUFFER(sort.output.keys), ANYCL_BUFFER(values),
                 ANYCL_VALUE(uint64_t, sort.count), ANYCL_VALUE(uint64_t, sort.stretch), ANYCL_BUFFER(sort.workspaces),
                 ANYCL_BUFFER(sort.plan), ANYCL_VALUE(uint32_t, !sort.plan), ANYCL_VALUE(uint32_t, !!job->output.keys));
    anycl_buffer_free(sort.plan);
    anycl_buffer_free(sort.workspaces);
    if (!job->output.keys) anycl_buffer_free(sort.output.keys);
    anycl_buffer_free(sort.spare.values);
    anycl_buffer_free(sort.spare.keys);
}
