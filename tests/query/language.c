/* What queries mean, and what is said of wrong ones. These run on the interpreter, so they compile nothing;
 * execute.c holds kernels to the interpreter. */
#include "query/tables.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static anycl_context *ctx;
static anycl_table *table;

static void open_table(void) {
    ctx = test_open(NULL);
    table = anycl_table_new(ctx, 4, NULL);
    table_add_array(ctx, table, "a", ANYCL_I32, (int32_t[]){7, -7, 0, INT32_MAX}, NULL);
    table_add_array(ctx, table, "n", ANYCL_I32, (int32_t[]){1, INT32_MAX, 2, 1}, (uint8_t[]){1, 0, 1, 1});
    table_add_array(ctx, table, "Big One", ANYCL_U64, (uint64_t[]){UINT64_MAX, 1, 0, 5}, NULL);
    table_add_array(ctx, table, "x", ANYCL_F64, (double[]){0.5, 2.5, NAN, -1.5}, NULL);
}

static void close_table(void) { anycl_close(ctx); }

TestSuite(query_language, .init = open_table, .fini = close_table);

static void gives(const char *sql, const char *expected) { assert_answer(anycl_query_interpret, sql, table, expected); }

Test(query_language, names_and_keywords_match_in_any_case_around_comments) {
    gives("sElEcT A -- the first\n, \"big one\" /* a /* nested */ note */ FrOm t LIMIT 2;",
          "7,18446744073709551615;-7,1");
    gives("SELECT * FROM 'any file' LIMIT 1", "7,1,18446744073709551615,0.5");
    gives("SELECT n + 1 AS next FROM t WHERE next > 2", "3");
}

Test(query_language, operators_bind_as_in_sql) {
    gives("SELECT 1 + 2 * 3, -2 * -3, 7 - 2 - 1, NOT 1 = 2, TRUE OR FALSE AND FALSE, 1 + 1 BETWEEN 2 AND 3 AND TRUE "
          "FROM t LIMIT 1",
          "7,6,4,true,true,true");
}

Test(query_language, division_truncates_and_a_slash_gives_a_float) {
    gives("SELECT a // 2, a % 2, a / 2 FROM t LIMIT 2", "3,1,3.5;-3,-1,-3.5");
    gives("SELECT 1 // a FROM t", "~row 3: 1 // 0 is a division by zero");
    gives("SELECT 1 / a FROM t WHERE a = 0", "inf");
}

Test(query_language, logic_has_three_values) {
    gives("SELECT n > 0 AND FALSE, n > 0 AND TRUE, n > 0 OR TRUE, NOT n > 0, n IN (1, 2), a IN (1, NULL), a NOT IN "
          "(-7, NULL), "
          "CASE WHEN n > 0 THEN 1 ELSE 2 END FROM t WHERE n IS NULL",
          "false,NULL,true,NULL,NULL,NULL,false,2");
    gives("SELECT least(n, 5), greatest(n, NULL), coalesce(n, a), nullif(a, 7) FROM t LIMIT 2",
          "1,1,1,NULL;5,NULL,-7,-7");
}

Test(query_language, only_what_a_row_reaches_can_fail) {
    gives("SELECT a + 1 FROM t", "~arithmetic: row 4: 2147483647 + 1 overflows INTEGER");
    gives("SELECT a + 1 FROM t WHERE a < 100", "8;-6;1");
    gives("SELECT a + 1 FROM t LIMIT 3", "8;-6;1");
    gives("SELECT CASE WHEN a < 100 THEN a + 1 END, n + 1 FROM t", "8,2;-6,NULL;1,3;NULL,2");
    gives("SELECT a <> 0 AND 7 // a = 1, a = 0 OR 7 // a = 1, coalesce(a, 1 // 0) FROM t LIMIT 3",
          "true,true,7;false,false,-7;false,true,0");
    gives("SELECT 7 // a = 1 AND a <> 0 FROM t", "~row 3");
}

Test(query_language, nan_equals_itself_and_is_greatest) {
    gives("SELECT x = x, x > 1e308, least(x, 1) FROM t WHERE a = 0", "true,true,1");
    gives("SELECT min(x), max(x) FROM t", "-1.5,nan");
}

Test(query_language, casts_round_ties_to_even_and_fail_out_of_range) {
    gives("SELECT CAST(x AS INT), round(x) FROM t WHERE a <> 0", "0,1;2,3;-2,-2");
    gives("SELECT x::INT FROM t", "~row 3: cannot cast nan to INTEGER");
    gives("SELECT a::UTINYINT FROM t", "~row 2: cannot cast -7 to UTINYINT");
    gives("SELECT (x + 127.1)::TINYINT FROM t", "~row 1: cannot cast 127.6 to TINYINT");
    gives("SELECT a < \"Big One\", a = \"Big One\" FROM t", "true,false;true,false;false,true;false,false");
}

Test(query_language, dates_follow_the_calendar) {
    gives("SELECT DATE '2024-02-28' + 2, year(DATE '1969-12-31'), month(DATE '2000-02-29'), DATE '2024-03-01' - DATE "
          "'2023-03-01', "
          "DATE '2024-01-31' < '2024-02-01' FROM t LIMIT 1",
          "2024-03-01,1969,2,366,true");
    gives("SELECT DATE '2023-02-29' FROM t", "~this is not a date");
}

Test(query_language, like_matches_whole_characters) {
    gives("SELECT 'na\xC3\xAFve' LIKE 'na_ve', 'abcbd' LIKE 'a%bd', 'ab' LIKE 'a', '' LIKE '%', '5%' LIKE '5!%' ESCAPE "
          "'!', "
          "'50' LIKE '5!%' ESCAPE '!', 'it''s' NOT LIKE '%''%' FROM t LIMIT 1",
          "true,true,false,true,true,false,false");
}

Test(query_language, groups_go_by_expression_alias_or_position_and_nulls_come_last) {
    gives("SELECT n, count(*), sum(a) FROM t GROUP BY n ORDER BY n DESC", "2,1,0;1,2,2147483654;NULL,1,-7");
    gives("SELECT n % 2 AS odd, min(a) + 1 FROM t GROUP BY odd ORDER BY 1 NULLS FIRST LIMIT 2", "NULL,-6;0,1");
    gives("SELECT n % 2 + 10 FROM t GROUP BY n % 2 ORDER BY count(*) DESC, max(a)", "11;NULL;10");
    gives("SELECT count(*), count(n), sum(n), avg(n) FROM t WHERE a = 1", "0,0,NULL,NULL");
    gives("SELECT n FROM t WHERE a = 1 GROUP BY 1", "");
    gives("SELECT sum(\"Big One\") FROM t", "~arithmetic: the sum overflows UBIGINT");
}

Test(query_language, an_error_points_at_its_place) {
    gives("SELECT a,\n\t'\xC3\xA9' = 'e', b + 1\nFROM t", "query: there is no column \"b\"; the table has \"a\", "
                                                          "\"n\", \"Big One\", \"x\" (line 2, column 13 of the query)\n"
                                                          "   '\xC3\xA9' = 'e', b + 1\n"
                                                          "              ^");
}

Test(query_language, what_is_not_supported_says_so) {
    static const char *const cases[][2] = {
        {"SELECT a FROM t JOIN u ON a = b", "~joins are not supported"},
        {"SELECT a FROM t x JOIN u y ON a = b", "~joins are not supported"},
        {"SELECT a FROM t, u", "~joins are not supported"},
        {"SELECT a FROM (SELECT a FROM t)", "~subqueries are not supported"},
        {"SELECT a FROM t WHERE a IN (SELECT 1)", "~subqueries are not supported"},
        {"SELECT row_number() OVER () FROM t", "~window functions are not supported"},
        {"SELECT a, count(*) FROM t", "~must be in GROUP BY"},
        {"SELECT a FROM t WHERE sum(a) > 1", "~cannot be used in WHERE"},
        {"SELECT sum(max(a)) FROM t", "~cannot be used in another aggregate"},
        {"SELECT a FROM t GROUP BY 2", "~a position must be from 1 to 1"},
        {"SELECT a + 'x' FROM t", "~expected a number, but this is VARCHAR"},
        {"SELECT a = 'x' FROM t", "~'x' cannot be read as INTEGER"},
        {"SELECT CASE WHEN a > 0 THEN x ELSE DATE '2024-01-01' END FROM t", "~do not mix"},
        {"SELECT mode(a) FROM t", "~there is no function mode"},
        {"SELECT abs(a, a) FROM t", "~abs cannot take 2 arguments"},
        {"SELECT 'open FROM t", "~this quote is never closed"},
        {"SELECT CASE WHEN a THEN 1 FROM t", "~expected END, but found FROM"},
        {"SELECT 99999999999999999999 FROM t", "~does not fit 64 bits"},
        {"SELECT a FROM t LIMIT -1", "~LIMIT takes a whole number"},
        {"SELECT $1 FROM t", "~$1 has been given no value"},
        {"", "~expected SELECT, but the query ends"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) gives(cases[i][0], cases[i][1]);
}

static char *repeated(const char *start, const char *before, const char *middle, const char *after, int times) {
    char *sql = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&sql, &length);
    fputs(start, stream);
    for (int i = 0; i < times; i++) fputs(before, stream);
    fputs(middle, stream);
    for (int i = 0; i < times; i++) fputs(after, stream);
    fputs(" FROM t LIMIT 1", stream);
    fclose(stream);
    return sql;
}

Test(query_language, size_and_depth_have_limits) {
    struct {
        char *sql;
        const char *expected;
    } cases[] = {{repeated("SELECT ", "(", "a", ")", 256), "7"},
                 {repeated("SELECT ", "(", "a", ")", 257), "~limit: the expression is nested more than 256 deep"},
                 {repeated("SELECT ", "- ", "a", "", 100000), "~nested more than 256 deep"},
                 {repeated("SELECT ", "", "a", "+1", 100000), "~nested more than 256 deep"},
                 {repeated("SELECT ", "a = 0 OR ", "a = 7", "", 5000), "true"},
                 {repeated("SELECT ", "nullif(", "a", ", 0)", 250), "7"}, /* each level uses the one inside twice */
                 {repeated("SELECT ", " ", "a", "", 1 << 20), "limit: the query is longer than 1 MiB"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gives(cases[i].sql, cases[i].expected);
        free(cases[i].sql);
    }
}

Test(query_language, every_prefix_of_a_query_gives_rows_or_an_error) {
    static const char whole[] =
        "SELECT CASE n WHEN 1 THEN 'a''b' END k, sum(CAST(-x AS INT8) // 2.e+1) /* c */ FROM \"t\" WHERE a "
        "NOT BETWEEN $1 AND 3 OR k NOT LIKE 'a' ESCAPE '!' GROUP BY 1 ORDER BY k DESC NULLS LAST LIMIT 3";
    for (size_t length = 0; length < sizeof whole; length++) {
        anycl_error err = {0};
        char *sql = strndup(whole, length);
        anycl_query *query = anycl_query_new(sql, &err);
        anycl_table *result = anycl_query_interpret(query, table, &err);
        cr_assert(result || (err.code == ANYCL_ERROR_QUERY && strchr(err.message, '^')), "%s: %s", sql, err.message);
        anycl_query_free(query);
        free(sql);
    }
}

Test(query_language, wrong_calls_are_errors) {
    anycl_error err = {0};
    anycl_query *query = anycl_query_new("SELECT a + $2 FROM 'data.csv'", &err);
    cr_assert_str_eq(anycl_query_source(query), "data.csv");
    cr_assert(anycl_query_uses(query, "A") && !anycl_query_uses(query, "n"));
    anycl_query_bind_integer(query, 3, 1, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "no parameter $3");
    cr_assert_null(anycl_query_run(query, NULL, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "the table is NULL");
    cr_assert_null(anycl_query_new(NULL, NULL));
    cr_assert_null(anycl_table_new(ctx, UINT64_C(1) << 32, &err));
    ASSERT_FAILED(err, ANYCL_ERROR_LIMIT, "2^32 - 1 rows");
    anycl_table_add(table, "short", ANYCL_COLUMN_NUMBER, anycl_buffer_new(ctx, ANYCL_I32, 3, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "3");
    anycl_table_add(table, "day", ANYCL_COLUMN_DATE, anycl_buffer_new(ctx, ANYCL_F32, 4, &err), NULL, &err);
    ASSERT_FAILED(err, ANYCL_ERROR_ARGUMENT, "i32");
    anycl_query_free(query);
}
