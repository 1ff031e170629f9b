/* Each aggregate is kept as a few states, which are columns of a table with a row for each group. A state has two
 * aggregates of its own: one makes it from rows, and the other merges the states of several batches.
 *
 * DISTINCT aggregates and quantiles have no state of a fixed size. They take two operators. The first also groups by
 * their operands, so that it keeps each value once, with a count. The second groups that by the real keys alone.
 *
 *     first:   keys | states | operands of DISTINCT aggregates and quantiles
 *     second:  keys | states | the states of those */
#include "query/sql/lower.h"
#include "query/sql/real.h"

#define HALF_RANGE (INT64_C(1) << 32)

typedef struct lowering {
    sql_typer *typer;
    sql_operator *target;   /* the operator that gets new states */
    const sql_node *weight; /* the rows that each row of the first operator's result stands for */
    sql_nodes spread;       /* the operands by which that operator also groups */
    size_t first_spread;    /* their place in its result */
} lowering;

sql_operator *anycl_plan_add(sql_plan *plan, sql_operator_kind kind) {
    sql_operator *added = &plan->operators[plan->operator_count];
    *added = (sql_operator){kind, plan->operator_count++ ? "result row" : "row", .limit = UINT64_MAX};
    return added;
}

static const sql_node *column_like(sql_typer *typer, size_t position, const sql_node *node) {
    sql_node *column = typer->err->code ? NULL : anycl_node_column(typer, position, node->type);
    if (column) column->details = node->details;
    return column;
}

/* The position of a node in a list, to which it is added if it is new. */
static size_t place_in(sql_typer *typer, sql_nodes *nodes, const sql_node *node, bool by_value) {
    if (typer->err->code) return 0;
    size_t position = anycl_nodes_find(*nodes, node, by_value);
    return position < nodes->count ? position : anycl_nodes_append(typer, nodes, node);
}

/* An expression over the table, as a column of the operator's projection. */
static const sql_node *input(lowering *state, const sql_node *node) {
    sql_node *column = (sql_node *)column_like(
        state->typer, place_in(state->typer, &state->target->projection.outputs, node, false), node);
    if (column) column->defined_as = node;
    return column;
}

static const sql_node *window(sql_typer *typer, sql_grouping *grouping, const sql_node *node) {
    size_t position = place_in(typer, &grouping->windows, node, true);
    return typer->err->code ? NULL : anycl_node_of(typer, OP_WINDOW, (int64_t)position, node->type, 0, NULL);
}

/* Adds a state unless it exists, and returns its column. Until set_merge is called, it merges by `merging` of itself.
 */
static const sql_node *add_state(lowering *state, const sql_node *partial, sql_operation merging, bool is_shared) {
    sql_typer *typer = state->typer;
    sql_operator *target = state->target;
    if (typer->err->code) return NULL;
    size_t position = is_shared ? place_in(typer, &target->partial.outputs, partial, true)
                                : anycl_nodes_append(typer, &target->partial.outputs, partial);
    const sql_node *column = column_like(typer, position, partial);
    if (position == target->merge.outputs.count)
        anycl_nodes_append(typer, &target->merge.outputs, SQL_NODE(typer, merging, partial->type, column));
    return column;
}

static void set_merge(lowering *state, const sql_node *column, sql_operation merging, const sql_node *operand) {
    const sql_node *merge = state->typer->err->code ? NULL : SQL_NODE(state->typer, merging, column->type, operand);
    if (merge) state->target->merge.outputs.items[column->variant] = merge;
}

/* `operand` is NULL to count rows. */
static const sql_node *count_state(lowering *state, const sql_node *operand) {
    return add_state(state, anycl_node_of(state->typer, OP_COUNT, 0, TYPE_I64, operand != NULL, &operand), OP_TOTAL,
                     true);
}

static const sql_node *total(sql_typer *typer, const sql_node *operand) {
    return !operand ? NULL : SQL_NODE(typer, OP_TOTAL, operand->type == TYPE_F64 ? TYPE_F64 : TYPE_I64, operand);
}

static const sql_node *if_any(lowering *state, const sql_node *operand, const sql_node *value) {
    sql_typer *typer = state->typer;
    const sql_node *none = anycl_node_integer(typer, TYPE_I64, 0);
    return anycl_node_only_if(typer, SQL_APPLY(typer, OP_GREATER, count_state(state, operand), none), value);
}

/* ---- Exact sums of integers. They are kept as digits to the base 2^32, each of which has room to spare. ---- */

static const sql_node *low_half(sql_typer *typer, const sql_node *node) {
    return typer->err->code ? NULL
                            : anycl_node_of(typer, OP_FLOOR_REMAINDER, HALF_RANGE, node->type, SQL_OPERANDS(node));
}

static const sql_node *high_half(sql_typer *typer, const sql_node *node) {
    return typer->err->code ? NULL
                            : anycl_node_of(typer, OP_FLOOR_QUOTIENT, HALF_RANGE, node->type, SQL_OPERANDS(node));
}

static const sql_node *add(sql_typer *typer, const sql_node *a, const sql_node *b) {
    return SQL_APPLY(typer, OP_ADD, a, b);
}

/* Sets the two operands of OP_WHOLE_SUM. The top digit starts as a total of nothing, and only takes carries in a merge.
 * It follows the others, which is how a second use of the same sum finds it. */
static void integer_sum_states(lowering *state, const sql_node *operand, const sql_node **high, const sql_node **low) {
    sql_typer *typer = state->typer;
    bool wide = anycl_data_type_size(operand->type) == 8;
    size_t states = state->target->partial.outputs.count;
    const sql_node *first = add_state(state, total(typer, wide ? low_half(typer, operand) : operand), OP_TOTAL, true);
    const sql_node *second = wide ? add_state(state, total(typer, high_half(typer, operand)), OP_TOTAL, true) : NULL;
    if (typer->err->code) return;
    const sql_node *top = (size_t)first->variant < states
                              ? column_like(typer, (size_t)first->variant + 1 + wide, first)
                              : add_state(state, anycl_node_of(typer, OP_TOTAL, 0, TYPE_I64, 0, NULL), OP_TOTAL, false);
    set_merge(state, first, OP_TOTAL, *low = low_half(typer, first));
    const sql_node *carry = high_half(typer, first);
    if (!wide) {
        set_merge(state, top, OP_TOTAL, *high = add(typer, top, carry));
        return;
    }
    set_merge(state, second, OP_TOTAL, add(typer, low_half(typer, second), carry));
    set_merge(state, top, OP_TOTAL, add(typer, top, high_half(typer, second)));
    *high = add(typer, SQL_APPLY(typer, OP_MULTIPLY, top, anycl_node_integer(typer, TYPE_I64, HALF_RANGE)),
                add(typer, second, carry));
}

static const sql_node *lower_sum(lowering *state, const sql_node *aggregate, const sql_node *operand) {
    sql_typer *typer = state->typer;
    if (!operand) return NULL;
    if (operand->type == TYPE_F64)
        return if_any(state, operand, add_state(state, total(typer, operand), OP_TOTAL, true));
    const sql_node *high = NULL, *low = NULL;
    integer_sum_states(state, operand, &high, &low);
    return if_any(state, operand,
                  aggregate->operation == OP_SUM
                      ? SQL_NODE(typer, OP_WHOLE_SUM, aggregate->type, high, low)
                      : SQL_NODE(typer, OP_MEAN, TYPE_F64, high, low, count_state(state, operand)));
}

/* ---- Variances and covariances. Sums of plain squares would cancel, so they are taken about a centre that is close to
 * the group's mean. A merge moves each batch's sums to a new centre. ---- */

static const sql_node *multiply(sql_typer *typer, const sql_node *a, const sql_node *b) {
    return SQL_APPLY(typer, OP_MULTIPLY, a, b);
}

static const sql_node *per_value(sql_typer *typer, const sql_node *sum, const sql_node *count) {
    return SQL_APPLY(typer, OP_DIVIDE, sum,
                     SQL_APPLY(typer, OP_GREATEST, count, anycl_node_integer(typer, TYPE_I64, 1)));
}

typedef struct centred {
    const sql_node *distance;    /* of a row's value from the centre */
    const sql_node *count, *sum; /* the states: how many values there are, and the sum of their distances */
    const sql_node *shift;       /* in a merge, the distance of a batch's centre from the new one */
} centred;

static centred centre_states(lowering *state, const sql_node *operand) {
    sql_typer *typer = state->typer;
    sql_grouping *partial = &state->target->partial, *merge = &state->target->merge;
    centred own = {.count = count_state(state, operand)};
    const sql_node *count = window(typer, partial, SQL_NODE(typer, OP_COUNT, TYPE_I64, operand));
    const sql_node *sum = window(typer, partial, total(typer, operand));
    const sql_node *mean = per_value(typer, sum, count);
    own.distance = SQL_APPLY(typer, OP_SUBTRACT, operand, mean);
    const sql_node *centre = add_state(state, SQL_NODE(typer, OP_MAX, TYPE_F64, mean), OP_MAX, true);
    own.sum = add_state(state, total(typer, own.distance), OP_TOTAL, true);

    /* The one group of a batch with no rows has no centre. */
    const sql_node *known = SQL_APPLY(typer, OP_COALESCE, centre, anycl_node_real(typer, 0));
    const sql_node *new_mean = per_value(typer, window(typer, merge, total(typer, multiply(typer, own.count, known))),
                                         window(typer, merge, total(typer, own.count)));
    own.shift = SQL_APPLY(typer, OP_SUBTRACT, known, new_mean);
    set_merge(state, centre, OP_MAX, new_mean);
    set_merge(state, own.sum, OP_TOTAL, add(typer, own.sum, multiply(typer, own.count, own.shift)));
    return own;
}

static const sql_node *lower_moment(lowering *state, const sql_node *first, const sql_node *second) {
    sql_typer *typer = state->typer;
    centred x = centre_states(state, first), y = centre_states(state, second);
    const sql_node *products = add_state(state, total(typer, multiply(typer, x.distance, y.distance)), OP_TOTAL, true);
    const sql_node *crossed = add(typer, multiply(typer, x.shift, y.sum), multiply(typer, y.shift, x.sum));
    const sql_node *shifted = multiply(typer, x.count, multiply(typer, x.shift, y.shift));
    set_merge(state, products, OP_TOTAL, add(typer, products, add(typer, crossed, shifted)));
    return SQL_APPLY(typer, OP_SUBTRACT, products, per_value(typer, multiply(typer, x.sum, y.sum), x.count));
}

/* ---- Quantiles. The value at a place in a group is the least whose rows reach past that place. ---- */

static const sql_node *lower_ranked(lowering *state, const sql_node *aggregate, const sql_node *operand) {
    sql_typer *typer = state->typer;
    sql_grouping *partial = &state->target->partial;
    const sql_node *one = anycl_node_integer(typer, TYPE_I64, 1), *share = aggregate->operands[1];
    const sql_node *weight = anycl_node_only_if(typer, anycl_node_is_given(typer, operand), state->weight);
    const sql_node *count = window(typer, partial, total(typer, weight));
    const sql_node *before = window(typer, partial, SQL_NODE(typer, OP_BEFORE, TYPE_I64, operand, state->weight));
    const sql_node *reach = anycl_node_cast(typer, add(typer, before, state->weight), TYPE_F64), *reaches = NULL;
    if (aggregate->variant == RANK_DISCRETE) {
        reaches = SQL_APPLY(typer, OP_GREATER_EQUAL, reach, multiply(typer, count, share));
    } else {
        const sql_node *place = multiply(typer, SQL_APPLY(typer, OP_SUBTRACT, count, one), share);
        place = anycl_node_of(typer, OP_MATH, aggregate->variant == RANK_BELOW ? MATH_FLOOR : MATH_CEIL, TYPE_F64,
                              SQL_OPERANDS(place));
        reaches = SQL_APPLY(typer, OP_GREATER, reach, place);
    }
    const sql_node *candidate = anycl_node_only_if(typer, reaches, operand);
    return !operand ? NULL : add_state(state, SQL_NODE(typer, OP_MIN, operand->type, candidate), OP_MIN, false);
}

/* `operands` are columns of the target's input. */
static const sql_node *lower(lowering *state, const sql_node *aggregate, const sql_node *const operands[2]) {
    if (state->typer->err->code) return NULL;
    state->typer->span = aggregate->span;
    switch (aggregate->operation) {
    case OP_COUNT: return count_state(state, operands[0]);
    case OP_SUM:
    case OP_AVG: return lower_sum(state, aggregate, operands[0]);
    case OP_MOMENT: return lower_moment(state, operands[0], operands[1]);
    case OP_RANKED: return lower_ranked(state, aggregate, operands[0]);
    default:
        return add_state(state, SQL_NODE(state->typer, aggregate->operation, aggregate->type, operands[0]),
                         aggregate->operation, true);
    }
}

/* ---- The operators ---- */

static bool needs_every_value(const sql_node *aggregate) {
    return aggregate->operation == OP_RANKED || aggregate->variant == SQL_DISTINCT_VALUES;
}

static void add_key(lowering *state, const sql_node *key) {
    sql_typer *typer = state->typer;
    size_t position = anycl_nodes_append(typer, &state->target->partial.outputs, input(state, key));
    anycl_nodes_append(typer, &state->target->merge.outputs, column_like(typer, position, key));
}

static void keep_together(sql_typer *typer, sql_operator *target, size_t first, size_t count) {
    for (size_t column = first; column < first + count; column++) {
        sql_sort_keys *keys = &target->keys;
        keys->items = anycl_arena_grow(&typer->plan->arena, keys->items, keys->count, sizeof *keys->items, typer->err);
        if (!keys->items) return;
        keys->items[keys->count++] = (sql_sort_key){.column = column};
    }
}

static sql_nodes copy_of(sql_typer *typer, sql_nodes nodes) {
    sql_nodes copy = {0};
    for (size_t i = 0; i < nodes.count; i++) anycl_nodes_append(typer, &copy, nodes.items[i]);
    return copy;
}

static void lower_in_second(lowering *state, const sql_node **aggregate) {
    sql_typer *typer = state->typer;
    const sql_node *own = (*aggregate)->operands[0];
    const sql_node *operand = column_like(typer, state->first_spread + anycl_nodes_find(state->spread, own, true), own);
    /* With several operands, a value of one comes once for each combination with the others. */
    if ((*aggregate)->operation != OP_RANKED && state->spread.count > 1)
        operand = anycl_node_only_if(
            typer, window(typer, &state->target->partial, SQL_NODE(typer, OP_FIRST, TYPE_BOOLEAN, operand)), operand);
    *aggregate = lower(state, *aggregate, (const sql_node *[]){operand, operand});
}

/* Finishes the first operator, and adds the second for the aggregates that are still left in the list. */
static void add_second_operator(lowering *state, size_t key_count, sql_nodes aggregates) {
    sql_typer *typer = state->typer;
    sql_operator *first = state->target, *second = anycl_plan_add(typer->plan, OPERATOR_AGGREGATE);
    sql_grouping *groupings[] = {&second->partial, &second->merge};
    for (size_t i = 0; i < ANYCL_COUNT_OF(groupings); i++)
        *groupings[i] = (sql_grouping){copy_of(typer, first->merge.outputs), copy_of(typer, first->merge.windows)};
    keep_together(typer, second, 0, key_count);
    state->first_spread = first->merge.outputs.count;
    for (size_t i = 0; i < state->spread.count; i++) add_key(state, state->spread.items[i]);
    for (size_t i = 0; i < first->merge.outputs.count; i++)
        anycl_nodes_append(typer, &second->projection.outputs, column_like(typer, i, first->merge.outputs.items[i]));
    state->target = second;
    for (size_t i = 0; i < aggregates.count && !typer->err->code; i++)
        if (sql_is_aggregate(aggregates.items[i]->operation)) lower_in_second(state, &aggregates.items[i]);
    /* Without windows of its own, the second operator can take a group in several batches. */
    if (!state->weight && state->spread.count == 1) keep_together(typer, first, state->first_spread, 1);
}

void anycl_lower_aggregates(sql_typer *typer, const sql_node *filter, sql_nodes keys, sql_nodes aggregates) {
    lowering state = {typer, .target = anycl_plan_add(typer->plan, OPERATOR_AGGREGATE)};
    state.target->projection.filter = filter;
    for (size_t i = 0; i < keys.count; i++) add_key(&state, keys.items[i]);
    keep_together(typer, state.target, 0, keys.count);
    for (size_t i = 0; i < aggregates.count && !typer->err->code; i++) {
        const sql_node *aggregate = aggregates.items[i], *operands[2] = {NULL, NULL};
        if (aggregate->operation == OP_RANKED) state.weight = count_state(&state, NULL);
        if (needs_every_value(aggregate)) {
            place_in(typer, &state.spread, aggregate->operands[0], true);
            continue;
        }
        for (size_t operand = 0; operand < aggregate->count; operand++)
            operands[operand] = input(&state, aggregate->operands[operand]);
        aggregates.items[i] = lower(&state, aggregate, operands);
    }
    /* A table needs a column even if the query only asks whether its one group passes a HAVING. */
    if (!state.target->partial.outputs.count && !state.spread.count) count_state(&state, NULL);
    if (state.spread.count && !typer->err->code) add_second_operator(&state, keys.count, aggregates);
}
