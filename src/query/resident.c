/* The public calls that run a query on a table in device memory. */
#include "query/exec/execute.h"
#include "query/exec/pipeline.h"
#include <stdlib.h>

static sql_batch rows_of(const sql_engine *engine, const anycl_table *table, uint64_t first, uint64_t count) {
    if (engine->interprets)
        return (sql_batch){.host = anycl_host_table_download(table, first, count, engine->plan->reads, engine->err)};
    if (count == table->rows) return (sql_batch){(anycl_table *)table, NULL, true};
    return (sql_batch){.device = anycl_table_slice(table, first, count, engine->err)};
}

static anycl_host_table *join_results(const sql_host_tables *results, anycl_error *err) {
    anycl_host_slice *slices = anycl_allocate(results->count, sizeof *slices, err);
    for (size_t i = 0; slices && i < results->count; i++) slices[i] = anycl_host_whole(results->items[i]);
    anycl_host_table *joined = slices ? anycl_host_table_join(slices, results->count, err) : NULL;
    free(slices);
    return joined;
}

/* The table takes the same way as one that comes from the host. */
static sql_batch run_in_batches(const sql_engine *engine, const anycl_table *table, uint64_t most) {
    sql_pipeline pipeline = {0};
    for (uint64_t first = 0; first < table->rows && !engine->err->code;) {
        uint64_t count = anycl_min(most, table->rows - first);
        anycl_host_table *prepared =
            anycl_pipeline_prepare(&pipeline, engine, rows_of(engine, table, first, count), first);
        if (anycl_retry_with_fewer(&most, engine->err)) continue;
        anycl_pipeline_accept(&pipeline, engine, prepared);
        first += count;
    }
    anycl_pipeline_finish(&pipeline, engine);
    sql_batch result = {.host = join_results(&pipeline.results, engine->err)};
    anycl_pipeline_free(&pipeline);
    return result;
}

static sql_batch run(const sql_engine *engine, const anycl_table *table) {
    bool only_projects = engine->plan->operator_count == 1;
    uint64_t most = anycl_min(table->rows, anycl_max(engine->ctx->traits->max_alloc / sizeof(uint64_t) / 2, 1));
    most = anycl_min(most, SQL_MAX_BATCH_ROWS);
    if (only_projects || most == table->rows) {
        sql_batch result = anycl_pipeline_run_whole(engine, rows_of(engine, table, 0, table->rows));
        if (only_projects || !anycl_retry_with_fewer(&most, engine->err)) return result;
    }
    return run_in_batches(engine, table, most);
}

static anycl_table *named_result(const sql_engine *engine, sql_batch batch) {
    batch = anycl_batch_move(batch, false, engine->ctx, engine->err);
    anycl_table *result = engine->err->code ? NULL : anycl_table_new(engine->ctx, batch.device->rows, engine->err);
    for (size_t i = 0; result && i < engine->plan->result_count; i++) {
        anycl_device_column column = *anycl_column_at(batch.device, i);
        column.public.name = engine->plan->results[i]->public.name;
        column.details = engine->plan->results[i]->details;
        column.is_meaning = false;
        anycl_table_append(result, &column, 0, engine->err);
    }
    anycl_batch_free(batch);
    return anycl_table_unless_failed(result, engine->err);
}

static bool has_columns_read(const anycl_table *table, const sql_plan *plan, anycl_error *err) {
    for (size_t i = 0; i < table->columns.count; i++) {
        const anycl_device_column *column = anycl_column_at(table, i);
        if (plan->reads[i] && column->absent_reason)
            return anycl_fail(err, ANYCL_ERROR_QUERY, "the column \"%.200s\" %s", column->public.name,
                              column->absent_reason);
    }
    return true;
}

static anycl_table *plan_and_run(const anycl_query *query, const anycl_table *table, sql_engine engine) {
    if (!query || !table) {
        anycl_fail(engine.err, ANYCL_ERROR_ARGUMENT, "the %s is NULL", query ? "table" : "query");
        return NULL;
    }
    if (!anycl_enter(table->ctx, engine.err)) return NULL;
    sql_plan *plan = anycl_plan_new(query, table->columns.items, table->columns.count, engine.err);
    engine.plan = plan;
    engine.ctx = table->ctx;
    anycl_table *result = NULL;
    bool can_run = plan && has_columns_read(table, plan, engine.err);
    if (can_run && engine.explanation)
        anycl_operator_start(&engine, 0, rows_of(&engine, table, 0, table->rows), 0, UINT64_MAX);
    else if (can_run)
        result = named_result(&engine, run(&engine, table));
    anycl_plan_free(plan);
    anycl_leave(table->ctx, engine.err);
    return anycl_table_unless_failed(result, engine.err);
}

anycl_table *anycl_query_run(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    return plan_and_run(query, table, (sql_engine){.err = ANYCL_ERROR_OR_SPARE(err)});
}

anycl_table *anycl_query_interpret(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    return plan_and_run(query, table, (sql_engine){.interprets = true, .err = ANYCL_ERROR_OR_SPARE(err)});
}

const char *anycl_query_explain(anycl_query *query, const anycl_table *table, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_text explanation = {0};
    plan_and_run(query, table, (sql_engine){.explanation = &explanation, .err = err});
    if (explanation.length == 0)
        anycl_text_print(&explanation, "/* No kernel is needed: the columns pass through. */\n");
    if (!anycl_text_get(&explanation, err) || err->code || !query) {
        anycl_text_free(&explanation);
        return NULL;
    }
    anycl_text_free(&query->explanation);
    query->explanation = explanation;
    return explanation.data;
}
