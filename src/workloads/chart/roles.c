/* Turning a role's text into a column, by queries. The text is first parsed by itself, so it is known to be just one
 * expression before it is written into a query. */
#include "query/sql/parser.h"
#include "query/sql/plan.h"
#include "workloads/chart/chart.h"
#include <anycl/transform.h>
#include <stdlib.h>

/* Says which role an error is about, in place of its line in a query that the caller never saw. */
static void blame(const char *role, anycl_error *err) {
    if (err->code != ANYCL_ERROR_QUERY && err->code != ANYCL_ERROR_ARITHMETIC) return;
    anycl_error cause = *err;
    char *place = strstr(cause.message, " (line "), *excerpt = place ? strstr(place, " of the query)\n") : NULL;
    if (excerpt) *place = '\0';
    err->code = ANYCL_OK;
    anycl_fail(err, cause.code, "in %s: %s%s", role, cause.message, excerpt ? strchr(excerpt, '\n') : "");
}

/* The caller frees the query's arena. */
typedef struct parsed_role {
    anycl_query query; /* has the names that the role uses */
    size_t length;     /* of the text before any AS */
    const char *alias;
} parsed_role;

/* role = expression [AS name]
 * sort = (expression [ASC | DESC] [NULLS (FIRST | LAST)]),+ */
static bool parse_alone(const char *text, bool is_sort, parsed_role *parsed, anycl_error *err) {
    *parsed = (parsed_role){.query = {.sql = text}};
    if (strnlen(text, SQL_MAX_BYTES + 1) > SQL_MAX_BYTES)
        return anycl_fail(err, ANYCL_ERROR_LIMIT, "a chart's expression is longer than 1 MiB");
    parser state = {.query = &parsed->query, .err = err}, *p = &state;
    advance(p);
    do {
        const sql_syntax *syntax = anycl_sql_expression(p);
        if (syntax && !err->code && syntax->aggregates)
            fail_at(p, syntax->span, "a chart has a mark for each row, so it takes no aggregate");
        if (is_sort && !accept(p, "ASC")) accept(p, "DESC");
        if (is_sort && accept(p, "NULLS") && !accept(p, "FIRST")) expect(p, "LAST");
    } while (is_sort && accept(p, ","));
    parsed->length = p->previous_end;
    if (!is_sort && accept(p, "AS")) {
        if (!anycl_sql_at_name(p) && p->token.kind != TOKEN_STRING) anycl_sql_unexpected(p, "a title");
        parsed->alias = take_text(p);
    }
    if (p->token.kind != TOKEN_END) anycl_sql_unexpected(p, "a column's name or one expression");
    return !err->code;
}

/* The length of a sort's text without a final ASC or DESC. */
static size_t length_before_direction(const char *text) {
    const char *word = strrchr(text, ' ');
    bool is_direction = word && (strcasecmp(word, " asc") == 0 || strcasecmp(word, " desc") == 0);
    return is_direction ? (size_t)(word - text) : strlen(text);
}

static bool names_a_column(const anycl_table *table, const char *text, size_t length) {
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = anycl_column_at(table, i)->public.name;
        if (strncasecmp(name, text, length) == 0 && strlen(name) == length) return true;
    }
    return false;
}

/* Text such as `Body Mas (g)` starts with a lone name and then stops being SQL. The useful error is that the table has
 * no such column. */
static bool looks_like_a_name(const char *text, bool is_sort) {
    parsed_role parsed;
    anycl_error problem = {0};
    sql_token first = anycl_sql_next_token(text, 0, &problem);
    bool fails = !parse_alone(text, is_sort, &parsed, &problem);
    anycl_arena_free(&parsed.query.arena);
    return fails && first.kind == TOKEN_IDENTIFIER && parsed.query.name_count == 1 && parsed.length == first.span.end;
}

/* Appends a role on a line of its own, so that an error's excerpt shows nothing else. */
static void append_role(anycl_text *sql, const anycl_table *table, const char *text, bool is_sort, anycl_error *err) {
    size_t length = strlen(text);
    if (is_sort && !names_a_column(table, text, length)) length = length_before_direction(text);
    if (names_a_column(table, text, length) || looks_like_a_name(text, is_sort)) {
        anycl_text_print(sql, "\n\"");
        for (size_t i = 0; i < length; i++) anycl_text_print(sql, text[i] == '"' ? "%c\"" : "%c", text[i]);
        anycl_text_print(sql, "\"%s\n", text + length);
        return;
    }
    parsed_role parsed;
    if (parse_alone(text, is_sort, &parsed, err)) anycl_text_print(sql, "\n%.*s\n", (int)parsed.length, text);
    anycl_arena_free(&parsed.query.arena);
}

const char *anycl_chart_title(anycl_chart *chart, const anycl_table *table, const char *text, anycl_error *err) {
    if (!text) return NULL;
    parsed_role parsed = {0};
    const char *title = text;
    if (!names_a_column(table, text, strlen(text)) && parse_alone(text, false, &parsed, &(anycl_error){0})) {
        bool is_quoted_name = *text == '"' && parsed.length == anycl_sql_next_token(text, 0, err).span.end;
        title = parsed.alias ? parsed.alias : is_quoted_name ? parsed.query.names[0] : text;
    }
    title = anycl_chart_text(chart, err, "%s", title);
    anycl_arena_free(&parsed.query.arena);
    return title;
}

/* Frees `sql`. */
static anycl_query *prepare(anycl_text *sql, anycl_error *err) {
    const char *text = anycl_text_get(sql, err);
    anycl_query *query = err->code ? NULL : anycl_query_new(text, err);
    anycl_text_free(sql);
    return query;
}

/* What a query's first column is, found without running it. For text that stands for something, that is its meaning. */
static anycl_data_type type_of_result(const anycl_query *query, const anycl_table *table, bool *is_text,
                                      anycl_error *err) {
    sql_plan *plan = query ? anycl_plan_new(query, table->columns.items, table->columns.count, err) : NULL;
    const anycl_device_column *result = plan ? plan->results[0] : NULL;
    anycl_data_type type = result ? result->type : TYPE_NULL;
    *is_text = type == TYPE_STRING;
    if (*is_text && result->details && result->details->meaning != TYPE_NULL) type = result->details->meaning;
    anycl_plan_free(plan);
    return type;
}

static anycl_query *select_role(const anycl_table *table, const char *text, const char *where, const char *cast,
                                anycl_error *err) {
    anycl_text sql = {0};
    anycl_text_print(&sql, "SELECT %s", where ? "CASE WHEN (" : "");
    if (where) append_role(&sql, table, where, false, err);
    anycl_text_print(&sql, "%s(", where ? ") THEN " : "");
    append_role(&sql, table, text, false, err);
    anycl_text_print(&sql, ")%s%s%s FROM t", cast ? "::" : "", cast ? cast : "", where ? " END" : "");
    return prepare(&sql, err);
}

/* Frees `query`. */
static anycl_table *run_role(anycl_query *query, const anycl_table *table, const char *role, anycl_error *err) {
    anycl_table *result = err->code ? NULL : anycl_query_run(query, table, err);
    anycl_query_free(query);
    blame(role, err);
    return result;
}

static anycl_query *role_query(const anycl_table *table, const char *text, const char *where, anycl_error *err) {
    bool is_text = false;
    anycl_query *query = select_role(table, text, NULL, NULL, err);
    anycl_data_type type = type_of_result(query, table, &is_text, err);
    const char *cast = is_text && type_is_moment(type) ? anycl_data_type_name(type) : NULL;
    /* Reading a column cannot fail, so it needs no guard, and then no kernel. */
    bool needs_guard = where && !err->code && query->select.items->syntax->operation != OP_COLUMN;
    if (cast || needs_guard) {
        anycl_query_free(query);
        query = select_role(table, text, needs_guard ? where : NULL, cast, err);
    }
    return query;
}

anycl_table *anycl_chart_evaluate(const anycl_table *table, const char *role, const char *text, const char *where,
                                  anycl_error *err) {
    return err->code ? NULL : run_role(role_query(table, text, where, err), table, role, err);
}

static anycl_query *filter_query(const anycl_table *table, const char *where, anycl_error *err) {
    bool is_text = false;
    anycl_query *query = select_role(table, where, NULL, NULL, err);
    anycl_data_type type = type_of_result(query, table, &is_text, err);
    if (is_text || type_is_temporal(type))
        anycl_fail(err, ANYCL_ERROR_QUERY, "%.200s is a %s, not a condition", where, anycl_data_type_name(type));
    if (type != TYPE_BOOLEAN && !err->code) {
        anycl_query_free(query);
        query = select_role(table, where, NULL, "BOOLEAN", err);
    }
    return query;
}

anycl_table *anycl_chart_evaluate_filter(const anycl_table *table, const char *where, anycl_error *err) {
    return err->code ? NULL : run_role(filter_query(table, where, err), table, "where", err);
}

static anycl_query *select_sorted(const anycl_table *table, const char *item, const char *sort, const char *where,
                                  anycl_error *err) {
    anycl_text sql = {0};
    anycl_text_print(&sql, "SELECT %s FROM t%s", item, where ? " WHERE" : "");
    if (where) append_role(&sql, table, where, false, err);
    anycl_text_print(&sql, " ORDER BY");
    append_role(&sql, table, sort, true, err);
    return prepare(&sql, err);
}

anycl_buffer *anycl_chart_sorted_rows(const anycl_table *table, const char *sort, const char *where, anycl_error *err) {
    if (err->code) return NULL;
    /* A mistake is found on the caller's own table, so that its message does not list the rows' numbers as a column. */
    anycl_query *query = select_sorted(table, "1", sort, where, err);
    type_of_result(query, table, &(bool){false}, err);
    anycl_query_free(query);
    query = select_sorted(table, "\"anycl.row\"", sort, where, err);

    anycl_table *numbered = err->code ? NULL : anycl_table_slice(table, 0, table->rows, err);
    anycl_buffer *numbers = anycl_scratch(table->ctx, ANYCL_U32, table->rows, err);
    anycl_transform(&(anycl_expression){sizeof(anycl_expression), .text = "index"}, numbers, err);
    anycl_table_add(numbered, "anycl.row", ANYCL_COLUMN_NUMBER, numbers, NULL, err);
    anycl_table *sorted = run_role(query, numbered, "sort", err);
    anycl_buffer *rows =
        sorted ? anycl_buffer_view(anycl_column_at(sorted, 0)->public.values, 0, sorted->rows, err) : NULL;
    anycl_table_free(sorted);
    anycl_buffer_free(numbers);
    anycl_table_free(numbered);
    return rows;
}

/* ---- The columns that a chart may read ---- */

/* The order in which anycl_query_uses searches. */
static int by_name(const void *a, const void *b) {
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static void list_name(anycl_query *query, const char *name, size_t length, anycl_error *err) {
    const char **names = anycl_arena_grow(&query->arena, query->names, query->name_count, sizeof name, err);
    const char *copy = anycl_arena_copy(&query->arena, name, length, err);
    if (!copy) return;
    query->names = names;
    names[query->name_count++] = copy;
}

/* Without a table it is not known whether the text is a name or an expression, so it counts as both. */
static void list_names(anycl_query *query, const char *text, bool is_sort, anycl_error *err) {
    list_name(query, text, strlen(text), err);
    if (is_sort) list_name(query, text, length_before_direction(text), err);
    parsed_role parsed;
    anycl_error problem = {0};
    parse_alone(text, is_sort, &parsed, &problem);
    if (problem.code && problem.code != ANYCL_ERROR_QUERY) anycl_fail(err, problem.code, "%s", problem.message);
    for (size_t i = 0; !problem.code && i < parsed.query.name_count; i++)
        list_name(query, parsed.query.names[i], strlen(parsed.query.names[i]), err);
    anycl_arena_free(&parsed.query.arena);
}

/* Frees `query`. */
static void add_reads(anycl_query *query, const anycl_table *table, bool *reads, anycl_error *err) {
    sql_plan *plan = err->code ? NULL : anycl_plan_new(query, table->columns.items, table->columns.count, err);
    for (size_t i = 0; plan && i < table->columns.count; i++) reads[i] |= plan->reads[i];
    anycl_plan_free(plan);
    anycl_query_free(query);
}

/* The texts of a chart's options, which its query keeps. */
enum { EXPRESSION_ROLES = 5, WHERE = EXPRESSION_ROLES, SORT, ROLE_COUNT };

/* A mistake is left for the chart itself to report. */
static bool find_reads(const void *texts, const anycl_table *table, bool *reads) {
    const char *const *roles = texts;
    anycl_error err = {0};
    for (size_t i = 0; i < EXPRESSION_ROLES; i++)
        if (roles[i]) add_reads(role_query(table, roles[i], NULL, &err), table, reads, &err);
    if (roles[WHERE]) add_reads(filter_query(table, roles[WHERE], &err), table, reads, &err);
    if (roles[SORT]) add_reads(select_sorted(table, "1", roles[SORT], NULL, &err), table, reads, &err);
    return !err.code;
}

anycl_query *anycl_chart_list_columns(const anycl_chart_options *options, anycl_error *err) {
    anycl_query *query = anycl_query_new("SELECT 1 FROM t", err);
    if (!query) return NULL;
    const char *roles[ROLE_COUNT] = {options->x,
                                     options->y,
                                     options->color,
                                     options->size,
                                     options->facet,
                                     [WHERE] = options->where,
                                     [SORT] = options->sort};
    const char **kept = anycl_arena_take(&query->arena, ROLE_COUNT, sizeof *kept, err);
    for (size_t i = 0; kept && i < ROLE_COUNT; i++) {
        if (!roles[i]) continue;
        kept[i] = anycl_arena_copy(&query->arena, roles[i], strlen(roles[i]), err);
        list_names(query, roles[i], i == SORT, err);
    }
    query->find_reads = find_reads;
    query->others = kept;
    if (query->names) qsort(query->names, query->name_count, sizeof *query->names, by_name);
    if (!err->code) return query;
    anycl_query_free(query);
    return NULL;
}
