/* Projections on the device, through cl/query/query_project.cl or, with a WHERE, cl/query/query_compact.cl. A wide
 * result takes several kernels, each computing some of its columns. */
#include "query/codegen/expression.h"
#include "query/exec/execute.h"
#include "query/interpreter/interpret.h"
#include "runtime/memory/lookback.h"
#include <anycl/primitives.h>
#include <stdlib.h>

typedef struct output {
    anycl_buffer *values, *valid;
    anycl_dictionary *dictionary;
    size_t values_argument, valid_argument; /* 0 where the kernel writes none */
} output;

typedef struct projection {
    const sql_task *task;
    output *outputs;
    uint64_t capacity; /* the most rows that the result can have */
    uint64_t rows;     /* that it has */
    uint32_t failure;  /* as in sql_status, over all kernels */
} projection;

/* Whether an output needs no kernel. */
static bool passes_through(const sql_projection *step, size_t position) {
    const sql_node *node = step->outputs.items[position];
    return !node || (!step->filter && node->operation == OP_COLUMN);
}

/* The statements of query_store and query_store_lane. */
typedef struct stores {
    anycl_text whole, lane;
} stores;

static size_t write_result(sql_kernel *kernel, stores *code, const char *name, anycl_data_type type,
                           const char *value) {
    const char *stored = anycl_sql_kernel_storage_type(kernel, type);
    anycl_text_print(&kernel->results, "    %s_lanes %s;\n", anycl_sql_kernel_compute_type(kernel, type), name);
    anycl_text_print(&kernel->functions, "    results.%s.whole = %s%s;\n", name, value,
                     type == TYPE_BOOLEAN ? " & 1" : "");
    anycl_text_print(&code->whole, "    store_%s(arguments->%s, row, results->%s.whole);\n", stored, name, name);
    anycl_text_print(&code->lane, "    arguments->%s[row] = (%s)results->%s.at[lane];\n", name, stored, name);
    return anycl_sql_kernel_buffer(kernel, stored, name, NULL);
}

/* Writes the code of the outputs from `first` until the kernel is full, and returns the next. */
static size_t write_outputs(sql_kernel *kernel, output *outputs, size_t first) {
    const sql_projection *step = kernel->task->projection;
    const char *failed = anycl_mask_none;
    stores code = {0};
    size_t next = first;
    anycl_sql_kernel_begin_evaluate(kernel);
    for (; next < step->outputs.count && (next == first || !anycl_sql_kernel_is_full(kernel)); next++) {
        if (passes_through(step, next)) continue;
        const sql_node *node = step->outputs.items[next];
        sql_term term = anycl_generate(kernel, node);
        output *out = &outputs[next];
        out->dictionary = anycl_dictionary_retain(term.dictionary);
        out->values_argument = write_result(kernel, &code, anycl_sql_kernel_print(kernel, "output%zu", next - first),
                                            node->type, term.value);
        if (term.valid != anycl_mask_all)
            out->valid_argument =
                write_result(kernel, &code, anycl_sql_kernel_print(kernel, "output%zu_valid", next - first),
                             TYPE_BOOLEAN, term.valid);
        failed = anycl_mask_or(kernel, failed, term.failed);
    }
    anycl_sql_kernel_end_evaluate(kernel, failed);
    const char *statements = anycl_text_get(step->filter ? &code.lane : &code.whole, kernel->err);
    anycl_text_print(&kernel->functions,
                     "ANYCL_INLINE void query_store%s(const query_arguments *arguments, const query_results *results, "
                     "%sulong row) {\n%s}\n\n",
                     step->filter ? "_lane" : "", step->filter ? "uint lane, " : "", statements ? statements : "");
    anycl_text_free(&code.whole);
    anycl_text_free(&code.lane);
    return next;
}

/* Outputs are scratch memory, so that a repeated query allocates nothing. They have room for a whole last vector. */
static void allocate_outputs(sql_kernel *kernel, output *outputs, size_t first, size_t end, uint64_t rows) {
    uint64_t room = anycl_divide_up(rows, kernel->lanes) * kernel->lanes;
    for (size_t i = first; i < end; i++) {
        output *out = &outputs[i];
        if (!out->values_argument) continue;
        anycl_type type = anycl_data_type_storage(kernel->task->projection->outputs.items[i]->type);
        kernel->arguments[out->values_argument].buffer = out->values =
            anycl_scratch(kernel->ctx, type, room, kernel->err);
        if (out->valid_argument)
            kernel->arguments[out->valid_argument].buffer = out->valid =
                anycl_scratch(kernel->ctx, ANYCL_U8, room, kernel->err);
    }
}

/* The rows of one work-item on a CPU. */
static uint64_t run_rows(const sql_kernel *kernel) {
    return (uint64_t)anycl_tuned(kernel->ctx, ANYCL_TUNE_QUERY_VECTORS) * kernel->lanes;
}

static void launch_project(sql_kernel *kernel, const anycl_buffer *status, uint64_t rows) {
    uint64_t span = kernel->ctx->traits->shape == ANYCL_SHAPE_CPU ? run_rows(kernel) : kernel->tile_rows;
    anycl_argument leading[] = {ANYCL_BUFFER(status), ANYCL_VALUE(uint64_t, rows), ANYCL_VALUE(uint64_t, span)};
    anycl_sql_kernel_launch(kernel, "query_project", anycl_divide_up(rows, span), leading, ANYCL_COUNT_OF(leading));
}

static void launch_compact(sql_kernel *kernel, const anycl_buffer *status, uint64_t limit) {
    uint64_t rows = kernel->task->table->rows, run = run_rows(kernel);
    uint64_t tiles = anycl_divide_up(rows, run * anycl_module_group(kernel->module));
    anycl_buffer *positions = NULL;
    anycl_lookback lookback = {0};
    if (kernel->ctx->traits->lookback) {
        lookback = anycl_lookback_for_scan(kernel->ctx, tiles, sizeof(uint32_t), kernel->err);
    } else {
        lookback.state = positions = anycl_scratch(kernel->ctx, ANYCL_U32, tiles, kernel->err);
        anycl_argument leading[] = {ANYCL_BUFFER(positions), ANYCL_VALUE(uint64_t, rows), ANYCL_VALUE(uint64_t, run)};
        anycl_sql_kernel_launch(kernel, "query_count", tiles, leading, ANYCL_COUNT_OF(leading));
        anycl_scan_options options = ANYCL_SCAN_OPTIONS_INIT;
        options.exclusive = true;
        anycl_scan(positions, positions, &options, kernel->err);
    }
    anycl_argument leading[] = {
        ANYCL_BUFFER(status),        ANYCL_BUFFER(lookback.state), ANYCL_VALUE(uint32_t, lookback.epoch),
        ANYCL_VALUE(uint64_t, rows), ANYCL_VALUE(uint64_t, run),   ANYCL_VALUE(uint32_t, (uint32_t)limit)};
    anycl_sql_kernel_launch(kernel, "query_compact", tiles, leading, ANYCL_COUNT_OF(leading));
    anycl_buffer_free(positions);
}

static void run_kernel(projection *state, sql_kernel *kernel) {
    sql_status status = {0};
    enum { STATUS_ELEMENTS = sizeof status / sizeof(uint32_t) };
    anycl_buffer *buffer = anycl_scratch(kernel->ctx, ANYCL_U32, STATUS_ELEMENTS, kernel->err);
    anycl_fill(buffer, &(uint32_t){0}, kernel->err);
    if (state->task->projection->filter)
        launch_compact(kernel, buffer, state->capacity);
    else
        launch_project(kernel, buffer, state->capacity);
    anycl_read(buffer, &status, STATUS_ELEMENTS, kernel->err);
    anycl_buffer_free(buffer);
    if (state->task->projection->filter) state->rows = anycl_min(status.rows_kept, state->capacity);
    state->failure = (uint32_t)anycl_max(state->failure, status.failure);
}

static void compute_outputs(projection *state, anycl_error *err) {
    const sql_projection *step = state->task->projection;
    for (size_t first = 0; first < step->outputs.count && !err->code;) {
        if (passes_through(step, first)) {
            first++;
            continue;
        }
        sql_kernel kernel;
        anycl_sql_kernel_start(&kernel, state->task, err);
        anycl_generate_filter(&kernel);
        size_t end = write_outputs(&kernel, state->outputs, first);
        if (anycl_sql_kernel_build(&kernel, step->filter ? "query/query_compact.cl" : "query/query_project.cl",
                                   anycl_sql_kernel_group(&kernel))) {
            allocate_outputs(&kernel, state->outputs, first, end, state->capacity);
            run_kernel(state, &kernel);
        }
        anycl_sql_kernel_free(&kernel);
        first = end;
    }
    if (state->failure && !err->code)
        anycl_interpret_failure(&state->task->place, step, state->task->table, ~state->failure, SQL_MAX_LANES, err);
}

static anycl_table *assemble(const projection *state, anycl_error *err) {
    const sql_projection *step = state->task->projection;
    anycl_table *table = anycl_table_new(state->task->table->ctx, state->rows, err);
    for (size_t i = 0; table && i < step->outputs.count; i++) {
        const sql_node *node = step->outputs.items[i];
        const output *out = &state->outputs[i];
        anycl_device_column column = {{.values = out->values, .valid = out->valid}, .dictionary = out->dictionary};
        if (node && passes_through(step, i)) column = *anycl_column_at(state->task->table, (size_t)node->variant);
        column.type = node ? node->type : TYPE_NULL;
        anycl_table_append(table, &column, 0, err);
    }
    return anycl_table_unless_failed(table, err);
}

anycl_table *anycl_execute_projection(const sql_task *task, uint64_t limit, anycl_error *err) {
    uint64_t capacity = anycl_min(task->table->rows, limit);
    projection state = {task, anycl_allocate(task->projection->outputs.count, sizeof(output), err), capacity, capacity,
                        0};
    if (!state.outputs) return NULL;
    compute_outputs(&state, err);
    anycl_table *result = task->explanation ? NULL : assemble(&state, err);
    for (size_t i = 0; i < task->projection->outputs.count; i++) {
        anycl_buffer_free(state.outputs[i].values);
        anycl_buffer_free(state.outputs[i].valid);
        anycl_dictionary_release(state.outputs[i].dictionary);
    }
    free(state.outputs);
    return result;
}
