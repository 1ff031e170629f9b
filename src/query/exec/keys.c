/* The host's side of cl/query/keys.cl. */
#include "query/exec/execute.h"
#include <stdlib.h>

/* How a column's bits are ordered. The kernels have the same list. */
typedef enum rank_kind { AS_UNSIGNED, AS_SIGNED, AS_FLOAT, AS_BOOLEAN } rank_kind;

/* A run of bits in a word: a column's values, or whether they are NULL. It holds a value's rank less the least. */
typedef struct key_field {
    const anycl_buffer *values, *valid;
    rank_kind kind;
    bool descending;
    bool is_measured;
    sql_range ranks;
} key_field;

static uint64_t all_bits(const anycl_buffer *values) { return UINT64_MAX >> (64 - 8 * values->element_size); }
static uint32_t width_of(const key_field *field) {
    return field->ranks.span ? 64 - (uint32_t)__builtin_clzll(field->ranks.span) : 0;
}

static key_field field_of(const anycl_device_column *column, bool descending) {
    const anycl_buffer *values = column->public.values;
    key_field field = {values, column->public.valid, AS_SIGNED, descending, false, {0, all_bits(values)}};
    if (type_is_float(column->type)) field.kind = AS_FLOAT;
    if (type_is_unsigned(column->type) || column->dictionary) field.kind = AS_UNSIGNED;
    if (column->type == TYPE_BOOLEAN) field.kind = AS_BOOLEAN;
    field.is_measured = column->dictionary || field.kind == AS_BOOLEAN;
    if (field.is_measured) field.ranks.span = column->dictionary ? anycl_max(column->dictionary->count, 1) - 1 : 1;
    return field;
}

static sql_helper helper_for(const anycl_buffer *values, anycl_error *err) {
    static const char *const preambles[] = {[1] = "typedef uchar bits;\n",
                                            [2] = "typedef ushort bits;\n",
                                            [4] = "typedef uint bits;\n",
                                            [8] = "typedef ulong bits;\n"};
    return anycl_query_helper(values->ctx, "query/keys.cl", preambles[values->element_size], values->count, err);
}

static void measure(key_field *field, anycl_error *err) {
    enum { GROUPS_PER_UNIT = 8 };
    anycl_context *ctx = field->values->ctx;
    uint64_t rows = field->values->count, least = UINT64_MAX, greatest = 0;
    sql_helper helper = helper_for(field->values, err);
    uint64_t wanted = anycl_max((uint64_t)ctx->device->units * GROUPS_PER_UNIT,
                                anycl_fewest_groups(ctx, rows / anycl_module_group(helper.module)));
    uint64_t span = anycl_divide_up(helper.groups, wanted) * helper.span, groups = anycl_divide_up(rows, span);
    uint64_t *ends = anycl_allocate(2 * groups, sizeof *ends, err);
    anycl_buffer *found = anycl_scratch(ctx, ANYCL_U64, 2 * groups, err);
    ANYCL_LAUNCH(helper.module, "query_measure", groups, err, ANYCL_BUFFER(field->values), ANYCL_BUFFER(field->valid),
                 ANYCL_VALUE(uint32_t, field->kind), ANYCL_VALUE(uint64_t, rows), ANYCL_VALUE(uint64_t, span),
                 ANYCL_BUFFER(found));
    anycl_read(found, ends, 2 * groups, err);
    for (uint64_t group = 0; ends && group < groups; group++) {
        least = anycl_min(least, ends[2 * group]);
        greatest = anycl_max(greatest, ends[2 * group + 1]);
    }
    field->ranks = least <= greatest ? (sql_range){least, greatest - least} : (sql_range){0};
    anycl_buffer_free(found);
    free(ends);
}

sql_range anycl_measure_column(const anycl_device_column *column, anycl_error *err) {
    key_field field = field_of(column, false);
    if (!field.values->count) return (sql_range){0};
    measure(&field, err);
    if (field.kind == AS_SIGNED) field.ranks.least -= all_bits(field.values) / 2 + 1;
    return field.ranks;
}

/* Returns how many fields there are. The columns are measured only if that might save a word. */
static size_t list_fields(const anycl_table *table, sql_sort_keys keys, key_field *fields, anycl_error *err) {
    size_t count = 0, width = 0;
    for (size_t at = 0; at < keys.count; at++) {
        const sql_sort_key *key = &keys.items[at];
        const anycl_device_column *column = anycl_column_at(table, key->column);
        if (column->public.valid)
            fields[count++] = (key_field){column->public.valid, NULL, AS_BOOLEAN, !key->nulls_first, true, {0, 1}};
        fields[count++] = field_of(column, key->descending);
    }
    for (size_t i = 0; i < count; i++) width += width_of(&fields[i]);
    for (size_t i = 0; i < count && width > 64; i++)
        if (!fields[i].is_measured) measure(&fields[i], err);
    return count;
}

/* Returns how many words the fields take. With `words`, it also packs them there. */
static uint64_t pack_fields(const key_field *fields, size_t count, const anycl_buffer *words, anycl_error *err) {
    uint64_t word_count = 0;
    uint32_t room = 0;
    for (const key_field *field = fields; field < fields + count; field++) {
        uint32_t width = width_of(field);
        if (!width) continue;
        bool starts_word = width > room;
        word_count += starts_word;
        room = (starts_word ? 64 : room) - width;
        if (!words) continue;
        uint64_t rows = field->values->count;
        anycl_buffer word = anycl_buffer_range(words, (word_count - 1) * rows, rows);
        sql_helper helper = helper_for(field->values, err);
        ANYCL_LAUNCH(helper.module, "query_pack", helper.groups, err, ANYCL_BUFFER(field->values),
                     ANYCL_BUFFER(field->valid), ANYCL_VALUE(uint32_t, field->kind), ANYCL_VALUE(uint64_t, rows),
                     ANYCL_VALUE(uint64_t, helper.span),
                     ANYCL_VALUE(uint64_t, field->ranks.least + (field->descending ? field->ranks.span : 0)),
                     ANYCL_VALUE(uint32_t, field->descending), ANYCL_VALUE(uint32_t, starts_word ? 0 : width),
                     ANYCL_BUFFER(&word));
    }
    return word_count;
}

anycl_buffer *anycl_pack_keys(const anycl_table *table, sql_sort_keys keys, anycl_error *err) {
    key_field *fields = anycl_allocate(2 * keys.count, sizeof *fields, err);
    if (!fields) return NULL;
    size_t count = list_fields(table, keys, fields, err);
    uint64_t word_count = pack_fields(fields, count, NULL, err);
    anycl_buffer *words = anycl_working_memory(table->ctx, ANYCL_U64, anycl_max(word_count, 1) * table->rows, err);
    if (word_count)
        pack_fields(fields, count, words, err);
    else
        anycl_fill(words, &(uint64_t){0}, err);
    free(fields);
    return words;
}
