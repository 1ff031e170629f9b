/* Tables for the query suites, and ways to compare what comes of them. */
#ifndef ANYCL_TESTS_QUERY_TABLES_H
#define ANYCL_TESTS_QUERY_TABLES_H

#include "support/support.h"
#include <anycl/query.h>

/* `valid` may be NULL. */
void table_add_array(anycl_context *ctx, anycl_table *table, const char *name, anycl_type type, const void *values,
                     const uint8_t *valid);

/* Columns: id (i32, from 0), a (i32, 0 to 999), n (i32, -50 to 49, a fifth NULL with INT32_MAX under each), wide (i64,
 * any), tiny (i8), x (f32, quarters), and s (a string: "ant", "bee", "cat" or NULL). */
anycl_table *table_sample(anycl_context *ctx, uint64_t rows);

typedef anycl_table *(*table_runner)(const anycl_query *query, const anycl_table *table, anycl_error *err);

/* The rows as "1,a;2,NULL", or "code: message" for an error. Released with free(). It frees `result`. */
char *table_text(anycl_table *result, const anycl_error *err);
char *table_answer(table_runner runner, const char *sql, const anycl_table *table);

/* Requires that the answer is exactly `expected` or, if that starts with ~, that it holds the rest of it. */
void assert_answer(table_runner runner, const char *sql, const anycl_table *table, const char *expected);

/* Requires the same rows or the same error from the device and from the interpreter. Returns whether they were rows. */
bool assert_device_agrees(const char *sql, const anycl_table *table);

#endif
