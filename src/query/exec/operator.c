/* Choosing between the device and the interpreter for each step of an operator. */
#include "query/exec/operator.h"
#include "query/exec/execute.h"
#include "query/interpreter/interpret.h"

void anycl_batch_free(sql_batch batch) {
    if (batch.is_borrowed) return;
    anycl_table_free(batch.device);
    anycl_host_table_free(batch.host);
}

uint64_t anycl_batch_rows(sql_batch batch) {
    if (batch.host) return batch.host->rows;
    return anycl_table_rows(batch.device);
}

sql_batch anycl_batch_move(sql_batch batch, bool to_host, anycl_context *ctx, anycl_error *err) {
    if (to_host ? !batch.device : !batch.host) return batch;
    sql_batch moved = {0};
    if (to_host)
        moved.host = anycl_host_table_download(batch.device, 0, batch.device->rows, NULL, err);
    else
        moved.device = anycl_host_table_upload(batch.host, ctx, err);
    anycl_batch_free(batch);
    return moved;
}

static sql_batch place_by_size(const sql_engine *engine, sql_batch batch) {
    bool few = anycl_batch_rows(batch) < anycl_tuned(engine->ctx, ANYCL_TUNE_QUERY_HOST_ROWS);
    return anycl_batch_move(batch, engine->interprets || few, engine->ctx, engine->err);
}

/* After the first pass, a device without doubles leaves the work on them to the host. */
static sql_batch place_if_refused(const sql_engine *engine, sql_batch batch) {
    if (engine->err->code != ANYCL_ERROR_UNSUPPORTED || !batch.device || engine->ctx->traits->fp64) return batch;
    engine->err->code = ANYCL_OK;
    return anycl_batch_move(batch, true, engine->ctx, engine->err);
}

static sql_place place_of(const sql_engine *engine, size_t stage, uint64_t first_row) {
    return (sql_place){engine->plan, engine->plan->operators[stage].unit, first_row};
}

static sql_batch project(const sql_engine *engine, sql_task task, sql_batch batch, uint64_t limit, bool is_first_pass) {
    sql_batch result = {0};
    task.table = batch.device;
    if (batch.device) result.device = anycl_execute_projection(&task, limit, engine->err);
    if (!is_first_pass) batch = place_if_refused(engine, batch);
    if (batch.host)
        result.host = anycl_interpret_projection(&task.place, task.projection, batch.host, limit, engine->err);
    anycl_batch_free(batch);
    return result;
}

/* `may_index` is false if the keys are already known to take too many values for direct indexing. */
static sql_batch group(const sql_engine *engine, sql_place place, const sql_grouping *grouping, sql_batch batch,
                       bool may_index) {
    anycl_error *err = engine->err;
    batch = place_by_size(engine, batch);
    sql_task task = {place, .table = batch.device};
    sql_batch result = {0};
    if (batch.device && may_index && !grouping->windows.count)
        result.device = anycl_accumulate(&task, grouping->outputs, err);
    if (batch.device && !result.device && !err->code) result.device = anycl_execute_grouping(&task, grouping, err);
    batch = place_if_refused(engine, batch);
    if (batch.host) result.host = anycl_interpret_grouping(&place, grouping, batch.host, err);
    anycl_batch_free(batch);
    return result;
}

static bool changes_keys(const sql_operator *aggregate) {
    const sql_nodes outputs = aggregate->partial.outputs;
    for (size_t i = 0; i < outputs.count; i++)
        if (outputs.items[i]->defined_as && outputs.items[i]->defined_as->operation != OP_COLUMN) return true;
    return aggregate->projection.filter != NULL;
}

sql_batch anycl_operator_start(const sql_engine *engine, size_t stage, sql_batch batch, uint64_t first_row,
                               uint64_t limit) {
    const sql_operator *own = &engine->plan->operators[stage];
    if (stage > 0) batch = place_by_size(engine, batch);
    sql_task task = {place_of(engine, stage, first_row), &own->projection, batch.device, 0, engine->explanation};
    if (own->kind != OPERATOR_AGGREGATE) return project(engine, task, batch, limit, stage == 0);

    bool fuses = stage == 0 && batch.device && !own->partial.windows.count;
    anycl_table *states = fuses ? anycl_accumulate(&task, own->partial.outputs, engine->err) : NULL;
    if (states || (engine->explanation && engine->explanation->length)) {
        anycl_batch_free(batch);
        return (sql_batch){.device = states};
    }
    batch = project(engine, task, batch, UINT64_MAX, stage == 0);
    return group(engine, task.place, &own->partial, batch, !fuses || changes_keys(own));
}

sql_batch anycl_operator_merge(const sql_engine *engine, size_t stage, sql_batch states) {
    return group(engine, place_of(engine, stage, 0), &engine->plan->operators[stage].merge, states, true);
}

sql_batch anycl_operator_sort(const sql_engine *engine, size_t stage, sql_batch batch, uint64_t limit) {
    sql_sort_keys keys = engine->plan->operators[stage].keys;
    batch = place_by_size(engine, batch);
    sql_batch result = {0};
    if (batch.device) result.device = anycl_execute_order(batch.device, keys, limit, engine->err);
    if (batch.host) result.host = anycl_interpret_order(keys, batch.host, limit, engine->err);
    anycl_batch_free(batch);
    return result;
}
