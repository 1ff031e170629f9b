/* SQL through parsing, typing and the generation of kernels, on a table of every type that has no rows and no memory.
 */
#include "fuzz.h"
#include "table/table.h"
#include <anycl/query.h>

static anycl_device device;
static anycl_context ctx = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                            .device = &device,
                            .traits = &device.traits,
                            .handles = {&ctx.handles, &ctx.handles, NULL}};

/* The columns a to m have the types up to TYPE_DATE, n has strings, and o to q have times. Every other one may hold
 * NULLs. */
static anycl_table *new_table(void) {
    static anycl_storage storage = {.references = 1};
    anycl_buffer valid = {.ctx = &ctx, .storage = &storage, .type = ANYCL_U8, .element_size = 1};
    anycl_error err = {0};
    anycl_interner strings = {0};
    anycl_intern(&strings, (anycl_string){"ant", 3}, &err);
    anycl_intern(&strings, (anycl_string){"12", 2}, &err);
    anycl_dictionary *dictionary = anycl_dictionary_new(&strings, NULL, 0, &err);
    anycl_interner_free(&strings);
    anycl_table *table = anycl_table_new(&ctx, 0, &err);
    for (anycl_data_type type = TYPE_NULL; type <= TYPE_STRING; type++) {
        if (type == TYPE_MONTHS) continue;
        anycl_buffer values = {.ctx = &ctx,
                               .storage = &storage,
                               .type = anycl_data_type_storage(type),
                               .element_size = anycl_data_type_size(type)};
        anycl_column column = {
            .name = (char[]){"abcdefghijklmopq-n"[type], '\0'}, .values = &values, .valid = type % 2 ? NULL : &valid};
        anycl_table_append(table,
                           &(anycl_device_column){column, type, .dictionary = type == TYPE_STRING ? dictionary : NULL},
                           0, &err);
    }
    REQUIRE(!err.code);
    return table;
}

static void generate(anycl_query *query, const anycl_table *table) {
    anycl_query_bind_integer(query, 1, INT64_MIN, NULL);
    anycl_query_bind_real(query, 2, 0.5, NULL);
    anycl_query_bind_text(query, 3, "a%", NULL);
    anycl_query_bind_text(query, 4, NULL, NULL);
    for (anycl_shape shape = ANYCL_SHAPE_GPU; shape <= ANYCL_SHAPE_CPU; shape++) {
        device.traits.shape = shape;
        device.traits.fp64 = shape == ANYCL_SHAPE_GPU;
        anycl_error err = {0};
        fuzz_outcome(anycl_query_explain(query, table, &err) != NULL, &err);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static anycl_table *table;
    if (!table) {
        fuzz_pose(&device);
        table = new_table();
    }
    char *sql = fuzz_text(data, size);
    anycl_error err = {0};
    anycl_query *query = anycl_query_new(sql, &err);
    free(sql);
    if (fuzz_outcome(query != NULL, &err)) generate(query, table);
    anycl_query_free(query);
    return 0;
}
