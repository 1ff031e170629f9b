/* A CASE with many arms. Written out one by one they take a compiler minutes, so arms whose code is the same become one
 * loop over a table of their constants. Each lane remembers the earliest arm that has applied to it so far, so the
 * loops may take the arms in any order. */
#include "query/codegen/expression.h"
#include <string.h>

/* The arms that share their code. Each has a record: its number, then its constants. */
typedef struct shape {
    uint64_t *records;
    size_t words, arms;
} shape;

typedef struct long_case {
    sql_kernel *kernel;
    const sql_node *node;
    anycl_dictionary *dictionary;
    const char *name;      /* the start of its variables' names */
    anycl_interner bodies; /* numbers the shapes by their code */
    shape *shapes;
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

static void add_record(sql_kernel *kernel, shape *owner, const sql_arm_constants *record) {
    for (size_t i = 0; i < record->count && !kernel->err->code; i++) {
        owner->records = anycl_arena_grow(&kernel->arena, owner->records, owner->words, sizeof(uint64_t), kernel->err);
        if (!owner->records) return;
        owner->records[owner->words++] = record->words[i];
    }
    owner->arms++;
}

/* Writes each arm only to see what its code is, with the same names for its variables as every other arm. */
static void sort_arms(long_case *state) {
    sql_kernel *kernel = state->kernel;
    size_t start = kernel->functions.length, first_variable = kernel->variable_count, variables = 0;
    for (size_t arm = 0; arm < state->node->count / 2 && !kernel->err->code; arm++) {
        sql_arm_constants record = {0};
        kernel->record = &record;
        kernel->variable_count = first_variable;
        write_arm(state, arm);
        kernel->record = NULL;
        if (!anycl_text_get(&kernel->functions, kernel->err)) return;
        anycl_string body = {kernel->functions.data + start, kernel->functions.length - start};
        shape *owner = &state->shapes[anycl_intern(&state->bodies, body, kernel->err)];
        if (owner->arms == 0) variables += kernel->variable_count - first_variable;
        add_record(kernel, owner, &record);
        kernel->functions.length = start;
    }
    kernel->variable_count = first_variable + variables;
}

static void write_loop(sql_kernel *kernel, const shape *owner, anycl_string body) {
    const char *start = anycl_sql_kernel_scalar(kernel, kernel->pool_count),
               *arms = anycl_sql_kernel_scalar(kernel, owner->arms);
    for (size_t i = 0; i < owner->words; i++) anycl_sql_kernel_pool(kernel, owner->records[i]);
    kernel->arm_count += owner->arms;
    anycl_text_print(&kernel->functions,
                     "    for (uint arm = 0; arm < (uint)%s; arm++) {\n"
                     "        global const ulong *record = arguments->pool + QUERY_CONSTANTS + %s + arm * %zu;\n",
                     arms, start, owner->words / owner->arms);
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
    state.shapes = anycl_arena_take(&kernel->arena, node->count / 2, sizeof(shape), kernel->err);
    if (state.shapes) sort_arms(&state);
    for (uint32_t i = 0; state.shapes && i < state.bodies.count && !kernel->err->code; i++)
        write_loop(kernel, &state.shapes[i], anycl_interned(&state.bodies, i));
    anycl_interner_free(&state.bodies);
    return (sql_term){anycl_sql_kernel_print(kernel, "%s_value", name),
                      state.nullable ? anycl_sql_kernel_print(kernel, "%s_valid", name) : anycl_mask_all,
                      state.fails ? anycl_sql_kernel_print(kernel, "%s_failed", name) : anycl_mask_none, NULL};
}
