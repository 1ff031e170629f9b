/* Keeping totals by key, and turning them into a query's result. */
#include "query/interpreter/groups.h"
#include "query/interpreter/result.h"
#include <stdlib.h>
#include <string.h>

/* One aggregate of one group: how many values it has seen, and their sum, least or greatest. */
typedef struct sql_total {
    uint64_t count;
    anycl_datum value; /* for a string, `integer` is its number in `strings` */
} sql_total;

bool anycl_fail_too_many_groups(anycl_error *err) {
    return anycl_fail(err, ANYCL_ERROR_LIMIT, "GROUP BY gives more than 65,536 groups: use coarser keys, or a WHERE");
}

static void write_key(anycl_text *bytes, anycl_data_type type, anycl_datum key) {
    anycl_text_append(bytes, &key.null, sizeof key.null);
    if (key.null) return;
    anycl_int128 number = type == TYPE_STRING ? (anycl_int128)key.string.length : key.integer;
    anycl_text_append(bytes, &number, sizeof number);
    if (type == TYPE_STRING) anycl_text_append(bytes, key.string.bytes, key.string.length);
}

static void read_keys(const sql_groups *groups, uint32_t group, anycl_datum *keys) {
    const char *bytes = anycl_interned(&groups->keys, group).bytes;
    for (size_t i = 0; i < groups->plan->key_count; i++) {
        keys[i] = (anycl_datum){.null = *bytes++ != 0};
        if (keys[i].null) continue;
        memcpy(&keys[i].integer, bytes, sizeof(anycl_int128));
        bytes += sizeof(anycl_int128);
        if (groups->plan->keys[i]->type != TYPE_STRING) continue;
        keys[i].string = (anycl_string){bytes, (size_t)keys[i].integer};
        bytes += keys[i].string.length;
    }
}

static uint32_t find_bytes(sql_groups *groups, anycl_string bytes, anycl_error *err) {
    uint32_t group = anycl_intern(&groups->keys, bytes, err);
    if (group >= SQL_MAX_GROUPS) anycl_fail_too_many_groups(err);
    size_t needed = ((size_t)group + 1) * groups->plan->aggregate_count;
    if (!ANYCL_RESERVE(&groups->totals, needed, err)) return group;
    while (groups->totals.count < needed) groups->totals.items[groups->totals.count++] = (sql_total){0};
    return group;
}

uint32_t anycl_groups_find(sql_groups *groups, const anycl_datum *keys, anycl_error *err) {
    anycl_text *bytes = &groups->key_bytes;
    bytes->length = 0;
    for (size_t i = 0; i < groups->plan->key_count; i++) write_key(bytes, groups->plan->keys[i]->type, keys[i]);
    const char *written = anycl_text_get(bytes, err);
    return find_bytes(groups, (anycl_string){written, bytes->length}, err);
}

static sql_total *total_of(const sql_groups *groups, uint32_t group, size_t aggregate) {
    return &groups->totals.items[group * groups->plan->aggregate_count + aggregate];
}

static anycl_datum value_of(const sql_groups *groups, const sql_total *total, anycl_data_type type) {
    if (type != TYPE_STRING || total->count == 0) return total->value;
    return (anycl_datum){.string = anycl_interned(&groups->strings, (uint32_t)total->value.integer)};
}

void anycl_groups_add(sql_groups *groups, uint32_t group, size_t aggregate, uint64_t count, anycl_datum value,
                      anycl_error *err) {
    if (count == 0 || err->code) return;
    const sql_node *node = groups->plan->aggregates[aggregate];
    sql_total *total = total_of(groups, group, aggregate);
    if (node->operation == OP_SUM || node->operation == OP_AVG) {
        if (type_is_float(node->operands[0]->type))
            total->value.real += value.real;
        else
            total->value.integer += value.integer;
    } else if (node->operation != OP_COUNT) {
        int order = total->count ? anycl_datum_compare(node->type, value, value_of(groups, total, node->type)) : 0;
        if (total->count == 0 || (node->operation == OP_MIN ? order < 0 : order > 0)) {
            total->value = value;
            if (node->type == TYPE_STRING) total->value.integer = anycl_intern(&groups->strings, value.string, err);
        }
    }
    total->count += count;
}

bool anycl_groups_merge(sql_groups *into, const sql_groups *from, anycl_error *err) {
    for (uint32_t group = 0; group < from->keys.count && !err->code; group++) {
        uint32_t target = find_bytes(into, anycl_interned(&from->keys, group), err);
        for (size_t i = 0; i < from->plan->aggregate_count; i++) {
            const sql_total *total = total_of(from, group, i);
            anycl_groups_add(into, target, i, total->count, value_of(from, total, from->plan->aggregates[i]->type),
                             err);
        }
    }
    return !err->code;
}

static anycl_datum final_value(const sql_groups *groups, uint32_t group, size_t aggregate, anycl_error *err) {
    const sql_node *node = groups->plan->aggregates[aggregate];
    const sql_total *total = total_of(groups, group, aggregate);
    if (node->operation == OP_COUNT) return (anycl_datum){.integer = total->count};
    if (total->count == 0) return ANYCL_NULL_DATUM;
    bool real = type_is_float(node->operands[0]->type);
    if (node->operation == OP_AVG && real) return (anycl_datum){.real = total->value.real / (double)total->count};
    if (node->operation == OP_AVG)
        return (anycl_datum){.real = (double)((long double)total->value.integer / total->count)};
    if (node->operation == OP_SUM && !real && !anycl_data_type_holds(node->type, total->value.integer))
        anycl_sql_fail(groups->plan->sql, node->span, err, ANYCL_ERROR_ARITHMETIC,
                       "the sum overflows %s; CAST the values to DOUBLE for an approximate one",
                       anycl_data_type_name(node->type));
    return value_of(groups, total, node->type);
}

/* A group while the result is sorted. Its values are its keys, its aggregates, and then its ORDER BY expressions. */
typedef struct group_row {
    const sql_plan *plan;
    anycl_datum *values;
} group_row;

/* Ties are broken by the keys, so that every device gives the same order. */
static int by_order(const void *left, const void *right) {
    const group_row *a = left, *b = right;
    const sql_plan *plan = a->plan;
    for (size_t i = 0, at = plan->key_count + plan->aggregate_count; i < plan->order_count; i++, at++) {
        const sql_output *by = &plan->order[i];
        int order = anycl_datum_compare(by->node->type, a->values[at], b->values[at]);
        bool reversed = a->values[at].null || b->values[at].null ? by->nulls_first : by->descending;
        if (order) return (order < 0) == reversed ? 1 : -1;
    }
    for (size_t i = 0; i < plan->key_count; i++) {
        int order = anycl_datum_compare(plan->keys[i]->type, a->values[i], b->values[i]);
        if (order) return order;
    }
    return 0;
}

static void fill_row(const sql_groups *groups, uint32_t group, sql_evaluator *evaluator, anycl_datum *values,
                     anycl_error *err) {
    const sql_plan *plan = groups->plan;
    anycl_datum *next = values + plan->key_count;
    read_keys(groups, group, values);
    for (size_t i = 0; i < plan->aggregate_count; i++) *next++ = final_value(groups, group, i, err);
    if (err->code) return;
    anycl_evaluator_set_row(evaluator, values);
    for (size_t i = 0; i < plan->order_count; i++) *next++ = anycl_evaluate(evaluator, plan->order[i].node);
    if (evaluator->failed) anycl_evaluator_report(evaluator, "group", group + 1, err);
}

static anycl_table *tabulate(sql_evaluator *evaluator, const group_row *rows, uint64_t count, anycl_context *ctx,
                             anycl_error *err) {
    const sql_plan *plan = evaluator->plan;
    anycl_host_column *columns = anycl_result_start(plan, err);
    for (uint64_t row = 0; row < count && !err->code; row++) {
        anycl_evaluator_set_row(evaluator, rows[row].values);
        anycl_result_push(columns, evaluator, err);
        if (evaluator->failed) anycl_evaluator_report(evaluator, "result row", row + 1, err);
    }
    return anycl_result_finish(columns, plan, count, ctx, err);
}

anycl_table *anycl_groups_finish(sql_groups *groups, anycl_context *ctx, anycl_error *err) {
    const sql_plan *plan = groups->plan;
    if (plan->key_count == 0) find_bytes(groups, (anycl_string){"", 0}, err); /* even no rows make one group */
    size_t count = groups->keys.count, width = plan->key_count + plan->aggregate_count + plan->order_count;
    anycl_datum *values = anycl_allocate(count * width, sizeof *values, err);
    group_row *rows = anycl_allocate(count, sizeof *rows, err);
    sql_evaluator evaluator;
    anycl_table *result = NULL;
    if (anycl_evaluator_start(&evaluator, plan, err)) {
        for (uint32_t group = 0; group < count && !err->code; group++) {
            rows[group] = (group_row){plan, values + group * width};
            fill_row(groups, group, &evaluator, rows[group].values, err);
        }
        if (!err->code) qsort(rows, count, sizeof *rows, by_order);
        result = tabulate(&evaluator, rows, anycl_min(count, plan->limit), ctx, err);
    }
    anycl_evaluator_free(&evaluator);
    free(rows);
    free(values);
    return result;
}

void anycl_groups_free(sql_groups *groups) {
    anycl_interner_free(&groups->keys);
    anycl_interner_free(&groups->strings);
    anycl_text_free(&groups->key_bytes);
    free(groups->totals.items);
}
