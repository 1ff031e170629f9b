/* Generating a CASE with many arms. Written out one by one, they would take a compiler minutes. So arms that differ
 * only in their constants become one loop over a table of those constants. Each lane remembers the earliest arm that
 * has matched so far, which lets the loops visit the arms in any order.
 *
 * A long AND or OR is written likewise. Each operand is an arm, which matches where it decides the result. */
#include "query/codegen/dictionaries.h"
#include "query/codegen/expression.h"
#include <stdlib.h>
#include <string.h>

/* Arms that have the same code. For each of them, `constants` holds its number and then its own constants. */
typedef struct arm_group {
    uint64_t *constants;
    size_t count, arms;
} arm_group;

typedef struct long_case {
    sql_kernel *kernel;
    const sql_node *node;
    anycl_dictionary *dictionary;
    const char *name;      /* the start of its variables' names */
    anycl_interner bodies; /* numbers the groups by their code */
    arm_group *groups;
    bool nullable, fails;
} long_case;

static size_t count_arms(const sql_node *node) { return node->operation == OP_CASE ? node->count / 2 : node->count; }

/* A condition that fails ends the search just as one that holds does. */
static void write_arm(long_case *state, size_t arm) {
    sql_kernel *kernel = state->kernel;
    const sql_node *node = state->node;
    const char *name = state->name, *number = anycl_generate_constant(kernel, TYPE_I32, (anycl_datum){.integer = arm});
    sql_term condition = anycl_generate(kernel, node->operands[node->operation == OP_CASE ? 2 * arm : arm]);
    sql_term result = {condition.value, anycl_mask_all, anycl_mask_none, NULL};
    if (node->operation == OP_CASE) result = anycl_generate_in(kernel, node->operands[2 * arm + 1], state->dictionary);
    if (node->operation == OP_AND) condition.value = anycl_sql_kernel_print(kernel, "~%s", condition.value);
    if (node->operation != OP_CASE && condition.valid != anycl_mask_all) {
        /* A NULL makes the result NULL, unless some operand decides it. */
        anycl_text_print(&kernel->functions, "    %s_valid &= %s | (%s_arm != INT_MAX);\n", name, condition.valid,
                         name);
        state->nullable = true;
    }
    const char *applies =
        anycl_mask_or(kernel, anycl_mask_and(kernel, condition.value, condition.valid), condition.failed);
    const char *failed = anycl_mask_or(kernel, condition.failed, result.failed);
    const char *taken = anycl_sql_kernel_define(kernel, "int", "%s & (%s < %s_arm)", applies, number, name);
    const char *parts[][3] = {{"arm", "int", number},
                              {"value", anycl_sql_kernel_compute_type(kernel, state->node->type), result.value},
                              {"valid", "int", result.valid},
                              {"failed", "int", failed}};
    for (size_t i = 0; i < ANYCL_COUNT_OF(parts); i++)
        anycl_text_print(&kernel->functions, "    %s_%s = pick_%s(%s, %s, %s_%s);\n", name, parts[i][0], parts[i][1],
                         taken, parts[i][2], name, parts[i][0]);
    state->nullable |= result.valid != anycl_mask_all;
    state->fails |= failed != anycl_mask_none;
}

static void add_arm(sql_kernel *kernel, arm_group *group, const sql_arm *arm) {
    for (size_t i = 0; i < arm->constants.count && !kernel->err->code; i++) {
        group->constants =
            anycl_arena_grow(&kernel->arena, group->constants, group->count, sizeof(uint64_t), kernel->err);
        if (!group->constants) return;
        group->constants[group->count++] = arm->constants.items[i];
    }
    group->arms++;
}

/* Groups the arms by their code. Each arm is generated with the same variable names, and its code is then removed
 * again. */
static void group_arms(long_case *state) {
    sql_kernel *kernel = state->kernel;
    size_t start = kernel->functions.length, first_variable = kernel->variable_count, variables = 0;
    sql_arm written = {0};
    for (size_t arm = 0; arm < count_arms(state->node) && !kernel->err->code; arm++) {
        kernel->arm = &written;
        kernel->variable_count = first_variable;
        written.constants.count = 0;
        write_arm(state, arm);
        kernel->arm = NULL;
        while (written.nodes.count) kernel->notes[written.nodes.items[--written.nodes.count]].term = (sql_term){0};
        if (!anycl_text_get(&kernel->functions, kernel->err)) break;
        anycl_string body = {kernel->functions.data + start, kernel->functions.length - start};
        arm_group *group = &state->groups[anycl_intern(&state->bodies, body, kernel->err)];
        if (group->arms == 0) variables += kernel->variable_count - first_variable;
        add_arm(kernel, group, &written);
        kernel->functions.length = start;
    }
    kernel->variable_count = first_variable + variables;
    free(written.constants.items);
    free(written.nodes.items);
}

static void write_loop(sql_kernel *kernel, const arm_group *group, anycl_string body) {
    size_t table = 0;
    void *records = anycl_sql_kernel_table(kernel, group->count * sizeof *group->constants, &table);
    if (!records) return;
    memcpy(records, group->constants, group->count * sizeof *group->constants);
    const char *start = anycl_sql_kernel_scalar(kernel, table), *arms = anycl_sql_kernel_scalar(kernel, group->arms);
    kernel->arm_count += group->arms;
    anycl_text_print(&kernel->functions,
                     "    for (uint arm = 0; arm < (uint)%s; arm++) {\n"
                     "        global const ulong *record = arguments->pool + QUERY_CONSTANTS + %s + arm * %zu;\n",
                     arms, start, group->count / group->arms);
    for (size_t at = 0, length = 0; at < body.length; at += length + 1) {
        length = strcspn(body.bytes + at, "\n");
        anycl_text_print(&kernel->functions, "    %.*s\n", (int)length, body.bytes + at);
    }
    anycl_text_print(&kernel->functions, "    }\n");
}

sql_term anycl_generate_long_case(sql_kernel *kernel, const sql_node *node, anycl_dictionary *dictionary) {
    /* The arms of a simple CASE share its operand, which this computes outside of the loops. */
    anycl_generate(kernel, node->operands[0]);
    sql_term otherwise = {node->operation == OP_AND ? anycl_mask_all : anycl_mask_none, anycl_mask_all, anycl_mask_none,
                          NULL};
    if (node->operation == OP_CASE) otherwise = anycl_generate_in(kernel, node->operands[node->count - 1], dictionary);
    const char *name = anycl_sql_kernel_print(kernel, "case%zu", kernel->variable_count++);
    anycl_text_print(&kernel->functions,
                     "    %sv %s_value = %s;\n    intv %s_arm = INT_MAX, %s_valid = %s, %s_failed = %s;\n",
                     anycl_sql_kernel_compute_type(kernel, node->type), name, otherwise.value, name, name,
                     otherwise.valid, name, otherwise.failed);

    long_case state = {kernel,
                       node,
                       dictionary,
                       name,
                       .nullable = otherwise.valid != anycl_mask_all,
                       .fails = otherwise.failed != anycl_mask_none};
    state.groups = anycl_arena_take(&kernel->arena, count_arms(node), sizeof(arm_group), kernel->err);
    if (state.groups) group_arms(&state);
    for (uint32_t i = 0; state.groups && i < state.bodies.count && !kernel->err->code; i++)
        write_loop(kernel, &state.groups[i], anycl_interned(&state.bodies, i));
    anycl_interner_free(&state.bodies);
    return (sql_term){anycl_sql_kernel_print(kernel, "%s_value", name),
                      state.nullable ? anycl_sql_kernel_print(kernel, "%s_valid", name) : anycl_mask_all,
                      state.fails ? anycl_sql_kernel_print(kernel, "%s_failed", name) : anycl_mask_none, NULL};
}
