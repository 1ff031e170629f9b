/* Turning some rows of a CSV file into a batch, and noting what their cells show. The findings of a part have one
 * column for each that is examined. */
#include "base/calendar.h"
#include "io/csv/reader.h"
#include "io/table.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An Arrow array that grows. `values` holds the offsets of a text column. Its bitmap is made at its first NULL. */
typedef struct builder {
    ANYCL_ARRAY(uint8_t) nulls;
    ANYCL_ARRAY(char) values, text;
    int64_t null_count;
} builder;

typedef struct part_reader {
    const csv_table *table;
    csv_findings *findings;
    builder *builders; /* text and values, for each examined column */
    size_t rows, room;
} part_reader;

static void witness(csv_witness *kept, csv_cell cell, uint64_t offset) {
    kept->found = true;
    kept->offset = offset;
    size_t length = anycl_min(cell.length, sizeof kept->text - 1);
    while (length && (cell.bytes[length] & 0xC0) == 0x80) length--;
    for (size_t i = 0; i < length; i++)
        kept->text[i] = (char)((unsigned char)cell.bytes[i] < ' ' ? ' ' : cell.bytes[i]);
}

static inline bool holds(csv_cell cell, const char *text) {
    return *cell.bytes == *text && cell.length == strlen(text) && memcmp(cell.bytes, text, cell.length) == 0;
}

/* NA and NULL stand for NULL unless the user names others. In quotes, they stay text in a column of plain text. */
static inline bool is_null(const io_csv_options *options, csv_cell cell, csv_evidence *seen, uint64_t offset,
                           bool *is_text) {
    if (!cell.length) return true;
    seen->traits |= FILLED;
    for (size_t i = 0; i < options->null_count; i++)
        if (holds(cell, options->nulls[i])) return true;
    if (options->null_count || !(holds(cell, "NA") || holds(cell, "NULL"))) return false;
    *is_text = cell.quoted;
    if (cell.quoted) seen->traits |= QUOTED_NULL;
    if (!cell.quoted && !seen->bare_null.found) witness(&seen->bare_null, cell, offset);
    return true;
}

static inline int64_t examine(const csv_column *column, csv_cell cell, csv_evidence *seen, uint64_t offset) {
    csv_value value = io_csv_read_cell(cell, column->readings);
    seen->refuted |= ALL_READINGS & ~value.readings;
    seen->traits |= value.traits;
    seen->typed += value.readings != 0;
    if (!seen->filled++) witness(&seen->first, cell, offset);
    if (value.traits & MARKED && !seen->marked.found) witness(&seen->marked, cell, offset);
    if (seen->refuted == ALL_READINGS && !seen->misfit.found) witness(&seen->misfit, cell, offset);
    return value.integer;
}

static bool add_null(builder *built, size_t row, anycl_error *err) {
    if (!ANYCL_RESERVE(&built->nulls, row / 8 + 1, err)) return false;
    while (built->nulls.count <= row / 8) built->nulls.items[built->nulls.count++] = 0;
    io_set_bit(built->nulls.items, row);
    built->null_count++;
    return true;
}

static inline bool add_text(builder *built, csv_cell cell, size_t row, anycl_error *err) {
    size_t needed = built->text.count + cell.length + 1;
    if (needed > built->text.capacity && !ANYCL_RESERVE(&built->text, needed, err)) return false;
    built->text.count += io_csv_copy_cell(cell, built->text.items + built->text.count);
    ((int32_t *)built->values.items)[row + 1] = (int32_t)built->text.count;
    return true;
}

static inline bool take_cell(part_reader *reader, size_t index, const csv_scanner *scanner, anycl_error *err) {
    size_t position = reader->table->examined.items[index], row = reader->rows;
    const csv_column *column = &reader->table->columns[position];
    csv_evidence *seen = &reader->findings->columns[index];
    csv_cell cell = csv_cell_at(&scanner->splitter, position);
    builder *text = &reader->builders[2 * index], *values = text + 1;
    bool is_text = false, null = is_null(&reader->table->options, cell, seen, scanner->row, &is_text);
    int64_t value = !null && column->readings ? examine(column, cell, seen, scanner->row) : 0;
    if (column->gives_values) {
        ((int64_t *)values->values.items)[row] = value;
        if (null && !add_null(values, row, err)) return false;
    }
    if (!column->gives_text) return true;
    if (null && !(is_text && !column->type.reading))
        return add_null(text, row, err) && add_text(text, (csv_cell){.bytes = ""}, row, err);
    return add_text(text, cell, row, err);
}

static bool make_room(part_reader *reader, anycl_error *err) {
    enum { FIRST_ROWS = 64 };
    reader->room = anycl_max(FIRST_ROWS, 2 * reader->room);
    for (size_t i = 0; i < reader->table->examined.count; i++) {
        const csv_column *column = &reader->table->columns[reader->table->examined.items[i]];
        builder *text = &reader->builders[2 * i], *values = text + 1;
        if (column->gives_values) (void)ANYCL_RESERVE(&values->values, reader->room * sizeof(int64_t), err);
        if (column->gives_text && ANYCL_RESERVE(&text->values, (reader->room + 1) * sizeof(int32_t), err))
            memset(text->values.items, 0, sizeof(int32_t));
    }
    return !err->code;
}

static bool is_empty_from(const csv_splitter *row, size_t first) {
    while (first < row->ends.count && !csv_cell_at(row, first).length) first++;
    return first == row->ends.count;
}

static bool refuse_ragged(const csv_table *table, const csv_scanner *scanner, anycl_error *err) {
    size_t count = scanner->splitter.ends.count;
    char delimiter = table->options.delimiter;
    return io_csv_refuse_row(scanner, err,
                             "%zu cell%s, but the %s on line %" PRIu64 " has %zu (separated by '%s'; see --delimiter)",
                             count, count == 1 ? "" : "s", table->options.header == 'n' ? "row" : "header",
                             io_csv_line_at(table->source, table->header), table->count,
                             delimiter == '\t' ? "\\t" : (char[]){delimiter, '\0'});
}

static bool has_decimal_comma(const csv_splitter *row) {
    bool found = false, has_comma = memchr(row->row, ',', (size_t)(row->next - row->row)) != NULL;
    for (size_t i = 0; has_comma && i < row->ends.count; i++) {
        csv_cell cell = csv_cell_at(row, i);
        found |= memchr(cell.bytes, ',', cell.length) &&
                 io_csv_read_cell(cell, POINT_NUMBERS | COMMA_NUMBERS).readings == POINT_F64 << COMMA_SHIFT;
    }
    return found;
}

static bool take_row(csv_scanner *scanner, void *state, anycl_error *err) {
    part_reader *reader = state;
    const csv_table *table = reader->table;
    csv_findings *findings = reader->findings;
    const csv_splitter *row = &scanner->splitter;
    if (is_empty_from(row, 0)) {
        csv_witness *first = csv_is_blank(row) ? &findings->first_blank_line : &findings->first_empty_row;
        if (row->ends.count != table->count) return true;
        if (!first->found) *first = (csv_witness){true, .offset = scanner->row};
        if (csv_is_blank(row)) return true;
        findings->empty_rows++;
    } else if (row->ends.count < table->count || !is_empty_from(row, table->count)) {
        return refuse_ragged(table, scanner, err);
    }
    if (table->seeks_decimal_comma && !findings->has_decimal_comma)
        findings->has_decimal_comma = has_decimal_comma(row);
    if (reader->rows == reader->room && !make_room(reader, err)) return false;
    for (size_t i = 0; i < table->examined.count; i++)
        if (!take_cell(reader, i, scanner, err)) return false;
    findings->last_row = scanner->row;
    reader->rows++;
    return true;
}

/* Values are gathered in 64 bits each. Arrow has narrower dates and booleans. */
static void narrow(char *values, size_t rows, const char *format) {
    bool dates = strcmp(format, "tdD") == 0;
    for (size_t row = 0; row < rows && (dates || *format == 'b'); row++) {
        int64_t value = 0;
        memcpy(&value, values + row * sizeof value, sizeof value);
        if (dates) memcpy(values + row * sizeof(int32_t), &(int32_t){(int32_t)(value / ANYCL_DAY)}, sizeof(int32_t));
        if (!dates && row % 8 == 0) values[row / 8] = 0;
        if (!dates && value) io_set_bit((uint8_t *)values, row);
    }
}

static void release_column(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_buffers; i++) free((void *)array->buffers[i]);
    free((void *)array->buffers);
    array->release = NULL;
}

/* Moves the builder's memory into the array. */
static void finish_column(builder *built, size_t rows, csv_part *part, struct ArrowArray *array, bool is_text,
                          anycl_error *err) {
    if (built->null_count && ANYCL_RESERVE(&built->nulls, rows / 8 + 1, err))
        for (size_t i = 0; i <= rows / 8; i++)
            built->nulls.items[i] = (uint8_t) ~(i < built->nulls.count ? built->nulls.items[i] : 0);
    const void **buffers = anycl_allocate(3, sizeof *buffers, err);
    if (!buffers) return;
    memcpy((void *)buffers, (void *[]){built->nulls.items, built->values.items, built->text.items},
           3 * sizeof *buffers);
    *array = (struct ArrowArray){(int64_t)rows, built->null_count, .n_buffers = 2 + is_text, .buffers = buffers,
                                 .release = release_column};
    part->bytes += built->values.capacity + built->text.capacity;
    *built = (builder){0};
}

static void release_batch(struct ArrowArray *batch) {
    struct ArrowArray *columns = batch->private_data;
    for (int64_t i = 0; i < batch->n_children; i++)
        if (columns[i].release) columns[i].release(&columns[i]);
    free(columns);
    free((void *)batch->children);
    batch->release = NULL;
}

/* The fields that were not read are left as columns of NULLs, which need no memory. */
static void finish_batch(part_reader *reader, csv_part *part, anycl_error *err) {
    const csv_table *table = reader->table;
    struct ArrowArray *fields = anycl_allocate(table->field_count, sizeof *fields, err);
    struct ArrowArray **children = anycl_allocate(table->field_count, sizeof(void *), err);
    int64_t rows = (int64_t)reader->rows, count = fields && children ? (int64_t)table->field_count : 0;
    part->batch = (struct ArrowArray){rows, .n_children = count, .children = children, .release = release_batch,
                                      .private_data = fields};
    part->bytes = table->field_count * sizeof *fields + table->examined.count * sizeof(csv_evidence);
    for (int64_t i = 0; i < count; i++)
        *(children[i] = &fields[i]) = (struct ArrowArray){rows, rows, .release = release_column};
    for (size_t i = 0; count && i < table->examined.count; i++) {
        const csv_column *column = &table->columns[table->examined.items[i]];
        builder *text = &reader->builders[2 * i], *values = text + 1;
        if (column->gives_text) finish_column(text, reader->rows, part, &fields[column->field], true, err);
        if (!column->gives_values) continue;
        narrow(values->values.items, reader->rows, column->type.format);
        finish_column(values, reader->rows, part, &fields[column->field + column->type.has_text], false, err);
    }
}

void io_csv_read_part(const csv_table *table, csv_scanner *scanner, csv_part *part, anycl_error *err) {
    size_t count = table->examined.count;
    part_reader reader = {table, &part->findings, .builders = anycl_allocate(2 * count, sizeof(builder), err)};
    part->findings.columns = anycl_allocate(count, sizeof(csv_evidence), err);
    if (!reader.builders) return;
    if (make_room(&reader, err)) io_csv_scan(scanner, part->begin, part->until, take_row, &reader, err);
    part->end = scanner->next;
    part->is_last = scanner->has_ended;
    if (!err->code) finish_batch(&reader, part, err);
    for (builder *built = reader.builders; built < reader.builders + 2 * count; built++) {
        free(built->nulls.items);
        free(built->values.items);
        free(built->text.items);
    }
    free(reader.builders);
}

void io_csv_part_free(csv_part *part) {
    if (part->batch.release) part->batch.release(&part->batch);
    free(part->findings.columns);
    *part = (csv_part){0};
}
