/* Grouped queries on the device, through cl/query_aggregate.cl: choosing where the groups are kept, and how many
 * tables of them there are. Many aggregates take several kernels, each computing some of them. */
#include "query/codegen/expression.h"
#include "query/exec/entry.h"
#include "query/exec/execute.h"
#include "query/interpreter/interpret.h"
#include <stdlib.h>
#include <string.h>

typedef enum strategy { IN_REGISTERS, IN_LOCAL, IN_PRIVATE, IN_SHARED } strategy;

enum {
    STATUS_SLOTS = 16,
    CACHE_LINE_SLOTS = 16, /* padding that keeps busy tables from sharing a cache line */
    FEWEST_ENTRIES = 512,  /* the first size of a hash table; if it fills, the kernel reruns with more */
    ENTRY_GROWTH = 16,
    LEAST_LOCAL_GROUP = 32
};

typedef struct aggregation {
    sql_group_layout layout;
    strategy where;
    bool wide_atomics; /* whether shared tables can be updated 64 bits at a time */
    uint32_t group;
    size_t entry_slots;
    uint32_t entries, tables;
    uint64_t table_slots, groups, span;
} aggregation;

/* The 64-bit slots of local memory that each work-item of a group can have. Drivers keep a little for themselves. */
static uint64_t local_slots(const anycl_context *ctx, uint32_t group) {
    enum { MOST_BYTES = 48 << 10, RESERVED_BYTES = 256 };
    uint64_t bytes = anycl_min(ctx->traits->local_mem, MOST_BYTES);
    return bytes > RESERVED_BYTES ? (bytes - RESERVED_BYTES) / sizeof(uint64_t) / group : 0;
}

static void choose_strategy(aggregation *state) {
    sql_kernel *kernel = state->layout.kernel;
    const anycl_device_info *device = &kernel->ctx->device->info;
    bool gpu = kernel->ctx->traits->shape == ANYCL_SHAPE_GPU;
    uint64_t slots = (uint64_t)state->layout.entries * state->layout.count;
    uint32_t group = state->group = (uint32_t)anycl_min(anycl_sql_kernel_group(kernel), kernel->ctx->traits->max_group);
    while (group > LEAST_LOCAL_GROUP && local_slots(kernel->ctx, group) < slots) group /= 2;

    if (kernel->task->plan->key_count == 0) {
        state->where = IN_REGISTERS;
    } else if (gpu && slots && slots <= local_slots(kernel->ctx, group)) {
        state->where = IN_LOCAL;
        state->group = group;
        anycl_text_print(&kernel->defines, "#define QUERY_LOCAL_SLOTS %u\n", (unsigned)local_slots(kernel->ctx, group));
    } else if (gpu) {
        state->where = IN_SHARED;
        state->wide_atomics = anycl_has_extension(device, "cl_khr_int64_base_atomics") &&
                              anycl_has_extension(device, "cl_khr_int64_extended_atomics");
        anycl_text_print(&kernel->defines, "#define QUERY_WIDE_ATOMICS %d\n", state->wide_atomics);
    } else {
        state->where = IN_PRIVATE;
        state->group = 1;
    }
}

static bool build(aggregation *state) {
    static const char *const names[] = {"IN_REGISTERS", "IN_LOCAL", "IN_PRIVATE", "IN_SHARED"};
    const sql_group_layout *layout = &state->layout;
    size_t limb_slots = state->where == IN_SHARED ? 2 * layout->real_count : 0;
    state->entry_slots = layout->key_slots + layout->count + limb_slots;
    anycl_text_print(&layout->kernel->defines,
                     "#define QUERY_STRATEGY %s\n#define QUERY_ACCUMULATORS %zu\n#define QUERY_KEY_SLOTS %zu\n"
                     "#define QUERY_LIMB_SLOTS %zu\n",
                     names[state->where], layout->count, layout->key_slots, limb_slots);
    return anycl_sql_kernel_build(layout->kernel, "query_aggregate.cl", state->group);
}

/* About how often each work-item of a group goes round a loop, for this many rows. */
static uint64_t loop_iterations(const sql_kernel *kernel, uint64_t rows) {
    return rows / anycl_module_group(kernel->module) * (2 + kernel->arm_count / kernel->lanes);
}

/* Enough work-groups to even out the load, and no more tables than can be read back and merged quickly. The division
 * depends on nothing but the device and the number of rows, so sums of doubles repeat. */
static void divide_work(aggregation *state) {
    enum { TABLE_BYTES = 2 << 20, MOST_SHARED_TABLES = 64, LEAST_CPU_SPAN = 1 << 14 };
    static const uint32_t groups_per_unit[] = {[IN_REGISTERS] = 24, [IN_LOCAL] = 8, [IN_PRIVATE] = 8, [IN_SHARED] = 24};
    const sql_kernel *kernel = state->layout.kernel;
    const anycl_traits *traits = kernel->ctx->traits;
    uint64_t units = kernel->ctx->device->units, rows = kernel->task->table->rows;
    state->table_slots = state->entries * state->entry_slots;
    if (state->where >= IN_PRIVATE) state->table_slots = (state->table_slots / CACHE_LINE_SLOTS + 2) * CACHE_LINE_SLOTS;
    uint64_t table_bytes = state->table_slots * sizeof(uint64_t), tables = TABLE_BYTES / table_bytes;
    uint64_t fewest = anycl_fewest_groups(kernel->ctx, 2 * loop_iterations(kernel, rows));
    tables =
        state->where == IN_SHARED ? anycl_min(tables, MOST_SHARED_TABLES) : anycl_max(tables, anycl_max(units, fewest));
    tables = anycl_max(1, anycl_min(tables, traits->max_alloc / 2 / table_bytes));

    uint64_t groups = anycl_max(units * groups_per_unit[state->where], fewest);
    if (state->where != IN_SHARED) groups = anycl_min(groups, tables);
    uint64_t span = anycl_max(anycl_divide_up(rows, groups), traits->shape == ANYCL_SHAPE_CPU ? LEAST_CPU_SPAN : 1);
    state->span = anycl_divide_up(span, kernel->tile_rows) * kernel->tile_rows;
    state->groups = anycl_divide_up(rows, state->span);
    state->tables = (uint32_t)anycl_max(1, anycl_min(tables, state->groups));
}

static void launch(const aggregation *state, const anycl_buffer *memory, bool second_run) {
    sql_kernel *kernel = state->layout.kernel;
    anycl_argument leading[] = {ANYCL_BUFFER(memory),
                                ANYCL_VALUE(uint64_t, kernel->task->table->rows),
                                ANYCL_VALUE(uint64_t, state->span),
                                ANYCL_VALUE(uint32_t, state->tables),
                                ANYCL_VALUE(uint64_t, state->table_slots),
                                ANYCL_VALUE(uint32_t, state->entries),
                                ANYCL_VALUE(uint32_t, second_run)};
    anycl_sql_kernel_launch(kernel, "query_aggregate", state->groups, leading, ANYCL_COUNT_OF(leading));
}

/* cl/query_aggregate/in_shared.cl says why sums of doubles take two runs, and atomics_32.cl why maxima may. */
static bool needs_second_run(const aggregation *state) {
    if (state->where != IN_SHARED) return false;
    for (size_t i = 0; i < state->layout.count; i++)
        if (state->layout.kinds[i] == ACCUMULATE_MAX && !state->wide_atomics) return true;
    return state->layout.real_count > 0;
}

/* Runs the kernel and returns a copy of its memory, the status followed by the tables. The caller frees it. */
static uint64_t *run(const aggregation *state, sql_status *status) {
    const sql_kernel *kernel = state->layout.kernel;
    uint64_t count = STATUS_SLOTS + state->tables * state->table_slots;
    uint64_t *slots = anycl_allocate(count, sizeof *slots, kernel->err);
    anycl_buffer *memory = anycl_scratch(kernel->ctx, ANYCL_U64, count, kernel->err);
    anycl_fill(memory, &(uint64_t){0}, kernel->err);
    launch(state, memory, false);
    if (needs_second_run(state)) {
        anycl_read(memory, status, sizeof *status / sizeof *slots, kernel->err);
        if (!status->table_full) launch(state, memory, true);
    }
    anycl_read(memory, slots, count, kernel->err);
    anycl_buffer_free(memory);
    if (slots) memcpy(status, slots, sizeof *status);
    return slots;
}

/* Adds the tables to the host's totals. Without hashing, an index means the same group in every table, so the tables
 * are combined first. */
static void collect(const aggregation *state, uint64_t *tables, sql_groups *groups) {
    const sql_group_layout *layout = &state->layout;
    sql_kernel *kernel = layout->kernel;
    anycl_datum *keys = anycl_arena_take(&kernel->arena, groups->plan->key_count, sizeof *keys, kernel->err);
    bool needs_each = layout->key_slots || state->where == IN_SHARED;
    for (uint32_t table = 0; needs_each && table < state->tables && !kernel->err->code; table++) {
        for (uint32_t position = 0; position < state->entries; position++) {
            uint64_t *entry = tables + table * state->table_slots + position * state->entry_slots;
            if (layout->key_slots && !*entry) continue;
            if (state->where == IN_SHARED) anycl_entry_unscale(layout, entry + layout->key_slots);
            if (layout->key_slots) anycl_entry_collect(layout, entry, position, keys, groups);
        }
    }
    for (uint32_t position = 0; !layout->key_slots && position < state->entries && !kernel->err->code; position++) {
        uint64_t *entry = tables + position * state->entry_slots;
        anycl_entry_combine(layout, entry, state->tables, state->table_slots);
        anycl_entry_collect(layout, entry, position, keys, groups);
    }
}

/* Runs the kernel, with larger hash tables until they do not fill. Returns the `failure` of its status. */
static uint32_t accumulate(aggregation *state, sql_groups *groups) {
    const sql_kernel *kernel = state->layout.kernel;
    anycl_error *err = kernel->err;
    sql_status status = {.table_full = true};
    state->entries = state->layout.key_slots ? FEWEST_ENTRIES : state->layout.entries;
    while (status.table_full && !err->code) {
        divide_work(state);
        anycl_check_loops(kernel->ctx, loop_iterations(kernel, state->span), "this query's table", err);
        uint64_t *slots = run(state, &status);
        if (slots && !status.table_full && !status.failure) collect(state, slots + STATUS_SLOTS, groups);
        free(slots);
        if (status.table_full && state->entries == 2 * SQL_MAX_GROUPS) anycl_fail_too_many_groups(err);
        state->entries *= ENTRY_GROWTH;
    }
    return status.failure;
}

bool anycl_execute_aggregation(const sql_task *task, sql_groups *groups, anycl_error *err) {
    uint32_t failure = 0;
    size_t first = 0;
    do {
        sql_kernel kernel;
        anycl_sql_kernel_start(&kernel, task, err);
        anycl_generate_filter(&kernel);
        aggregation state = {.layout = anycl_generate_aggregates(&kernel, first)};
        choose_strategy(&state);
        if (build(&state)) failure = (uint32_t)anycl_max(failure, accumulate(&state, groups));
        first = state.layout.end;
        anycl_sql_kernel_free(&kernel);
    } while (first < task->plan->aggregate_count && !err->code);
    if (failure && !err->code) anycl_interpret_failure(task, ~failure, SQL_MAX_LANES, err);
    return !err->code;
}
