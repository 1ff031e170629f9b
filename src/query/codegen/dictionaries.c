/* The dictionaries and lookup tables of a kernel's strings. */
#include "query/codegen/dictionaries.h"
#include "base/parallel.h"
#include "query/sql/evaluate.h"
#include <stdlib.h>
#include <string.h>

static anycl_dictionary *keep(sql_kernel *kernel, anycl_dictionary *dictionary) {
    if (dictionary && ANYCL_APPEND(&kernel->dictionaries, dictionary, kernel->err)) return dictionary;
    anycl_dictionary_release(dictionary);
    return NULL;
}

/* ---- Lookup tables ---- */

typedef struct evaluation {
    const sql_plan *plan;
    const sql_node *node;
    const anycl_dictionary *strings;
    uint8_t *failed; /* for each entry */
    anycl_host_table *parts[ANYCL_MAX_PARTS];
    anycl_error errors[ANYCL_MAX_PARTS];
} evaluation;

static void evaluate_part(void *state, size_t part, uint64_t first, uint64_t end) {
    evaluation *work = state;
    anycl_error *err = &work->errors[part];
    sql_evaluator evaluator;
    anycl_evaluator_start(&evaluator, work->plan, err);
    evaluator.given = work->node->text_source;
    anycl_host_table *values = anycl_host_table_new(1, end - first, err);
    if (values) anycl_host_column_start(values->columns, work->node->type, values->rows, err);
    for (uint64_t code = first; values && code < end && !err->code; code++) {
        anycl_evaluator_move(&evaluator, code);
        evaluator.given_value = (anycl_datum){.string = anycl_dictionary_at(work->strings, (uint32_t)code),
                                              .null = code == work->strings->count};
        anycl_host_column_set(values->columns, code - first, anycl_evaluate(&evaluator, work->node), err);
        work->failed[code] = evaluator.failed != NULL;
    }
    anycl_evaluator_free(&evaluator);
    work->parts[part] = anycl_host_table_seal(values, err);
}

/* A table of one column, with the node's value for each entry. */
static anycl_host_table *evaluate_entries(evaluation *work, anycl_error *err) {
    enum { STRINGS_PER_CORE = 1 << 13 };
    size_t count = anycl_parallel_for((uint64_t)work->strings->count + 1, STRINGS_PER_CORE, evaluate_part, work);
    anycl_host_slice slices[ANYCL_MAX_PARTS];
    for (size_t i = 0; i < count && !err->code; i++) {
        if (work->parts[i])
            slices[i] = anycl_host_whole(work->parts[i]);
        else
            *err = work->errors[i];
    }
    anycl_host_table *values = err->code ? NULL : anycl_host_table_join(slices, count, err);
    for (size_t i = 0; i < count; i++) anycl_host_table_free(work->parts[i]);
    return values;
}

static size_t pool_bits(sql_kernel *kernel, const uint8_t *bytes, uint64_t count) {
    size_t start = NO_TABLE;
    uint32_t *words = anycl_sql_kernel_table(kernel, anycl_divide_up(count, 32) * sizeof *words, &start);
    for (uint64_t i = 0; words && i < count; i++) words[i / 32] |= (uint32_t)(bytes[i] != 0) << i % 32;
    return start;
}

/* Types narrower than 32 bits are widened, as they are in a kernel. */
static size_t pool_values(sql_kernel *kernel, const anycl_host_column *column, uint64_t count) {
    if (column->type == TYPE_BOOLEAN) return pool_bits(kernel, column->values, count);
    size_t start = NO_TABLE, size = anycl_data_type_size(column->type);
    void *table = anycl_sql_kernel_table(kernel, count * anycl_max(size, 4), &start);
    if (table && size >= 4) memcpy(table, column->values, count * size);
    for (uint64_t i = 0; table && size < 4 && i < count; i++)
        anycl_datum_store(TYPE_I32, table, i, anycl_datum_load(column->type, column->values, i));
    return start;
}

static void pool_lookup(sql_kernel *kernel, const anycl_host_table *values, const uint8_t *failed, sql_lookup *lookup) {
    const anycl_host_column *column = values->columns;
    uint64_t entries = values->rows;
    lookup->values = pool_values(kernel, column, entries);
    lookup->is_strict = column->valid && memchr(column->valid, 0, entries) == column->valid + entries - 1;
    lookup->valid = column->valid && !lookup->is_strict ? pool_bits(kernel, column->valid, entries) : NO_TABLE;
    lookup->failed = memchr(failed, 1, entries) ? pool_bits(kernel, failed, entries) : NO_TABLE;
    lookup->dictionary = keep(kernel, anycl_dictionary_retain(column->dictionary));
}

const sql_lookup *anycl_lookup_for(sql_kernel *kernel, const sql_node *node) {
    anycl_error *err = kernel->err;
    if (err->code) return NULL;
    if (kernel->notes[node->id].lookup) return kernel->notes[node->id].lookup;
    const anycl_dictionary *strings = anycl_dictionary_for(kernel, node->text_source);
    sql_lookup *lookup = anycl_arena_take(&kernel->arena, 1, sizeof *lookup, err);
    evaluation *work = anycl_allocate(1, sizeof *work, err);
    if (!work) return NULL;
    work->plan = kernel->task->place.plan;
    work->node = node;
    work->strings = strings;
    work->failed = anycl_allocate((size_t)strings->count + 1, 1, err);
    anycl_host_table *values = work->failed ? evaluate_entries(work, err) : NULL;
    if (values) pool_lookup(kernel, values, work->failed, lookup);
    anycl_host_table_free(values);
    free(work->failed);
    free(work);
    return kernel->notes[node->id].lookup = err->code ? NULL : lookup;
}

/* ---- Unions. Where strings from several places meet, they need one dictionary. A query may have hundreds of such
 * places, so each union is made only once, and one that needs any of the query's literals gets them all. ---- */

typedef struct sql_union {
    ANYCL_ARRAY(anycl_dictionary *) parts; /* in the kernel's arena; none is a union itself */
    anycl_dictionary *whole;
} sql_union;

static bool has_part(const sql_union *set, const anycl_dictionary *part) {
    for (size_t i = 0; i < set->parts.count; i++)
        if (set->parts.items[i] == part) return true;
    return false;
}

static void add_part(sql_kernel *kernel, sql_union *set, anycl_dictionary *part) {
    for (size_t at = 0; at < kernel->unions.count; at++) {
        const sql_union *known = &kernel->unions.items[at];
        if (known->whole != part) continue;
        for (size_t i = 0; i < known->parts.count; i++) add_part(kernel, set, known->parts.items[i]);
        return;
    }
    if (!part || has_part(set, part)) return;
    set->parts.items = anycl_arena_grow(&kernel->arena, set->parts.items, set->parts.count, sizeof part, kernel->err);
    set->parts.count = set->parts.items ? set->parts.count + 1 : 0;
    if (set->parts.items) set->parts.items[set->parts.count - 1] = part;
}

static anycl_dictionary *union_of(sql_kernel *kernel, sql_union set) {
    if (kernel->err->code) return NULL;
    if (set.parts.count == 1) return set.parts.items[0];
    for (size_t at = 0; at < kernel->unions.count; at++) {
        const sql_union *known = &kernel->unions.items[at];
        bool same = known->parts.count == set.parts.count;
        for (size_t i = 0; same && i < set.parts.count; i++) same = has_part(known, set.parts.items[i]);
        if (same) return known->whole;
    }
    set.whole = keep(kernel, anycl_dictionary_union(set.parts.items, set.parts.count, NULL, kernel->err));
    return ANYCL_APPEND(&kernel->unions, set, kernel->err) ? set.whole : NULL;
}

static anycl_dictionary *dictionary_of_constants(sql_kernel *kernel, sql_nodes constants) {
    anycl_interner strings = {0};
    for (size_t i = 0; i < constants.count; i++)
        if (!constants.items[i]->value.null) anycl_intern(&strings, constants.items[i]->value.string, kernel->err);
    anycl_dictionary *dictionary = keep(kernel, anycl_dictionary_new(&strings, NULL, 0, kernel->err));
    anycl_interner_free(&strings);
    return dictionary;
}

static anycl_dictionary *union_of_operands(sql_kernel *kernel, const sql_node *node) {
    sql_union set = {0};
    for (size_t i = 0; i < node->count; i++) {
        const sql_node *operand = node->operands[i];
        if (operand->type != TYPE_STRING || sql_is_null(operand)) continue;
        if (sql_is_constant(operand) && !kernel->literals)
            kernel->literals = dictionary_of_constants(kernel, kernel->task->place.plan->chosen_strings);
        add_part(kernel, &set, sql_is_constant(operand) ? kernel->literals : anycl_dictionary_for(kernel, operand));
    }
    return union_of(kernel, set);
}

anycl_dictionary *anycl_dictionary_for(sql_kernel *kernel, const sql_node *node) {
    if (kernel->err->code) return NULL;
    node = anycl_sql_kernel_resolve(kernel, node);
    if (node->operation == OP_COLUMN) return anycl_column_at(kernel->task->table, (size_t)node->variant)->dictionary;
    if (node->needs_text) {
        const sql_lookup *lookup = anycl_lookup_for(kernel, node);
        return lookup ? lookup->dictionary : NULL;
    }
    anycl_dictionary **known = &kernel->notes[node->id].dictionary;
    if (!*known)
        *known = sql_is_constant(node) ? dictionary_of_constants(kernel, (sql_nodes){&node, 1})
                                       : union_of_operands(kernel, node);
    return *known;
}

typedef struct sql_translation {
    const anycl_dictionary *from, *to;
    size_t table;
} sql_translation;

size_t anycl_translation_for(sql_kernel *kernel, const anycl_dictionary *from, const anycl_dictionary *to) {
    for (size_t i = 0; i < kernel->translations.count; i++)
        if (kernel->translations.items[i].from == from && kernel->translations.items[i].to == to)
            return kernel->translations.items[i].table;
    sql_translation made = {from, to, NO_TABLE};
    uint32_t *codes = anycl_sql_kernel_table(kernel, ((size_t)from->count + 1) * sizeof *codes, &made.table);
    for (uint32_t own = 0, code = 0; codes && own < from->count && code < to->count; code++)
        if (anycl_string_compare(anycl_dictionary_at(from, own), anycl_dictionary_at(to, code)) == 0)
            codes[own++] = code;
    (void)ANYCL_APPEND(&kernel->translations, made, kernel->err);
    return made.table;
}
