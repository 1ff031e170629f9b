/* The host's side of the sort's CPU shape. Passes alternate between scratch memory and the output. Their number is
 * even, so the last one lands in the output, and the input is read only by the first. */
#include "primitives/sort.h"

enum { DIGITS = 256, DIGIT_BITS = 8, GROUPS_PER_UNIT = 4, TILE = 1 << 14 };

static void queue_passes(const anycl_sort_job *job, anycl_module *module, const anycl_pairs sides[2],
                         anycl_error *err) {
    enum { TILE_ITERATIONS = 8 * DIGITS };
    anycl_context *ctx = job->ctx;
    anycl_pairs from = job->input;
    uint64_t count = from.keys->count, tiles = anycl_divide_up(count, TILE);
    uint64_t busy = anycl_max((uint64_t)ctx->device->info.compute_units * GROUPS_PER_UNIT,
                              anycl_fewest_groups(ctx, tiles * TILE_ITERATIONS));
    uint64_t stretch = anycl_divide_up(tiles, busy) * TILE, groups = anycl_divide_up(count, stretch);
    anycl_buffer *counts = anycl_scratch(ctx, ANYCL_U64, groups * DIGITS, err);
    anycl_scan_options exclusive = ANYCL_SCAN_OPTIONS_INIT;
    exclusive.exclusive = true;
    for (uint32_t pass = 0; pass < job->input.keys->element_size && !err->code; from = sides[pass++ % 2]) {
        ANYCL_LAUNCH(module, "sort_count", groups, err, ANYCL_BUFFER(from.keys), ANYCL_VALUE(uint64_t, count),
                     ANYCL_VALUE(uint32_t, pass * DIGIT_BITS), ANYCL_VALUE(uint64_t, stretch), ANYCL_BUFFER(counts));
        anycl_scan(counts, counts, &exclusive, err);
        ANYCL_LAUNCH(module, "sort_pass", groups, err, ANYCL_BUFFER(from.keys), ANYCL_BUFFER(sides[pass % 2].keys),
                     ANYCL_BUFFER(from.values), ANYCL_BUFFER(sides[pass % 2].values), ANYCL_VALUE(uint64_t, count),
                     ANYCL_VALUE(uint32_t, pass * DIGIT_BITS), ANYCL_VALUE(uint64_t, stretch), ANYCL_BUFFER(counts),
                     ANYCL_VALUE(uint32_t, !from.values));
    }
    anycl_buffer_free(counts);
}

void anycl_sort_on_cpu(const anycl_sort_job *job, anycl_error *err) {
    anycl_context *ctx = job->ctx;
    const anycl_buffer *keys = job->input.keys, *values = job->output.values;
    anycl_text preamble = {0};
    anycl_define_sort(&preamble, job);
    anycl_module_spec spec = {.file = "sort", .preamble = anycl_text_get(&preamble, err), .group = 1};
    anycl_module *module = anycl_module_get(ctx, &spec, err);
    anycl_text_free(&preamble);
    ctx->last_tile = TILE;
    anycl_pairs sides[] = {{anycl_scratch(ctx, keys->type, keys->count, err), NULL}, job->output};
    if (values) sides[0].values = anycl_scratch_records(ctx, values->element_size, keys->count, err);
    if (!job->output.keys) sides[1].keys = anycl_scratch(ctx, keys->type, keys->count, err);
    if (!err->code) queue_passes(job, module, sides, err);
    if (!job->output.keys) anycl_buffer_free(sides[1].keys);
    anycl_buffer_free(sides[0].values);
    anycl_buffer_free(sides[0].keys);
}
