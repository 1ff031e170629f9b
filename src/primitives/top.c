/* The host's side of cl/top/. Its plan depends on the lengths alone, so it never waits for the device. */
#include "primitives/checks.h"
#include "primitives/elements.h"
#include "primitives/gather.h"
#include <anycl/top.h>
#include <inttypes.h>

/* A group tallies its keys in 16 bits. */
enum { MAX_GROUP_KEYS = UINT16_MAX, GPU_SHARE = 8, CPU_SHARE = 8192 };

typedef struct chooser {
    anycl_context *ctx;
    anycl_module *module;
    anycl_type index_type;
    bool descending;
    uint64_t k;
    uint64_t tile;       /* of `top_minima` */
    uint64_t capacity;   /* the longest list of which `top_choose` can choose k; 0 if k is too large for it */
    uint64_t max_sorted; /* the largest k that it sorts */
    uint32_t digit_bits, item_share; /* DIGIT_BITS and SHARE */
} chooser;

/* What k keys are chosen from, as cl/top/common.cl describes it. */
typedef struct list {
    const anycl_buffer *keys, *chunks;
    uint64_t length;
    uint32_t chunk_bits;
} list;

#define LIST_ARGUMENTS(from)                                                                                           \
    ANYCL_BUFFER((from).keys), ANYCL_BUFFER((from).chunks), ANYCL_VALUE(uint64_t, (from).keys->count),                 \
        ANYCL_VALUE(uint64_t, (from).length), ANYCL_VALUE(uint32_t, (from).chunk_bits)

/* Where the chosen keys and their positions go. Either may be NULL. */
typedef struct chosen {
    anycl_buffer *keys, *indices;
} chosen;

static bool is_on_cpu(const anycl_context *ctx) { return ctx->traits->shape == ANYCL_SHAPE_CPU; }

static chooser get_chooser(anycl_context *ctx, const anycl_buffer *keys, uint64_t k, anycl_type index_type,
                           bool descending, anycl_error *err) {
    enum { ROOMY_LOCAL_BYTES = 32 << 10, MAX_HELD_RANKS = 32, MIN_SORTED = 64, LOCAL_PER_ITEM = 32 };
    uint64_t group = is_on_cpu(ctx) ? 1 : anycl_min(anycl_tuned(ctx, ANYCL_TUNE_TOP_GROUP), ctx->traits->max_group);
    uint64_t items = anycl_tuned(ctx, ANYCL_TUNE_TOP_ITEMS);
    if (!is_on_cpu(ctx)) items = anycl_min(items, MAX_HELD_RANKS);
    bool roomy = ctx->traits->local_mem >= ROOMY_LOCAL_BYTES && !ctx->device->loop_limit;
    uint32_t max_chosen = roomy ? 4096 : 512;
    chooser made = {.ctx = ctx,
                    .index_type = index_type,
                    .descending = descending,
                    .k = k,
                    .max_sorted = roomy ? anycl_max(group, MIN_SORTED) : MIN_SORTED,
                    .digit_bits = roomy ? 11 : 8,
                    .item_share = is_on_cpu(ctx) ? CPU_SHARE : GPU_SHARE};
    anycl_tiled_spec spec = {.file = "top",
                             .type = keys->element_size == 8 ? ANYCL_U64 : ANYCL_U32,
                             .element_size = keys->element_size,
                             .group = ANYCL_TUNE_TOP_GROUP,
                             .vectors = ANYCL_TUNE_TOP_VECTORS,
                             .local_per_vector = keys->element_size,
                             .local_per_item = LOCAL_PER_ITEM};
    const char *kind = anycl_type_is_signed(keys->type) ? "SIGNED" : "UNSIGNED";
    anycl_text_print(&spec.preamble, "#define KIND %s_KEYS\n#define DESCENDING %d\n#define INDEX %s\n",
                     anycl_type_is_float(keys->type) ? "FLOAT" : kind, descending,
                     anycl_type_size(index_type) == 8 ? "ulong" : "uint");
    anycl_text_print(&spec.preamble, "#define POSITION %s\n#define DIGIT_BITS %u\n#define SHARE %u\n",
                     keys->count > UINT32_MAX ? "ulong" : "uint", made.digit_bits, made.item_share);
    anycl_text_print(&spec.preamble,
                     "#define ITEMS %" PRIu64 "\n#define MAX_CHOSEN %u\n#define MAX_SORTED %" PRIu64 "\n", items,
                     max_chosen, made.max_sorted);
    anycl_tiled tiled = anycl_tiled_get(ctx, &spec, err);
    made.module = tiled.module;
    made.tile = tiled.tile;
    if (k <= max_chosen) made.capacity = anycl_min(anycl_module_group(made.module) * items, MAX_GROUP_KEYS);
    return made;
}

static void count_digits(const chooser *job, list from, const anycl_buffer *state, uint32_t passes, anycl_error *err) {
    enum { GROUPS_PER_UNIT = 4, MAX_STRETCH = 1 << 30, ITERATIONS_PER_KEY = 2 };
    uint64_t group = anycl_module_group(job->module);
    uint64_t busy = anycl_max((uint64_t)job->ctx->device->units * GROUPS_PER_UNIT,
                              anycl_fewest_groups(job->ctx, from.length / group * ITERATIONS_PER_KEY));
    uint64_t stretch = anycl_min(anycl_max(anycl_divide_up(from.length, busy), group * job->item_share), MAX_STRETCH);
    /* A last launch, of one group, settles the cut by the counts of the last pass. */
    for (uint32_t pass = 0; pass <= passes; pass++)
        ANYCL_LAUNCH(job->module, "top_count", pass < passes ? anycl_divide_up(from.length, stretch) : 1, err,
                     LIST_ARGUMENTS(from), ANYCL_VALUE(uint64_t, job->k), ANYCL_VALUE(uint32_t, pass),
                     ANYCL_VALUE(uint32_t, (uint32_t)stretch), ANYCL_BUFFER(state));
}

static void choose_by_many_groups(const chooser *job, list from, chosen to, anycl_error *err) {
    enum { CUT_WORDS = 3 };
    uint32_t passes = (uint32_t)anycl_divide_up(8 * from.keys->element_size, job->digit_bits);
    uint64_t groups = anycl_divide_up(from.length, (uint64_t)anycl_module_group(job->module) * job->item_share);
    uint64_t record_words = CUT_WORDS + (UINT64_C(1) << job->digit_bits);
    anycl_buffer *state = anycl_scratch(job->ctx, ANYCL_U64, (passes + 1) * record_words, err);
    anycl_buffer *tallies = anycl_scratch(job->ctx, ANYCL_U64, 2 * groups, err);
    anycl_fill(state, &(uint64_t){0}, err);
    count_digits(job, from, state, passes, err);
    ANYCL_LAUNCH(job->module, "top_tally", groups, err, LIST_ARGUMENTS(from), ANYCL_BUFFER(state),
                 ANYCL_BUFFER(tallies));
    anycl_scan_options exclusive = ANYCL_SCAN_OPTIONS_INIT;
    exclusive.exclusive = true;
    anycl_scan(tallies, tallies, &exclusive, err);
    ANYCL_LAUNCH(job->module, "top_write", groups, err, LIST_ARGUMENTS(from), ANYCL_BUFFER(state),
                 ANYCL_BUFFER(tallies), ANYCL_BUFFER(to.keys), ANYCL_BUFFER(to.indices));
    anycl_buffer_free(tallies);
    anycl_buffer_free(state);
}

/* With `to.keys`, the result is sorted. Without, the positions stay in ascending order. */
static void choose_from(const chooser *job, list from, chosen to, anycl_error *err) {
    bool fits = from.length <= job->capacity;
    if (fits)
        ANYCL_LAUNCH(job->module, "top_choose", 1, err, LIST_ARGUMENTS(from), ANYCL_VALUE(uint32_t, (uint32_t)job->k),
                     ANYCL_VALUE(uint32_t, to.keys && job->k <= job->max_sorted), ANYCL_BUFFER(to.keys),
                     ANYCL_BUFFER(to.indices));
    else
        choose_by_many_groups(job, from, to, err);
    if (!to.keys || (fits && job->k <= job->max_sorted)) return;
    anycl_sort_options order = ANYCL_SORT_OPTIONS_INIT;
    order.descending = job->descending;
    order.values = order.sorted_values = to.indices;
    anycl_sort(to.keys, to.keys, &order, err);
}

/* The chunks for `count` keys, or 0 if they would save nothing. The work is least when there are as many minima as keys
 * in k chunks, but a list that one group can hold takes far fewer launches. */
static uint32_t chunk_bits_for(const chooser *job, uint64_t count) {
    enum { MIN_SHORT_BITS = 2, MIN_LONG_BITS = 4, MAX_BITS = 8, LONG_GPU_COUNT = 1 << 22 };
    if (count <= job->capacity) return 0;
    uint32_t balanced = 0, fitting = 0;
    while (balanced < MAX_BITS && job->k << 2 * balanced < count && job->tile % (2U << balanced) == 0) balanced++;
    while (fitting < balanced && job->k << (fitting + 1) <= job->capacity) fitting++;
    /* A short input costs its launches, and a long one the memory that it moves. */
    if (!is_on_cpu(job->ctx) && count < LONG_GPU_COUNT) return fitting >= MIN_SHORT_BITS ? fitting : 0;
    if (fitting >= MIN_LONG_BITS) return fitting;
    return balanced >= MIN_LONG_BITS ? balanced : 0;
}

/* Each level of the recursion has at most a quarter as many keys. */
static void choose(const chooser *job, const anycl_buffer *keys, chosen to, /* NOLINT(misc-no-recursion) */
                   anycl_error *err) {
    uint32_t chunk_bits = chunk_bits_for(job, keys->count);
    uint64_t chunk_count = anycl_divide_up(keys->count, UINT64_C(1) << chunk_bits);
    if (!chunk_bits || chunk_count <= job->k) {
        choose_from(job, (list){keys, NULL, keys->count, 0}, to, err);
        return;
    }
    anycl_buffer *minima = anycl_scratch(job->ctx, keys->type, chunk_count, err);
    anycl_buffer *chunks = anycl_scratch(job->ctx, job->index_type, job->k, err);
    if (ANYCL_LAUNCH(job->module, "top_minima", anycl_divide_up(keys->count, job->tile), err, ANYCL_BUFFER(keys),
                     ANYCL_VALUE(uint64_t, keys->count), ANYCL_VALUE(uint32_t, chunk_bits), ANYCL_BUFFER(minima)))
        choose(job, minima, (chosen){NULL, chunks}, err);
    choose_from(job, (list){keys, chunks, job->k << chunk_bits, chunk_bits}, to, err);
    anycl_buffer_free(chunks);
    anycl_buffer_free(minima);
}

static void run(anycl_context *ctx, const anycl_buffer *keys, anycl_buffer *top_keys,
                const anycl_top_k_options *options, anycl_error *err) {
    anycl_type index_type = keys->count > UINT32_MAX ? ANYCL_U64 : ANYCL_U32;
    if (options->indices) index_type = options->indices->type;
    anycl_buffer *spare =
        options->values && !options->indices ? anycl_scratch(ctx, index_type, top_keys->count, err) : NULL;
    chosen to = {top_keys, spare ? spare : options->indices};
    chooser job = get_chooser(ctx, keys, top_keys->count, index_type, options->descending, err);
    choose(&job, keys, to, err);
    if (options->values) anycl_queue_gather(options->values, to.indices, options->top_values, err);
    anycl_buffer_free(spare);
    ctx->last_tile = job.tile;
}

static bool check_values(const anycl_buffer *keys, uint64_t k, const anycl_top_k_options *options, anycl_error *err) {
    anycl_type type = anycl_buffer_type(options->values);
    if (!anycl_buffer_expect(keys->ctx, options->values, "the buffer of values", type, keys->count, err) ||
        !anycl_buffer_expect(keys->ctx, options->top_values, "the buffer of top values", type, k, err))
        return false;
    size_t size = anycl_buffer_element_size(options->values), top_size = anycl_buffer_element_size(options->top_values);
    if (size > ANYCL_MAX_RECORD_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "top-k takes records of up to %d bytes, not %zu",
                          ANYCL_MAX_RECORD_BYTES, size);
    return size == top_size ||
           anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the buffer of top values must have records of %zu bytes, not %zu",
                      size, top_size);
}

static bool check(const anycl_buffer *keys, const anycl_buffer *top_keys, const anycl_top_k_options *options,
                  anycl_error *err) {
    uint64_t k = anycl_buffer_count(top_keys);
    if (anycl_type_size(keys->type) < 4)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "top-k takes 32- or 64-bit keys, not %s", anycl_type_name(keys->type));
    if (anycl_buffer_expect(keys->ctx, top_keys, "the buffer of top keys", keys->type, k, err) && k > keys->count)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "there is room for %" PRIu64 " top keys, but only %" PRIu64 " keys", k,
                   keys->count);
    if (options->indices)
        anycl_check_wide_integers(keys->ctx, options->indices, "the buffer of indices", k, keys->count, err);
    if (options->values || options->top_values) check_values(keys, k, options, err);
    const anycl_named_buffer buffers[] = {{top_keys, "the top keys"},
                                          {options->indices, "the indices"},
                                          {options->top_values, "the top values"},
                                          {keys, "the keys"},
                                          {options->values, "the values"}};
    return anycl_check_outputs_apart(buffers, 3, ANYCL_COUNT_OF(buffers), err);
}

anycl_code anycl_top_k(anycl_buffer *keys, anycl_buffer *top_keys, const anycl_top_k_options *given, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
    anycl_take_options(&options, given, err);
    anycl_context *ctx = anycl_enter_buffer(keys, "the buffer of keys", err);
    if (!ctx) return err->code;
    if (check(keys, top_keys, &options, err) && top_keys->count) run(ctx, keys, top_keys, &options, err);
    return anycl_leave(ctx, err);
}
