/* The binder, which types the expressions of a syntax tree. It resolves names to columns, aliases or positions. */
#include "query/sql/clauses.h"
#include "query/sql/functions.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum alias_use { NO_ALIASES, COLUMNS_FIRST, ALIASES_FIRST } alias_use;

typedef struct sql_binder {
    sql_typer typer;
    const anycl_query *query;
    size_t column_count;
    sql_list select;           /* the SELECT list, with each * expanded */
    size_t *star_columns;      /* for each item, its column if it came from a *, or NOT_FOUND */
    alias_use aliases;         /* whether a name may be an alias here */
    const char *no_aggregates; /* if aggregates are forbidden here, the name of the clause */
} sql_binder;

#define NOT_FOUND SIZE_MAX

static void *allocate(sql_binder *binder, size_t count, size_t size) {
    return anycl_arena_take(&binder->typer.plan->arena, count, size, binder->typer.err);
}

/* Finds the column with exactly this name or, failing that, one that differs only in case. Several matches are an
 * error. */
static size_t find_column(sql_binder *binder, const char *name) {
    size_t found[2] = {NOT_FOUND, NOT_FOUND}, matches[2] = {0, 0};
    for (size_t i = 0; i < binder->column_count; i++) {
        const char *candidate = binder->typer.columns[i]->public.name;
        if (strcasecmp(candidate, name) != 0 || binder->typer.columns[i]->is_meaning) continue;
        size_t inexact = strcmp(candidate, name) != 0;
        found[inexact] = i;
        matches[inexact]++;
    }
    size_t best = matches[0] ? 0 : 1;
    if (matches[best] > 1)
        (void)SQL_FAIL(&binder->typer, "the table has %zu columns named \"%.200s\"", matches[best], name);
    return found[best];
}

static size_t find_alias(const sql_binder *binder, const char *name) {
    for (size_t i = 0; i < binder->select.count; i++)
        if (binder->select.items[i].alias && strcasecmp(binder->select.items[i].alias, name) == 0) return i;
    return NOT_FOUND;
}

static const sql_node *no_such_column(sql_binder *binder, const char *name) {
    enum { LISTED_BYTES = 700 };
    anycl_text names = {0};
    anycl_text_print(&names, "%s", binder->column_count ? "" : "none");
    for (size_t i = 0; i < binder->column_count && names.length < LISTED_BYTES; i++) {
        if (binder->typer.columns[i]->is_meaning) continue;
        anycl_text_print(&names, "%s\"%.100s\"", i ? ", " : "", binder->typer.columns[i]->public.name);
        if (names.length >= LISTED_BYTES && i + 1 < binder->column_count) anycl_text_print(&names, " and more");
    }
    const char *listed = anycl_text_get(&names, binder->typer.err);
    if (listed) (void)SQL_FAIL(&binder->typer, "there is no column \"%.200s\"; the table has %s", name, listed);
    anycl_text_free(&names);
    return NULL;
}

static const sql_node *table_column(sql_binder *binder, size_t position) {
    const anycl_device_column *column = binder->typer.columns[position];
    bool meanings_follow = position + 1 < binder->column_count && binder->typer.columns[position + 1]->is_meaning;
    /* A query may need only what the text stands for. Whether it does is known once it is planned. */
    bool has_meanings = meanings_follow && !binder->typer.columns[position + 1]->absent_reason;
    if (column->absent_reason && !has_meanings)
        return SQL_FAIL(&binder->typer, "the column \"%.200s\" %s", column->public.name, column->absent_reason);
    if (column->type == TYPE_NULL) return anycl_node_constant(&binder->typer, TYPE_NULL, ANYCL_NULL_DATUM);
    sql_node *node = anycl_node_column(&binder->typer, position, column->type);
    if (!node) return NULL;
    node->details = column->details;
    node->meanings_follow = meanings_follow;
    return node;
}

static const sql_node *resolve(sql_binder *binder, const sql_syntax *syntax);

/* Resolves an item of the SELECT list. It cannot use aliases itself, so expanding an alias cannot recurse forever. */
static const sql_node *resolve_selected(sql_binder *binder, size_t position) {
    const sql_item *item = &binder->select.items[position];
    alias_use aliases = binder->aliases;
    binder->aliases = NO_ALIASES;
    binder->typer.span = item->span;
    size_t column = binder->star_columns[position];
    const sql_node *node = column == NOT_FOUND ? resolve(binder, item->syntax) : table_column(binder, column);
    binder->aliases = aliases;
    return node;
}

static const sql_node *resolve_name(sql_binder *binder, const char *name) {
    size_t alias = binder->aliases ? find_alias(binder, name) : NOT_FOUND;
    /* Inside an aggregate, a name means the table's column. */
    bool hides_column = alias != NOT_FOUND && binder->aliases == ALIASES_FIRST && !binder->no_aggregates;
    size_t position = hides_column ? NOT_FOUND : find_column(binder, name);
    if (position != NOT_FOUND) return table_column(binder, position);
    return alias == NOT_FOUND ? no_such_column(binder, name) : resolve_selected(binder, alias);
}

static const sql_node *resolve_parameter(sql_binder *binder, size_t index) {
    const sql_parameter *parameter = &binder->query->parameters[index];
    if (!parameter->bound) return SQL_FAIL(&binder->typer, "the parameter $%zu has been given no value", index + 1);
    return anycl_node_literal(&binder->typer, parameter->literal);
}

static const sql_node *resolve(sql_binder *binder, const sql_syntax *syntax) {
    sql_typer *typer = &binder->typer;
    if (typer->err->code) return NULL;
    typer->span = syntax->span;
    if (syntax->operation == OP_CONSTANT) return anycl_node_literal(typer, syntax->literal);
    if (syntax->operation == OP_COLUMN) return resolve_name(binder, syntax->name);
    if (syntax->operation == OP_PARAMETER) return resolve_parameter(binder, (size_t)syntax->literal.value.integer);

    const char *no_aggregates = binder->no_aggregates;
    if (syntax->function && syntax->function->is_aggregate) {
        if (no_aggregates) return SQL_FAIL(typer, "an aggregate cannot be used in %s", no_aggregates);
        binder->no_aggregates = "another aggregate";
    }
    const sql_node **operands = allocate(binder, syntax->count, sizeof(void *));
    if (!operands) return NULL;
    for (size_t i = 0; i < syntax->count; i++) operands[i] = resolve(binder, syntax->operands[i]);
    binder->no_aggregates = no_aggregates;
    typer->span = syntax->span;
    if (typer->err->code) return NULL;
    if (syntax->function)
        return syntax->function->build(
            typer, (sql_call){syntax->function->variant, syntax->count, operands, syntax->distinct});
    if (syntax->operation == OP_CAST) return anycl_node_cast(typer, operands[0], syntax->literal.type);
    return anycl_node_apply(typer, syntax->operation, syntax->count, operands);
}

/* A result column needs a storage type, so an expression that is always NULL becomes an INTEGER. */
static const sql_node *with_concrete_type(sql_binder *binder, const sql_node *node) {
    if (node && node->type == TYPE_MONTHS)
        return SQL_FAIL(&binder->typer, "an interval of months can only be added to a date or a timestamp");
    return node && node->type == TYPE_NULL ? anycl_node_cast(&binder->typer, node, TYPE_I32) : node;
}

/* Resolves an item of GROUP BY or ORDER BY, where a bare number is a position in the SELECT list. With `alias_first`,
 * as in ORDER BY, an alias hides a column of the same name. */
static const sql_node *resolve_reference(sql_binder *binder, const sql_syntax *syntax, bool alias_first) {
    size_t position = alias_first && syntax->operation == OP_COLUMN ? find_alias(binder, syntax->name) : NOT_FOUND;
    if (syntax->operation == OP_CONSTANT && type_is_integer(syntax->literal.type)) {
        anycl_int128 number = syntax->literal.value.integer;
        binder->typer.span = syntax->span;
        if (number < 1 || number > (anycl_int128)binder->select.count)
            return SQL_FAIL(&binder->typer, "a position must be from 1 to %zu", binder->select.count);
        position = (size_t)number - 1;
    }
    return with_concrete_type(binder,
                              position == NOT_FOUND ? resolve(binder, syntax) : resolve_selected(binder, position));
}

static bool expand_stars(sql_binder *binder) {
    const sql_list *written = &binder->query->select;
    size_t count = 0, named = 0;
    for (size_t i = 0; i < binder->column_count; i++) named += !binder->typer.columns[i]->is_meaning;
    for (size_t i = 0; i < written->count; i++) count += written->items[i].syntax->operation == OP_STAR ? named : 1;
    enum { MAX_COLUMNS = 4096 };
    if (count > MAX_COLUMNS)
        anycl_fail(binder->typer.err, ANYCL_ERROR_LIMIT, "a result can have %d columns, not %zu", MAX_COLUMNS, count);
    binder->select.items = allocate(binder, count, sizeof(sql_item));
    binder->star_columns = allocate(binder, count, sizeof(size_t));
    if (!binder->select.items || !binder->star_columns) return false;
    for (size_t i = 0; i < written->count; i++) {
        bool star = written->items[i].syntax->operation == OP_STAR;
        for (size_t column = 0; column < (star ? binder->column_count : 1); column++) {
            if (star && binder->typer.columns[column]->is_meaning) continue;
            binder->star_columns[binder->select.count] = star ? column : NOT_FOUND;
            binder->select.items[binder->select.count++] = written->items[i];
        }
    }
    return true;
}

static const char *output_name(sql_binder *binder, size_t position) {
    const sql_item *item = &binder->select.items[position];
    size_t column =
        item->syntax->operation == OP_COLUMN ? find_column(binder, item->syntax->name) : binder->star_columns[position];
    const char *name = item->alias || column == NOT_FOUND ? item->alias : binder->typer.columns[column]->public.name;
    const char *text = name ? name : binder->query->sql + item->span.start;
    return anycl_arena_copy(&binder->typer.plan->arena, text, name ? strlen(name) : item->span.end - item->span.start,
                            binder->typer.err);
}

/* `otherwise` is for a clause that is absent or NULL. */
static uint64_t bind_row_count(sql_binder *binder, const sql_syntax *syntax, const char *clause, uint64_t otherwise) {
    binder->no_aggregates = clause;
    const sql_node *count = syntax ? resolve(binder, syntax) : NULL;
    if (!count || sql_is_null(count)) return otherwise;
    if (!sql_is_constant(count) || !type_is_integer(count->type) || count->value.integer < 0)
        (void)SQL_FAIL(&binder->typer, "%s takes a whole number that is not negative", clause);
    return (uint64_t)count->value.integer;
}

static const sql_node *bind_condition(sql_binder *binder, const sql_syntax *syntax) {
    return syntax ? anycl_node_convert(&binder->typer, resolve(binder, syntax), TYPE_BOOLEAN) : NULL;
}

static void bind_keys(sql_binder *binder, sql_clauses *clauses) {
    const anycl_query *query = binder->query;
    binder->no_aggregates = "GROUP BY";
    for (size_t i = 0; i < query->group_by.count; i++)
        anycl_nodes_append(&binder->typer, &clauses->keys,
                           resolve_reference(binder, query->group_by.items[i].syntax, false));
    for (size_t i = 0; query->groups_by_all && i < clauses->outputs.count; i++)
        if (!binder->select.items[i].syntax->aggregates && !sql_is_constant(clauses->outputs.items[i]))
            anycl_nodes_append(&binder->typer, &clauses->keys, clauses->outputs.items[i]);
    clauses->grouped |= clauses->keys.count || query->having;
}

void anycl_clauses_order_by(sql_typer *typer, sql_clauses *clauses, const sql_node *key, sql_sort_key direction) {
    sql_nodes *order = &clauses->order;
    if (typer->err->code || sql_is_constant(key) || anycl_nodes_find(*order, key, false) < order->count) return;
    clauses->directions =
        anycl_arena_grow(&typer->plan->arena, clauses->directions, order->count, sizeof direction, typer->err);
    if (clauses->directions) clauses->directions[anycl_nodes_append(typer, order, key)] = direction;
}

static void order_by(sql_binder *binder, sql_clauses *clauses, const sql_node *key, const sql_item *item) {
    sql_sort_key direction = {0, item->descending, item->nulls_first};
    anycl_clauses_order_by(&binder->typer, clauses, anycl_meaning_of(&binder->typer, key), direction);
    /* Long numbers that are one double still differ in their last digits. */
    if (anycl_has_meaning(key) && key->details->meaning == TYPE_F64)
        anycl_clauses_order_by(&binder->typer, clauses, key, direction);
}

static void bind_order(sql_binder *binder, sql_clauses *clauses) {
    const sql_list *written = &binder->query->order_by;
    binder->no_aggregates = NULL;
    for (size_t i = 0; binder->query->orders_by_all && i < clauses->outputs.count; i++)
        order_by(binder, clauses, clauses->outputs.items[i], written->items);
    for (size_t i = 0; !binder->query->orders_by_all && i < written->count; i++) {
        order_by(binder, clauses, resolve_reference(binder, written->items[i].syntax, true), &written->items[i]);
        clauses->grouped |= written->items[i].syntax->aggregates;
    }
}

sql_clauses anycl_bind_clauses(sql_typer *typer, const anycl_query *query, size_t column_count) {
    sql_binder state = {.typer = *typer, .query = query, .column_count = column_count}, *binder = &state;
    sql_clauses clauses = {0};
    if (!expand_stars(binder)) return clauses;
    clauses.names = allocate(binder, binder->select.count, sizeof(void *));
    for (size_t i = 0; clauses.names && i < binder->select.count && !typer->err->code; i++) {
        clauses.grouped |= binder->select.items[i].syntax->aggregates;
        anycl_nodes_append(typer, &clauses.outputs, with_concrete_type(binder, resolve_selected(binder, i)));
        clauses.names[i] = output_name(binder, i);
    }
    if (typer->err->code) return clauses;
    binder->aliases = COLUMNS_FIRST;
    binder->no_aggregates = "WHERE";
    clauses.filter = bind_condition(binder, query->where);
    clauses.limit = bind_row_count(binder, query->limit, "LIMIT", UINT64_MAX);
    clauses.offset = bind_row_count(binder, query->offset, "OFFSET", 0);
    bind_keys(binder, &clauses);
    bind_order(binder, &clauses);
    binder->aliases = ALIASES_FIRST;
    clauses.having = bind_condition(binder, query->having);
    return clauses;
}
