/* Running cl/query/query_aggregate.cl: choosing where the accumulators are kept, and how the rows are shared out. */
#include "query/exec/entries.h"

typedef enum strategy { IN_REGISTERS, IN_LOCAL, IN_PRIVATE, IN_SHARED } strategy;

enum {
    CACHE_LINE_SLOTS = 16, /* padding that keeps busy tables from sharing a cache line */
    LEAST_LOCAL_GROUP = 32
};

typedef struct aggregation {
    const sql_group_layout *layout;
    strategy where;
    uint32_t group;
    size_t entry_slots;
    uint64_t tables, table_slots;
    uint64_t parts;        /* the groups among which each table's entries are divided */
    uint64_t groups, span; /* the work-groups, and the rows that each goes through */
} aggregation;

/* The bytes of local memory that a group can have. Drivers keep a little for themselves. */
static uint64_t local_bytes(const anycl_context *ctx) {
    enum { MOST_BYTES = 48 << 10, RESERVED_BYTES = 256 };
    uint64_t bytes = anycl_min(ctx->traits->local_mem, MOST_BYTES);
    return bytes > RESERVED_BYTES ? bytes - RESERVED_BYTES : 0;
}

static uint64_t local_slots(const anycl_context *ctx, uint32_t group) {
    return local_bytes(ctx) / sizeof(uint64_t) / group;
}

static void share_one_table(aggregation *state) {
    sql_kernel *kernel = state->layout->kernel;
    const anycl_context *ctx = kernel->ctx;
    state->where = IN_SHARED;
    state->entry_slots += 2 * state->layout->real_count;
    /* NVIDIA's compute units have several times the local memory that one group may take. Others may have no more. */
    uint64_t words = local_bytes(ctx) / sizeof(uint32_t) / (ctx->traits->warps ? 1 : 2);
    anycl_text_print(&kernel->defines,
                     "#define QUERY_PLACES %u\n#define QUERY_WIDE_ATOMICS %d\n#define QUERY_PEEKS %d\n",
                     (unsigned)anycl_max(1, words / (2 * state->entry_slots + 1)),
                     anycl_has_extension(&ctx->device->info, "cl_khr_int64_base_atomics"), !ctx->device->reports_races);
}

static void choose_strategy(aggregation *state) {
    sql_kernel *kernel = state->layout->kernel;
    uint64_t slots = state->layout->entries * state->layout->count;
    uint32_t group = state->group = (uint32_t)anycl_min(anycl_sql_kernel_group(kernel), kernel->ctx->traits->max_group);
    while (group > LEAST_LOCAL_GROUP && local_slots(kernel->ctx, group) < slots) group /= 2;
    /* A table for each work-item leaves room for few work-items, which pays only if it saves a second run. */
    bool suits_local = slots <= local_slots(kernel->ctx, group) && (group == state->group || state->layout->real_count);
    if (!state->layout->has_keys) {
        state->where = IN_REGISTERS;
    } else if (kernel->ctx->traits->shape == ANYCL_SHAPE_CPU) {
        state->where = IN_PRIVATE;
    } else if (suits_local) {
        state->where = IN_LOCAL;
        state->group = group;
        anycl_text_print(&kernel->defines, "#define QUERY_LOCAL_SLOTS %u\n", (unsigned)local_slots(kernel->ctx, group));
    } else {
        share_one_table(state);
    }
}

/* About how often each work-item of a group goes round a loop, for this many rows. */
static uint64_t loop_iterations(const sql_kernel *kernel, uint64_t rows) {
    return rows / anycl_module_group(kernel->module) * (2 + kernel->arm_count / kernel->lanes);
}

/* Enough work-groups to even out the load. The division depends on nothing but the device and the sizes, so sums of
 * doubles repeat. */
static void divide_work(aggregation *state) {
    enum { LEAST_CPU_SPAN = 1 << 14, ROWS_FOR_EACH_ENTRY = 8, CACHED_SLOTS = 1 << 14 };
    static const uint32_t groups_per_unit[] = {[IN_REGISTERS] = 24, [IN_LOCAL] = 8, [IN_PRIVATE] = 8, [IN_SHARED] = 4};
    const sql_kernel *kernel = state->layout->kernel;
    const anycl_traits *traits = kernel->ctx->traits;
    uint64_t units = kernel->ctx->device->units, rows = kernel->task->table->rows, entries = state->layout->entries;
    uint64_t spans = anycl_max(units * groups_per_unit[state->where],
                               anycl_fewest_groups(kernel->ctx, 2 * loop_iterations(kernel, rows)));
    state->table_slots = entries * state->entry_slots;
    state->parts = 1;
    if (state->where == IN_PRIVATE && state->table_slots > CACHED_SLOTS) {
        /* A table for each core would cost more to clear and combine than the rows take. So cores share a table, and
         * each goes through the same rows for its own part of the entries. */
        spans = anycl_max(1, anycl_min(units, rows / entries / ROWS_FOR_EACH_ENTRY));
        state->parts = units / spans;
    }
    /* Each part also has a spare entry, for the rows of the others. */
    if (state->where == IN_PRIVATE) state->table_slots += (state->parts + 1) * CACHE_LINE_SLOTS * state->entry_slots;
    if (state->where != IN_SHARED)
        spans = anycl_max(1, anycl_min(spans, traits->max_alloc / 2 / sizeof(uint64_t) / state->table_slots));
    uint64_t span = anycl_max(anycl_divide_up(rows, spans), traits->shape == ANYCL_SHAPE_CPU ? LEAST_CPU_SPAN : 1);
    state->span = anycl_divide_up(span, kernel->tile_rows) * kernel->tile_rows;
    spans = anycl_divide_up(rows, state->span);
    state->groups = spans * state->parts;
    state->tables = state->where == IN_SHARED ? 1 : anycl_max(spans, 1);
}

static void launch(const aggregation *state, const anycl_buffer *memory, bool second_run) {
    sql_kernel *kernel = state->layout->kernel;
    anycl_argument leading[] = {ANYCL_BUFFER(memory),
                                ANYCL_VALUE(uint64_t, kernel->task->table->rows),
                                ANYCL_VALUE(uint64_t, state->span),
                                ANYCL_VALUE(uint64_t, state->table_slots),
                                ANYCL_VALUE(uint32_t, (uint32_t)state->layout->entries),
                                ANYCL_VALUE(uint32_t, (uint32_t)state->parts),
                                ANYCL_VALUE(uint32_t, second_run)};
    anycl_sql_kernel_launch(kernel, "query_aggregate", state->groups, leading, ANYCL_COUNT_OF(leading));
}

/* Adds the other tables to the first. */
static void combine_tables(const aggregation *state, const anycl_buffer *memory) {
    const sql_group_layout *layout = state->layout;
    uint64_t slots = layout->entries * state->entry_slots;
    uint32_t maxima = anycl_accumulators_of_kind(layout, ACCUMULATE_MAX);
    uint32_t reals = anycl_accumulators_of_kind(layout, ACCUMULATE_REAL_SUM);
    sql_helper helper = anycl_entries_helper(memory->ctx, slots, layout->kernel->err);
    anycl_buffer tables = anycl_buffer_range(memory, STATUS_SLOTS, memory->count - STATUS_SLOTS);
    ANYCL_LAUNCH(helper.module, "query_combine", memory->ctx->traits->shape == ANYCL_SHAPE_GPU ? slots : helper.groups,
                 layout->kernel->err, ANYCL_BUFFER(&tables), ANYCL_VALUE(uint64_t, state->tables),
                 ANYCL_VALUE(uint64_t, state->table_slots), ANYCL_VALUE(uint64_t, slots),
                 ANYCL_VALUE(uint64_t, helper.span), ANYCL_VALUE(uint32_t, (uint32_t)state->entry_slots),
                 ANYCL_VALUE(uint32_t, maxima), ANYCL_VALUE(uint32_t, reals));
}

sql_entries anycl_fill_entries(const sql_group_layout *layout) {
    static const char *const names[] = {"IN_REGISTERS", "IN_LOCAL", "IN_PRIVATE", "IN_SHARED"};
    sql_kernel *kernel = layout->kernel;
    aggregation state = {layout, .entry_slots = layout->count};
    choose_strategy(&state);
    anycl_text_print(&kernel->defines,
                     "#define QUERY_STRATEGY %s\n#define QUERY_ACCUMULATORS %zu\n#define QUERY_ENTRY_SLOTS %zu\n",
                     names[state.where], layout->count, state.entry_slots);
    sql_entries entries = {layout, NULL, state.entry_slots};
    if (!anycl_sql_kernel_build(kernel, "query/query_aggregate.cl", state.group)) return entries;
    divide_work(&state);
    anycl_check_loops(kernel->ctx, loop_iterations(kernel, state.span), "this query's table", kernel->err);
    entries.memory =
        anycl_working_memory(kernel->ctx, ANYCL_U64, STATUS_SLOTS + state.tables * state.table_slots, kernel->err);
    if (!entries.memory) return entries;
    anycl_fill(entries.memory, &(uint64_t){0}, kernel->err);
    launch(&state, entries.memory, false);
    if (state.where == IN_SHARED && (layout->real_count || layout->has_wide_maximum))
        launch(&state, entries.memory, true);
    if (state.tables > 1) combine_tables(&state, entries.memory);
    return entries;
}
