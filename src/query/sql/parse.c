/* Parsing a query's clauses. */
#include "query/sql/parser.h"

static const char *const keywords[] = {
    "ALL",  "AND",    "AS",     "ASC",  "BETWEEN", "CASE",    "CAST",   "CROSS", "DESC",   "DISTINCT", "ELSE",
    "END",  "EXCEPT", "FALSE",  "FROM", "FULL",    "GROUP",   "HAVING", "ILIKE", "IN",     "INNER",    "INTERSECT",
    "IS",   "JOIN",   "LEFT",   "LIKE", "LIMIT",   "NATURAL", "NOT",    "NULL",  "OFFSET", "OR",       "ORDER",
    "OVER", "RIGHT",  "SELECT", "THEN", "TRUE",    "UNION",   "WHEN",   "WHERE", "WINDOW", "WITH",     NULL};

const char *anycl_sql_missing_feature(const parser *p) {
    if (at_any(p, (const char *const[]){"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", NULL}))
        return "joins are not supported: a query reads one table";
    if (at_any(p, (const char *const[]){"SELECT", "WITH", "UNION", "EXCEPT", "INTERSECT", NULL}))
        return "subqueries are not supported: a query reads one table";
    if (at(p, "OVER") || at(p, "WINDOW")) return "window functions are not supported: a query reads one table";
    if (at(p, "||")) return "strings cannot be joined: they are dictionary codes on the device";
    return NULL;
}

sql_syntax *anycl_sql_unexpected(parser *p, const char *wanted) {
    sql_span span = p->token.span;
    const char *sql = p->query->sql, *feature = anycl_sql_missing_feature(p);
    if (feature) return fail_at(p, span, feature);
    if (p->token.kind == TOKEN_END)
        anycl_sql_fail(sql, span, p->err, ANYCL_ERROR_QUERY, "expected %s, but the query ends", wanted);
    else
        anycl_sql_fail(sql, span, p->err, ANYCL_ERROR_QUERY, "expected %s, but found %.*s", wanted,
                       (int)anycl_min(span.end - span.start, 60), sql + span.start);
    return NULL;
}

bool anycl_sql_at_name(const parser *p) {
    if (p->err->code) return false;
    return p->token.kind == TOKEN_QUOTED_NAME || (p->token.kind == TOKEN_IDENTIFIER && !at_any(p, keywords));
}

/* selected = * | expression [[AS] name] */
static void selected(parser *p, sql_item *item) {
    if (at(p, "*")) {
        item->syntax = anycl_sql_new_syntax(p, OP_STAR, p->token.span);
        p->query->has_star = true;
        advance(p);
        return;
    }
    item->syntax = anycl_sql_expression(p);
    item->span.end = p->previous_end;
    bool announced = accept(p, "AS");
    if (anycl_sql_at_name(p) ||
        (announced && (p->token.kind == TOKEN_IDENTIFIER || p->token.kind == TOKEN_STRING) && !at(p, "FROM")))
        item->alias = take_text(p);
    else if (announced)
        anycl_sql_unexpected(p, "a name");
}

static void grouped(parser *p, sql_item *item) { item->syntax = anycl_sql_expression(p); }

/* ordered = (ALL | expression) [ASC | DESC] [NULLS (FIRST | LAST)] */
static void ordered(parser *p, sql_item *item) {
    p->query->orders_by_all = p->query->order_by.count == 1 && accept(p, "ALL");
    if (!p->query->orders_by_all) item->syntax = anycl_sql_expression(p);
    item->descending = !accept(p, "ASC") && accept(p, "DESC");
    if (!accept(p, "NULLS")) return;
    item->nulls_first = accept(p, "FIRST");
    if (!item->nulls_first) expect(p, "LAST");
}

static void list(parser *p, sql_list *into, void (*rule)(parser *, sql_item *)) {
    do {
        into->items = anycl_arena_grow(&p->query->arena, into->items, into->count, sizeof(sql_item), p->err);
        if (!into->items) return;
        sql_item *item = &into->items[into->count++];
        item->span = p->token.span;
        rule(p, item);
    } while (!p->query->orders_by_all && accept(p, ",") && !at(p, "FROM"));
}

static void source(parser *p) {
    if (accept(p, "(") || !(anycl_sql_at_name(p) || p->token.kind == TOKEN_STRING))
        anycl_sql_unexpected(p, "a table's name or a 'file'");
    p->query->source = take_text(p);
    if (at(p, ",")) fail_at(p, p->token.span, "joins are not supported: a query reads one table");
    if (at(p, ".") || at(p, "/")) fail_at(p, p->token.span, "put the name of a file in 'single quotes'");
    if (at(p, "AS") || anycl_sql_at_name(p)) {
        sql_span alias = p->token.span;
        accept(p, "AS");
        advance(p);
        if (anycl_sql_missing_feature(p)) anycl_sql_unexpected(p, "WHERE");
        fail_at(p, alias, "expected a clause such as WHERE, or the end; a table takes no alias");
    }
}

/* query = SELECT [DISTINCT | ALL] selected,+ FROM source [WHERE expression] [GROUP BY (ALL | expression,+)]
 *         [HAVING expression] [ORDER BY ordered,+] [LIMIT expression] [OFFSET expression] [;] */
bool anycl_sql_parse(anycl_query *query, anycl_error *err) {
    parser state = {.query = query, .err = err}, *p = &state;
    advance(p);
    expect(p, "SELECT");
    query->distinct = !accept(p, "ALL") && accept(p, "DISTINCT");
    if (query->distinct && at(p, "ON") && token_is(p, peek(p), "("))
        fail_at(p, p->token.span, "DISTINCT ON is not supported: use GROUP BY");
    list(p, &query->select, selected);
    expect(p, "FROM");
    source(p);
    if (accept(p, "WHERE")) query->where = anycl_sql_expression(p);
    if (accept(p, "GROUP")) {
        expect(p, "BY");
        query->groups_by_all = accept(p, "ALL");
        if (!query->groups_by_all) list(p, &query->group_by, grouped);
    }
    if (accept(p, "HAVING")) query->having = anycl_sql_expression(p);
    if (accept(p, "ORDER")) {
        expect(p, "BY");
        list(p, &query->order_by, ordered);
    }
    if (accept(p, "OFFSET")) query->offset = anycl_sql_expression(p);
    if (accept(p, "LIMIT")) query->limit = anycl_sql_expression(p);
    if (!query->offset && accept(p, "OFFSET")) query->offset = anycl_sql_expression(p);
    accept(p, ";");
    if (p->token.kind != TOKEN_END) anycl_sql_unexpected(p, "the end of the query");
    query->parameters = anycl_arena_take(&query->arena, query->parameter_count, sizeof(sql_parameter), err);
    return !err->code;
}
