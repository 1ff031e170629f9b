/* The host's side of cl/query/hash.cl. */
#include "query/exec/execute.h"

enum { FEWEST_SLOTS = 1 << 14, GROWTH = 16, CROWDED_PROBES = 48 };

/* Nobody knows how many groups there are, so the table starts small enough for a cache. Whenever it turns out to be
 * crowded, the kernel stops early and starts over with a larger one. One with two slots for each row cannot fill. */
static anycl_buffer *fill_table(sql_helper helper, const anycl_buffer *words, const anycl_buffer *slots,
                                anycl_error *err) {
    anycl_context *ctx = words->ctx;
    uint64_t rows = slots->count, enough = 2;
    while (enough < 2 * rows) enough *= 2;
    anycl_buffer *table = NULL, *crowded = anycl_scratch(ctx, ANYCL_U32, 1, err);
    uint32_t was_crowded = true;
    for (uint64_t size = FEWEST_SLOTS; was_crowded && !err->code; size *= GROWTH) {
        if (size > enough / 4) size = enough;
        anycl_buffer_free(table);
        table = anycl_working_memory(ctx, ANYCL_U32, size, err);
        anycl_fill(table, &(uint32_t){UINT32_MAX}, err);
        anycl_fill(crowded, &(uint32_t){0}, err);
        ANYCL_LAUNCH(helper.module, "query_hash", helper.groups, err, ANYCL_BUFFER(words),
                     ANYCL_VALUE(uint32_t, (uint32_t)(words->count / rows)), ANYCL_VALUE(uint64_t, rows),
                     ANYCL_VALUE(uint64_t, helper.span), ANYCL_BUFFER(table),
                     ANYCL_VALUE(uint32_t, (uint32_t)(size - 1)),
                     ANYCL_VALUE(uint32_t, size == enough ? UINT32_MAX : CROWDED_PROBES), ANYCL_BUFFER(slots),
                     ANYCL_BUFFER(crowded));
        anycl_read(crowded, &was_crowded, 1, err);
    }
    anycl_buffer_free(crowded);
    return table;
}

/* Which slot a group gets depends on timing, but which row comes first in it does not. */
static anycl_buffer *list_first_rows(anycl_buffer *table, anycl_error *err) {
    if (err->code) return NULL;
    anycl_buffer *rows = anycl_scratch(table->ctx, ANYCL_U32, table->count, err);
    anycl_buffer *count = anycl_scratch(table->ctx, ANYCL_U64, 1, err);
    anycl_select_options options = ANYCL_SELECT_OPTIONS_INIT;
    options.predicate = "x != UINT_MAX";
    anycl_select(table, rows, count, &options, err);
    anycl_shorten_to(rows, count, err);
    anycl_sort(rows, rows, NULL, err);
    return rows;
}

sql_numbering anycl_number_groups(const anycl_table *table, sql_sort_keys keys, anycl_error *err) {
    anycl_context *ctx = table->ctx;
    sql_numbering numbering = {.groups = anycl_scratch(ctx, ANYCL_U32, table->rows, err)};
    if (!keys.count) {
        numbering.first_rows = anycl_scratch(ctx, ANYCL_U32, 1, err);
        anycl_fill(numbering.groups, &(uint32_t){0}, err);
        anycl_fill(numbering.first_rows, &(uint32_t){0}, err);
        return numbering;
    }
    const char *preamble = ctx->device->reports_races ? "#define PEEKS 0\n" : "#define PEEKS 1\n";
    sql_helper helper = anycl_query_helper(ctx, "query/hash.cl", preamble, table->rows, err);
    anycl_buffer *words = anycl_pack_keys(table, keys, err);
    anycl_buffer *slots = err->code ? NULL : fill_table(helper, words, numbering.groups, err);
    anycl_buffer_free(words);
    numbering.first_rows = list_first_rows(slots, err);
    uint64_t count = anycl_buffer_count(numbering.first_rows);
    ANYCL_LAUNCH(helper.module, "query_number_slots", anycl_divide_up(count, helper.span), err,
                 ANYCL_BUFFER(numbering.first_rows), ANYCL_VALUE(uint64_t, count), ANYCL_VALUE(uint64_t, helper.span),
                 ANYCL_BUFFER(numbering.groups), ANYCL_BUFFER(slots));
    ANYCL_LAUNCH(helper.module, "query_number_rows", helper.groups, err, ANYCL_BUFFER(slots),
                 ANYCL_VALUE(uint64_t, table->rows), ANYCL_VALUE(uint64_t, helper.span),
                 ANYCL_BUFFER(numbering.groups));
    anycl_buffer_free(slots);
    return numbering;
}

void anycl_numbering_free(sql_numbering numbering) {
    anycl_buffer_free(numbering.groups);
    anycl_buffer_free(numbering.first_rows);
}
