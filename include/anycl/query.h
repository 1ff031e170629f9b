/* SQL over one table, compiled to OpenCL C. docs/queries.md describes the language. */
#ifndef ANYCL_QUERY_H
#define ANYCL_QUERY_H

#include <anycl/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prepares a query. It belongs to no context, and runs on any table that has the columns it names. Syntax errors are
 * found here, and type errors when it meets a table; both point at their place with a caret. Several threads may run
 * one query at once, but not while another binds or explains it. */
ANYCL_API anycl_query *anycl_query_new(const char *sql, anycl_error *err);
ANYCL_API void anycl_query_free(anycl_query *query);

/* What follows FROM, without its quotes. The library gives it no meaning: the caller supplies the table. */
ANYCL_API const char *anycl_query_source(const anycl_query *query);

/* Whether the query may read a column of this name, so that a caller can leave the others where they are. */
ANYCL_API bool anycl_query_uses(const anycl_query *query, const char *column);

/* Whether a LIMIT may end the query before its table does, so that reading far ahead could be wasted. */
ANYCL_API bool anycl_query_may_stop_early(const anycl_query *query);

/* Checks the query against an Arrow schema, and sets an element of `reads` for each of its columns to whether the query
 * reads that one. This is exact, but needs the parameters to be bound. */
ANYCL_API anycl_code anycl_query_reads(const anycl_query *query, const struct ArrowSchema *schema, bool *reads,
                                       anycl_error *err);

/* Sets the parameter $`number`, counted from 1, until it is set again. It then acts as the literal 7, 2.5 or 'text'
 * would; like that literal, text can stand for a date or a boolean. A NULL `text` is SQL's NULL. */
ANYCL_API anycl_code anycl_query_bind_integer(anycl_query *query, size_t number, int64_t value, anycl_error *err);
ANYCL_API anycl_code anycl_query_bind_real(anycl_query *query, size_t number, double value, anycl_error *err);
ANYCL_API anycl_code anycl_query_bind_text(anycl_query *query, size_t number, const char *text, anycl_error *err);

/* Runs the query on the table's device and waits for it. The result is a new table there, which may share the buffers
 * of columns that pass through unchanged. The context keeps the kernel, and uses it again for every query that differs
 * only in the values of its constants. An overflow, an integer division by zero or a failed cast is
 * ANYCL_ERROR_ARITHMETIC, and names the first such row, counted from 1. */
ANYCL_API anycl_table *anycl_query_run(const anycl_query *query, const anycl_table *table, anycl_error *err);

/* The same result or error from a plain C interpreter, one row at a time on the host: slow, and meant for checking. */
ANYCL_API anycl_table *anycl_query_interpret(const anycl_query *query, const anycl_table *table, anycl_error *err);

/* The OpenCL C that is generated for the query's first pass over this table. Valid until the query is explained again
 * or freed. */
ANYCL_API const char *anycl_query_explain(anycl_query *query, const anycl_table *table, anycl_error *err);

#ifdef __cplusplus
}
#endif
#endif
