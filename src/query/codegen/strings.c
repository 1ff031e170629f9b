/* Generating operations on strings. A kernel sees only the codes of a sorted dictionary. Whatever depends on the text
 * is worked out here, once for each distinct string, and is passed as a constant or a lookup table. */
#include "query/codegen/expression.h"
#include "query/sql/evaluate.h"

static void intern_all(anycl_interner *strings, const anycl_dictionary *dictionary, anycl_error *err) {
    for (uint32_t code = 0; dictionary && code < dictionary->count; code++)
        anycl_intern(strings, anycl_dictionary_at(dictionary, code), err);
}

static anycl_dictionary *keep(sql_kernel *kernel, const anycl_interner *strings) {
    anycl_dictionary **kept =
        anycl_arena_grow(&kernel->arena, kernel->dictionaries, kernel->dictionary_count, sizeof(void *), kernel->err);
    if (!kept) return NULL;
    kernel->dictionaries = kept;
    return kept[kernel->dictionary_count++] = anycl_dictionary_new(strings, NULL, 0, kernel->err);
}

/* If all the strings come from one dictionary, that dictionary is the union, and no codes need translating. */
anycl_dictionary *anycl_strings_union(sql_kernel *kernel, const sql_node *node) {
    anycl_interner strings = {0};
    anycl_dictionary *first = NULL;
    bool mixed = false;
    for (size_t i = 0; i < anycl_max(node->count, 1); i++) {
        const sql_node *operand = node->count ? node->operands[i] : node;
        if (operand->type != TYPE_STRING || (operand->operation == OP_CONSTANT && operand->value.null)) continue;
        anycl_dictionary *own = operand->operation == OP_CONSTANT ? NULL : anycl_generate(kernel, operand).dictionary;
        if (!first) first = own;
        if (own && own == first) continue;
        if (operand->operation == OP_CONSTANT) anycl_intern(&strings, operand->value.string, kernel->err);
        intern_all(&strings, own, kernel->err);
        mixed = true;
    }
    if (mixed) intern_all(&strings, first, kernel->err);
    anycl_dictionary *result = first && !mixed ? first : keep(kernel, &strings);
    anycl_interner_free(&strings);
    return result;
}

/* Finishes the lookup table that began at `start`, which has one value for each string of the term's dictionary, and
 * generates the lookup. */
static const char *look_up(sql_kernel *kernel, anycl_data_type type, size_t start, sql_term term) {
    if (kernel->pool_count == start) anycl_sql_kernel_pool(kernel, 0);
    const char *compute_type = anycl_sql_kernel_compute_type(kernel, type),
               *first = anycl_sql_kernel_scalar(kernel, start);
    return anycl_sql_kernel_define(kernel, compute_type, "look_up_%s(arguments->pool, %s, %s, %s)", compute_type, first,
                                   anycl_sql_kernel_scalar(kernel, kernel->pool_count - start - 1), term.value);
}

static uint32_t size_of(sql_term term) { return term.dictionary ? term.dictionary->count : 0; }

static const char *code_constant(sql_kernel *kernel, anycl_int128 code) {
    return anycl_generate_constant(kernel, TYPE_I32, (anycl_datum){.integer = code});
}

sql_term anycl_strings_operand(sql_kernel *kernel, const sql_node *operand, anycl_dictionary *dictionary) {
    if (!dictionary || operand->type != TYPE_STRING) return anycl_generate(kernel, operand);
    bool found = false;
    if (operand->operation == OP_CONSTANT) {
        if (operand->value.null) return (sql_term){"constant_int(0)", anycl_mask_none, anycl_mask_none, dictionary};
        uint32_t code = anycl_dictionary_search(dictionary, operand->value.string, &found);
        return (sql_term){code_constant(kernel, code), anycl_mask_all, anycl_mask_none, dictionary};
    }
    sql_term term = anycl_generate(kernel, operand);
    if (term.dictionary == dictionary) return term;
    size_t start = kernel->pool_count;
    for (uint32_t code = 0; code < size_of(term); code++)
        anycl_sql_kernel_pool(kernel,
                              anycl_dictionary_search(dictionary, anycl_dictionary_at(term.dictionary, code), &found));
    return (sql_term){look_up(kernel, TYPE_I32, start, term), term.valid, term.failed, dictionary};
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

static sql_term compare(sql_kernel *kernel, const sql_node *node) {
    sql_term sides[2];
    size_t side = node->operands[1]->operation == OP_CONSTANT;
    if (node->operands[side]->operation == OP_CONSTANT) {
        sides[1 - side] = anycl_generate(kernel, node->operands[1 - side]);
        sides[side] = literal_beside(kernel, node, side, sides[1 - side]);
    } else {
        anycl_dictionary *dictionary = anycl_strings_union(kernel, node);
        for (size_t i = 0; i < 2; i++) sides[i] = anycl_strings_operand(kernel, node->operands[i], dictionary);
    }
    const char *symbol = node->operation == OP_LESS ? "<" : "<=";
    sql_term result = {0};
    result.value = anycl_sql_kernel_define(kernel, "int", "%s %s %s", sides[0].value,
                                           node->operation == OP_EQUAL ? "==" : symbol, sides[1].value);
    result.valid = anycl_mask_and(kernel, sides[0].valid, sides[1].valid);
    result.failed = anycl_mask_or(kernel, sides[0].failed, sides[1].failed);
    return result;
}

static sql_term search(sql_kernel *kernel, const sql_node *node, sql_term term) {
    size_t start = kernel->pool_count;
    for (uint32_t code = 0; code < size_of(term); code++) anycl_sql_kernel_pool(kernel, 0);
    for (size_t i = 1; i < node->count && !kernel->err->code; i++) {
        bool found = false;
        uint32_t code = anycl_dictionary_search(term.dictionary, node->operands[i]->value.string, &found);
        if (found) kernel->pool[start + code] = UINT64_MAX;
    }
    return (sql_term){look_up(kernel, TYPE_BOOLEAN, start, term), term.valid, term.failed, NULL};
}

static sql_term like(sql_kernel *kernel, const sql_node *node, sql_term term) {
    anycl_datum pattern = node->operands[1]->value, escape = {.string = {"", 0}};
    if (node->count == 3) escape = node->operands[2]->value;
    if (pattern.null || escape.null) return (sql_term){anycl_mask_none, anycl_mask_none, term.failed, NULL};
    size_t start = kernel->pool_count;
    for (uint32_t code = 0; code < size_of(term); code++) {
        bool matches =
            anycl_sql_like(anycl_dictionary_at(term.dictionary, code), pattern.string, escape.string.bytes[0]);
        anycl_sql_kernel_pool(kernel, matches ? UINT64_MAX : 0);
    }
    return (sql_term){look_up(kernel, TYPE_BOOLEAN, start, term), term.valid, term.failed, NULL};
}

/* Generates a lookup of each string's value as `type` or, with `failures`, of whether its cast fails. */
static const char *cast_table(sql_kernel *kernel, anycl_data_type type, sql_term term, bool failures) {
    size_t start = kernel->pool_count;
    for (uint32_t code = 0; code < size_of(term); code++) {
        anycl_datum value, string = {.string = anycl_dictionary_at(term.dictionary, code)};
        bool converts = anycl_datum_cast(TYPE_STRING, type, string, &value);
        if (failures)
            anycl_sql_kernel_pool(kernel, converts ? 0 : UINT64_MAX);
        else
            anycl_sql_kernel_pool(kernel, converts ? anycl_constant_bits(type, value) : 0);
    }
    return look_up(kernel, failures ? TYPE_BOOLEAN : type, start, term);
}

sql_term anycl_strings_operation(sql_kernel *kernel, const sql_node *node) {
    if (node->operation != OP_IN && node->operation != OP_LIKE && node->operation != OP_CAST)
        return compare(kernel, node);
    sql_term term = anycl_generate(kernel, node->operands[0]);
    if (node->operation == OP_IN) return search(kernel, node, term);
    if (node->operation == OP_LIKE) return like(kernel, node, term);
    const char *fails = anycl_mask_and(kernel, cast_table(kernel, node->type, term, true), term.valid);
    const char *value = cast_table(kernel, node->type, term, false);
    return (sql_term){value, term.valid, anycl_mask_or(kernel, term.failed, fails), NULL};
}
