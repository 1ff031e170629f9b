/* Parsing expressions, with precedence climbing for operators. */
#include "base/calendar.h"
#include "query/sql/functions.h"
#include "query/sql/parser.h"
#include <float.h>

/* How tightly operators bind, loosest first. */
typedef enum level { LOOSEST, OR, AND, NOT, IS, COMPARISON, MEMBERSHIP, SUM, PRODUCT, SIGN } level;

static sql_syntax *too_deep(parser *p, sql_span span) {
    anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_LIMIT, "the expression is nested more than %d deep",
                   SQL_MAX_DEPTH);
    return NULL;
}

sql_syntax *anycl_sql_new_syntax(parser *p, sql_operation operation, sql_span span) {
    sql_syntax *syntax = anycl_arena_take(&p->query->arena, 1, sizeof *syntax, p->err);
    if (syntax) *syntax = (sql_syntax){.operation = operation, .span = span};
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
    return add_operand(p, anycl_sql_new_syntax(p, operation, span), operand);
}

static sql_syntax *constant(parser *p, sql_span span, sql_literal literal) {
    sql_syntax *syntax = anycl_sql_new_syntax(p, OP_CONSTANT, span);
    if (syntax) syntax->literal = literal;
    return syntax;
}

static sql_syntax *expression(parser *p, level loosest);

/* Consumes the current token as a literal of `type`. `problem` is the error if it is not one. */
static sql_syntax *typed_literal(parser *p, anycl_data_type type, const char *problem) {
    sql_span span = p->token.span;
    const char *text = take_text(p);
    sql_literal literal = {type, .coercible = !type_is_temporal(type)};
    if (!text) return NULL;
    if (!anycl_datum_cast(TYPE_STRING, type, (anycl_datum){.string = {text, strlen(text)}}, &literal.value))
        return fail_at(p, span, problem);
    if (type == TYPE_F64 && strpbrk(text, "eE")) literal.coercible = false;
    if (type == TYPE_F64 && literal.coercible) {
        literal.is_decimal = strlen(text) - (*text == '0') <= DBL_DIG + 1;
        literal.places = (int)strlen(strchr(text, '.') + 1);
    }
    return constant(p, span, literal);
}

static sql_syntax *number(parser *p) {
    const char *start = p->query->sql + p->token.span.start;
    if (strspn(start, "0123456789_") < p->token.span.end - p->token.span.start)
        return typed_literal(p, TYPE_F64, "this number has too many digits");
    return typed_literal(p, TYPE_U64, "this integer does not fit 64 bits; write it with a decimal point");
}

static sql_syntax *parameter(parser *p) {
    sql_syntax *syntax = anycl_sql_new_syntax(p, OP_PARAMETER, p->token.span);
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
    } synonyms[] = {{"INT", TYPE_I32},
                    {"INT1", TYPE_I8},
                    {"INT2", TYPE_I16},
                    {"INT4", TYPE_I32},
                    {"INT8", TYPE_I64},
                    {"REAL", TYPE_F32},
                    {"FLOAT4", TYPE_F32},
                    {"FLOAT8", TYPE_F64},
                    {"BOOL", TYPE_BOOLEAN},
                    {"TEXT", TYPE_STRING},
                    {"STRING", TYPE_STRING},
                    {"DATETIME", TYPE_TIMESTAMP},
                    {"TIMESTAMPTZ", TYPE_TIMESTAMP}};
    anycl_data_type type = TYPE_NULL;
    for (int candidate = TYPE_I8; candidate <= TYPE_STRING; candidate++)
        if (at(p, anycl_data_type_name((anycl_data_type)candidate))) type = (anycl_data_type)candidate;
    for (size_t i = 0; i < ANYCL_COUNT_OF(synonyms); i++)
        if (at(p, synonyms[i].name)) type = synonyms[i].type;
    if (type == TYPE_NULL)
        return anycl_sql_unexpected(p, "a type (BOOLEAN, [U]TINYINT, [U]SMALLINT, [U]INTEGER, [U]BIGINT, FLOAT, "
                                       "DOUBLE, DATE, TIMESTAMP or INTERVAL)");
    advance(p);
    if (type == TYPE_F64) accept(p, "PRECISION");
    sql_syntax *syntax = unary(p, OP_CAST, span, operand);
    if (syntax) syntax->literal.type = type;
    return syntax;
}

/* case = CASE [expression] (WHEN expression THEN expression)+ [ELSE expression] END */
static sql_syntax *case_expression(parser *p, sql_span span) {
    sql_syntax *syntax =
        at(p, "WHEN") ? anycl_sql_new_syntax(p, OP_CASE, span) : unary(p, OP_SIMPLE_CASE, span, expression(p, LOOSEST));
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

static sql_syntax *unknown_function(parser *p, sql_span span) {
    anycl_text names = {0};
    for (const sql_function *function = anycl_sql_functions; function->name; function++)
        anycl_text_print(&names, names.length ? ", %s" : "%s", function->name);
    const char *known = anycl_text_get(&names, p->err);
    if (known)
        anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "there is no function %.*s; there are %s",
                       (int)anycl_min(span.end - span.start, 60), p->query->sql + span.start, known);
    anycl_text_free(&names);
    return NULL;
}

static sql_syntax *new_call(parser *p, sql_span span, anycl_string name) {
    sql_syntax *syntax = anycl_sql_new_syntax(p, OP_CALL, span);
    if (!syntax) return NULL;
    syntax->function = anycl_sql_function_named(name);
    syntax->aggregates = syntax->function && syntax->function->is_aggregate;
    return syntax;
}

/* Consumes the current token, such as the HOUR of extract(HOUR FROM x), as a string. */
static sql_syntax *word(parser *p) { return typed_literal(p, TYPE_STRING, ""); }

/* arguments = ) | * ) | word FROM expression ) | [DISTINCT] expression [FROM expression [FOR expression]] (,
 * expression)* ) The forms with FROM are those of extract and substring. */
static sql_syntax *arguments(parser *p, sql_syntax *syntax, sql_token name) {
    if (accept(p, ")") || !syntax) return syntax;
    if (token_is(p, name, "count") && accept(p, "*")) return expect(p, ")"), syntax;
    syntax->distinct = syntax->aggregates && accept(p, "DISTINCT");
    bool extracts = token_is(p, name, "extract");
    syntax = add_operand(p, syntax, extracts ? word(p) : expression(p, LOOSEST));
    if ((extracts || token_is(p, name, "substring")) && accept(p, "FROM")) {
        syntax = add_operand(p, syntax, expression(p, LOOSEST));
        if (accept(p, "FOR")) syntax = add_operand(p, syntax, expression(p, LOOSEST));
    }
    if (accept(p, ",")) return operands(p, syntax);
    expect(p, ")");
    return syntax;
}

/* filter = FILTER ( [WHERE] expression )
 * Aggregates skip NULLs, so the first operand becomes a CASE that is NULL where the condition does not hold. */
static sql_syntax *filter(parser *p, sql_syntax *aggregate) {
    sql_span span = p->token.span;
    advance(p);
    expect(p, "(");
    accept(p, "WHERE");
    sql_syntax *chosen = unary(p, OP_CASE, span, expression(p, LOOSEST));
    expect(p, ")");
    if (!aggregate->count) add_operand(p, aggregate, constant(p, span, (sql_literal){.type = TYPE_BOOLEAN}));
    if (p->err->code) return NULL;
    chosen = add_operand(p, chosen, aggregate->operands[0]);
    aggregate->operands[0] = add_operand(p, chosen, constant(p, span, (sql_literal){.value.null = true}));
    aggregate->depth = chosen ? (uint32_t)anycl_max(aggregate->depth, chosen->depth + 1) : 0;
    return aggregate->operands[0] ? aggregate : NULL;
}

/* call = name ( arguments [filter] */
static sql_syntax *call(parser *p) {
    sql_token name = p->token;
    sql_span span = name.span;
    sql_syntax *syntax = new_call(p, span, (anycl_string){p->query->sql + span.start, span.end - span.start});
    advance(p);
    expect(p, "(");
    syntax = arguments(p, syntax, name);
    if (at(p, "OVER")) return anycl_sql_unexpected(p, "an operator");
    if (!syntax) return NULL;
    const sql_function *called = syntax->function;
    if (!called) return unknown_function(p, span);
    if (syntax->count < called->least || syntax->count > called->most)
        anycl_sql_fail(p->query->sql, span, p->err, ANYCL_ERROR_QUERY, "%s cannot take %zu argument%s", called->name,
                       syntax->count, syntax->count == 1 ? "" : "s");
    return called->is_aggregate && at(p, "FILTER") && token_is(p, peek(p), "(") ? filter(p, syntax) : syntax;
}

static sql_syntax *primary(parser *p);

static bool at_interval(const parser *p) {
    if (!at(p, "INTERVAL")) return false;
    sql_token next = peek(p);
    return next.kind == TOKEN_STRING || next.kind == TOKEN_NUMBER || next.kind == TOKEN_PARAMETER ||
           token_is(p, next, "(");
}

/* interval = INTERVAL primary [unit [( number )]]
 * The number in brackets is the standard's count of digits, which means nothing here. */
static sql_syntax *interval(parser *p) {
    sql_syntax *syntax = new_call(p, p->token.span, (anycl_string){"interval", strlen("interval")});
    advance(p);
    syntax = add_operand(p, syntax, primary(p));
    sql_span next = p->token.span;
    anycl_interval unit = anycl_time_unit((anycl_string){p->query->sql + next.start, next.end - next.start});
    if (!unit.months && !unit.microseconds) return syntax;
    syntax = add_operand(p, syntax, word(p));
    if (at(p, "(") && peek(p).kind == TOKEN_NUMBER) primary(p);
    return syntax;
}

static sql_syntax *column(parser *p) {
    anycl_query *query = p->query;
    sql_syntax *syntax = anycl_sql_new_syntax(p, OP_COLUMN, p->token.span);
    const char *name = take_text(p);
    if (at(p, "."))
        return fail_at(p, p->token.span, "name a column without its table, and quote a name that has a dot");
    const char **names = anycl_arena_grow(&query->arena, query->names, query->name_count, sizeof name, p->err);
    if (!syntax || !names) return NULL;
    query->names = names;
    names[query->name_count++] = syntax->name = name;
    return syntax;
}

/* primary = literal | parameter | ( expression ) | case | CAST ( expression AS type ) | interval | call | name */
static sql_syntax *primary(parser *p) {
    sql_span span = p->token.span;
    if (p->token.kind == TOKEN_NUMBER) return number(p);
    if (p->token.kind == TOKEN_STRING) return typed_literal(p, TYPE_STRING, "");
    if (p->token.kind == TOKEN_PARAMETER) return parameter(p);
    if (accept(p, "NULL")) return constant(p, span, (sql_literal){.value.null = true});
    if (accept(p, "TRUE")) return constant(p, span, (sql_literal){TYPE_BOOLEAN, .value.integer = 1});
    if (accept(p, "FALSE")) return constant(p, span, (sql_literal){TYPE_BOOLEAN, .value.integer = 0});
    if (accept(p, "CASE")) return case_expression(p, span);
    if (at(p, "DATE") && peek(p).kind == TOKEN_STRING) {
        advance(p);
        return typed_literal(p, TYPE_DATE, "this is not a date of the form 2024-01-31");
    }
    if (at_any(p, (const char *const[]){"TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS", NULL}) &&
        peek(p).kind == TOKEN_STRING) {
        anycl_data_type type = at(p, "TIMESTAMP_NS") ? TYPE_TIMESTAMP_NS : TYPE_TIMESTAMP;
        advance(p);
        return typed_literal(p, type, "this is not a timestamp of the form 2024-01-31 08:30:00");
    }
    if (at_interval(p)) return interval(p);
    if (at(p, "(") || at(p, "CAST")) {
        bool casts = accept(p, "CAST");
        expect(p, "(");
        sql_syntax *inner = expression(p, LOOSEST);
        if (casts) expect(p, "AS");
        if (casts) inner = cast(p, span, inner);
        expect(p, ")");
        return inner;
    }
    if (!anycl_sql_at_name(p)) return anycl_sql_unexpected(p, "an expression");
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
                                {"ILIKE", MEMBERSHIP, OP_ILIKE, false},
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
 *      | [NOT] (LIKE | ILIKE) expression [ESCAPE expression] | operator expression */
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
        if (operation == OP_BETWEEN || ((operation == OP_LIKE || operation == OP_ILIKE) && accept(p, "ESCAPE")))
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

sql_syntax *anycl_sql_expression(parser *p) { return expression(p, LOOSEST); }
