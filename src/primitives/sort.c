/* The host's side of cl/sort/. Passes alternate between scratch memory and the output. Their number is even, so the
 * last one lands in the output, and the input is read only by the first. */
#include "primitives/elements.h"
#include "runtime/memory/lookback.h"
#include <stdio.h>

enum { DIGITS = 256, DIGIT_BITS = 8, CPU_GROUPS_PER_UNIT = 4, GPU_GROUPS_PER_UNIT = 24, MIN_CPU_STRETCH = 1 << 14 };
/* Bounds the look-back's state, and keeps a launch's counts within its 32-bit values. */
enum { MAX_LAUNCH_TILES = 1 << 16 };

/* Keys, and the values that go with them or NULL. */
typedef struct pairs {
    anycl_buffer *keys, *values;
} pairs;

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

static sorter get_sorter(anycl_context *ctx, pairs input, bool descending, anycl_error *err) {
    static const char *const value_types[] = {"uchar", "uchar", "ushort", [4] = "uint", [8] = "ulong", [16] = "uint4"};
    bool on_cpu = ctx->traits->shape == ANYCL_SHAPE_CPU;
    size_t key_size = input.keys->element_size, value_size = anycl_buffer_element_size(input.values),
           widest = anycl_max(key_size, value_size);
    sorter made = {.ctx = ctx, .count = input.keys->count, .passes = (uint32_t)key_size};
    made.single_pass = !on_cpu && ctx->traits->lookback && ctx->traits->local_mem > key_size * DIGITS * 4;
    uint32_t group =
        on_cpu
            ? 1
            : (uint32_t)anycl_min(anycl_tuned(ctx, input.values ? ANYCL_TUNE_SORT_PAIRS_GROUP : ANYCL_TUNE_SORT_GROUP),
                                  ctx->traits->max_group);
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
    const char *kind = anycl_type_is_signed(input.keys->type) ? "SIGNED" : "UNSIGNED";
    char preamble[512];
    snprintf(preamble, sizeof preamble,
             "#define KEY %s\n#define KIND %s_KEYS\n#define DESCENDING %d\n#define VALUE %s\n#define HAS_VALUES "
             "%d\n#define ITEMS %u\n"
             "#define POSITION %s\n#define SINGLE_PASS %d\n#define LOOKBACK_BATCH %u\n",
             key_size == 8 ? "ulong" : "uint", anycl_type_is_float(input.keys->type) ? "FLOAT" : kind, descending,
             value_types[value_size], value_size != 0, items, made.count > UINT32_MAX ? "ulong" : "uint",
             made.single_pass, anycl_tuned(ctx, ANYCL_TUNE_SORT_LOOKBACK));
    char limit[ANYCL_OPTIONS_LENGTH];
    uint32_t registers = anycl_tuned(ctx, input.values ? ANYCL_TUNE_SORT_PAIRS_REGISTERS : ANYCL_TUNE_SORT_REGISTERS);
    anycl_module_spec spec = {"sort", preamble, anycl_register_options(ctx, registers, group, limit), group};
    made.module = anycl_module_get(ctx, &spec, err);
    ctx->last_tile = made.tile = on_cpu ? MIN_CPU_STRETCH : (uint64_t)anycl_module_group(made.module) * items;
    return made;
}

static void launch_pass(const sorter *sort, uint64_t groups, pairs from, pairs to, uint32_t pass, uint64_t stretch,
                        const anycl_buffer *starts, anycl_lookback lookback, anycl_error *err) {
    ANYCL_LAUNCH(sort->module, "sort_pass", groups, err, ANYCL_BUFFER(from.keys), ANYCL_BUFFER(to.keys),
                 ANYCL_BUFFER(from.values), ANYCL_BUFFER(to.values), ANYCL_VALUE(uint64_t, from.keys->count),
                 ANYCL_VALUE(uint32_t, pass * DIGIT_BITS), ANYCL_VALUE(uint64_t, stretch), ANYCL_BUFFER(starts),
                 ANYCL_BUFFER(lookback.state), ANYCL_VALUE(uint32_t, lookback.epoch));
}

static void sort_by_counting(const sorter *sort, pairs from, const pairs sides[2], anycl_error *err) {
    enum { TILE_ITERATIONS = 8 * DIGITS }; /* at most, in one work-item */
    anycl_context *ctx = sort->ctx;
    uint64_t busy = (uint64_t)ctx->device->info.compute_units *
                    (ctx->traits->shape == ANYCL_SHAPE_CPU ? CPU_GROUPS_PER_UNIT : GPU_GROUPS_PER_UNIT);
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
static void sort_by_lookback(const sorter *sort, pairs from, const pairs sides[2], anycl_error *err) {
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
            launch_pass(sort, tiles, (pairs){&keys, from.values ? &values : NULL}, sides[pass % 2], pass, rows, &row,
                        anycl_lookback_next(ctx, tiles * DIGITS, sizeof(uint32_t), err), err);
        }
    }
    anycl_buffer_free(starts);
}

static void run(anycl_context *ctx, pairs input, pairs output, bool descending, anycl_error *err) {
    sorter sort = get_sorter(ctx, input, descending, err);
    pairs spare = {anycl_scratch(ctx, input.keys->type, sort.count, err), NULL};
    if (input.values) spare.values = anycl_scratch_records(ctx, input.values->element_size, sort.count, err);
    const pairs sides[] = {spare, output};
    if (!err->code && sort.single_pass)
        sort_by_lookback(&sort, input, sides, err);
    else if (!err->code)
        sort_by_counting(&sort, input, sides, err);
    anycl_buffer_free(spare.values);
    anycl_buffer_free(spare.keys);
}

static bool check_values(pairs input, pairs output, anycl_error *err) {
    if (!anycl_buffer_expect(input.keys->ctx, input.values, "the buffer of values", anycl_buffer_type(input.values),
                             input.keys->count, err) ||
        !input.values)
        return false;
    size_t size = input.values->element_size;
    if (size > 16 || (size & (size - 1)))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT,
                          "a sort moves values of 1, 2, 4, 8 or 16 bytes, not %zu; sort indices instead", size);
    if (anycl_check_output(input.values, output.values, "the buffer of sorted values", err) &&
        ((uintptr_t)input.values->storage->wrapped | (uintptr_t)output.values->storage->wrapped) % size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "wrapped values must be aligned to their size, %zu bytes", size);
    return anycl_check_apart(output.keys, output.values, "the sorted keys and the sorted values", err);
}

anycl_code anycl_sort(anycl_buffer *keys, anycl_buffer *sorted_keys, const anycl_sort_options *given,
                      anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_sort_options options = ANYCL_SORT_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    pairs input = {keys, options.values}, output = {sorted_keys, options.sorted_values};
    if (anycl_type_size(keys->type) < 4)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "a sort takes 32- or 64-bit keys, not %s", anycl_type_name(keys->type));
    anycl_check_output(keys, sorted_keys, "the buffer of sorted keys", err);
    if (input.values || output.values) check_values(input, output, err);
    if (!err->code && keys->count) run(ctx, input, output, options.descending, err);
    return anycl_leave(ctx, err);
}
