/* The binder, which turns a syntax tree into a plan. It resolves names to columns, aliases or positions, and splits a
 * grouped query into what is computed for each row and what is computed for each group. */
#include "query/sql/typing.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct sql_binder {
    sql_typer typer;
    const anycl_query *query;
    const anycl_table *table;
    sql_list select;           /* the SELECT list, with each * expanded */
    size_t *star_columns;      /* for each item, its column if it came from a *, or NOT_FOUND */
    bool aliases;              /* whether a name that matches no column may be an alias */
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
    for (size_t i = 0; i < binder->table->columns.count; i++) {
        const char *candidate = binder->table->columns.items[i]->public.name;
        if (strcasecmp(candidate, name) != 0) continue;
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
    anycl_text_print(&names, "%s", binder->table->columns.count ? "" : "none");
    for (size_t i = 0; i < binder->table->columns.count && names.length < LISTED_BYTES; i++) {
        anycl_text_print(&names, "%s\"%.100s\"", i ? ", " : "", binder->table->columns.items[i]->public.name);
        if (names.length >= LISTED_BYTES && i + 1 < binder->table->columns.count) anycl_text_print(&names, " and more");
    }
    const char *listed = anycl_text_get(&names, binder->typer.err);
    if (listed) (void)SQL_FAIL(&binder->typer, "there is no column \"%.200s\"; the table has %s", name, listed);
    anycl_text_free(&names);
    return NULL;
}

static const sql_node *column_node(sql_binder *binder, size_t position, anycl_data_type type) {
    sql_node *node = anycl_node_new(&binder->typer, OP_COLUMN, type, 0);
    if (node) node->column = position;
    return node;
}

static const sql_node *table_column(sql_binder *binder, size_t position) {
    const anycl_device_column *column = binder->table->columns.items[position];
    if (column->absent_reason)
        return SQL_FAIL(&binder->typer, "the column \"%.200s\" %s", column->public.name, column->absent_reason);
    if (column->type == TYPE_NULL) return anycl_node_constant(&binder->typer, TYPE_NULL, ANYCL_NULL_DATUM);
    binder->typer.plan->reads[position] = true;
    return column_node(binder, position, column->type);
}

static const sql_node *resolve(sql_binder *binder, const sql_syntax *syntax);

/* Resolves an item of the SELECT list. It cannot use aliases itself, so expanding an alias cannot recurse forever. */
static const sql_node *resolve_selected(sql_binder *binder, size_t position) {
    const sql_item *item = &binder->select.items[position];
    bool aliases = binder->aliases;
    binder->aliases = false;
    binder->typer.span = item->span;
    size_t column = binder->star_columns[position];
    const sql_node *node = column == NOT_FOUND ? resolve(binder, item->syntax) : table_column(binder, column);
    binder->aliases = aliases;
    return node;
}

static const sql_node *resolve_name(sql_binder *binder, const char *name) {
    size_t position = find_column(binder, name);
    if (position != NOT_FOUND) return table_column(binder, position);
    position = binder->aliases ? find_alias(binder, name) : NOT_FOUND;
    return position == NOT_FOUND ? no_such_column(binder, name) : resolve_selected(binder, position);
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
    if (sql_is_aggregate(syntax->operation)) {
        if (no_aggregates) return SQL_FAIL(typer, "an aggregate cannot be used in %s", no_aggregates);
        binder->no_aggregates = "another aggregate";
    }
    const sql_node **operands = allocate(binder, syntax->count, sizeof(void *));
    if (!operands) return NULL;
    for (size_t i = 0; i < syntax->count; i++) operands[i] = resolve(binder, syntax->operands[i]);
    binder->no_aggregates = no_aggregates;
    typer->span = syntax->span;
    if (syntax->operation == OP_CAST) return anycl_node_cast(typer, operands[0], syntax->literal.type);
    return anycl_node_apply(typer, syntax->operation, syntax->count, operands);
}

/* A result column needs a storage type, so an expression that is always NULL becomes an INTEGER. */
static const sql_node *with_concrete_type(sql_binder *binder, const sql_node *node) {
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
    size_t count = 0;
    for (size_t i = 0; i < written->count; i++)
        count += written->items[i].syntax->operation == OP_STAR ? binder->table->columns.count : 1;
    enum { MAX_COLUMNS = 4096 };
    if (count > MAX_COLUMNS)
        anycl_fail(binder->typer.err, ANYCL_ERROR_LIMIT, "a result can have %d columns, not %zu", MAX_COLUMNS, count);
    binder->select.items = allocate(binder, count, sizeof(sql_item));
    binder->star_columns = allocate(binder, count, sizeof(size_t));
    if (!binder->select.items || !binder->star_columns) return false;
    for (size_t i = 0; i < written->count; i++) {
        bool star = written->items[i].syntax->operation == OP_STAR;
        for (size_t column = 0; column < (star ? binder->table->columns.count : 1); column++) {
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
    const char *name =
        item->alias || column == NOT_FOUND ? item->alias : binder->table->columns.items[column]->public.name;
    const char *text = name ? name : binder->query->sql + item->span.start;
    return anycl_arena_copy(&binder->typer.plan->arena, text, name ? strlen(name) : item->span.end - item->span.start,
                            binder->typer.err);
}

/* The state of rewriting expressions in terms of groups. Nodes are shared, so to avoid exponential time it remembers
 * for each node the last node that it was found to equal, and what it was rewritten to. */
typedef struct regrouping {
    sql_binder *binder;
    const sql_node **known_equal, **regrouped;
} regrouping;

/* Whether two expressions are the same. Constants can match only with `by_value`. Aggregates are compared without it,
 * because merging those whose constants happen to be equal would make a kernel's source depend on their values. */
static bool same(regrouping *state, const sql_node *a, const sql_node *b, bool by_value) {
    if (a->operation != b->operation || a->type != b->type || a->count != b->count || a->column != b->column)
        return false;
    if (a->operation == OP_CONSTANT) return by_value && anycl_datum_compare(a->type, a->value, b->value) == 0;
    const sql_node **known = &state->known_equal[2 * (size_t)a->id + by_value];
    if (*known == b) return true;
    for (size_t i = 0; i < a->count; i++)
        if (!same(state, a->operands[i], b->operands[i], by_value)) return false;
    *known = b;
    return true;
}

static const sql_node *aggregate_column(regrouping *state, const sql_node *node) {
    sql_binder *binder = state->binder;
    sql_plan *plan = binder->typer.plan;
    size_t position = 0;
    while (position < plan->aggregate_count && !same(state, node, plan->aggregates[position], false)) position++;
    if (position == plan->aggregate_count) {
        plan->aggregates =
            anycl_arena_grow(&plan->arena, plan->aggregates, position, sizeof(void *), binder->typer.err);
        if (!plan->aggregates) return NULL;
        plan->aggregates[plan->aggregate_count++] = node;
    }
    return column_node(binder, plan->key_count + position, node->type);
}

/* Rewrites an expression over the table's rows as one over a group's keys and aggregates. */
static const sql_node *regroup(regrouping *state, const sql_node *node) {
    sql_binder *binder = state->binder;
    const sql_plan *plan = binder->typer.plan;
    if (binder->typer.err->code) return NULL;
    if (node->operation == OP_CONSTANT) return node;
    if (state->regrouped[node->id]) return state->regrouped[node->id];
    binder->typer.span = node->span;
    for (size_t i = 0; i < plan->key_count; i++)
        if (same(state, node, plan->keys[i], true)) return column_node(binder, i, node->type);
    if (node->operation == OP_COLUMN)
        return SQL_FAIL(&binder->typer, "the column \"%.200s\" must be in GROUP BY or inside an aggregate",
                        binder->table->columns.items[node->column]->public.name);
    if (sql_is_aggregate(node->operation)) return state->regrouped[node->id] = aggregate_column(state, node);
    sql_node *copy = anycl_node_new(&binder->typer, node->operation, node->type, node->count);
    for (size_t i = 0; copy && i < node->count; i++) copy->operands[i] = regroup(state, node->operands[i]);
    return state->regrouped[node->id] = copy;
}

static void plan_groups(sql_binder *binder) {
    sql_plan *plan = binder->typer.plan;
    const anycl_query *query = binder->query;
    plan->keys = allocate(binder, query->group_by.count, sizeof(void *));
    plan->order = allocate(binder, query->order_by.count, sizeof(sql_output));
    binder->no_aggregates = "GROUP BY";
    for (size_t i = 0; i < query->group_by.count && !binder->typer.err->code; i++) {
        const sql_node *key = plan->keys[plan->key_count++] =
            resolve_reference(binder, query->group_by.items[i].syntax, false);
        binder->typer.span = query->group_by.items[i].span;
        if (key && type_is_float(key->type))
            (void)SQL_FAIL(&binder->typer, "a %s cannot be a key of GROUP BY; CAST it to an integer",
                           anycl_data_type_name(key->type));
    }
    binder->no_aggregates = NULL;
    for (size_t i = 0; i < query->order_by.count && !binder->typer.err->code; i++) {
        const sql_item *item = &query->order_by.items[i];
        plan->order[plan->order_count++] =
            (sql_output){resolve_reference(binder, item->syntax, true), NULL, item->descending, item->nulls_first};
    }
    regrouping state = {binder, allocate(binder, 2 * (size_t)plan->node_count, sizeof(void *)),
                        allocate(binder, plan->node_count, sizeof(void *))};
    for (size_t i = 0; i < plan->output_count; i++) plan->outputs[i].node = regroup(&state, plan->outputs[i].node);
    for (size_t i = 0; i < plan->order_count; i++) plan->order[i].node = regroup(&state, plan->order[i].node);
}

static void plan_limit(sql_binder *binder, const sql_syntax *syntax) {
    binder->no_aggregates = "LIMIT";
    const sql_node *limit = resolve(binder, syntax);
    if (!limit || limit->type == TYPE_NULL) return;
    if (limit->operation != OP_CONSTANT || !type_is_integer(limit->type) || limit->value.integer < 0)
        (void)SQL_FAIL(&binder->typer, "LIMIT takes a whole number that is not negative");
    else if (!limit->value.null)
        binder->typer.plan->limit = (uint64_t)limit->value.integer;
}

static void plan_clauses(sql_binder *binder) {
    sql_plan *plan = binder->typer.plan;
    const anycl_query *query = binder->query;
    plan->reads = allocate(binder, binder->table->columns.count, sizeof(bool));
    if (!expand_stars(binder)) return;
    plan->outputs = allocate(binder, binder->select.count, sizeof(sql_output));
    plan->grouped = query->group_by.count > 0;
    for (size_t i = 0; i < binder->select.count && !binder->typer.err->code; i++) {
        plan->grouped |= binder->select.items[i].syntax->aggregates;
        plan->outputs[i].node = with_concrete_type(binder, resolve_selected(binder, i));
        plan->outputs[plan->output_count++].name = output_name(binder, i);
    }
    binder->aliases = true;
    binder->no_aggregates = "WHERE";
    if (query->where) plan->filter = anycl_node_convert(&binder->typer, resolve(binder, query->where), TYPE_BOOLEAN);
    if (query->limit) plan_limit(binder, query->limit);
    if (plan->grouped) {
        plan_groups(binder);
    } else if (query->order_by.count) {
        binder->typer.span = query->order_by.items[0].span;
        (void)SQL_FAIL(&binder->typer, "ORDER BY applies only to grouped results; other rows keep the table's order");
    }
}

sql_plan *anycl_plan_new(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    sql_plan *plan = anycl_allocate(1, sizeof *plan, err);
    if (!plan) return NULL;
    plan->sql = query->sql;
    plan->limit = UINT64_MAX;
    plan_clauses(&(sql_binder){.typer = {.plan = plan, .err = err}, .query = query, .table = table});
    if (!err->code) return plan;
    anycl_plan_free(plan);
    return NULL;
}

void anycl_plan_free(sql_plan *plan) {
    if (plan) anycl_arena_free(&plan->arena);
    free(plan);
}
