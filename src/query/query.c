/* The public calls that take a query: parsing it, binding its parameters, importing its columns and running it. */
#include "query/query.h"
#include "query/exec/execute.h"
#include "query/interpreter/interpret.h"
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

static bool uses_column(const void *query, const char *name) { return anycl_query_uses(query, name); }

anycl_column_filter anycl_query_columns(const anycl_query *query) {
    return (anycl_column_filter){query ? uses_column : NULL, query};
}

anycl_table *anycl_table_from_arrow(anycl_context *ctx, const struct ArrowSchema *schema,
                                    const struct ArrowArray *batch, const anycl_query *query, anycl_error *err) {
    return anycl_import_batch(ctx, schema, batch, anycl_query_columns(query), false, ANYCL_ERROR_OR_SPARE(err));
}

anycl_table *anycl_table_from_arrow_stream(anycl_context *ctx, struct ArrowArrayStream *stream,
                                           const anycl_query *query, anycl_error *err) {
    return anycl_import_stream(ctx, stream, anycl_query_columns(query), ANYCL_ERROR_OR_SPARE(err));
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
    return set_parameter(query, number, (sql_literal){TYPE_I64, {.integer = value}, true}, NULL, err);
}

anycl_code anycl_query_bind_real(anycl_query *query, size_t number, double value, anycl_error *err) {
    return set_parameter(query, number, (sql_literal){TYPE_F64, {.real = value}, true}, NULL, err);
}

anycl_code anycl_query_bind_text(anycl_query *query, size_t number, const char *text, anycl_error *err) {
    sql_literal literal = {text ? TYPE_STRING : TYPE_NULL, {.null = !text}, text != NULL};
    return set_parameter(query, number, literal, text, err);
}

static anycl_table *execute(const sql_task *task, bool interpreted, anycl_error *err) {
    if (!task->plan->grouped)
        return interpreted ? anycl_interpret_projection(task, err) : anycl_execute_projection(task, err);
    sql_groups groups = {.plan = task->plan};
    bool done =
        interpreted ? anycl_interpret_aggregation(task, &groups, err) : anycl_execute_aggregation(task, &groups, err);
    anycl_table *result = done && !task->explanation ? anycl_groups_finish(&groups, task->table->ctx, err) : NULL;
    anycl_groups_free(&groups);
    return result;
}

static anycl_table *plan_and_execute(const anycl_query *query, const anycl_table *table, bool interpreted,
                                     anycl_text *explanation, anycl_error *err) {
    if (!query || !table) {
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the %s is NULL", query ? "table" : "query");
        return NULL;
    }
    if (!anycl_enter(table->ctx, err)) return NULL;
    sql_plan *plan = anycl_plan_new(query, table, err);
    anycl_table *result =
        plan ? execute(&(sql_task){plan, table, 0, plan->limit, explanation}, interpreted, err) : NULL;
    anycl_plan_free(plan);
    anycl_leave(table->ctx, err);
    return result;
}

anycl_table *anycl_query_run(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    return plan_and_execute(query, table, false, NULL, ANYCL_ERROR_OR_SPARE(err));
}

anycl_table *anycl_query_interpret(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    return plan_and_execute(query, table, true, NULL, ANYCL_ERROR_OR_SPARE(err));
}

const char *anycl_query_explain(anycl_query *query, const anycl_table *table, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_text explanation = {0};
    plan_and_execute(query, table, false, &explanation, err);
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
