/* Reading the arrays of a gather or a scatter. */
#include "cli/indices.h"
#include "cli/session.h"

anycl_index_options cli_read_indexed(cli_call *call, io_array *input, io_array *indices) {
    anycl_error *err = call->err;
    const char *path = cli_value(call, "indices");
    if (!cli_flag(call, "input") || !path) cli_misuse(call, "give both --input and --indices");
    io_array_read(input, cli_value(call, "input"), cli_type(call, "type", ANYCL_RECORD), &cli_warnings, err);
    if (io_array_read_any(indices, path, ANYCL_I64, &cli_warnings, err) && indices->is_bool)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s holds bools, not indices; give a mask to 'anycl select --flags'", path);
    anycl_index_options options = ANYCL_INDEX_OPTIONS_INIT;
    options.from_end = cli_flag(call, "from-end");
    return options;
}
