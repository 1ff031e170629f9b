/* From a query's clauses to a plan: names become columns, aliases or positions, and a grouped query is split into what
 * is computed for each row and what is computed for each group. */
#include "query/sql/typing.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct planner {
    sql_typer typer;
    const anycl_query *query;
    const anycl_table *table;
    sql_list select;           /* with * written out */
    size_t *star_columns;      /* for each of those, its column if it came from a *, or else NOWHERE */
    bool aliases;              /* a name that is no column's may be an alias */
    const char *no_aggregates; /* the clause in which one would be out of place, or NULL */
} planner;

#define NOWHERE SIZE_MAX

static void *take(planner *p, size_t count, size_t size) {
    return anycl_arena_take(&p->typer.plan->arena, count, size, p->typer.err);
}

/* The one column spelled exactly so, or else the one that differs only in case. */
static size_t find_column(planner *p, const char *name) {
    size_t found[2] = {NOWHERE, NOWHERE}, matches[2] = {0, 0};
    for (size_t i = 0; i < p->table->count; i++) {
        const char *candidate = p->table->columns[i]->public.name;
        if (strcasecmp(candidate, name) != 0) continue;
        size_t inexact = strcmp(candidate, name) != 0;
        found[inexact] = i;
        matches[inexact]++;
    }
    size_t best = matches[0] ? 0 : 1;
    if (matches[best] > 1) (void)SQL_FAIL(&p->typer, "the table has %zu columns named \"%.200s\"", matches[best], name);
    return found[best];
}

static size_t find_alias(const planner *p, const char *name) {
    for (size_t i = 0; i < p->select.count; i++)
        if (p->select.items[i].alias && strcasecmp(p->select.items[i].alias, name) == 0) return i;
    return NOWHERE;
}

static const sql_node *no_such_column(planner *p, const char *name) {
    enum { LISTED_BYTES = 700 };
    anycl_text names = {0};
    anycl_text_print(&names, "%s", p->table->count ? "" : "none");
    for (size_t i = 0; i < p->table->count && names.length < LISTED_BYTES; i++) {
        anycl_text_print(&names, "%s\"%.100s\"", i ? ", " : "", p->table->columns[i]->public.name);
        if (names.length >= LISTED_BYTES && i + 1 < p->table->count) anycl_text_print(&names, " and more");
    }
    const char *listed = anycl_text_get(&names, p->typer.err);
    if (listed) (void)SQL_FAIL(&p->typer, "there is no column \"%.200s\"; the table has %s", name, listed);
    anycl_text_free(&names);
    return NULL;
}

static const sql_node *column_node(planner *p, size_t position, anycl_data_type type) {
    sql_node *node = anycl_node_new(&p->typer, OP_COLUMN, type, 0);
    if (node) node->column = position;
    return node;
}

static const sql_node *table_column(planner *p, size_t position) {
    const anycl_device_column *column = p->table->columns[position];
    if (column->absent_reason)
        return SQL_FAIL(&p->typer, "the column \"%.200s\" %s", column->public.name, column->absent_reason);
    if (column->type == TYPE_NULL) return anycl_node_constant(&p->typer, TYPE_NULL, ANYCL_NULL_DATUM);
    p->typer.plan->reads[position] = true;
    return column_node(p, position, column->type);
}

static const sql_node *resolve(planner *p, const sql_syntax *syntax);

/* Aliases do not see each other, so their expansion ends. */
static const sql_node *resolve_selected(planner *p, size_t position) {
    const sql_item *item = &p->select.items[position];
    bool aliases = p->aliases;
    p->aliases = false;
    p->typer.span = item->span;
    size_t column = p->star_columns[position];
    const sql_node *node = column == NOWHERE ? resolve(p, item->syntax) : table_column(p, column);
    p->aliases = aliases;
    return node;
}

static const sql_node *resolve_name(planner *p, const char *name) {
    size_t position = find_column(p, name);
    if (position != NOWHERE) return table_column(p, position);
    position = p->aliases ? find_alias(p, name) : NOWHERE;
    return position == NOWHERE ? no_such_column(p, name) : resolve_selected(p, position);
}

static const sql_node *resolve_parameter(planner *p, size_t index) {
    const sql_parameter *parameter = &p->query->parameters[index];
    if (!parameter->bound) return SQL_FAIL(&p->typer, "the parameter $%zu has been given no value", index + 1);
    return anycl_node_literal(&p->typer, parameter->literal);
}

static const sql_node *resolve(planner *p, const sql_syntax *syntax) {
    sql_typer *typer = &p->typer;
    if (typer->err->code) return NULL;
    typer->span = syntax->span;
    if (syntax->operation == OP_CONSTANT) return anycl_node_literal(typer, syntax->literal);
    if (syntax->operation == OP_COLUMN) return resolve_name(p, syntax->name);
    if (syntax->operation == OP_PARAMETER) return resolve_parameter(p, (size_t)syntax->literal.value.integer);

    const char *no_aggregates = p->no_aggregates;
    if (sql_is_aggregate(syntax->operation)) {
        if (no_aggregates) return SQL_FAIL(typer, "an aggregate cannot be used in %s", no_aggregates);
        p->no_aggregates = "another aggregate";
    }
    const sql_node **operands = take(p, syntax->count, sizeof(void *));
    if (!operands) return NULL;
    for (size_t i = 0; i < syntax->count; i++) operands[i] = resolve(p, syntax->operands[i]);
    p->no_aggregates = no_aggregates;
    typer->span = syntax->span;
    if (syntax->operation == OP_CAST) return anycl_node_cast(typer, operands[0], syntax->literal.type);
    return anycl_node_apply(typer, syntax->operation, syntax->count, operands);
}

/* A result has a real type, even if it is always NULL. */
static const sql_node *settled(planner *p, const sql_node *node) {
    return node && node->type == TYPE_NULL ? anycl_node_cast(&p->typer, node, TYPE_I32) : node;
}

/* An entry of GROUP BY or ORDER BY, where a bare number is a position. In ORDER BY an alias hides a column. */
static const sql_node *resolve_reference(planner *p, const sql_syntax *syntax, bool alias_first) {
    size_t position = alias_first && syntax->operation == OP_COLUMN ? find_alias(p, syntax->name) : NOWHERE;
    if (syntax->operation == OP_CONSTANT && type_is_integer(syntax->literal.type)) {
        anycl_int128 number = syntax->literal.value.integer;
        p->typer.span = syntax->span;
        if (number < 1 || number > (anycl_int128)p->select.count)
            return SQL_FAIL(&p->typer, "a position must be from 1 to %zu", p->select.count);
        position = (size_t)number - 1;
    }
    return settled(p, position == NOWHERE ? resolve(p, syntax) : resolve_selected(p, position));
}

static bool write_out_stars(planner *p) {
    const sql_list *written = &p->query->select;
    size_t count = 0;
    for (size_t i = 0; i < written->count; i++)
        count += written->items[i].syntax->operation == OP_STAR ? p->table->count : 1;
    enum { MAX_COLUMNS = 4096 };
    if (count > MAX_COLUMNS)
        anycl_fail(p->typer.err, ANYCL_ERROR_LIMIT, "a result can have %d columns, not %zu", MAX_COLUMNS, count);
    p->select.items = take(p, count, sizeof(sql_item));
    p->star_columns = take(p, count, sizeof(size_t));
    if (!p->select.items || !p->star_columns) return false;
    for (size_t i = 0; i < written->count; i++) {
        bool star = written->items[i].syntax->operation == OP_STAR;
        for (size_t column = 0; column < (star ? p->table->count : 1); column++) {
            p->star_columns[p->select.count] = star ? column : NOWHERE;
            p->select.items[p->select.count++] = written->items[i];
        }
    }
    return true;
}

static const char *output_name(planner *p, size_t position) {
    const sql_item *item = &p->select.items[position];
    size_t column =
        item->syntax->operation == OP_COLUMN ? find_column(p, item->syntax->name) : p->star_columns[position];
    const char *name = item->alias || column == NOWHERE ? item->alias : p->table->columns[column]->public.name;
    const char *text = name ? name : p->query->sql + item->span.start;
    return anycl_arena_copy(&p->typer.plan->arena, text, name ? strlen(name) : item->span.end - item->span.start,
                            p->typer.err);
}

/* Nodes are shared, so walks over them remember their answers. For each node: the last one that it was found to equal,
 * and what it became in the groups' row. */
typedef struct regrouping {
    planner *planner;
    const sql_node **twins, **regrouped;
} regrouping;

/* Constants count as equal only `by_value`: sharing on the strength of their values would make kernels depend on them.
 */
static bool same(regrouping *state, const sql_node *a, const sql_node *b, bool by_value) {
    if (a->operation != b->operation || a->type != b->type || a->count != b->count || a->column != b->column)
        return false;
    if (a->operation == OP_CONSTANT) return by_value && anycl_datum_compare(a->type, a->value, b->value) == 0;
    const sql_node **twin = &state->twins[2 * (size_t)a->id + by_value];
    if (*twin == b) return true;
    for (size_t i = 0; i < a->count; i++)
        if (!same(state, a->operands[i], b->operands[i], by_value)) return false;
    *twin = b;
    return true;
}

static const sql_node *aggregate_column(regrouping *state, const sql_node *node) {
    planner *p = state->planner;
    sql_plan *plan = p->typer.plan;
    size_t position = 0;
    while (position < plan->aggregate_count && !same(state, node, plan->aggregates[position], false)) position++;
    if (position == plan->aggregate_count) {
        plan->aggregates = anycl_arena_grow(&plan->arena, plan->aggregates, position, sizeof(void *), p->typer.err);
        if (!plan->aggregates) return NULL;
        plan->aggregates[plan->aggregate_count++] = node;
    }
    return column_node(p, plan->key_count + position, node->type);
}

/* The same expression over a group's keys and aggregates. */
static const sql_node *regroup(regrouping *state, const sql_node *node) {
    planner *p = state->planner;
    const sql_plan *plan = p->typer.plan;
    if (p->typer.err->code) return NULL;
    if (node->operation == OP_CONSTANT) return node;
    if (state->regrouped[node->id]) return state->regrouped[node->id];
    p->typer.span = node->span;
    for (size_t i = 0; i < plan->key_count; i++)
        if (same(state, node, plan->keys[i], true)) return column_node(p, i, node->type);
    if (node->operation == OP_COLUMN)
        return SQL_FAIL(&p->typer, "the column \"%.200s\" must be in GROUP BY or inside an aggregate",
                        p->table->columns[node->column]->public.name);
    if (sql_is_aggregate(node->operation)) return state->regrouped[node->id] = aggregate_column(state, node);
    sql_node *copy = anycl_node_new(&p->typer, node->operation, node->type, node->count);
    for (size_t i = 0; copy && i < node->count; i++) copy->operands[i] = regroup(state, node->operands[i]);
    return state->regrouped[node->id] = copy;
}

static void plan_groups(planner *p) {
    sql_plan *plan = p->typer.plan;
    const anycl_query *query = p->query;
    plan->keys = take(p, query->group_by.count, sizeof(void *));
    plan->order = take(p, query->order_by.count, sizeof(sql_output));
    p->no_aggregates = "GROUP BY";
    for (size_t i = 0; i < query->group_by.count && !p->typer.err->code; i++) {
        const sql_node *key = plan->keys[plan->key_count++] =
            resolve_reference(p, query->group_by.items[i].syntax, false);
        p->typer.span = query->group_by.items[i].span;
        if (key && type_is_float(key->type))
            (void)SQL_FAIL(&p->typer, "a %s cannot be a key of GROUP BY; CAST it to an integer",
                           anycl_data_type_name(key->type));
    }
    p->no_aggregates = NULL;
    for (size_t i = 0; i < query->order_by.count && !p->typer.err->code; i++) {
        const sql_item *item = &query->order_by.items[i];
        plan->order[plan->order_count++] =
            (sql_output){resolve_reference(p, item->syntax, true), NULL, item->descending, item->nulls_first};
    }
    regrouping state = {p, take(p, 2 * (size_t)plan->node_count, sizeof(void *)),
                        take(p, plan->node_count, sizeof(void *))};
    for (size_t i = 0; i < plan->output_count; i++) plan->outputs[i].node = regroup(&state, plan->outputs[i].node);
    for (size_t i = 0; i < plan->order_count; i++) plan->order[i].node = regroup(&state, plan->order[i].node);
}

static void plan_limit(planner *p, const sql_syntax *syntax) {
    p->no_aggregates = "LIMIT";
    const sql_node *limit = resolve(p, syntax);
    if (!limit || limit->type == TYPE_NULL) return;
    if (limit->operation != OP_CONSTANT || !type_is_integer(limit->type) || limit->value.integer < 0)
        (void)SQL_FAIL(&p->typer, "LIMIT takes a whole number that is not negative");
    else if (!limit->value.null)
        p->typer.plan->limit = (uint64_t)limit->value.integer;
}

static void plan_clauses(planner *p) {
    sql_plan *plan = p->typer.plan;
    const anycl_query *query = p->query;
    plan->reads = take(p, p->table->count, sizeof(bool));
    if (!write_out_stars(p)) return;
    plan->outputs = take(p, p->select.count, sizeof(sql_output));
    plan->grouped = query->group_by.count > 0;
    for (size_t i = 0; i < p->select.count && !p->typer.err->code; i++) {
        plan->grouped |= p->select.items[i].syntax->aggregates;
        plan->outputs[i].node = settled(p, resolve_selected(p, i));
        plan->outputs[plan->output_count++].name = output_name(p, i);
    }
    p->aliases = true;
    p->no_aggregates = "WHERE";
    if (query->where) plan->filter = anycl_node_convert(&p->typer, resolve(p, query->where), TYPE_BOOLEAN);
    if (query->limit) plan_limit(p, query->limit);
    if (plan->grouped) {
        plan_groups(p);
    } else if (query->order_by.count) {
        p->typer.span = query->order_by.items[0].span;
        (void)SQL_FAIL(&p->typer, "ORDER BY applies only to grouped results; other rows keep the table's order");
    }
}

sql_plan *anycl_plan_new(const anycl_query *query, const anycl_table *table, anycl_error *err) {
    sql_plan *plan = anycl_allocate(1, sizeof *plan, err);
    if (!plan) return NULL;
    plan->sql = query->sql;
    plan->limit = UINT64_MAX;
    plan_clauses(&(planner){.typer = {.plan = plan, .err = err}, .query = query, .table = table});
    if (!err->code) return plan;
    anycl_plan_free(plan);
    return NULL;
}

void anycl_plan_free(sql_plan *plan) {
    if (plan) anycl_arena_free(&plan->arena);
    free(plan);
}
