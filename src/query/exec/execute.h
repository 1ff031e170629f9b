/* The steps of a plan on a device. The table's context must be entered. Each function returns something new, or NULL
 * after an error, or if the task wants only an explanation. */
#ifndef ANYCL_QUERY_EXEC_EXECUTE_H
#define ANYCL_QUERY_EXEC_EXECUTE_H

#include "query/codegen/kernel.h"
#include <anycl/transform.h>

/* Sums and counts of this many rows cannot overflow their accumulators, and their places fit an int. */
#define SQL_MAX_BATCH_ROWS (UINT64_C(1) << 30)

/* ---- project.c ---- */

/* Runs the task's projection, up to the first `limit` rows of its result. */
anycl_table *anycl_execute_projection(const sql_task *task, uint64_t limit, anycl_error *err);

/* ---- accumulate.c ---- */

/* Which group each row is in, by numbers from 0 in the order of the groups' first rows. */
typedef struct sql_numbering {
    anycl_buffer *groups;     /* u32, for each row */
    anycl_buffer *first_rows; /* u32, for each group */
} sql_numbering;

/* Makes a grouping's outputs in one pass, with the task's projection, if it has one, fused in. If the keys can take too
 * many values for that, it returns NULL and no error. */
anycl_table *anycl_accumulate(const sql_task *task, sql_nodes outputs, anycl_error *err);

/* The same for rows that are numbered, and whose numbers are the last column of the task's table. It gives the groups
 * in the order of their numbers. */
anycl_table *anycl_accumulate_numbered(const sql_task *task, sql_nodes outputs, sql_numbering numbering,
                                       anycl_error *err);

/* ---- group.c ---- */

/* Runs any grouping on the task's table, which needs no projection. */
anycl_table *anycl_execute_grouping(const sql_task *task, const sql_grouping *grouping, anycl_error *err);

/* ---- order.c ---- */

/* The places (u32) of the first `limit` rows in the order of the keys. Rows that tie keep their order. */
anycl_buffer *anycl_sort_rows(const anycl_table *table, sql_sort_keys keys, uint64_t limit, anycl_error *err);

/* The elements of a buffer at those places; NULL for a buffer that is NULL. */
anycl_buffer *anycl_pick(const anycl_buffer *buffer, const anycl_buffer *rows, anycl_error *err);

/* Appends the rows of a column at those places to a table of that many. */
void anycl_table_pick(anycl_table *table, const anycl_device_column *column, const anycl_buffer *rows,
                      anycl_error *err);

anycl_table *anycl_execute_order(const anycl_table *table, sql_sort_keys keys, uint64_t limit, anycl_error *err);

/* ---- hash.c ---- */

/* Numbers the rows of a table that has some, so that those which agree in the keys get one number. */
sql_numbering anycl_number_groups(const anycl_table *table, sql_sort_keys keys, anycl_error *err);
void anycl_numbering_free(sql_numbering numbering);

/* ---- keys.c ---- */

/* The least value of an integer column, and how far its greatest lies above that. NULLs do not count. */
typedef struct sql_range {
    uint64_t least, span;
} sql_range;

sql_range anycl_measure_column(const anycl_device_column *column, anycl_error *err);

/* Packs each row's keys into as few u64 words as they need, such that rows compare as their words do, one after
 * another. The buffer has the first word of every row, then the second, and so on. */
anycl_buffer *anycl_pack_keys(const anycl_table *table, sql_sort_keys keys, anycl_error *err);

/* ---- common.c ---- */

/* As anycl_scratch, but a size over the largest allocation is a want of memory, for which a smaller batch is the cure.
 */
anycl_buffer *anycl_working_memory(anycl_context *ctx, anycl_type type, uint64_t count, anycl_error *err);

/* A program of cl/query/ that is the same for every query, and how its groups share `count` items: each takes `span`.
 */
typedef struct sql_helper {
    anycl_module *module;
    uint64_t span, groups;
} sql_helper;

sql_helper anycl_query_helper(anycl_context *ctx, const char *file, const char *preamble, uint64_t count,
                              anycl_error *err);

/* The places (u32) from 0 to `count` for which an OpenCL C `predicate` of `index` and the operands holds. */
anycl_buffer *anycl_places_where(anycl_context *ctx, uint64_t count, const char *predicate,
                                 const anycl_operand *operands, size_t operand_count, anycl_error *err);

/* Shortens a buffer to the u64 that is in `count`, which it frees. */
void anycl_shorten_to(anycl_buffer *buffer, anycl_buffer *count, anycl_error *err);

#endif
