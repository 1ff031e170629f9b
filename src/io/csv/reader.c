/* The passes over a CSV file: a sample that guesses the types, the stream, and a survey if a guess was wrong. */
#include "io/csv/reader.h"
#include "io/table.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PART_BYTES = 2 << 20, SAMPLE_SHARE = 8 };

struct io_csv {
    const anycl_query *query;
    csv_table table;
    csv_findings findings;
    bool is_surveyed;  /* the findings are those of the whole file */
    bool was_refuted;  /* the stream met a cell that its types do not allow for */
    anycl_error fault; /* of the file, met by the stream */
    csv_pool *pool;

    struct ArrowArrayStream stream;
    struct ArrowSchema schema, *fields; /* there is room for two fields for each column */
};

static bool take_header(csv_scanner *scanner, void *state, anycl_error *err) {
    io_csv *csv = state;
    csv_table *table = &csv->table;
    if (csv_is_blank(&scanner->splitter)) return true;
    bool has_names = table->options.header != 'n';
    table->header = scanner->row;
    table->start = has_names ? scanner->next : scanner->row;
    table->columns = anycl_allocate(scanner->splitter.ends.count, sizeof(csv_column), err);
    for (; table->columns && table->count < scanner->splitter.ends.count; table->count++) {
        enum { NUMBERED_NAME = 32 };
        csv_cell cell = csv_cell_at(&scanner->splitter, table->count);
        csv_column *column = &table->columns[table->count];
        if (!(column->name = anycl_allocate(cell.length + NUMBERED_NAME, 1, err))) break;
        if (has_names && cell.length)
            io_csv_copy_cell(cell, column->name);
        else
            (void)snprintf(column->name, NUMBERED_NAME, "column%zu", table->count);
        column->is_unnamed = !cell.length;
        column->is_used = anycl_query_uses(csv->query, column->name);
    }
    return false;
}

static void read_header(io_csv *csv, csv_scanner *scanner, anycl_error *err) {
    csv_table *table = &csv->table;
    scanner->next = io_csv_find_table(table->source, &table->options);
    scanner->splitter.delimiter = table->options.delimiter;
    while (!table->columns && !scanner->has_ended && !err->code)
        io_csv_scan(scanner, scanner->next, scanner->next + PART_BYTES / SAMPLE_SHARE, take_header, csv, err);
    if (!table->columns)
        anycl_fail(err, ANYCL_ERROR_FORMAT, "%s is %s; a CSV file starts with a header",
                   io_csv_source_name(table->source), scanner->next ? "blank" : "empty");
}

/* Sets what a pass does with each column. `reads` is for each field, or NULL if the pass only gathers evidence. */
static void plan_pass(io_csv *csv, const bool *reads, anycl_error *err) {
    csv_table *table = &csv->table;
    table->examined.count = 0;
    table->seeks_decimal_comma =
        table->options.delimiter == ';' && !csv->findings.has_decimal_comma && !csv->is_surveyed;
    for (size_t i = 0; i < table->count; i++) {
        csv_column *column = &table->columns[i];
        const csv_type *type = &column->type;
        column->gives_text = reads && type->has_text && reads[column->field];
        column->gives_values = reads && type->reading && reads[column->field + type->has_text];
        column->readings = ALL_READINGS & ~csv->findings.columns[i].refuted;
        /* Values come by the first of the readings. A time that is only wanted as text is not read at all. */
        if (column->gives_values) column->readings &= ~(type->reading - 1);
        if (reads && type->reading & DATES && !column->gives_values) column->readings = 0;
        bool is_needed = !reads || !type->reading || column->gives_text || column->gives_values;
        if (column->is_used && is_needed) (void)ANYCL_APPEND(&table->examined, i, err);
    }
    if (!csv->is_surveyed) csv->findings.empty_rows = 0;
}

/* With `adopt`, the columns take the types that the findings now give them. */
static bool types_differ(io_csv *csv, bool adopt) {
    bool differ = false;
    for (size_t i = 0; i < csv->table.examined.count; i++) {
        csv_type *held = &csv->table.columns[csv->table.examined.items[i]].type;
        csv_type type = io_csv_type_of(&csv->table, &csv->findings, csv->table.examined.items[i]);
        differ |= !io_csv_same_type(*held, type);
        if (adopt) *held = type;
    }
    return differ;
}

static void survey(io_csv *csv, anycl_error *err) {
    plan_pass(csv, NULL, err);
    csv_pool *pool = io_csv_pool_start(&csv->table, true, err);
    csv_part part;
    for (; io_csv_pool_next(pool, &part, err); io_csv_part_free(&part))
        io_csv_merge(&csv->table, &csv->findings, &part.findings);
    io_csv_part_free(&part);
    io_csv_pool_free(pool);
    csv->is_surveyed = true;
}

static void guess_types(io_csv *csv, csv_scanner *scanner, anycl_error *err) {
    csv_table *table = &csv->table;
    csv->findings.columns = anycl_allocate(table->count, sizeof(csv_evidence), err);
    if (!csv->findings.columns) return;
    for (size_t i = 0; i < table->count; i++) csv->findings.columns[i].refuted = io_csv_excluded(&table->options);
    plan_pass(csv, NULL, err);
    csv_part sample = {table->start, .until = table->start + table->options.part_bytes / SAMPLE_SHARE + 1};
    io_csv_read_part(table, scanner, &sample, err);
    if (!err->code) io_csv_merge(table, &csv->findings, &sample.findings);
    csv->is_surveyed = sample.is_last;
    io_csv_part_free(&sample);
    types_differ(csv, true);
}

io_csv *io_csv_open(const char *path, const anycl_query *query, const io_csv_options *options, anycl_error *err) {
    io_csv *csv = anycl_allocate(1, sizeof *csv, err);
    if (!csv) return NULL;
    *csv = (io_csv){query, .table = {io_csv_source_open(path, options->encoding, err), .options = *options}};
    if (!options->part_bytes) csv->table.options.part_bytes = PART_BYTES;
    csv_scanner scanner = {.source = csv->table.source};
    if (!err->code) read_header(csv, &scanner, err);
    guess_types(csv, &scanner, err);
    io_csv_scanner_free(&scanner);
    csv->fields = anycl_allocate(2 * csv->table.count, sizeof *csv->fields, err);
    csv->schema.children = anycl_allocate(2 * csv->table.count, sizeof(void *), err);
    if (!err->code) return csv;
    io_csv_close(csv);
    return NULL;
}

static void add_field(io_csv *csv, const char *format, const char *name, const char *metadata) {
    size_t field = csv->table.field_count++;
    csv->fields[field] = (struct ArrowSchema){format, name, metadata, .release = io_release_borrowed_schema};
    csv->schema.children[field] = &csv->fields[field];
}

/* Without `typed`, every column is there, and has the type of NULL, which suits any operation. */
static void write_schema(io_csv *csv, bool typed) {
    csv->table.field_count = 0;
    for (csv_column *column = csv->table.columns; column < csv->table.columns + csv->table.count; column++) {
        csv_type type = typed ? column->type : (csv_type){0};
        column->field = csv->table.field_count;
        if (type.has_text) add_field(csv, "u", column->name, NULL);
        if (type.reading) add_field(csv, type.format, column->name, type.has_text ? column->metadata.data : NULL);
        if (!type.has_text && !type.reading && !type.is_margin) add_field(csv, "n", column->name, NULL);
    }
    csv->schema = (struct ArrowSchema){"+s", .n_children = (int64_t)csv->table.field_count,
                                       .children = csv->schema.children, .release = io_release_borrowed_schema};
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    *schema = ((io_csv *)stream->private_data)->schema;
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    io_csv *csv = stream->private_data;
    csv_part part;
    *batch = (struct ArrowArray){0};
    if (io_csv_pool_next(csv->pool, &part, &csv->fault)) {
        if (!csv->is_surveyed) io_csv_merge(&csv->table, &csv->findings, &part.findings);
        csv->was_refuted |= types_differ(csv, false);
        for (size_t i = 0; csv->is_surveyed && i < csv->table.examined.count; i++)
            if (part.findings.columns[i].refuted & csv->table.columns[csv->table.examined.items[i]].type.reading)
                anycl_fail(&csv->fault, ANYCL_ERROR_IO, "cannot read %s: it changed while in use",
                           io_csv_source_name(csv->table.source));
        if (!csv->was_refuted && !csv->fault.code) *batch = part.batch, part.batch.release = NULL;
    }
    io_csv_part_free(&part);
    return csv->fault.code || csv->was_refuted ? EIO : 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    return ((io_csv *)stream->private_data)->fault.message;
}

struct ArrowArrayStream *io_csv_start(io_csv *csv, bool all_used, anycl_error *err) {
    if (err->code) return NULL;
    for (size_t i = 0; i < csv->table.count; i++) io_csv_describe(&csv->table, &csv->table.columns[i], err);
    write_schema(csv, true);
    bool *reads = anycl_allocate(csv->table.field_count, sizeof *reads, err);
    if (!reads) return NULL;
    anycl_query_reads(csv->query, &csv->schema, reads, err);
    if (all_used) memset(reads, true, csv->table.field_count);
    plan_pass(csv, reads, err);
    free(reads);
    csv->pool = io_csv_pool_start(&csv->table, !anycl_query_may_stop_early(csv->query), err);
    csv->stream = (struct ArrowArrayStream){get_schema, get_next, get_last_error, io_release_borrowed_stream, csv};
    return err->code ? NULL : &csv->stream;
}

/* An error may come from a guess: a sum may overflow integers that turn out to be floats. A mistake such as an unknown
 * name is there whatever the types, and is reported without going through the file. */
static bool may_depend_on_types(io_csv *csv, const anycl_error *err) {
    if (err->code != ANYCL_ERROR_QUERY && err->code != ANYCL_ERROR_ARITHMETIC && err->code != ANYCL_ERROR_FORMAT)
        return false;
    anycl_error untyped = {0};
    write_schema(csv, false);
    bool *reads = anycl_allocate(csv->table.field_count, sizeof *reads, &untyped);
    anycl_query_reads(csv->query, &csv->schema, reads, &untyped);
    free(reads);
    return strcmp(untyped.message, err->message) != 0;
}

bool io_csv_must_repeat(io_csv *csv, anycl_error *err) {
    if (!csv) return false;
    io_csv_pool_free(csv->pool);
    csv->pool = NULL;
    if (!csv->is_surveyed && !csv->fault.code && (csv->was_refuted || may_depend_on_types(csv, err))) {
        survey(csv, &csv->fault);
        bool repeats = (types_differ(csv, true) || csv->was_refuted) && !csv->fault.code;
        csv->was_refuted = false;
        if (repeats) return *err = (anycl_error){0}, true;
    }
    if (csv->fault.code)
        *err = csv->fault;
    else
        io_csv_warn(&csv->table, &csv->findings);
    return false;
}

void io_csv_close(io_csv *csv) {
    if (!csv) return;
    io_csv_pool_free(csv->pool);
    for (size_t i = 0; i < csv->table.count; i++) {
        free(csv->table.columns[i].name);
        anycl_text_free(&csv->table.columns[i].metadata);
    }
    io_csv_source_close(csv->table.source);
    void *arrays[] = {csv->table.columns, csv->table.examined.items,    csv->findings.columns,
                      csv->fields,        (void *)csv->schema.children, csv};
    for (size_t i = 0; i < ANYCL_COUNT_OF(arrays); i++) free(arrays[i]);
}
