/* Queries whose results Python keeps. */
#include "schedule/query.h"
#include "binding/binding.h"
#include "io/input.h"
#include "io/table_file.h"

anycl_result *anycl_binding_query(anycl_scheduler *scheduler, const anycl_query *query, struct ArrowArrayStream *input,
                                  bool gives_states, anycl_error *err) {
    anycl_result *result = anycl_result_new(err);
    if (!result) return NULL;
    (gives_states ? anycl_host_query_part : anycl_host_query_stream)(scheduler, query, input, anycl_result_take, result,
                                                                     err);
    return anycl_result_unless_failed(result, err);
}

anycl_result *anycl_binding_merge(anycl_context *ctx, const anycl_query *query, struct ArrowArrayStream *samples,
                                  struct ArrowArrayStream *states, bool finishes, anycl_error *err) {
    anycl_result *result = anycl_result_new(err);
    anycl_host_query_merge(ctx, query, samples, states, finishes, anycl_result_take, result, err);
    return anycl_result_unless_failed(result, err);
}

anycl_result *anycl_binding_query_file(anycl_scheduler *scheduler, const anycl_query *query, const char *path,
                                       const io_csv_options *options, anycl_error *err) {
    io_table_file file = {0};
    io_table_file_open(&file, path, query, options, err);
    anycl_result *result = NULL;
    do {
        anycl_result_free(result);
        result = anycl_binding_query(scheduler, query, io_table_file_start(&file, false, err), false, err);
    } while (io_table_file_must_repeat(&file, err));
    io_table_file_close(&file);
    io_inputs_check(err);
    return anycl_result_unless_failed(result, err);
}

anycl_table *anycl_binding_upload_file(anycl_context *ctx, const anycl_query *query, bool all_used, const char *path,
                                       const io_csv_options *options, anycl_error *err) {
    io_table_file file = {0};
    io_table_file_open(&file, path, query, options, err);
    anycl_table *table = NULL;
    do {
        anycl_table_free(table);
        table = anycl_table_from_arrow_stream(ctx, io_table_file_start(&file, all_used, err), query, err);
    } while (io_table_file_must_repeat(&file, err));
    io_table_file_close(&file);
    if (io_inputs_check(err)) return table;
    anycl_table_free(table);
    return NULL;
}
