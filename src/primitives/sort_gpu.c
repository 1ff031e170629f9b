/* The host's side of the sort's GPU shape. Passes alternate between scratch memory and the output. Their number is
 * even, so the last one lands in the output, and the input is read only by the first. */
#include "primitives/sort.h"
#include "runtime/memory/lookback.h"
#include <anycl/transform.h>

enum { DIGITS = 256, DIGIT_BITS = 8, GROUPS_PER_UNIT = 24 };
/* Bounds the look-back's state, and keeps a launch's counts within its 32-bit values. */
enum { MAX_LAUNCH_TILES = 1 << 16 };

typedef struct sorter {
    anycl_context *ctx;
    anycl_module *module;
    uint64_t tile, count;
    uint32_t passes;
    bool single_pass;
} sorter;

/* The bytes of local memory that cl/sort/rank.cl and the kernel declare. */
static uint64_t local_bytes(const anycl_context *ctx, uint64_t group, uint64_t items, uint64_t widest) {
    uint64_t ranking = ctx->traits->warps && group >= 32 ? group / 32 * (DIGITS + 1) * 4 : group * 10 * 4 + DIGITS * 4;
    return group * items * widest + ranking + DIGITS * 8 + 64;
}

static sorter get_sorter(const anycl_sort_job *job, anycl_error *err) {
    anycl_context *ctx = job->ctx;
    anycl_pairs input = job->input;
    size_t key_size = input.keys->element_size, widest = anycl_max(key_size, anycl_buffer_element_size(input.values));
    sorter made = {.ctx = ctx, .count = input.keys->count, .passes = (uint32_t)key_size};
    made.single_pass = ctx->traits->lookback && ctx->traits->local_mem > key_size * DIGITS * 4;
    uint32_t group = (uint32_t)anycl_min(
        anycl_tuned(ctx, input.values ? ANYCL_TUNE_SORT_PAIRS_GROUP : ANYCL_TUNE_SORT_GROUP), ctx->traits->max_group);
    uint32_t items = (uint32_t)anycl_max(
        1, anycl_tuned(ctx, input.values ? ANYCL_TUNE_SORT_PAIRS_ITEMS : ANYCL_TUNE_SORT_ITEMS) * 4 / widest);
    /* Ranks within a tile are 16 bits. */
    while (group > 1 &&
           (local_bytes(ctx, group, items, widest) > ctx->traits->local_mem || group * items > UINT16_MAX)) {
        if (items > 7)
            items -= 2;
        else
            group /= 2;
    }
    anycl_text preamble = {0};
    anycl_define_sort(&preamble, job);
    anycl_text_print(&preamble, "#define ITEMS %u\n#define SINGLE_PASS %d\n#define LOOKBACK_BATCH %u\n", items,
                     made.single_pass, anycl_tuned(ctx, ANYCL_TUNE_SORT_LOOKBACK));
    char limit[ANYCL_OPTIONS_LENGTH];
    uint32_t registers = anycl_tuned(ctx, input.values ? ANYCL_TUNE_SORT_PAIRS_REGISTERS : ANYCL_TUNE_SORT_REGISTERS);
    anycl_module_spec spec = {"sort", anycl_text_get(&preamble, err),
                              anycl_register_options(ctx, registers, group, limit), group};
    made.module = anycl_module_get(ctx, &spec, err);
    ctx->last_tile = made.tile = (uint64_t)anycl_module_group(made.module) * items;
    anycl_text_free(&preamble);
    return made;
}

static void launch_pass(const sorter *sort, uint64_t groups, anycl_pairs from, anycl_pairs to, uint32_t pass,
                        uint64_t stretch, const anycl_buffer *starts, anycl_lookback lookback, anycl_error *err) {
    ANYCL_LAUNCH(sort->module, "sort_pass", groups, err, ANYCL_BUFFER(from.keys), ANYCL_BUFFER(to.keys),
                 ANYCL_BUFFER(from.values), ANYCL_BUFFER(to.values), ANYCL_VALUE(uint64_t, from.keys->count),
                 ANYCL_VALUE(uint32_t, pass * DIGIT_BITS), ANYCL_VALUE(uint64_t, stretch), ANYCL_BUFFER(starts),
                 ANYCL_BUFFER(lookback.state), ANYCL_VALUE(uint32_t, lookback.epoch));
}

static void sort_by_counting(const sorter *sort, anycl_pairs from, const anycl_pairs sides[2], anycl_error *err) {
    enum { TILE_ITERATIONS = 8 * DIGITS }; /* at most, in one work-item */
    anycl_context *ctx = sort->ctx;
    uint64_t busy = (uint64_t)ctx->device->info.compute_units * GROUPS_PER_UNIT;
    uint64_t tiles = anycl_divide_up(sort->count, sort->tile);
    busy = anycl_max(busy, anycl_fewest_groups(ctx, tiles * TILE_ITERATIONS));
    /* Each group counts its stretch of the keys in 32 bits, so there is a group for at least every 2^30 keys. */
    uint64_t stretch = anycl_divide_up(tiles, anycl_max(busy, sort->count >> 30)) * sort->tile;
    uint64_t groups = anycl_divide_up(sort->count, stretch);
    anycl_buffer *counts = anycl_scratch(ctx, ANYCL_U64, groups * DIGITS, err);
    anycl_scan_options exclusive = ANYCL_SCAN_OPTIONS_INIT;
    exclusive.exclusive = true;
    for (uint32_t pass = 0; pass < sort->passes && !err->code; from = sides[pass++ % 2]) {
        ANYCL_LAUNCH(sort->module, "sort_count", groups, err, ANYCL_BUFFER(from.keys),
                     ANYCL_VALUE(uint64_t, sort->count), ANYCL_VALUE(uint32_t, pass * DIGIT_BITS),
                     ANYCL_VALUE(uint64_t, stretch), ANYCL_BUFFER(counts));
        anycl_scan(counts, counts, &exclusive, err);
        launch_pass(sort, groups, from, sides[pass % 2], pass, stretch, counts, (anycl_lookback){0}, err);
    }
    anycl_buffer_free(counts);
}

/* A long input takes several launches for each pass. `starts` has the digits' starts for each pass of each launch,
 * and room for one launch more, because each launch writes the starts of the next. */
static void sort_by_lookback(const sorter *sort, anycl_pairs from, const anycl_pairs sides[2], anycl_error *err) {
    enum { COUNTING_GROUPS_PER_UNIT = 4 };
    anycl_context *ctx = sort->ctx;
    uint64_t launch_tiles = anycl_min(MAX_LAUNCH_TILES, anycl_max(1, ctx->traits->max_alloc / (DIGITS * 16)));
    uint64_t portion = launch_tiles * sort->tile, launches = anycl_divide_up(sort->count, portion),
             rows = (uint64_t)sort->passes * DIGITS;
    uint64_t busy = anycl_max((uint64_t)ctx->device->info.compute_units * COUNTING_GROUPS_PER_UNIT, sort->count >> 30);
    anycl_buffer *starts = anycl_scratch(ctx, ANYCL_U64, (launches + 1) * rows, err);
    ANYCL_LAUNCH(sort->module, "sort_clear", 1, err, ANYCL_BUFFER(starts));
    ANYCL_LAUNCH(sort->module, "sort_count_all", anycl_min(busy, anycl_divide_up(sort->count, sort->tile)), err,
                 ANYCL_BUFFER(from.keys), ANYCL_VALUE(uint64_t, sort->count), ANYCL_BUFFER(starts));
    ANYCL_LAUNCH(sort->module, "sort_starts", sort->passes, err, ANYCL_BUFFER(starts));
    for (uint32_t pass = 0; pass < sort->passes; from = sides[pass++ % 2]) {
        for (uint64_t launch = 0; launch < launches && !err->code; launch++) {
            uint64_t first = launch * portion, count = anycl_min(portion, sort->count - first),
                     tiles = anycl_divide_up(count, sort->tile);
            anycl_buffer keys = anycl_buffer_range(from.keys, first, count),
                         values = anycl_buffer_range(from.values ? from.values : from.keys, first, count);
            anycl_buffer row = anycl_buffer_range(starts, launch * rows + (uint64_t)pass * DIGITS, DIGITS);
            launch_pass(sort, tiles, (anycl_pairs){&keys, from.values ? &values : NULL}, sides[pass % 2], pass, rows,
                        &row, anycl_lookback_next(ctx, tiles * DIGITS, sizeof(uint32_t), err), err);
        }
    }
    anycl_buffer_free(starts);
}

/* Writes each element's own position. */
static void number(anycl_buffer *indices, anycl_error *err) {
    anycl_expression position = ANYCL_EXPRESSION_INIT;
    position.text = "index";
    anycl_transform(&position, indices, err);
}

void anycl_sort_on_gpu(const anycl_sort_job *given, anycl_error *err) {
    anycl_sort_job job = *given;
    anycl_type type = job.input.keys->type;
    uint64_t count = job.input.keys->count;
    if (job.output.values && !job.input.values) number(job.input.values = job.output.values, err);
    if (!job.output.keys) job.output.keys = anycl_scratch(job.ctx, type, count, err);
    sorter sort = get_sorter(&job, err);
    anycl_pairs spare = {anycl_scratch(job.ctx, type, count, err), NULL};
    if (job.input.values) spare.values = anycl_scratch_records(job.ctx, job.input.values->element_size, count, err);
    const anycl_pairs sides[] = {spare, job.output};
    if (!err->code && sort.single_pass)
        sort_by_lookback(&sort, job.input, sides, err);
    else if (!err->code)
        sort_by_counting(&sort, job.input, sides, err);
    anycl_buffer_free(spare.values);
    anycl_buffer_free(spare.keys);
    if (!given->output.keys) anycl_buffer_free(job.output.keys);
}
