/* Queries over a host batch give the rows, or the error, that the interpreter gives for the whole table. */
#include "query/tables.h"
#include "schedule/scheduler.h"
#include "schedule/setups.h"
#include <anycl/arrow.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(schedule_query, .init = setup_two_devices);

typedef struct sample {
    anycl_context *ctx;
    anycl_table *table;
    struct ArrowSchema schema;
    struct ArrowArray batch;
} sample;

static sample sample_new(uint64_t rows) {
    anycl_error err = {0};
    sample made = {.ctx = test_open(NULL)};
    made.table = table_sample(made.ctx, rows);
    anycl_table_to_arrow(made.table, &made.schema, &made.batch, &err);
    ASSERT_OK(err);
    return made;
}

static void sample_free(sample *rows) {
    rows->schema.release(&rows->schema);
    rows->batch.release(&rows->batch);
    anycl_close(rows->ctx);
}

static char *scheduled_answer(anycl_scheduler *scheduler, const char *sql, const sample *rows) {
    anycl_error err = {0};
    anycl_query *query = anycl_query_new(sql, &err);
    struct ArrowArrayStream stream;
    anycl_table *result = NULL;
    if (anycl_host_query(scheduler, query, &rows->schema, &rows->batch, &stream, &err) == ANYCL_OK) {
        result = anycl_table_from_arrow_stream(rows->ctx, &stream, NULL, &err);
        stream.release(&stream);
    }
    cr_assert_null(stream.release);
    anycl_query_free(query);
    return table_text(result, &err);
}

/* `start` guards against both sides failing alike. */
static void assert_agrees(anycl_scheduler *scheduler, const char *sql, const sample *rows, const char *start) {
    char *found = scheduled_answer(scheduler, sql, rows);
    char *expected = table_answer(anycl_query_interpret, sql, rows->table);
    cr_assert(strcmp(found, expected) == 0, "%s gave %.200s, not %.200s", sql, found, expected);
    cr_assert(strncmp(found, start, strlen(start)) == 0, "%s gave %.200s", sql, found);
    free(found), free(expected);
}

/* The queries of a check differ only in their constants and limits, and so share a kernel. */
static void assert_selects(anycl_scheduler *scheduler, const sample *rows, uint64_t factor, int below,
                           const char *limit, const char *start) {
    char sql[200];
    snprintf(sql, sizeof sql, "SELECT id * %lu, s FROM t WHERE a < %d OR id < %d %s", factor, below, below > 0, limit);
    assert_agrees(scheduler, sql, rows, start);
}

static void check_selection(anycl_scheduler *scheduler, uint64_t count) {
    sample rows = sample_new(count / 4);
    uint64_t overflows_midway = INT32_MAX / (count / 8);
    assert_selects(scheduler, &rows, 2, 20, "", "0,");
    assert_selects(scheduler, &rows, 2, 0, "", "");
    assert_selects(scheduler, &rows, 2, 5, "LIMIT 600", "0,");
    assert_selects(scheduler, &rows, 2, 20, "LIMIT 0", "");
    assert_selects(scheduler, &rows, overflows_midway, 100, "", "arithmetic");
    assert_selects(scheduler, &rows, overflows_midway, 100, "LIMIT 3", "0,");
    sample_free(&rows);
}

static void check_groups(anycl_scheduler *scheduler, uint64_t count) {
    sample rows = sample_new(count / 2);
    assert_agrees(scheduler, "SELECT s, count(*), sum(n), min(wide), avg(a) FROM t GROUP BY s ORDER BY s", &rows,
                  "ant,");
    sample_free(&rows);
}

Test(schedule_query, selections_keep_their_order_on_one_device) { setup_on_one_device(check_selection); }
Test(schedule_query, selections_keep_their_order_on_all_devices) { setup_on_all_devices(check_selection); }
Test(schedule_query, groups_merge_on_one_device) { setup_on_one_device(check_groups); }
Test(schedule_query, groups_merge_between_devices) { setup_on_all_devices(check_groups); }

Test(schedule_query, no_rows_still_have_a_result_and_a_type_error_has_none) {
    anycl_scheduler *scheduler = setup_open(NULL, NULL, SETUP_DEFAULTS);
    sample rows = sample_new(0);
    assert_agrees(scheduler, "SELECT count(*) FROM t", &rows, "0");
    assert_agrees(scheduler, "SELECT a FROM t", &rows, "");
    char *refusal = scheduled_answer(scheduler, "SELECT missing FROM t", &rows);
    cr_assert_not_null(strstr(refusal, "missing"));
    free(refusal);
    sample_free(&rows);
    anycl_scheduler_free(scheduler);
}

Test(schedule_query, doubles_go_only_to_the_devices_that_have_them) {
    anycl_scheduler *scheduler = setup_open_all(NULL, setup_chunks_of(64));
    sample rows = sample_new(100);
    scheduler->members[1].device->traits.fp64 = false;
    assert_agrees(scheduler, "SELECT id / 2 FROM t", &rows, "0");
    cr_assert_eq(anycl_scheduler_share(scheduler, 1)->items, 0);
    sample_free(&rows);
    anycl_scheduler_free(scheduler);
}
