/* Ordering a table's rows, by the public sort and top-k on their packed keys. */
#include "primitives/gather.h"
#include "query/exec/execute.h"
#include <anycl/top.h>

anycl_buffer *anycl_pick(const anycl_buffer *buffer, const anycl_buffer *rows, anycl_error *err) {
    anycl_buffer *picked = buffer && !err->code ? anycl_scratch(buffer->ctx, buffer->type, rows->count, err) : NULL;
    if (picked && picked->count) anycl_queue_gather(buffer, rows, picked, err);
    return picked;
}

void anycl_table_pick(anycl_table *table, const anycl_device_column *column, const anycl_buffer *rows,
                      anycl_error *err) {
    anycl_buffer *values = anycl_pick(column->public.values, rows, err);
    anycl_table_take(table, column->type, values, anycl_pick(column->public.valid, rows, err), column->dictionary, err);
}

/* The rows that can be among the first `limit`, going by their first words. If they have no other words, these are just
 * those rows, in order. */
static anycl_buffer *find_leaders(anycl_buffer *first_words, uint64_t limit, bool has_other_words, anycl_error *err) {
    anycl_context *ctx = first_words->ctx;
    anycl_buffer *top = anycl_scratch(ctx, ANYCL_U64, limit, err), *rows = NULL;
    anycl_top_k_options options = ANYCL_TOP_K_OPTIONS_INIT;
    if (!has_other_words) rows = options.indices = anycl_scratch(ctx, ANYCL_U32, limit, err);
    anycl_top_k(first_words, top, &options, err);
    anycl_operand operands[] = {{.name = "word", .buffer = first_words},
                                {.name = "top", .buffer = top, .whole = true},
                                {.name = "limit", .type = ANYCL_U64, .value = &limit}};
    if (has_other_words)
        rows = anycl_places_where(ctx, first_words->count, "word <= top[limit - 1]", operands, ANYCL_COUNT_OF(operands),
                                  err);
    anycl_buffer_free(top);
    return rows;
}

/* Sorts by each word from the last to the first. It takes over `rows`, which is NULL to start from all of them. */
static anycl_buffer *sort_by_words(const anycl_buffer *words, uint64_t row_count, anycl_buffer *rows,
                                   anycl_error *err) {
    for (uint64_t end = words->count; end && !err->code; end -= row_count) {
        anycl_buffer word = anycl_buffer_range(words, end - row_count, row_count);
        if (!rows) {
            rows = anycl_scratch(words->ctx, ANYCL_U32, row_count, err);
            anycl_argsort(&word, rows, NULL, err);
            continue;
        }
        anycl_buffer *keys = anycl_pick(&word, rows, err);
        anycl_sort(keys, keys, &(anycl_sort_options){sizeof(anycl_sort_options), false, rows, rows}, err);
        anycl_buffer_free(keys);
    }
    return rows;
}

anycl_buffer *anycl_sort_rows(const anycl_table *table, sql_sort_keys keys, uint64_t limit, anycl_error *err) {
    enum { LEAST_SAVING = 8 };
    limit = anycl_min(limit, table->rows);
    if (!limit) return anycl_scratch(table->ctx, ANYCL_U32, 0, err);
    anycl_buffer *words = anycl_pack_keys(table, keys, err), *rows = NULL;
    if (!words) return NULL;
    anycl_buffer first_words = anycl_buffer_range(words, 0, table->rows);
    bool has_other_words = words->count > table->rows;
    if (limit <= table->rows / LEAST_SAVING) rows = find_leaders(&first_words, limit, has_other_words, err);
    if (!rows || has_other_words) rows = sort_by_words(words, table->rows, rows, err);
    if (rows) rows->count = limit;
    anycl_buffer_free(words);
    return rows;
}

anycl_table *anycl_execute_order(const anycl_table *table, sql_sort_keys keys, uint64_t limit, anycl_error *err) {
    anycl_buffer *rows = anycl_sort_rows(table, keys, limit, err);
    anycl_table *sorted = err->code ? NULL : anycl_table_new(table->ctx, rows->count, err);
    for (size_t i = 0; sorted && i < table->columns.count; i++)
        anycl_table_pick(sorted, anycl_column_at(table, i), rows, err);
    anycl_buffer_free(rows);
    return anycl_table_unless_failed(sorted, err);
}
