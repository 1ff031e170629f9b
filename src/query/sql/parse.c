/* The SQL parser: recursive descent, with precedence climbing for operators. After an error every token reads as the
 * end of the query, so the rules return without checks of their own, and their results are NULL or incomplete. */
#include "query/sql/syntax.h"
#include <string.h>
#include <strings.h>

typedef struct parser {
    anycl_query *query;
    sql_token token;
    uint32_t previous_end;
    uint32_t nesting;
    anycl_error *err;
} parser;

/* How tightly operators bind, loosest first. */
typedef enum level { LOOSEST, OR, AND, NOT, IS, COMPARISON, MEMBERSHIP, SUM, PRODUCT, SIGN } level;

static const char *const keywords[] = {
    "ALL",  "AND",    "AS",     "ASC",  "BETWEEN", "CASE",    "CAST",   "CROSS", "DESC",   "DISTINCT", "ELSE",
    "END",  "EXCEPT", "FALSE",  "FROM", "FULL",    "GROUP",   "HAVING", "ILIKE", "IN",     "INNER",    "INTERSECT",
    "IS",   "JOIN",   "LEFT",   "LIKE", "LIMIT",   "NATURAL", "NOT",    "NULL",  "OFFSET", "OR",       "ORDER",
    "OVER", "RIGHT",  "SELECT", "THEN", "TRUE",    "UNION",   "WHEN",   "WHERE", "WINDOW", "WITH",     NULL};

static void advance(parser *p) {
    p->previous_end = p->token.span.end;
    p->token = anycl_sql_next_token(p->query->sql, p->token.span.end, p->err);
}

static bool token_is(const parser *p, sql_token token, const char *text) {
    size_t length = token.span.end - token.span.start;
    return !p->err->code && (token.kind == TOKEN_IDENTIFIER || token.kind == TOKEN_SYMBOL) && strlen(text) == length &&
           strncasecmp(p->query->sql + token.span.start, text, length) == 0;
}

static bool at(const parser *p, const char *text) { return token_is(p, p->token, text); }
static sql_token peek(const parser *p) { return anycl_sql_next_token(p->query->sql, p->token.span.end, p->err); }

static bool at_any(const parser *p, const char *const *texts) {
    while (*texts && !at(p, *texts)) texts++;
    return *texts != NULL;
}

static bool accept(parser *p, const char *text) {
    if (!at(p, text)) return false;
    advance(p);
    return true;
}

static sql_syntax *fail_at(parser *p, sql_span span, const char *problem) {
    anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "%s", problem);
    return NULL;
}

/* If the current token starts a feature of SQL that anycl lacks, returns a message that says so. Otherwise NULL. */
static const char *missing_feature(const parser *p) {
    if (at_any(p, (const char *const[]){"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", NULL}))
        return "joins are not supported: a query is one pass over one table";
    if (at_any(p, (const char *const[]){"SELECT", "WITH", "UNION", "EXCEPT", "INTERSECT", NULL}))
        return "subqueries are not supported: a query is one pass over one table";
    if (at(p, "OVER") || at(p, "WINDOW"))
        return "window functions are not supported: a query is one pass over one table";
    if (at(p, "HAVING")) return "HAVING is not supported: run a second query on the result";
    if (at(p, "DISTINCT")) return "DISTINCT is not supported: use GROUP BY";
    if (at(p, "||")) return "strings cannot be joined: they are dictionary codes on the device";
    return NULL;
}

static sql_syntax *unexpected(parser *p, const char *wanted) {
    sql_span span = p->token.span;
    const char *sql = p->query->sql, *feature = missing_feature(p);
    if (feature) return fail_at(p, span, feature);
    if (p->token.kind == TOKEN_END)
        anycl_sql_fail(sql, span, p->err, ANYCL_ERROR_QUERY, "expected %s, but the query ends", wanted);
    else
        anycl_sql_fail(sql, span, p->err, ANYCL_ERROR_QUERY, "expected %s, but found %.*s", wanted,
                       (int)anycl_min(span.end - span.start, 60), sql + span.start);
    return NULL;
}

static void expect(parser *p, const char *text) {
    if (!accept(p, text)) unexpected(p, text);
}

static bool at_name(const parser *p) {
    if (p->err->code) return false;
    return p->token.kind == TOKEN_QUOTED_NAME || (p->token.kind == TOKEN_IDENTIFIER && !at_any(p, keywords));
}

static char *take_text(parser *p) {
    char *text = anycl_sql_token_text(p->query->sql, p->token, &p->query->arena, p->err);
    advance(p);
    return text;
}

static sql_syntax *too_deep(parser *p, sql_span span) {
    anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_LIMIT, "the expression is nested more than %d deep",
                   SQL_MAX_DEPTH);
    return NULL;
}

static sql_syntax *new_syntax(parser *p, sql_operation operation, sql_span span) {
    sql_syntax *syntax = anycl_arena_take(&p->query->arena, 1, sizeof *syntax, p->err);
    if (syntax) *syntax = (sql_syntax){operation, span, .aggregates = sql_is_aggregate(operation)};
    return syntax;
}

static sql_syntax *add_operand(parser *p, sql_syntax *parent, sql_syntax *operand) {
    if (!parent || !operand) return NULL;
    if (operand->depth >= SQL_MAX_DEPTH) return too_deep(p, parent->span);
    parent->operands = anycl_arena_grow(&p->query->arena, parent->operands, parent->count, sizeof(void *), p->err);
    if (!parent->operands) return NULL;
    parent->operands[parent->count++] = operand;
    parent->depth = (uint32_t)anycl_max(parent->depth, operand->depth + 1);
    parent->aggregates |= operand->aggregates;
    return parent;
}

static sql_syntax *unary(parser *p, sql_operation operation, sql_span span, sql_syntax *operand) {
    return add_operand(p, new_syntax(p, operation, span), operand);
}

static sql_syntax *constant(parser *p, sql_span span, sql_literal literal) {
    sql_syntax *syntax = new_syntax(p, OP_CONSTANT, span);
    if (syntax) syntax->literal = literal;
    return syntax;
}

static sql_syntax *expression(parser *p, level loosest);

/* Consumes the current token as a literal of `type`. `problem` is the error if it is not one. */
static sql_syntax *typed_literal(parser *p, anycl_data_type type, const char *problem) {
    sql_span span = p->token.span;
    const char *text = take_text(p);
    sql_literal literal = {type, .coercible = type != TYPE_DATE};
    if (!text) return NULL;
    if (!anycl_datum_cast(TYPE_STRING, type, (anycl_datum){.string = {text, strlen(text)}}, &literal.value))
        return fail_at(p, span, problem);
    if (type == TYPE_F64 && strpbrk(text, "eE")) literal.coercible = false;
    return constant(p, span, literal);
}

static sql_syntax *number(parser *p) {
    const char *start = p->query->sql + p->token.span.start;
    if (strspn(start, "0123456789_") < p->token.span.end - p->token.span.start)
        return typed_literal(p, TYPE_F64, "this number has too many digits");
    return typed_literal(p, TYPE_U64, "this integer does not fit 64 bits; write it with a decimal point");
}

static sql_syntax *parameter(parser *p) {
    sql_syntax *syntax = new_syntax(p, OP_PARAMETER, p->token.span);
    p->token.kind = TOKEN_NUMBER;
    p->token.span.start++;
    const sql_syntax *numbered = number(p);
    if (!numbered || !syntax) return NULL;
    anycl_int128 position = numbered->literal.value.integer;
    if (position < 1 || position > SQL_MAX_PARAMETERS)
        return fail_at(p, syntax->span, "parameters go from $1 to $65536");
    syntax->literal.value.integer = position - 1;
    p->query->parameter_count = anycl_max(p->query->parameter_count, (uint64_t)position);
    return syntax;
}

/* type = name, with DOUBLE perhaps followed by PRECISION */
static sql_syntax *cast(parser *p, sql_span span, sql_syntax *operand) {
    static const struct {
        const char *name;
        anycl_data_type type;
    } synonyms[] = {{"INT", TYPE_I32},      {"INT1", TYPE_I8},     {"INT2", TYPE_I16},     {"INT4", TYPE_I32},
                    {"INT8", TYPE_I64},     {"REAL", TYPE_F32},    {"FLOAT4", TYPE_F32},   {"FLOAT8", TYPE_F64},
                    {"BOOL", TYPE_BOOLEAN}, {"TEXT", TYPE_STRING}, {"STRING", TYPE_STRING}};
    anycl_data_type type = TYPE_NULL;
    for (int candidate = TYPE_I8; candidate <= TYPE_STRING; candidate++)
        if (at(p, anycl_data_type_name((anycl_data_type)candidate))) type = (anycl_data_type)candidate;
    for (size_t i = 0; i < ANYCL_COUNT_OF(synonyms); i++)
        if (at(p, synonyms[i].name)) type = synonyms[i].type;
    if (type == TYPE_NULL)
        return unexpected(p, "a type (BOOLEAN, [U]TINYINT, [U]SMALLINT, [U]INTEGER, [U]BIGINT, FLOAT, DOUBLE or DATE)");
    advance(p);
    if (type == TYPE_F64) accept(p, "PRECISION");
    sql_syntax *syntax = unary(p, OP_CAST, span, operand);
    if (syntax) syntax->literal.type = type;
    return syntax;
}

/* case = CASE [expression] (WHEN expression THEN expression)+ [ELSE expression] END */
static sql_syntax *case_expression(parser *p, sql_span span) {
    sql_syntax *syntax =
        at(p, "WHEN") ? new_syntax(p, OP_CASE, span) : unary(p, OP_SIMPLE_CASE, span, expression(p, LOOSEST));
    do {
        expect(p, "WHEN");
        syntax = add_operand(p, syntax, expression(p, LOOSEST));
        expect(p, "THEN");
        syntax = add_operand(p, syntax, expression(p, LOOSEST));
    } while (at(p, "WHEN"));
    sql_syntax *otherwise =
        accept(p, "ELSE") ? expression(p, LOOSEST) : constant(p, span, (sql_literal){.value.null = true});
    expect(p, "END");
    return add_operand(p, syntax, otherwise);
}

/* operands = expression (, expression)* ) */
static sql_syntax *operands(parser *p, sql_syntax *parent) {
    do {
        parent = add_operand(p, parent, expression(p, LOOSEST));
    } while (accept(p, ","));
    expect(p, ")");
    return parent;
}

typedef struct function {
    const char *name;
    sql_operation operation;
    size_t least, most;
} function;

static const function functions[] = {{"abs", OP_ABS, 1, 1},
                                     {"avg", OP_AVG, 1, 1},
                                     {"ceil", OP_CEIL, 1, 1},
                                     {"ceiling", OP_CEIL, 1, 1},
                                     {"coalesce", OP_COALESCE, 1, SIZE_MAX},
                                     {"count", OP_COUNT, 0, 1},
                                     {"exp", OP_EXP, 1, 1},
                                     {"floor", OP_FLOOR, 1, 1},
                                     {"greatest", OP_GREATEST, 1, SIZE_MAX},
                                     {"least", OP_LEAST, 1, SIZE_MAX},
                                     {"ln", OP_LN, 1, 1},
                                     {"max", OP_MAX, 1, 1},
                                     {"min", OP_MIN, 1, 1},
                                     {"month", OP_MONTH, 1, 1},
                                     {"nullif", OP_NULLIF, 2, 2},
                                     {"pow", OP_POWER, 2, 2},
                                     {"power", OP_POWER, 2, 2},
                                     {"round", OP_ROUND, 1, 2},
                                     {"sqrt", OP_SQRT, 1, 1},
                                     {"sum", OP_SUM, 1, 1},
                                     {"year", OP_YEAR, 1, 1}};

static sql_syntax *unknown_function(parser *p, sql_span span) {
    anycl_text names = {0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(functions); i++)
        anycl_text_print(&names, i ? ", %s" : "%s", functions[i].name);
    const char *known = anycl_text_get(&names, p->err);
    if (known)
        anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "there is no function %.*s; there are %s",
                       (int)anycl_min(span.end - span.start, 60), p->query->sql + span.start, known);
    anycl_text_free(&names);
    return NULL;
}

/* call = name ( [* | operands] ) */
static sql_syntax *call(parser *p) {
    sql_span span = p->token.span;
    const function *called = NULL;
    for (size_t i = 0; i < ANYCL_COUNT_OF(functions); i++)
        if (at(p, functions[i].name)) called = &functions[i];
    sql_syntax *syntax = new_syntax(p, called ? called->operation : OP_COUNT, span);
    advance(p);
    expect(p, "(");
    if (syntax && syntax->operation == OP_COUNT && accept(p, "*"))
        expect(p, ")");
    else if (!accept(p, ")"))
        syntax = operands(p, syntax);
    if (at(p, "OVER")) return unexpected(p, "an operator");
    if (!syntax) return NULL;
    if (!called) return unknown_function(p, span);
    if (syntax->count >= called->least && syntax->count <= called->most) return syntax;
    anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "%s cannot take %zu argument%s", called->name,
                   syntax->count, syntax->count == 1 ? "" : "s");
    return NULL;
}

static sql_syntax *column(parser *p) {
    anycl_query *query = p->query;
    sql_syntax *syntax = new_syntax(p, OP_COLUMN, p->token.span);
    const char *name = take_text(p);
    if (at(p, "."))
        return fail_at(p, p->token.span, "name a column without its table, and quote a name that has a dot");
    const char **names = anycl_arena_grow(&query->arena, query->names, query->name_count, sizeof name, p->err);
    if (!syntax || !names) return NULL;
    query->names = names;
    names[query->name_count++] = syntax->name = name;
    return syntax;
}

/* primary = literal | parameter | ( expression ) | case | CAST ( expression AS type ) | call | name */
static sql_syntax *primary(parser *p) {
    sql_span span = p->token.span;
    if (p->token.kind == TOKEN_NUMBER) return number(p);
    if (p->token.kind == TOKEN_STRING) return typed_literal(p, TYPE_STRING, "");
    if (p->token.kind == TOKEN_PARAMETER) return parameter(p);
    if (accept(p, "NULL")) return constant(p, span, (sql_literal){.value.null = true});
    if (accept(p, "TRUE")) return constant(p, span, (sql_literal){TYPE_BOOLEAN, {.integer = 1}, false});
    if (accept(p, "FALSE")) return constant(p, span, (sql_literal){TYPE_BOOLEAN, {.integer = 0}, false});
    if (accept(p, "CASE")) return case_expression(p, span);
    if (at(p, "DATE") && peek(p).kind == TOKEN_STRING) {
        advance(p);
        return typed_literal(p, TYPE_DATE, "this is not a date of the form 2024-01-31");
    }
    if (at(p, "(") || at(p, "CAST")) {
        bool casts = accept(p, "CAST");
        expect(p, "(");
        sql_syntax *inner = expression(p, LOOSEST);
        if (casts) expect(p, "AS");
        if (casts) inner = cast(p, span, inner);
        expect(p, ")");
        return inner;
    }
    if (!at_name(p)) return unexpected(p, "an expression");
    return p->token.kind == TOKEN_IDENTIFIER && token_is(p, peek(p), "(") ? call(p) : column(p);
}

/* prefixed = (NOT | - | +) expression | primary (:: type)* */
static sql_syntax *prefixed(parser *p) {
    sql_span span = p->token.span;
    if (accept(p, "NOT")) return unary(p, OP_NOT, span, expression(p, NOT));
    if (accept(p, "+")) return unary(p, OP_PLUS, span, expression(p, SIGN));
    if (accept(p, "-")) {
        sql_syntax *operand = expression(p, SIGN);
        sql_literal *literal = operand && operand->operation == OP_CONSTANT ? &operand->literal : NULL;
        if (literal && literal->type == TYPE_F64)
            literal->value.real = (literal->coercible ? 0 : -0.0) - literal->value.real;
        else if (literal && literal->type == TYPE_U64 && -literal->value.integer >= INT64_MIN)
            literal->value.integer *= -1;
        else
            return unary(p, OP_NEGATE, span, operand);
        return operand;
    }
    sql_syntax *syntax = primary(p);
    for (span = p->token.span; accept(p, "::"); span = p->token.span) syntax = cast(p, span, syntax);
    return syntax;
}

typedef struct infix {
    const char *text;
    level binding;
    sql_operation operation;
    bool negated;
} infix;

static const infix *find_infix(const parser *p, sql_token token) {
    static const infix all[] = {{"OR", OR, OP_OR, false},
                                {"AND", AND, OP_AND, false},
                                {"IS", IS, OP_IS_NULL, false},
                                {"=", COMPARISON, OP_EQUAL, false},
                                {"==", COMPARISON, OP_EQUAL, false},
                                {"<>", COMPARISON, OP_EQUAL, true},
                                {"!=", COMPARISON, OP_EQUAL, true},
                                {"<", COMPARISON, OP_LESS, false},
                                {"<=", COMPARISON, OP_LESS_EQUAL, false},
                                {">", COMPARISON, OP_GREATER, false},
                                {">=", COMPARISON, OP_GREATER_EQUAL, false},
                                {"IN", MEMBERSHIP, OP_IN, false},
                                {"BETWEEN", MEMBERSHIP, OP_BETWEEN, false},
                                {"LIKE", MEMBERSHIP, OP_LIKE, false},
                                {"+", SUM, OP_ADD, false},
                                {"-", SUM, OP_SUBTRACT, false},
                                {"*", PRODUCT, OP_MULTIPLY, false},
                                {"/", PRODUCT, OP_DIVIDE, false},
                                {"//", PRODUCT, OP_QUOTIENT, false},
                                {"%", PRODUCT, OP_REMAINDER, false}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(all); i++)
        if (token_is(p, token, all[i].text)) return &all[i];
    return NULL;
}

/* rest = IS [NOT] NULL | [NOT] IN ( operands | [NOT] BETWEEN expression AND expression
 *      | [NOT] LIKE expression [ESCAPE expression] | operator expression */
static sql_syntax *rest(parser *p, const infix *found, sql_syntax *left) {
    sql_span span = p->token.span;
    sql_operation operation = found->operation;
    bool negated = accept(p, "NOT") || found->negated;
    advance(p);
    /* A chain of ANDs or ORs is one node, so that its length does not count as depth. */
    bool extends = found->binding <= AND && left->operation == operation;
    sql_syntax *syntax = extends ? left : unary(p, operation, span, left);
    if (operation == OP_IS_NULL) {
        negated = accept(p, "NOT");
        expect(p, "NULL");
    } else if (operation == OP_IN) {
        expect(p, "(");
        syntax = operands(p, syntax);
    } else {
        syntax = add_operand(p, syntax, expression(p, found->binding));
        if (operation == OP_BETWEEN) expect(p, "AND");
        if (operation == OP_BETWEEN || (operation == OP_LIKE && accept(p, "ESCAPE")))
            syntax = add_operand(p, syntax, expression(p, found->binding));
    }
    return negated ? unary(p, OP_NOT, span, syntax) : syntax;
}

/* expression = prefixed rest*, of the operators that bind more tightly than `loosest` */
static sql_syntax *expression(parser *p, level loosest) {
    if (p->nesting > SQL_MAX_DEPTH) return too_deep(p, p->token.span);
    p->nesting++;
    sql_syntax *left = prefixed(p);
    for (level previous = LOOSEST; left;) {
        const infix *found = find_infix(p, at(p, "NOT") ? peek(p) : p->token);
        if (!found || found->binding <= loosest || (at(p, "NOT") && found->binding != MEMBERSHIP)) break;
        if (found->binding == COMPARISON && previous == COMPARISON)
            return fail_at(p, p->token.span, "comparisons cannot be chained: use AND or BETWEEN");
        previous = found->binding;
        left = rest(p, found, left);
    }
    p->nesting--;
    return left;
}

/* selected = * | expression [[AS] name] */
static void selected(parser *p, sql_item *item) {
    if (at(p, "*")) {
        item->syntax = new_syntax(p, OP_STAR, p->token.span);
        p->query->has_star = true;
        advance(p);
        return;
    }
    item->syntax = expression(p, LOOSEST);
    item->span.end = p->previous_end;
    bool announced = accept(p, "AS");
    if (at_name(p) ||
        (announced && (p->token.kind == TOKEN_IDENTIFIER || p->token.kind == TOKEN_STRING) && !at(p, "FROM")))
        item->alias = take_text(p);
    else if (announced)
        unexpected(p, "a name");
}

static void grouped(parser *p, sql_item *item) { item->syntax = expression(p, LOOSEST); }

/* ordered = expression [ASC | DESC] [NULLS (FIRST | LAST)] */
static void ordered(parser *p, sql_item *item) {
    item->syntax = expression(p, LOOSEST);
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
    } while (accept(p, ",") && !at(p, "FROM"));
}

static void source(parser *p) {
    if (accept(p, "(") || !(at_name(p) || p->token.kind == TOKEN_STRING)) unexpected(p, "a table's name or a 'file'");
    p->query->source = take_text(p);
    if (at(p, ",")) fail_at(p, p->token.span, "joins are not supported: a query is one pass over one table");
    if (at(p, ".") || at(p, "/")) fail_at(p, p->token.span, "put the name of a file in 'single quotes'");
    if (at(p, "AS") || at_name(p)) {
        sql_span alias = p->token.span;
        accept(p, "AS");
        advance(p);
        if (missing_feature(p)) unexpected(p, "WHERE");
        fail_at(p, alias, "expected WHERE, GROUP BY, ORDER BY, LIMIT or the end; a table takes no alias");
    }
}

/* query = SELECT selected,+ FROM source [WHERE expression] [GROUP BY expression,+] [ORDER BY ordered,+]
 *         [LIMIT expression] [;] */
bool anycl_sql_parse(anycl_query *query, anycl_error *err) {
    parser state = {.query = query, .err = err}, *p = &state;
    advance(p);
    expect(p, "SELECT");
    list(p, &query->select, selected);
    expect(p, "FROM");
    source(p);
    if (accept(p, "WHERE")) query->where = expression(p, LOOSEST);
    if (accept(p, "GROUP")) {
        expect(p, "BY");
        list(p, &query->group_by, grouped);
    }
    if (accept(p, "ORDER")) {
        expect(p, "BY");
        list(p, &query->order_by, ordered);
    }
    if (accept(p, "LIMIT")) query->limit = expression(p, LOOSEST);
    accept(p, ";");
    if (p->token.kind != TOKEN_END) unexpected(p, "the end of the query");
    query->parameters = anycl_arena_take(&query->arena, query->parameter_count, sizeof(sql_parameter), err);
    return !err->code;
}
