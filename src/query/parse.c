/* From tokens to a tree, by recursive descent. After an error every token reads as the end, so rules unwind by
 * themselves, and what they return is NULL or unfinished. */
#include "query/syntax.h"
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

static const char *const reserved_words[] = {
    "ALL",  "AND",    "AS",     "ASC",  "BETWEEN", "CASE",    "CAST",   "CROSS", "DESC",   "DISTINCT", "ELSE",
    "END",  "EXCEPT", "FALSE",  "FROM", "FULL",    "GROUP",   "HAVING", "ILIKE", "IN",     "INNER",    "INTERSECT",
    "IS",   "JOIN",   "LEFT",   "LIKE", "LIMIT",   "NATURAL", "NOT",    "NULL",  "OFFSET", "OR",       "ORDER",
    "OVER", "RIGHT",  "SELECT", "THEN", "TRUE",    "UNION",   "WHEN",   "WHERE", "WINDOW", "WITH",     NULL};

static void advance(parser *p) {
    p->previous_end = p->token.place.end;
    p->token = anycl_sql_next_token(p->query->sql, p->token.place.end, p->err);
}

static bool token_is(const parser *p, sql_token token, const char *text) {
    size_t length = token.place.end - token.place.start;
    return !p->err->code && (token.kind == TOKEN_WORD || token.kind == TOKEN_SYMBOL) && strlen(text) == length &&
           strncasecmp(p->query->sql + token.place.start, text, length) == 0;
}

static bool at(const parser *p, const char *text) { return token_is(p, p->token, text); }
static sql_token peek(const parser *p) { return anycl_sql_next_token(p->query->sql, p->token.place.end, p->err); }

static bool at_any(const parser *p, const char *const *texts) {
    while (*texts && !at(p, *texts)) texts++;
    return *texts != NULL;
}

static bool accept(parser *p, const char *text) {
    if (!at(p, text)) return false;
    advance(p);
    return true;
}

static sql_syntax *refuse(parser *p, sql_place place, const char *problem) {
    anycl_sql_fail(p->query->sql, place, p->err, ANYCL_ERROR_QUERY, "%s", problem);
    return NULL;
}

/* Why SQL that is valid elsewhere stops at this token, or NULL. */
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
    sql_place place = p->token.place;
    const char *sql = p->query->sql, *feature = missing_feature(p);
    if (feature) return refuse(p, place, feature);
    if (p->token.kind == TOKEN_END)
        anycl_sql_fail(sql, place, p->err, ANYCL_ERROR_QUERY, "expected %s, but the query ends", wanted);
    else
        anycl_sql_fail(sql, place, p->err, ANYCL_ERROR_QUERY, "expected %s, but found %.*s", wanted,
                       (int)anycl_min(place.end - place.start, 60), sql + place.start);
    return NULL;
}

static void expect(parser *p, const char *text) {
    if (!accept(p, text)) unexpected(p, text);
}

static bool at_name(const parser *p) {
    if (p->err->code) return false;
    return p->token.kind == TOKEN_QUOTED_NAME || (p->token.kind == TOKEN_WORD && !at_any(p, reserved_words));
}

static char *take_text(parser *p) {
    char *text = anycl_sql_token_text(p->query->sql, p->token, &p->query->arena, p->err);
    advance(p);
    return text;
}

static sql_syntax *too_deep(parser *p, sql_place place) {
    anycl_sql_fail(p->query->sql, place, p->err, ANYCL_ERROR_LIMIT, "the expression is nested more than %d deep",
                   SQL_MAX_DEPTH);
    return NULL;
}

static sql_syntax *new_syntax(parser *p, sql_operation operation, sql_place place) {
    sql_syntax *syntax = anycl_arena_take(&p->query->arena, 1, sizeof *syntax, p->err);
    if (syntax) *syntax = (sql_syntax){operation, place, .aggregates = sql_is_aggregate(operation)};
    return syntax;
}

static sql_syntax *with(parser *p, sql_syntax *parent, sql_syntax *operand) {
    if (!parent || !operand) return NULL;
    if (operand->depth >= SQL_MAX_DEPTH) return too_deep(p, parent->place);
    parent->operands = anycl_arena_grow(&p->query->arena, parent->operands, parent->count, sizeof(void *), p->err);
    if (!parent->operands) return NULL;
    parent->operands[parent->count++] = operand;
    parent->depth = (uint32_t)anycl_max(parent->depth, operand->depth + 1);
    parent->aggregates |= operand->aggregates;
    return parent;
}

static sql_syntax *unary(parser *p, sql_operation operation, sql_place place, sql_syntax *operand) {
    return with(p, new_syntax(p, operation, place), operand);
}

static sql_syntax *constant(parser *p, sql_place place, sql_literal literal) {
    sql_syntax *syntax = new_syntax(p, OP_CONSTANT, place);
    if (syntax) syntax->literal = literal;
    return syntax;
}

static sql_syntax *expression(parser *p, level floor);

/* The next token's text, read as a value of `type`. */
static sql_syntax *converted(parser *p, sql_type type, const char *problem) {
    sql_place place = p->token.place;
    const char *text = take_text(p);
    sql_literal literal = {type, .adapts = type != SQL_DATE};
    if (!text) return NULL;
    if (!anycl_sql_cast(SQL_STRING, type, (sql_value){.string = {text, strlen(text)}}, &literal.value))
        return refuse(p, place, problem);
    if (type == SQL_F64 && strpbrk(text, "eE")) literal.adapts = false;
    return constant(p, place, literal);
}

static sql_syntax *number(parser *p) {
    const char *start = p->query->sql + p->token.place.start;
    if (strspn(start, "0123456789_") < p->token.place.end - p->token.place.start)
        return converted(p, SQL_F64, "this number has too many digits");
    return converted(p, SQL_U64, "this integer does not fit 64 bits; write it with a decimal point");
}

static sql_syntax *parameter(parser *p) {
    sql_syntax *syntax = new_syntax(p, OP_PARAMETER, p->token.place);
    p->token.kind = TOKEN_NUMBER;
    p->token.place.start++;
    const sql_syntax *numbered = number(p);
    if (!numbered || !syntax) return NULL;
    sql_wide position = numbered->literal.value.integer;
    if (position < 1 || position > SQL_MAX_PARAMETERS)
        return refuse(p, syntax->place, "parameters go from $1 to $65536");
    syntax->literal.value.integer = position - 1;
    p->query->parameter_count = anycl_max(p->query->parameter_count, (uint64_t)position);
    return syntax;
}

/* type = name, with DOUBLE perhaps followed by PRECISION */
static sql_syntax *cast(parser *p, sql_place place, sql_syntax *operand) {
    static const struct {
        const char *name;
        sql_type type;
    } synonyms[] = {{"INT", SQL_I32},      {"INT1", SQL_I8},     {"INT2", SQL_I16},     {"INT4", SQL_I32},
                    {"INT8", SQL_I64},     {"REAL", SQL_F32},    {"FLOAT4", SQL_F32},   {"FLOAT8", SQL_F64},
                    {"BOOL", SQL_BOOLEAN}, {"TEXT", SQL_STRING}, {"STRING", SQL_STRING}};
    sql_type type = SQL_NULL;
    for (int candidate = SQL_I8; candidate <= SQL_STRING; candidate++)
        if (at(p, anycl_sql_type_name((sql_type)candidate))) type = (sql_type)candidate;
    for (size_t i = 0; i < ANYCL_COUNT_OF(synonyms); i++)
        if (at(p, synonyms[i].name)) type = synonyms[i].type;
    if (type == SQL_NULL)
        return unexpected(p, "a type (BOOLEAN, [U]TINYINT, [U]SMALLINT, [U]INTEGER, [U]BIGINT, FLOAT, DOUBLE or DATE)");
    advance(p);
    if (type == SQL_F64) accept(p, "PRECISION");
    sql_syntax *syntax = unary(p, OP_CAST, place, operand);
    if (syntax) syntax->literal.type = type;
    return syntax;
}

/* case = CASE [expression] (WHEN expression THEN expression)+ [ELSE expression] END */
static sql_syntax *case_expression(parser *p, sql_place place) {
    sql_syntax *syntax =
        at(p, "WHEN") ? new_syntax(p, OP_CASE, place) : unary(p, OP_SIMPLE_CASE, place, expression(p, LOOSEST));
    do {
        expect(p, "WHEN");
        syntax = with(p, syntax, expression(p, LOOSEST));
        expect(p, "THEN");
        syntax = with(p, syntax, expression(p, LOOSEST));
    } while (at(p, "WHEN"));
    sql_syntax *otherwise =
        accept(p, "ELSE") ? expression(p, LOOSEST) : constant(p, place, (sql_literal){.value.null = true});
    expect(p, "END");
    return with(p, syntax, otherwise);
}

/* operands = expression (, expression)* ) */
static sql_syntax *operands(parser *p, sql_syntax *parent) {
    do {
        parent = with(p, parent, expression(p, LOOSEST));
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

static sql_syntax *unknown_function(parser *p, sql_place place) {
    anycl_text names = {0};
    for (size_t i = 0; i < ANYCL_COUNT_OF(functions); i++)
        anycl_text_print(&names, i ? ", %s" : "%s", functions[i].name);
    const char *known = anycl_text_get(&names, p->err);
    if (known)
        anycl_sql_fail(p->query->sql, place, p->err, ANYCL_ERROR_QUERY, "there is no function %.*s; there are %s",
                       (int)anycl_min(place.end - place.start, 60), p->query->sql + place.start, known);
    anycl_text_free(&names);
    return NULL;
}

/* call = name ( [* | operands] ) */
static sql_syntax *call(parser *p) {
    sql_place place = p->token.place;
    const function *called = NULL;
    for (size_t i = 0; i < ANYCL_COUNT_OF(functions); i++)
        if (at(p, functions[i].name)) called = &functions[i];
    sql_syntax *syntax = new_syntax(p, called ? called->operation : OP_COUNT, place);
    advance(p);
    expect(p, "(");
    if (syntax && syntax->operation == OP_COUNT && accept(p, "*"))
        expect(p, ")");
    else if (!accept(p, ")"))
        syntax = operands(p, syntax);
    if (at(p, "OVER")) return unexpected(p, "an operator");
    if (!syntax) return NULL;
    if (!called) return unknown_function(p, place);
    if (syntax->count >= called->least && syntax->count <= called->most) return syntax;
    anycl_sql_fail(p->query->sql, place, p->err, ANYCL_ERROR_QUERY, "%s cannot take %zu argument%s", called->name,
                   syntax->count, syntax->count == 1 ? "" : "s");
    return NULL;
}

static sql_syntax *column(parser *p) {
    anycl_query *query = p->query;
    sql_syntax *syntax = new_syntax(p, OP_COLUMN, p->token.place);
    const char *name = take_text(p);
    if (at(p, "."))
        return refuse(p, p->token.place, "name a column without its table, and quote a name that has a dot");
    const char **names = anycl_arena_grow(&query->arena, query->names, query->name_count, sizeof name, p->err);
    if (!syntax || !names) return NULL;
    query->names = names;
    names[query->name_count++] = syntax->name = name;
    return syntax;
}

/* primary = literal | parameter | ( expression ) | case | CAST ( expression AS type ) | call | name */
static sql_syntax *primary(parser *p) {
    sql_place place = p->token.place;
    if (p->token.kind == TOKEN_NUMBER) return number(p);
    if (p->token.kind == TOKEN_STRING) return converted(p, SQL_STRING, "");
    if (p->token.kind == TOKEN_PARAMETER) return parameter(p);
    if (accept(p, "NULL")) return constant(p, place, (sql_literal){.value.null = true});
    if (accept(p, "TRUE")) return constant(p, place, (sql_literal){SQL_BOOLEAN, {.integer = 1}, false});
    if (accept(p, "FALSE")) return constant(p, place, (sql_literal){SQL_BOOLEAN, {.integer = 0}, false});
    if (accept(p, "CASE")) return case_expression(p, place);
    if (at(p, "DATE") && peek(p).kind == TOKEN_STRING) {
        advance(p);
        return converted(p, SQL_DATE, "this is not a date of the form 2024-01-31");
    }
    if (at(p, "(") || at(p, "CAST")) {
        bool casts = accept(p, "CAST");
        expect(p, "(");
        sql_syntax *inner = expression(p, LOOSEST);
        if (casts) expect(p, "AS");
        if (casts) inner = cast(p, place, inner);
        expect(p, ")");
        return inner;
    }
    if (!at_name(p)) return unexpected(p, "an expression");
    return p->token.kind == TOKEN_WORD && token_is(p, peek(p), "(") ? call(p) : column(p);
}

/* prefixed = (NOT | - | +) expression | primary (:: type)* */
static sql_syntax *prefixed(parser *p) {
    sql_place place = p->token.place;
    if (accept(p, "NOT")) return unary(p, OP_NOT, place, expression(p, NOT));
    if (accept(p, "+")) return unary(p, OP_PLUS, place, expression(p, SIGN));
    if (accept(p, "-")) {
        sql_syntax *operand = expression(p, SIGN);
        sql_literal *literal = operand && operand->operation == OP_CONSTANT ? &operand->literal : NULL;
        if (literal && literal->type == SQL_F64)
            literal->value.real = (literal->adapts ? 0 : -0.0) - literal->value.real;
        else if (literal && literal->type == SQL_U64 && -literal->value.integer >= INT64_MIN)
            literal->value.integer *= -1;
        else
            return unary(p, OP_NEGATE, place, operand);
        return operand;
    }
    sql_syntax *syntax = primary(p);
    for (place = p->token.place; accept(p, "::"); place = p->token.place) syntax = cast(p, place, syntax);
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
    sql_place place = p->token.place;
    sql_operation operation = found->operation;
    bool negated = accept(p, "NOT") || found->negated;
    advance(p);
    /* A chain of ANDs or ORs is one node, so that its length does not count as depth. */
    bool extends = found->binding <= AND && left->operation == operation;
    sql_syntax *syntax = extends ? left : unary(p, operation, place, left);
    if (operation == OP_IS_NULL) {
        negated = accept(p, "NOT");
        expect(p, "NULL");
    } else if (operation == OP_IN) {
        expect(p, "(");
        syntax = operands(p, syntax);
    } else {
        syntax = with(p, syntax, expression(p, found->binding));
        if (operation == OP_BETWEEN) expect(p, "AND");
        if (operation == OP_BETWEEN || (operation == OP_LIKE && accept(p, "ESCAPE")))
            syntax = with(p, syntax, expression(p, found->binding));
    }
    return negated ? unary(p, OP_NOT, place, syntax) : syntax;
}

/* expression = prefixed rest*, of the operators that bind more tightly than `floor` */
static sql_syntax *expression(parser *p, level floor) {
    if (p->nesting > SQL_MAX_DEPTH) return too_deep(p, p->token.place);
    p->nesting++;
    sql_syntax *left = prefixed(p);
    for (level previous = LOOSEST; left;) {
        const infix *found = find_infix(p, at(p, "NOT") ? peek(p) : p->token);
        if (!found || found->binding <= floor || (at(p, "NOT") && found->binding != MEMBERSHIP)) break;
        if (found->binding == COMPARISON && previous == COMPARISON)
            return refuse(p, p->token.place, "comparisons cannot be chained: use AND or BETWEEN");
        previous = found->binding;
        left = rest(p, found, left);
    }
    p->nesting--;
    return left;
}

/* selected = * | expression [[AS] name] */
static void selected(parser *p, sql_item *item) {
    if (at(p, "*")) {
        item->syntax = new_syntax(p, OP_STAR, p->token.place);
        p->query->has_star = true;
        advance(p);
        return;
    }
    item->syntax = expression(p, LOOSEST);
    item->place.end = p->previous_end;
    bool announced = accept(p, "AS");
    if (at_name(p) || (announced && (p->token.kind == TOKEN_WORD || p->token.kind == TOKEN_STRING) && !at(p, "FROM")))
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
        item->place = p->token.place;
        rule(p, item);
    } while (accept(p, ",") && !at(p, "FROM"));
}

static void source(parser *p) {
    if (accept(p, "(") || !(at_name(p) || p->token.kind == TOKEN_STRING)) unexpected(p, "a table's name or a 'file'");
    p->query->source = take_text(p);
    if (at(p, ",")) refuse(p, p->token.place, "joins are not supported: a query is one pass over one table");
    if (at(p, ".") || at(p, "/")) refuse(p, p->token.place, "put the name of a file in 'single quotes'");
    if (at(p, "AS") || at_name(p)) {
        sql_place alias = p->token.place;
        accept(p, "AS");
        advance(p);
        if (missing_feature(p)) unexpected(p, "WHERE");
        refuse(p, alias, "expected WHERE, GROUP BY, ORDER BY, LIMIT or the end; a table takes no alias");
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
