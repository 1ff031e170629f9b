/* The sort in the GPU shape: the choice between its two algorithms, and the host's side of cl/sort/compare.cl. */
#include "primitives/sort_gpu.h"

enum { GROUP = 512, BLOCK = 32, MOST_RUNS = 32, MOST_RUN_BYTES = 24 << 10 };

/* A run and its places take at most half of the local memory, since Mesa 22 counts it twice. */
static uint32_t longest_run(const anycl_sort_job *job) {
    uint64_t half = job->ctx->traits->local_mem / 2, places = BLOCK * sizeof(uint32_t);
    uint64_t bytes = anycl_min(half - anycl_min(half, places), MOST_RUN_BYTES);
    return (uint32_t)(bytes / job->input.keys->element_size / BLOCK * BLOCK);
}

/* The length of the runs within which every two keys are compared, or 0 if a radix sort is faster. One run takes one
 * launch, but cannot be sorted in place. Several take two, and are worth twice as many comparisons. */
static uint32_t choose_run(const anycl_sort_job *job, uint32_t flags) {
    const anycl_context *ctx = job->ctx;
    uint64_t count = job->input.keys->count, blocks = anycl_divide_up(count, BLOCK);
    uint64_t comparisons = (uint64_t)anycl_tuned(ctx, ANYCL_TUNE_SORT_COMPARISONS) * ctx->device->units *
                           anycl_min(ctx->traits->max_group, GROUP);
    if (!(flags & ANYCL_SORT_IN_PLACE) && count <= longest_run(job) && count * count <= comparisons)
        return (uint32_t)blocks * BLOCK;
    uint64_t run = anycl_divide_up(blocks, MOST_RUNS) * BLOCK;
    return run <= longest_run(job) && count * run <= 2 * comparisons ? (uint32_t)run : 0;
}

static void launch(anycl_module *module, const char *kernel, anycl_pairs from, anycl_pairs to, uint32_t run,
                   uint32_t flags, anycl_error *err) {
    if (err->code) return;
    ANYCL_LAUNCH(module, kernel, anycl_divide_up(from.keys->count, BLOCK), err, ANYCL_SIDE(from), ANYCL_SIDE(to),
                 ANYCL_VALUE(uint32_t, (uint32_t)from.keys->count), ANYCL_VALUE(uint32_t, run),
                 ANYCL_VALUE(uint32_t, flags));
}

static void sort_by_comparing(const anycl_sort_job *job, uint32_t run, uint32_t flags, anycl_error *err) {
    anycl_text preamble = {0};
    anycl_define_sort(&preamble, job);
    anycl_text_print(&preamble, "#define LONGEST_RUN %u\n", longest_run(job));
    anycl_module_spec spec = {"sort/compare.cl", anycl_text_get(&preamble, err), NULL, GROUP};
    anycl_module *module = anycl_module_get(job->ctx, &spec, err);
    anycl_text_free(&preamble);
    if (run >= job->input.keys->count && !(flags & ANYCL_SORT_IN_PLACE)) {
        launch(module, "sort_runs", job->input, job->output, run, flags, err);
        return;
    }
    anycl_pairs spare = anycl_sort_spare(job, err);
    launch(module, "sort_runs", job->input, spare, run, flags & ANYCL_SORT_NUMBERS, err);
    launch(module, "sort_merge", spare, job->output, run, flags & ANYCL_SORT_DROPS_KEYS, err);
    anycl_buffer_free(spare.values);
    anycl_buffer_free(spare.keys);
}

static bool is_own_output(const anycl_buffer *input, const anycl_buffer *output) {
    return input && output && anycl_buffers_overlap(input, output);
}

void anycl_sort_on_gpu(const anycl_sort_job *job, anycl_error *err) {
    anycl_pairs input = job->input, output = job->output;
    uint32_t flags = 0;
    if (is_own_output(input.keys, output.keys) || is_own_output(input.values, output.values))
        flags |= ANYCL_SORT_IN_PLACE;
    if (output.values && !input.values) flags |= ANYCL_SORT_NUMBERS;
    if (!output.keys) flags |= ANYCL_SORT_DROPS_KEYS;
    job->ctx->last_tile = anycl_sort_radix_tile(job);
    uint32_t run = choose_run(job, flags);
    if (run)
        sort_by_comparing(job, run, flags, err);
    else
        anycl_sort_by_radix(job, flags, err);
}
