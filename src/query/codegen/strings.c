/* Generating lookups, and comparisons of strings. */
#include "query/codegen/dictionaries.h"
#include "query/codegen/expression.h"

/* `codes` are held to `last`, since those under a NULL can be anything. */
static const char *look_up(sql_kernel *kernel, anycl_data_type type, size_t table, uint32_t last, const char *codes) {
    const char *compute_type = anycl_sql_kernel_compute_type(kernel, type),
               *start = anycl_sql_kernel_scalar(kernel, table);
    return anycl_sql_kernel_define(kernel, compute_type, "look_up_%s(arguments->pool, %s, %s, %s)",
                                   type == TYPE_BOOLEAN ? "bit" : compute_type, start,
                                   anycl_sql_kernel_scalar(kernel, last), codes);
}

sql_term anycl_generate_lookup(sql_kernel *kernel, const sql_node *node) {
    const sql_lookup *lookup = anycl_lookup_for(kernel, node);
    sql_term source = anycl_generate(kernel, node->text_source),
             result = {.valid = anycl_mask_all, .failed = source.failed};
    if (kernel->err->code) return source;
    uint32_t last = source.dictionary->count;
    const char *codes = source.valid == anycl_mask_all
                            ? source.value
                            : anycl_sql_kernel_print(kernel, "%s | ~%s", source.value, source.valid);
    result.value = look_up(kernel, node->type, lookup->values, last, codes);
    if (lookup->is_strict) result.valid = source.valid;
    if (lookup->valid != NO_TABLE) result.valid = look_up(kernel, TYPE_BOOLEAN, lookup->valid, last, codes);
    if (lookup->failed != NO_TABLE)
        result.failed =
            anycl_mask_or(kernel, source.failed, look_up(kernel, TYPE_BOOLEAN, lookup->failed, last, codes));
    return result;
}

static const char *code_constant(sql_kernel *kernel, anycl_int128 code) {
    return anycl_generate_constant(kernel, TYPE_I32, (anycl_datum){.integer = code});
}

sql_term anycl_generate_in(sql_kernel *kernel, const sql_node *operand, anycl_dictionary *dictionary) {
    if (!dictionary || operand->type != TYPE_STRING) return anycl_generate(kernel, operand);
    if (sql_is_null(operand)) return (sql_term){"constant_int(0)", anycl_mask_none, anycl_mask_none, dictionary};
    if (sql_is_constant(operand)) {
        uint32_t code = anycl_dictionary_search(dictionary, operand->value.string, &(bool){false});
        return (sql_term){code_constant(kernel, code), anycl_mask_all, anycl_mask_none, dictionary};
    }
    sql_term term = anycl_generate(kernel, operand);
    if (term.dictionary == dictionary || kernel->err->code) return term;
    size_t table = anycl_translation_for(kernel, term.dictionary, dictionary);
    return (sql_term){look_up(kernel, TYPE_I32, table, term.dictionary->count, term.value), term.valid, term.failed,
                      dictionary};
}

/* Chooses a code for a literal such that comparing codes gives the same answer as comparing strings, even if the
 * literal is not in the dictionary. */
static sql_term literal_beside(sql_kernel *kernel, const sql_node *node, size_t side, sql_term other) {
    const sql_node *literal = node->operands[side];
    if (literal->value.null || !other.dictionary)
        return (sql_term){"constant_int(0)", anycl_mask_none, anycl_mask_none, NULL};
    bool found = false;
    anycl_int128 code = anycl_dictionary_search(other.dictionary, literal->value.string, &found);
    if (!found && node->operation == OP_EQUAL)
        code = -1;
    else if (!found && (node->operation == OP_LESS) == (side == 0))
        code--;
    return (sql_term){code_constant(kernel, code), anycl_mask_all, anycl_mask_none, NULL};
}

sql_term anycl_generate_string_comparison(sql_kernel *kernel, const sql_node *node) {
    sql_term sides[2];
    size_t side = node->operands[1]->operation == OP_CONSTANT;
    if (node->operands[side]->operation == OP_CONSTANT) {
        sides[1 - side] = anycl_generate(kernel, node->operands[1 - side]);
        sides[side] = literal_beside(kernel, node, side, sides[1 - side]);
    } else {
        anycl_dictionary *dictionary = anycl_dictionary_for(kernel, node);
        for (size_t i = 0; i < 2; i++) sides[i] = anycl_generate_in(kernel, node->operands[i], dictionary);
    }
    const char *symbol = node->operation == OP_LESS ? "<" : "<=";
    sql_term result = {0};
    result.value = anycl_sql_kernel_define(kernel, "int", "%s %s %s", sides[0].value,
                                           node->operation == OP_EQUAL ? "==" : symbol, sides[1].value);
    result.valid = anycl_mask_and(kernel, sides[0].valid, sides[1].valid);
    result.failed = anycl_mask_or(kernel, sides[0].failed, sides[1].failed);
    return result;
}
