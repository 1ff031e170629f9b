/* anycl query */
#include "cli/schedule.h"
#include "io/output.h"
#include "io/table.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* One byte more than the library takes is read from standard input, so that it refuses what is too long. */
static anycl_query *prepare(cli_call *call) {
    enum { MOST_BYTES = (1 << 20) + 1 };
    if (call->operand_count != 1) {
        cli_misuse(call, "give one query, in quotes, or - to read it from standard input");
        return NULL;
    }
    if (strcmp(call->operands[0], "-") != 0) return anycl_query_new(call->operands[0], call->err);
    char *sql = anycl_allocate(MOST_BYTES + 1, 1, call->err);
    if (!sql) return NULL;
    size_t length = fread(sql, 1, MOST_BYTES, stdin);
    if (ferror(stdin)) anycl_fail(call->err, ANYCL_ERROR_IO, "cannot read standard input: %s", strerror(errno));
    if (strlen(sql) < length)
        anycl_fail(call->err, ANYCL_ERROR_FORMAT, "the query holds a zero byte; save it as UTF-8");
    anycl_query *query = anycl_query_new(sql, call->err);
    free(sql);
    return query;
}

static char delimiter_of(cli_call *call) {
    const char *given = cli_value(call, "delimiter");
    if (!given) return 0;
    if (strcmp(given, "tab") == 0 || strcmp(given, "\\t") == 0) return '\t';
    if (strlen(given) != 1 || strchr("\"\r\n", *given)) cli_misuse(call, "--delimiter takes one character, or tab");
    return *given;
}

/* Release `nulls` with free(). */
static io_csv_options csv_options(cli_call *call) {
    io_csv_options options = {.delimiter = delimiter_of(call), .warnings = &cli_warnings};
    options.decimal = "\0.,"[1 + cli_choice(call, "decimal", (const char *const[]){"point", "comma", NULL}, -1)];
    options.date_order = "\0dm"[1 + cli_choice(call, "date-order", (const char *const[]){"dmy", "mdy", NULL}, -1)];
    options.nulls = anycl_allocate(call->setting_count, sizeof *options.nulls, call->err);
    for (size_t i = 0; options.nulls && i < call->setting_count; i++)
        if (strcmp(call->settings[i].name, "null") == 0) options.nulls[options.null_count++] = call->settings[i].value;
    return options;
}

static void write_result(cli_call *call, const io_result *result) {
    const char *path = cli_value(call, "output");
    if (path && *path && (path[strlen(path) - 1] == '/' || is_folder(path))) {
        io_folder_write(result, path, call->err);
        return;
    }
    FILE *stream = io_output(path, call->err);
    if (!stream) return;
    bool tabs = io_has_extension(path, ".tsv"), for_spreadsheets = tabs || io_has_extension(path, ".csv");
    if (!path && isatty(STDOUT_FILENO))
        io_aligned_write(result, stream, call->err);
    else
        io_csv_write(result, stream, tabs ? '\t' : ',', for_spreadsheets && !cli_flag(call, "raw-strings"));
}

static void compute(anycl_scheduler *scheduler, const anycl_query *query, const io_table *input, io_result *result,
                    anycl_error *err) {
    struct ArrowArrayStream stream;
    if (anycl_host_query(scheduler, query, &input->schema, &input->batch, &stream, err)) return;
    if (stream.get_schema(&stream, &result->schema))
        anycl_fail(err, ANYCL_ERROR_MEMORY, "%s", stream.get_last_error(&stream));
    struct ArrowArray batch;
    while (!err->code && stream.get_next(&stream, &batch) == 0 && batch.release) io_result_append(result, &batch, err);
    stream.release(&stream);
}

/* A table that is larger than the device is explained by its first rows. */
static void write_source(cli_call *call, anycl_query *query, const io_table *input, anycl_context *ctx) {
    if (!ctx) return;
    struct ArrowArray rows = input->batch;
    uint64_t fitting = anycl_context_device(ctx)->traits->max_alloc / sizeof(uint64_t);
    if ((uint64_t)rows.length > fitting) rows.length = (int64_t)fitting;
    anycl_table *table = anycl_table_from_arrow(ctx, &input->schema, &rows, query, call->err);
    const char *source = anycl_query_explain(query, table, call->err);
    FILE *stream = io_output(cli_value(call, "output"), call->err);
    if (source && stream) fputs(source, stream);
    anycl_table_free(table);
}

static void answer(cli_call *call, anycl_query *query, const io_table *input) {
    const char *selector = cli_value(call, "device");
    bool explains = cli_flag(call, "explain"), predicts = explains && selector && strcasestr(selector, "auto");
    anycl_scheduler *scheduler = cli_schedule_open(call, predicts);
    io_result result = {0};
    if (!explains || predicts) compute(scheduler, query, input, &result, call->err);
    if (explains)
        write_source(call, query, input, anycl_scheduler_context(scheduler, call->err));
    else if (!call->err->code)
        write_result(call, &result);
    io_result_free(&result);
    cli_schedule_close(call, scheduler);
}

static void run(cli_call *call) {
    io_csv_options options = csv_options(call);
    if (io_has_extension(cli_value(call, "output"), ".npy"))
        cli_misuse(call, "a result is one .npy for each column: name a folder, as in --output result/");
    anycl_query *query = prepare(call);
    const char *source = anycl_query_source(query);
    io_table input = {0};
    if (source && is_folder(source))
        io_folder_read(&input, source, query, call->err);
    else if (source)
        io_csv_read(&input, source, query, &options, call->err);
    answer(call, query, &input);
    io_table_free(&input);
    anycl_query_free(query);
    free(options.nulls);
}

const cli_command cli_command_query = {
    .name = "query",
    .summary = "run SQL over a CSV file or a folder of .npy columns",
    .operands = "SQL",
    .details = "SELECT items FROM 'file' [WHERE ...] [GROUP BY ...] [ORDER BY ...] [LIMIT n], over one table.\n"
               "SQL may be - to read it from standard input, and FROM '-' reads CSV from there.\n"
               "The result is CSV, or an aligned table on a terminal. docs/queries.md has the language.",
    .example = "anycl query \"SELECT CASE WHEN a < 100 THEN 'low' ELSE 'high' END AS band, avg(b) FROM 'table.csv' "
               "GROUP BY band\"",
    .options =
        (const cli_option[]){{"output", "PATH", "write a CSV file, or with a final / one .npy for each column", 'o'},
                             {"delimiter", "CHAR", "what separates cells, if not found to be a comma, ; or tab", 0},
                             {"null", "TEXT", "a cell that means NULL, in place of NA and NULL; may be repeated", 0},
                             {"decimal", "point|comma", "how to read 1.234 and 1,234", 0},
                             {"date-order", "dmy|mdy", "how to read 03/04/2024", 0},
                             {"raw-strings", NULL, "in a .csv file, put no ' before text that looks like a formula", 0},
                             {"explain", NULL,
                              "print the generated OpenCL C, not the result; with --device auto, predicted times too",
                              0},
                             {0}},
    .computes = true,
    .run = run,
};
