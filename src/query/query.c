/* The public calls that take a query: parsing it, binding its parameters, and importing its columns. */
#include "query/sql/plan.h"
#include "table/arrow_import.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int by_name(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

anycl_query *anycl_query_new(const char *sql, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!sql) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the query's text is NULL");
        return NULL;
    }
    size_t length = strnlen(sql, SQL_MAX_BYTES + 1);
    if (length > SQL_MAX_BYTES) anycl_fail(err, ANYCL_ERROR_LIMIT, "the query is longer than 1 MiB");
    anycl_query *query = anycl_allocate(1, sizeof *query, err);
    if (!query) return NULL;
    query->sql = anycl_arena_copy(&query->arena, sql, length, err);
    if (!query->sql || !anycl_sql_parse(query, err)) {
        anycl_query_free(query);
        return NULL;
    }
    if (query->names) qsort(query->names, query->name_count, sizeof *query->names, by_name);
    return query;
}

void anycl_query_free(anycl_query *query) {
    if (!query) return;
    for (size_t i = 0; query->parameters && i < query->parameter_count; i++) free(query->parameters[i].text);
    anycl_text_free(&query->explanation);
    anycl_arena_free(&query->arena);
    free(query);
}

const char *anycl_query_source(const anycl_query *query) { return query ? query->source : NULL; }

bool anycl_query_uses(const anycl_query *query, const char *column) {
    if (!query || !column) return false;
    return query->has_star ||
           (query->names && bsearch(&column, query->names, query->name_count, sizeof column, by_name));
}

bool anycl_query_may_stop_early(const anycl_query *query) {
    return query && query->limit && !query->order_by.count && !query->group_by.count && !query->groups_by_all;
}

/* The columns that a table must have for this query, which may be NULL. Those are all that it names, except for text
 * that stands for times and is known not to be read. Such text takes far longer to upload than the times do. */
static void find_needed(const anycl_query *query, const arrow_import *import, bool *needed) {
    anycl_table columns = {.columns = {.items = import->described, .count = import->count}};
    memset(needed, false, import->count * sizeof *needed);
    bool knows_reads = query && query->find_reads && query->find_reads(query->others, &columns, needed);
    for (size_t i = 0; i < import->count; i++) {
        bool has_meanings = i + 1 < import->count && import->described[i + 1]->is_meaning;
        if (!knows_reads || !has_meanings) needed[i] = !query || anycl_query_uses(query, import->columns[i].field.name);
    }
}

anycl_code anycl_query_reads(const anycl_query *query, const struct ArrowSchema *schema, bool *reads,
                             anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!query || !reads)
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the %s is NULL", query ? "array to fill" : "query"), err->code;
    arrow_import import = {0};
    sql_plan *plan =
        anycl_import_start(&import, schema, err) ? anycl_plan_new(query, import.described, import.count, err) : NULL;
    if (plan) memcpy(reads, plan->reads, import.count * sizeof *reads);
    if (plan && query->find_reads) find_needed(query, &import, reads);
    anycl_plan_free(plan);
    anycl_import_free(&import);
    return err->code;
}

static void want_needed_columns(arrow_import *import, const anycl_query *query, anycl_error *err) {
    bool *needed = anycl_arena_take(&import->arena, import->count, sizeof *needed, err);
    if (!needed) return;
    find_needed(query, import, needed);
    for (size_t i = 0; i < import->count; i++)
        import->columns[i].wanted = needed[i] && !import->columns[i].described.absent_reason;
}

/* Frees the import. */
static anycl_table *upload_all(arrow_import *import, anycl_context *ctx, anycl_error *err) {
    anycl_table *table = anycl_import_upload(import, ctx, 0, import->rows, false, err);
    anycl_import_free(import);
    return table;
}

anycl_table *anycl_table_from_arrow(anycl_context *ctx, const struct ArrowSchema *schema,
                                    const struct ArrowArray *batch, const anycl_query *query, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    arrow_import import = {0};
    if (!err->code && anycl_import_start(&import, schema, err)) want_needed_columns(&import, query, err);
    anycl_import_add(&import, batch, err);
    return upload_all(&import, ctx, err);
}

/* A stream does not say how long it is, so all of its batches are collected before any is uploaded. */
anycl_table *anycl_table_from_arrow_stream(anycl_context *ctx, struct ArrowArrayStream *stream,
                                           const anycl_query *query, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!ctx) anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the context is NULL");
    arrow_import import = {0};
    if (anycl_import_start_stream(&import, stream, err)) want_needed_columns(&import, query, err);
    while (import.rows <= ANYCL_TABLE_MAX_ROWS && anycl_import_pull(&import, stream, err)) continue;
    return upload_all(&import, ctx, err);
}

static anycl_code set_parameter(anycl_query *query, size_t number, sql_literal literal, const char *text,
                                anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!query) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the query is NULL");
        return err->code;
    }
    if (number < 1 || number > query->parameter_count)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the query has no parameter $%zu: it has %zu, counted from $1", number,
                   query->parameter_count);
    char *copy = text ? anycl_duplicate(text, err) : NULL;
    if (err->code) return err->code;
    if (copy) literal.value.string = (anycl_string){copy, strlen(copy)};
    free(query->parameters[number - 1].text);
    query->parameters[number - 1] = (sql_parameter){literal, copy, true};
    return ANYCL_OK;
}

anycl_code anycl_query_bind_integer(anycl_query *query, size_t number, int64_t value, anycl_error *err) {
    return set_parameter(query, number, (sql_literal){TYPE_I64, {.integer = value}, .coercible = true}, NULL, err);
}

anycl_code anycl_query_bind_real(anycl_query *query, size_t number, double value, anycl_error *err) {
    return set_parameter(query, number, (sql_literal){TYPE_F64, {.real = value}, .coercible = true}, NULL, err);
}

anycl_code anycl_query_bind_text(anycl_query *query, size_t number, const char *text, anycl_error *err) {
    sql_literal literal = {text ? TYPE_STRING : TYPE_NULL, {.null = !text}, .coercible = text != NULL};
    return set_parameter(query, number, literal, text, err);
}
