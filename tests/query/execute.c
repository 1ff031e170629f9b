/* Kernels against the interpreter, on every path: shapes, group limits, sizes and ways of grouping. Each query costs a
 * build, so by default only some combinations run; ANYCL_TEST_LONG=1 runs them all. */
#include "query/tables.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* All of them fail on the row whose id is $1. None needs f64. */
#define FAILING "CASE WHEN id >= $1 THEN a + 2147483647 + 1 ELSE n + 1 END"
enum {
    PROJECT = 1,
    COMPACT = 2,
    TOTAL = 4,
    FEW_GROUPS = 8,
    MANY_GROUPS = 16,
    HASHED = 32,
    SORTED = 64,
    EVERY_QUERY = 127
};
static const char *const queries[] = {
    "SELECT " FAILING ", tiny < 0, coalesce(s, 'none'), x * 2, wide // 3, a FROM t",
    "SELECT id, " FAILING ", s, tiny FROM t WHERE a < 500 AND s <> 'bee' OR id % 64 = 0",
    "SELECT count(*), sum(" FAILING "), avg(wide), min(x), max(s), count(n) FROM t WHERE a > 100",
    "SELECT s, count(*), sum(" FAILING "), max(wide) FROM t GROUP BY s",
    "SELECT tiny, s, sum(" FAILING "), min(x) FROM t WHERE a > 100 GROUP BY 1, 2",
    "SELECT wide % 7 * 1000000000000, n, count(*), min(" FAILING ") FROM t GROUP BY 1, 2 ORDER BY 3 DESC",
    "SELECT " FAILING ", s FROM t ORDER BY s DESC, x, wide LIMIT 300 OFFSET 2"};

static bool agrees_failing_from(const char *sql, const anycl_table *table, uint64_t row) {
    char text[512];
    const char *mark = strstr(sql, "$1");
    snprintf(text, sizeof text, "%.*s%llu%s", (int)(mark - sql), sql, (unsigned long long)row, mark + 2);
    return assert_device_agrees(text, table);
}

static void check_paths(const char *traits, unsigned chosen) {
    static const uint64_t sizes[] = {0,    1,    3,    4,    5,     15,    16,    17,   257,
                                     1023, 1024, 1025, 2049, 16383, 16384, 16385, 70001};
    anycl_context *ctx = test_open(traits);
    if (getenv("ANYCL_TEST_LONG") || test_is_simulated(ctx)) chosen = EVERY_QUERY;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint64_t rows = sizes[i];
        if (test_is_simulated(ctx) && rows != 0 && rows != 257) continue;
        anycl_table *table = table_sample(ctx, rows);
        for (size_t query = 0; query < sizeof queries / sizeof *queries; query++) {
            if (!(chosen >> query & 1)) continue;
            cr_expect(agrees_failing_from(queries[query], table, rows));
            if (rows > 200) cr_expect_not(agrees_failing_from(queries[query], table, rows * 2 / 3));
        }
        anycl_table_free(table);
    }
    anycl_close(ctx);
}

Test(query_paths, cpu_shape) { check_paths("shape=cpu,query.host_rows=1", EVERY_QUERY); }
Test(query_paths, gpu_shape) { check_paths("shape=gpu,max_group=256,query.host_rows=1", EVERY_QUERY); }
Test(query_paths, groups_of_1) { check_paths("shape=gpu,max_group=1", COMPACT); }
Test(query_paths, groups_of_2) { check_paths("shape=gpu,max_group=2,fp64=0", TOTAL); }
Test(query_paths, groups_of_3) { check_paths("shape=gpu,max_group=3,lookback=0", COMPACT | FEW_GROUPS); }
Test(query_paths, groups_of_64) { check_paths("shape=gpu,max_group=64,local_mem=16K,unified=0", FEW_GROUPS); }

Test(query_execute, a_limit_hides_the_errors_of_later_rows) {
    anycl_context *ctx = test_open(NULL);
    anycl_table *table = table_sample(ctx, 300);
    assert_answer(anycl_query_run, "SELECT 100 // (id - 9) FROM t WHERE id % 3 = 0 LIMIT 3", table, "-11;-16;-33");
    assert_answer(anycl_query_run, "SELECT 100 // (id - 9) FROM t WHERE id % 3 = 0 LIMIT 4", table,
                  "~row 10: 100 // 0");
    assert_answer(anycl_query_run, "SELECT 100 // (id - 9) FROM t WHERE id % 3 = 0 LIMIT 0", table, "");
    assert_answer(anycl_query_run, "SELECT 100 // (id - 9) FROM t WHERE id % 3 = 5", table, "");
    assert_answer(anycl_query_run, "SELECT 100 // (id - 9) FROM t WHERE id % 0 = 0", table, "~row 1: 0 % 0");
    anycl_close(ctx);
}

Test(query_execute, constants_and_parameters_share_one_kernel_and_text_stays_out_of_it) {
    anycl_context *ctx = test_open(NULL);
    anycl_error err = {0};
    anycl_table *table = table_sample(ctx, 3);
    table_add_array(ctx, table, "*/ secret", ANYCL_I32, (int32_t[]){5, 50, 500}, NULL);
    assert_answer(anycl_query_run, "SELECT CASE WHEN \"*/ secret\" < 10 THEN 'low' ELSE 'high' END FROM t", table,
                  "low;high;high");
    cr_assert_gt(test_phase(ctx, ANYCL_PHASE_BUILD).count, 0);

    anycl_query *query =
        anycl_query_new("SELECT CASE WHEN \"*/ secret\" < $1 THEN $2 ELSE 'secret\"' END AS secret FROM t", &err);
    anycl_query_bind_text(query, 2, "x", &err);
    for (int limit = 60; limit <= 600; limit *= 10) {
        anycl_query_bind_integer(query, 1, limit, &err);
        char *answer = table_text(anycl_query_run(query, table, &err), &err);
        cr_assert_str_eq(answer, limit == 60 ? "x;x;secret\"" : "x;x;x");
        free(answer);
    }
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_BUILD).count, 0);
    anycl_table_free(anycl_query_run(query, table, &err));
    cr_assert_eq(test_phase(ctx, ANYCL_PHASE_ALLOC).count, 0, "a repeated query allocates nothing");
    const char *source = anycl_query_explain(query, table, &err);
    ASSERT_OK(err);
    cr_assert(strstr(source, "query_evaluate") && !strstr(source, "secret") && !strstr(source, "600"));
    anycl_query_free(query);
    anycl_close(ctx);
}

Test(query_execute, views_at_any_offset_go_in_and_a_result_feeds_the_next_query) {
    anycl_context *ctx = test_open("shape=gpu");
    anycl_error err = {0};
    int32_t numbers[41];
    for (int i = 0; i < 41; i++) numbers[i] = i;
    anycl_buffer *whole = anycl_buffer_from(ctx, ANYCL_I32, numbers, 41, &err);
    anycl_table *table = anycl_table_new(ctx, 40, &err);
    anycl_table_add(table, "v", ANYCL_COLUMN_NUMBER, anycl_buffer_view(whole, 1, 40, &err), NULL, &err);
    anycl_buffer_free(whole);
    anycl_query *query = anycl_query_new("SELECT v, v * v AS square FROM t", &err);
    anycl_table *squares = anycl_query_run(query, table, &err);
    anycl_table_free(table);
    ASSERT_OK(err);
    assert_answer(anycl_query_interpret, "SELECT sum(v), sum(square) FROM t", squares, "820,22140");
    anycl_query_free(query);
    anycl_close(ctx);
}

Test(query_execute, without_f64_only_computing_with_doubles_is_refused) {
    anycl_context *ctx = test_open("fp64=0");
    anycl_table *table = anycl_table_new(ctx, 3, NULL);
    table_add_array(ctx, table, "d", ANYCL_F64, (double[]){0.25, 1e300, -2}, NULL);
    table_add_array(ctx, table, "f", ANYCL_F32, (float[]){1, 2, 3}, NULL);
    assert_answer(anycl_query_run, "SELECT d, f * 2.5, f / 2 FROM t WHERE f <> 2", table, "0.25,2.5,0.5;-2,7.5,1.5");
    assert_answer(anycl_query_run, "SELECT d + 1 FROM t", table, "~unsupported: this is computed as DOUBLE");
    assert_answer(anycl_query_run, "SELECT sum(f) FROM t", table, "~has no fp64");
    anycl_close(ctx);
}

/* Group 0 would lose its small values if they were added in row order; the others are not finite, or hardly there. */
Test(query_execute, sums_of_doubles_through_atomics_are_accurate_and_repeat) {
    anycl_context *ctx = test_open("shape=gpu,local_mem=1K");
    if (!anycl_context_device(ctx)->traits->fp64) cr_skip_test("the device has no fp64");
    double values[] = {0x1p53,    1,   1,         -0x1p53,   INFINITY, 1,         INFINITY,
                       -INFINITY, NAN, 0x1p-1074, 0x1p-1073, -0.75,    -INFINITY, 0};
    int32_t keys[] = {0, 0, 0, 0, 1, 1, 2, 2, 3, 4, 4, 5, 6, 7};
    anycl_table *table = anycl_table_new(ctx, 14, NULL);
    table_add_array(ctx, table, "v", ANYCL_F64, values, NULL);
    table_add_array(ctx, table, "k", ANYCL_I32, keys, NULL);
    for (int run = 0; run < 2; run++)
        assert_answer(anycl_query_run, "SELECT sum(v) FROM t GROUP BY k", table,
                      "2;inf;nan;nan;1.4821969375237396e-323;-0.75;-inf;0");
    anycl_close(ctx);
}

/* Half of the rows of the last query have one key. */
static void check_many_groups(const char *traits) {
    anycl_context *ctx = test_open(traits);
    anycl_table *table = table_sample(ctx, 140000);
    cr_expect(assert_device_agrees("SELECT id % 99991 * 1000003::BIGINT, count(*) FROM t GROUP BY 1", table));
    cr_expect(assert_device_agrees("SELECT id % 2 * id * 1000003::BIGINT, count(*) FROM t GROUP BY 1", table));
    anycl_close(ctx);
}

Test(query_large, there_can_be_any_number_of_groups_in_the_cpu_shape) { check_many_groups("shape=cpu"); }
Test(query_large, there_can_be_any_number_of_groups_in_the_gpu_shape) { check_many_groups("shape=gpu"); }

Test(query_large, a_case_of_1000_arms_and_a_list_of_10000_items_work) {
    anycl_context *ctx = test_open(NULL);

    char *sql = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&sql, &length);
    fputs("SELECT CASE", stream);
    for (int arm = 0; arm < 1000; arm++) {
        if (arm % 3 == 0) fprintf(stream, " WHEN a + %d < %d THEN n * %d", arm % 7, arm, arm);
        if (arm % 3 == 1) fprintf(stream, " WHEN n = %d AND s = 'cat' THEN NULL", arm % 100);
        if (arm % 3 == 2) fprintf(stream, " WHEN %d // (id - 2999) = a THEN 1 // (id - 3000)", -arm * 1000);
    }
    fputs(" END, CASE a // 2", stream);
    for (int arm = 0; arm < 400; arm++) fprintf(stream, " WHEN %d THEN 'arm %d'", arm, arm);
    fputs(" ELSE s END, id IN (-1", stream);
    for (int item = 1; item < 10000; item++) fprintf(stream, ", %d", item * 7 % 30011);
    fputs(") FROM t", stream);
    fclose(stream);
    cr_expect(assert_device_agrees(sql, table_sample(ctx, 2999)));
    cr_expect_not(assert_device_agrees(sql, table_sample(ctx, 3001)));
    free(sql);
    anycl_close(ctx);
}

/* The kernels of a wide query all have the same source, but for the last. */
Test(query_large, wide_results_take_several_kernels_and_name_the_first_row_of_any) {
    enum { COLUMNS = 42, ROWS = 40 };
    anycl_context *ctx = test_open(NULL);
    anycl_table *table = anycl_table_new(ctx, ROWS, NULL);
    char sums[COLUMNS * 16] = "SELECT ", name[16];
    for (int column = 0; column < COLUMNS; column++) {
        int32_t values[ROWS];
        for (int row = 0; row < ROWS; row++) values[row] = row + column == 52 ? INT32_MIN : row * column;
        snprintf(name, sizeof name, "c%d", column);
        table_add_array(ctx, table, name, ANYCL_I32, values, NULL);
        snprintf(sums + strlen(sums), 32, "count(-%s)%s", name, column + 1 < COLUMNS ? "," : " FROM t");
    }
    cr_expect(assert_device_agrees("SELECT * FROM t WHERE c1 > 3", table));
    assert_answer(anycl_query_run, sums, table, "~row 12: -(-2147483648) overflows");
    anycl_close(ctx);
}
