/* The host's side of the radix sort in cl/sort/gpu.cl. It queues every pass, and the device decides which ones run. */
#include "primitives/sort_gpu.h"

enum { DIGITS = 256, SURVEY_HEADER_WORDS = 6, READING_GROUPS_PER_UNIT = 4 };
/* These bound the tiles' states, and keep a launch's counts within a state's 30 bits. */
enum { MAX_LAUNCH_TILES = 1 << 16, MAX_LAUNCH_KEYS = (1 << 30) - 1 };
/* With fewer tiles, the launches that cl/sort/ties.cl adds cost more than the passes that it saves. */
enum { TIES_TILES_PER_UNIT = 8 };

typedef struct tiling {
    uint32_t group, items;
} tiling;

typedef struct sorter {
    anycl_context *ctx;
    anycl_module *module;
    uint64_t count;
    uint32_t passes;
    uint32_t portions, tiles; /* the launches of a pass, and the tiles of each */
    anycl_pairs spare;
    anycl_buffer *survey, *states, *starts;
} sorter;

static anycl_type position_type(const anycl_sort_job *job) {
    return job->input.keys->count > UINT32_MAX ? ANYCL_U64 : ANYCL_U32;
}

/* A bound on the local memory that cl/sort/pass.cl declares. */
static uint64_t local_bytes(const anycl_sort_job *job, tiling tile, uint64_t widest) {
    const anycl_traits *traits = job->ctx->traits;
    uint64_t tables = DIGITS * (sizeof(uint32_t) + anycl_type_size(position_type(job))) + 64;
    uint64_t lanes = anycl_min(traits->sub_groups ? traits->sub_group : 16, tile.group);
    uint64_t ranking = (tile.group / lanes * DIGITS + tile.group) * sizeof(uint32_t);
    return anycl_max((uint64_t)tile.group * tile.items * widest, ranking) + tables;
}

static tiling choose_tiling(const anycl_sort_job *job) {
    enum { FEWEST_ITEMS = 7, WHOLE_RUNS = 16 };
    anycl_context *ctx = job->ctx;
    bool pairs = job->output.values != NULL;
    size_t widest = anycl_max(job->input.keys->element_size, anycl_buffer_element_size(job->output.values));
    uint32_t group = anycl_tuned(ctx, pairs ? ANYCL_TUNE_SORT_PAIRS_GROUP : ANYCL_TUNE_SORT_GROUP);
    uint32_t items = anycl_tuned(ctx, pairs ? ANYCL_TUNE_SORT_PAIRS_ITEMS : ANYCL_TUNE_SORT_ITEMS);
    tiling tile = {(uint32_t)anycl_min(group, ctx->traits->max_group), (uint32_t)anycl_max(1, items * 4 / widest)};
    if (tile.group > WHOLE_RUNS) tile.group -= tile.group % WHOLE_RUNS;
    /* Ranks within a tile are 16 bits. */
    while (tile.group > 1 &&
           (local_bytes(job, tile, widest) > ctx->traits->local_mem || tile.group * tile.items > UINT16_MAX)) {
        if (tile.items > FEWEST_ITEMS)
            tile.items--;
        else
            tile.group /= 2;
    }
    return tile;
}

uint64_t anycl_sort_radix_tile(const anycl_sort_job *job) {
    tiling tile = choose_tiling(job);
    return (uint64_t)tile.group * tile.items;
}

/* Where a driver limits a work-item's iterations, waiting for a late tile would use them up and cut the pass short. So
 * there a group counts that tile itself at once. Tests that pretend that tiles are late shorten the wait too. */
static void define_look_back(anycl_text *preamble, const anycl_context *ctx) {
    enum { USUAL_PATIENCE = 256 };
    uint32_t lateness = anycl_tuned(ctx, ANYCL_TUNE_LOOKBACK_LATE);
    uint32_t patience = ctx->device->loop_limit ? 1 : (uint32_t)anycl_max(1, USUAL_PATIENCE / lateness);
    anycl_text_print(preamble, "#define LOOKBACK_BATCH %u\n#define PATIENCE %u\n#define PRETENDS_LATE %d\n",
                     anycl_tuned(ctx, ANYCL_TUNE_SORT_LOOKBACK), patience, lateness > 1);
}

static anycl_module *get_module(const anycl_sort_job *job, tiling tile, anycl_error *err) {
    anycl_context *ctx = job->ctx;
    anycl_text preamble = {0};
    anycl_define_sort(&preamble, job);
    anycl_text_print(&preamble, "#define ITEMS %u\n#define LEAVES_TIES %d\n", tile.items,
                     job->input.keys->element_size == 8);
    define_look_back(&preamble, ctx);
    char limit[ANYCL_OPTIONS_LENGTH];
    uint32_t registers =
        anycl_tuned(ctx, job->output.values ? ANYCL_TUNE_SORT_PAIRS_REGISTERS : ANYCL_TUNE_SORT_REGISTERS);
    anycl_module_spec spec = {"sort", anycl_text_get(&preamble, err),
                              anycl_register_options(ctx, registers, tile.group, limit), tile.group};
    anycl_module *module = anycl_module_get(ctx, &spec, err);
    anycl_text_free(&preamble);
    return module;
}

static sorter new_sorter(const anycl_sort_job *job, anycl_error *err) {
    anycl_context *ctx = job->ctx;
    tiling wanted = choose_tiling(job);
    sorter sort = {ctx, get_module(job, wanted, err), job->input.keys->count,
                   .passes = (uint32_t)job->input.keys->element_size};
    uint64_t tile = ctx->last_tile = (uint64_t)anycl_module_group(sort.module) * wanted.items;
    uint64_t tiles = anycl_divide_up(sort.count, tile), table = (uint64_t)sort.passes * DIGITS;
    uint64_t most_tiles = anycl_min(MAX_LAUNCH_TILES, MAX_LAUNCH_KEYS / tile);
    most_tiles = anycl_max(1, anycl_min(most_tiles, ctx->traits->max_alloc / (DIGITS * 16)));
    sort.portions = (uint32_t)anycl_divide_up(tiles, most_tiles);
    sort.tiles = (uint32_t)anycl_divide_up(tiles, sort.portions);
    sort.spare = anycl_sort_spare(job, err);
    sort.survey = anycl_scratch(ctx, ANYCL_U32, SURVEY_HEADER_WORDS + 2 * table, err);
    sort.states = anycl_scratch(ctx, ANYCL_U32, (uint64_t)sort.tiles * DIGITS, err);
    sort.starts = anycl_scratch(ctx, position_type(job), (sort.portions + 1) * table, err);
    return sort;
}

static void free_sorter(sorter *sort) {
    anycl_buffer *buffers[] = {sort->starts, sort->states, sort->survey, sort->spare.values, sort->spare.keys};
    for (size_t i = 0; i < ANYCL_COUNT_OF(buffers); i++) anycl_buffer_free(buffers[i]);
}

/* The groups for a kernel that strides over all the keys and the tiles' states. Each counts in 32 bits. */
static uint64_t reading_groups(const sorter *sort) {
    enum { ITERATIONS_PER_KEY = 32 };
    uint64_t busy = (uint64_t)sort->ctx->device->units * READING_GROUPS_PER_UNIT;
    uint64_t iterations = sort->count * ITERATIONS_PER_KEY + (uint64_t)sort->tiles * DIGITS;
    uint64_t fewest = anycl_fewest_groups(sort->ctx, iterations / anycl_module_group(sort->module));
    return anycl_max(anycl_max(anycl_min(busy, sort->tiles), fewest), anycl_divide_up(sort->count, MAX_LAUNCH_KEYS));
}

static void launch_survey(const sorter *sort, const anycl_buffer *keys, anycl_error *err) {
    ANYCL_LAUNCH(sort->module, "sort_clear", 1, err, ANYCL_BUFFER(sort->survey));
    ANYCL_LAUNCH(sort->module, "sort_survey", reading_groups(sort), err, ANYCL_BUFFER(keys),
                 ANYCL_VALUE(uint64_t, sort->count), ANYCL_BUFFER(sort->survey), ANYCL_BUFFER(sort->states),
                 ANYCL_VALUE(uint32_t, sort->tiles));
    ANYCL_LAUNCH(sort->module, "sort_starts", sort->passes, err, ANYCL_BUFFER(sort->survey),
                 ANYCL_VALUE(uint64_t, sort->count), ANYCL_BUFFER(sort->starts));
}

static void launch_passes(const sorter *sort, anycl_pairs input, anycl_pairs output, uint32_t flags, anycl_error *err) {
    for (uint32_t pass = 0; pass < sort->passes; pass++)
        for (uint32_t portion = 0; portion < sort->portions; portion++)
            ANYCL_LAUNCH(sort->module, "sort_pass", sort->tiles, err, ANYCL_SIDE(input), ANYCL_SIDE(output),
                         ANYCL_SIDE(sort->spare), ANYCL_VALUE(uint64_t, sort->count), ANYCL_VALUE(uint32_t, flags),
                         ANYCL_BUFFER(sort->survey), ANYCL_BUFFER(sort->states), ANYCL_BUFFER(sort->starts),
                         ANYCL_VALUE(uint32_t, pass), ANYCL_VALUE(uint32_t, portion),
                         ANYCL_VALUE(uint32_t, sort->portions));
}

/* The passes, with the short cut of cl/sort/ties.cl around them. */
static void launch_with_ties(const sorter *sort, anycl_pairs input, anycl_pairs output, uint32_t flags,
                             anycl_error *err) {
    ANYCL_LAUNCH(sort->module, "sort_choose", 1, err, ANYCL_BUFFER(sort->survey), ANYCL_VALUE(uint64_t, sort->count));
    launch_passes(sort, input, output, flags, err);
    ANYCL_LAUNCH(sort->module, "sort_ties", 4 * reading_groups(sort), err, ANYCL_SIDE(sort->spare), ANYCL_SIDE(output),
                 ANYCL_VALUE(uint64_t, sort->count), ANYCL_BUFFER(sort->survey), ANYCL_BUFFER(sort->states),
                 ANYCL_VALUE(uint32_t, sort->tiles));
    launch_passes(sort, output, output, ANYCL_SORT_STARTS_OVER | ANYCL_SORT_IN_PLACE, err);
}

void anycl_sort_by_radix(const anycl_sort_job *job, uint32_t flags, anycl_error *err) {
    sorter sort = new_sorter(job, err);
    anycl_pairs output = job->output;
    if (!output.keys) output.keys = anycl_scratch(job->ctx, job->input.keys->type, sort.count, err);
    launch_survey(&sort, job->input.keys, err);
    if (sort.passes == 8 && sort.tiles >= TIES_TILES_PER_UNIT * job->ctx->device->units)
        launch_with_ties(&sort, job->input, output, flags, err);
    else
        launch_passes(&sort, job->input, output, flags, err);
    if (!job->output.keys) anycl_buffer_free(output.keys);
    free_sorter(&sort);
}
