/* A query as a job. Each chunk is a slice of the record batch, uploaded as a table of its own. Chunks add their rows to
 * the result, or their totals to the groups, in order, so the result does not depend on which chunk finished first. */
#include "query/query.h"
#include "query/exec/execute.h"
#include "schedule/batches.h"
#include "schedule/scheduler.h"
#include "table/arrow_field.h"

typedef struct hosted_query {
    const anycl_query *query;
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
    pthread_mutex_t planning;
    sql_plan *plan;
    /* Only the chunk that holds the turn may use these. */
    sql_groups groups;
    uint64_t rows_wanted;
    struct ArrowArrayStream *result;
} hosted_query;

static anycl_table *upload(const hosted_query *state, anycl_context *ctx, uint64_t first, uint64_t count,
                           anycl_error *err) {
    struct ArrowArray slice = *state->batch;
    slice.offset += (int64_t)first;
    slice.length = (int64_t)anycl_min(count, (uint64_t)slice.length);
    return anycl_import_batch(ctx, state->schema, &slice, anycl_query_columns(state->query), true, err);
}

/* A plan needs only the columns' names and types, which a table of no rows has. */
static void prepare(const anycl_job *job, anycl_worker *worker, anycl_error *err) {
    hosted_query *state = job->state;
    pthread_mutex_lock(&state->planning);
    anycl_table *empty = state->plan ? NULL : upload(state, worker->ctx, 0, 0, err);
    if (empty) state->groups.plan = state->plan = anycl_plan_new(state->query, empty, err);
    if (empty && state->plan) state->rows_wanted = state->plan->limit;
    anycl_table_free(empty);
    pthread_mutex_unlock(&state->planning);
}

/* Downloads the table, frees it, and adds it to the result in the chunk's turn. */
static void deliver(hosted_query *state, anycl_chunk *chunk, anycl_table *table, anycl_error *err) {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    anycl_table_to_arrow(table, &schema, &batch, err);
    anycl_table_free(table);
    if (err->code) return;
    if (!anycl_turn_wait(chunk, err)) {
        schema.release(&schema);
        batch.release(&batch);
        return;
    }
    chunk->committed = true;
    state->rows_wanted -= (uint64_t)batch.length;
    anycl_batches_add(state->result, &schema, &batch, err);
}

/* Under a LIMIT a chunk runs in its turn, since rows past the limit must not fail the query. */
static void project(hosted_query *state, anycl_chunk *chunk, sql_task *part, anycl_error *err) {
    bool limited = state->plan->limit != UINT64_MAX;
    if (limited && !anycl_turn_wait(chunk, err)) return;
    part->limit = limited ? state->rows_wanted : UINT64_MAX;
    if (part->limit || !chunk->first) deliver(state, chunk, anycl_execute_projection(part, err), err);
    if (limited && !state->rows_wanted) anycl_job_stop_early(chunk);
}

static void aggregate(const anycl_job *job, anycl_chunk *chunk, const sql_task *part, anycl_error *err) {
    hosted_query *state = job->state;
    sql_groups groups = {.plan = state->plan};
    if (anycl_execute_aggregation(part, &groups, err) && anycl_turn_wait(chunk, err)) {
        chunk->committed = true;
        if (chunk->first) {
            anycl_groups_merge(&state->groups, &groups, err);
        } else {
            sql_groups none = state->groups;
            state->groups = groups;
            groups = none;
        }
    }
    anycl_groups_free(&groups);
    if (!err->code && chunk->first + chunk->count == job->count)
        deliver(state, chunk, anycl_groups_finish(&state->groups, chunk->ctx, err), err);
}

static void compute(const anycl_job *job, anycl_chunk *chunk, anycl_error *err) {
    hosted_query *state = job->state;
    anycl_table *table = upload(state, chunk->ctx, chunk->first, chunk->count, err);
    if (!table) return;
    sql_task part = {.plan = state->plan, .table = table, .first_row = chunk->first, .limit = state->plan->limit};
    if (state->plan->grouped)
        aggregate(job, chunk, &part, err);
    else
        project(state, chunk, &part, err);
    anycl_table_free(table);
    if (!err->code) anycl_turn_pass(chunk);
}

/* Returns the bytes in a row of the columns that are uploaded. A malformed schema is left for the upload to report. */
static uint64_t row_bytes(const anycl_query *query, const struct ArrowSchema *schema) {
    uint64_t bytes = 0;
    for (int64_t i = 0; schema->children && i < schema->n_children; i++) {
        arrow_field field;
        if (schema->children[i] && anycl_arrow_field(schema->children[i], &field) &&
            anycl_query_uses(query, field.name))
            bytes += anycl_data_type_size(field.type);
    }
    return anycl_max(bytes, 1);
}

static void run(anycl_scheduler *scheduler, hosted_query state, bool needs_fp64, anycl_error *err) {
    if (!anycl_batches_start(state.result, err)) return;
    pthread_mutex_init(&state.planning, NULL);
    /* A table of no rows still has a result, so it counts as one item. */
    anycl_job job = {.count = anycl_max(1, (uint64_t)state.batch->length),
                     .own_item_bytes = row_bytes(state.query, state.schema),
                     .workload = ANYCL_WORKLOAD_SCAN,
                     .variant = anycl_hash_string((anycl_hash){0}, state.query->sql).low,
                     .needs_fp64 = needs_fp64,
                     .state = &state,
                     .prepare = prepare,
                     .compute = compute};
    job.item_work = (double)job.own_item_bytes;
    if (anycl_job_run(scheduler, &job, err)) state.result->release(state.result);
    if (state.plan) anycl_groups_free(&state.groups);
    anycl_plan_free(state.plan);
    pthread_mutex_destroy(&state.planning);
}

static bool only_some_have_fp64(const anycl_scheduler *scheduler) {
    size_t with = 0;
    for (size_t i = 0; i < scheduler->device_count; i++) with += scheduler->members[i].device->traits.fp64;
    return with && with < scheduler->device_count;
}

anycl_code anycl_host_query(anycl_scheduler *scheduler, const anycl_query *query, const struct ArrowSchema *schema,
                            const struct ArrowArray *batch, struct ArrowArrayStream *result, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (result) *result = (struct ArrowArrayStream){0};
    if (!query || !result)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the %s is NULL", query ? "stream to fill" : "query"), err->code;
    if (!schema || !schema->release || !batch || !batch->release)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the Arrow schema or batch is NULL or released"), err->code;
    if (batch->length < 0 || batch->offset < 0 || batch->length > INT64_MAX - batch->offset)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "the Arrow batch has an impossible length or offset");
    if (err->code) return err->code;
    hosted_query state = {.query = query, .schema = schema, .batch = batch, .result = result};
    run(scheduler, state, false, err);
    /* Only the generated kernel shows whether a query needs doubles on the device. */
    if (err->code == ANYCL_ERROR_UNSUPPORTED && only_some_have_fp64(scheduler)) {
        *err = (anycl_error){0};
        run(scheduler, state, true, err);
    }
    return err->code;
}
