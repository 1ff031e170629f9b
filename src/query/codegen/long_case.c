/* Generating a CASE with many arms. Written out one by one, they would take a compiler minutes. So arms that differ
 * only in their constants become one loop over a table of those constants. Each lane remembers the earliest arm that
 * has matched so far, which lets the loops visit the arms in any order. */
#include "query/codegen/expression.h"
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

/* A condition that fails ends the search just as one that holds does. */
static void write_arm(long_case *state, size_t arm) {
    sql_kernel *kernel = state->kernel;
    const char *name = state->name, *number = anycl_generate_constant(kernel, TYPE_I32, (anycl_datum){.integer = arm});
    sql_term condition = anycl_generate(kernel, state->node->operands[2 * arm]);
    sql_term result = anycl_strings_operand(kernel, state->node->operands[2 * arm + 1], state->dictionary);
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

static void add_arm(sql_kernel *kernel, arm_group *group, const sql_arm_constants *arm_constants) {
    for (size_t i = 0; i < arm_constants->count && !kernel->err->code; i++) {
        group->constants =
            anycl_arena_grow(&kernel->arena, group->constants, group->count, sizeof(uint64_t), kernel->err);
        if (!group->constants) return;
        group->constants[group->count++] = arm_constants->values[i];
    }
    group->arms++;
}

/* Groups the arms by their code. Each arm is generated with the same variable names, and its code is then removed
 * again. */
static void group_arms(long_case *state) {
    sql_kernel *kernel = state->kernel;
    size_t start = kernel->functions.length, first_variable = kernel->variable_count, variables = 0;
    for (size_t arm = 0; arm < state->node->count / 2 && !kernel->err->code; arm++) {
        sql_arm_constants arm_constants = {0};
        kernel->arm_constants = &arm_constants;
        kernel->variable_count = first_variable;
        write_arm(state, arm);
        kernel->arm_constants = NULL;
        if (!anycl_text_get(&kernel->functions, kernel->err)) return;
        anycl_string body = {kernel->functions.data + start, kernel->functions.length - start};
        arm_group *group = &state->groups[anycl_intern(&state->bodies, body, kernel->err)];
        if (group->arms == 0) variables += kernel->variable_count - first_variable;
        add_arm(kernel, group, &arm_constants);
        kernel->functions.length = start;
    }
    kernel->variable_count = first_variable + variables;
}

static void write_loop(sql_kernel *kernel, const arm_group *group, anycl_string body) {
    const char *start = anycl_sql_kernel_scalar(kernel, kernel->pool_count),
               *arms = anycl_sql_kernel_scalar(kernel, group->arms);
    for (size_t i = 0; i < group->count; i++) anycl_sql_kernel_pool(kernel, group->constants[i]);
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
    sql_term otherwise = anycl_strings_operand(kernel, node->operands[node->count - 1], dictionary);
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
    state.groups = anycl_arena_take(&kernel->arena, node->count / 2, sizeof(arm_group), kernel->err);
    if (state.groups) group_arms(&state);
    for (uint32_t i = 0; state.groups && i < state.bodies.count && !kernel->err->code; i++)
        write_loop(kernel, &state.groups[i], anycl_interned(&state.bodies, i));
    anycl_interner_free(&state.bodies);
    return (sql_term){anycl_sql_kernel_print(kernel, "%s_value", name),
                      state.nullable ? anycl_sql_kernel_print(kernel, "%s_valid", name) : anycl_mask_all,
                      state.fails ? anycl_sql_kernel_print(kernel, "%s_failed", name) : anycl_mask_none, NULL};
}
