/* Choosing a column's type from the evidence of its cells, and saying what is doubtful. */
#include "base/meaning.h"
#include "io/csv/reader.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

unsigned io_csv_excluded(const io_csv_options *options) {
    unsigned readings = options->decimal == ',' ? POINT_NUMBERS : 0;
    if (options->decimal == '.' || (!options->decimal && options->delimiter == ',')) readings = COMMA_NUMBERS;
    if (options->date_order && options->date_order != 'd') readings |= DAY_FIRST;
    if (options->date_order && options->date_order != 'm') readings |= MONTH_FIRST;
    return readings;
}

static void keep_first(csv_witness *kept, const csv_witness *later) {
    if (!kept->found) *kept = *later;
}

void io_csv_merge(const csv_table *table, csv_findings *findings, const csv_findings *later) {
    for (size_t i = 0; i < table->examined.count; i++) {
        csv_evidence *column = &findings->columns[table->examined.items[i]];
        const csv_evidence *more = &later->columns[i];
        column->refuted |= more->refuted;
        column->traits |= more->traits;
        column->filled += more->filled;
        column->typed += more->typed;
        keep_first(&column->first, &more->first);
        keep_first(&column->marked, &more->marked);
        keep_first(&column->bare_null, &more->bare_null);
        if (column->refuted == ALL_READINGS)
            keep_first(&column->misfit, more->misfit.found ? &more->misfit : &more->first);
    }
    findings->has_decimal_comma |= later->has_decimal_comma;
    findings->empty_rows += later->empty_rows;
    keep_first(&findings->first_empty_row, &later->first_empty_row);
    keep_first(&findings->first_blank_line, &later->first_blank_line);
    findings->last_row = anycl_max(findings->last_row, later->last_row);
}

/* Times and short years keep their text, so that it can be shown and matched as it was written. */
static csv_type date_type(const csv_table *table, const csv_evidence *seen, unsigned readings) {
    if (table->options.date_order && readings & ~(unsigned)YEAR_FIRST) readings &= ~(unsigned)YEAR_FIRST;
    csv_type type = {csv_first_reading(readings), seen->traits & HAS_CLOCK ? "tsu:" : "tdD",
                     seen->traits & (HAS_CLOCK | SHORT_YEAR), !(seen->traits & NOT_ISO), .doubted = &seen->first};
    if (readings != type.reading)
        type.doubt = readings & YEAR_FIRST
                         ? "could have the year first or last; say which with --date-order ymd, dmy or mdy"
                         : "could have the day or the month first; say which with --date-order dmy or mdy";
    return type;
}

/* Phone numbers keep their text for the plus, and whole numbers past 64 bits for the digits that a double lacks. */
static csv_type number_type(const csv_table *table, const csv_findings *findings, const csv_evidence *seen,
                            unsigned readings) {
    csv_type type = {.doubted = &seen->marked};
    if (readings & POINT_NUMBERS && readings & COMMA_NUMBERS && seen->marked.found) {
        bool comma = strchr(seen->marked.text, ',') != NULL;
        if (comma && table->options.delimiter == ';')
            readings &= COMMA_NUMBERS;
        else if (comma || findings->has_decimal_comma)
            type.doubt = "could have decimals or thousands; say which with --decimal point or comma";
    }
    type.reading = csv_first_reading(readings);
    unsigned kind = type.reading & COMMA_NUMBERS ? type.reading >> COMMA_SHIFT : type.reading;
    type.has_text = !(seen->traits & NOT_PLAIN) &&
                    (kind == POINT_F64 || (seen->traits & (LIKE_A_PHONE | NEGATIVE)) == LIKE_A_PHONE);
    if (type.has_text) type.reading = type.reading & COMMA_NUMBERS ? POINT_F64 << COMMA_SHIFT : POINT_F64;
    type.format = kind == POINT_I64 ? "l" : "L";
    if (type.has_text || kind == POINT_F64) type.format = "g";
    return type;
}

csv_type io_csv_type_of(const csv_table *table, const csv_findings *findings, size_t column) {
    const csv_evidence *seen = &findings->columns[column];
    unsigned readings = ALL_READINGS & ~seen->refuted;
    if (!seen->filled)
        return (csv_type){.has_text = seen->traits & QUOTED_NULL,
                          .is_margin = table->columns[column].is_unnamed && !(seen->traits & FILLED)};
    if (readings & DATES) return date_type(table, seen, readings);
    if (readings & BOOLEAN) return (csv_type){BOOLEAN, .format = "b"};
    return readings ? number_type(table, findings, seen, readings) : (csv_type){.has_text = true};
}

bool io_csv_same_type(csv_type a, csv_type b) {
    return a.reading == b.reading && (!a.reading || strcmp(a.format, b.format) == 0) && a.has_text == b.has_text &&
           a.is_iso == b.is_iso && a.is_margin == b.is_margin && a.doubt == b.doubt;
}

static void append_sized(anycl_text *metadata, const char *text) {
    int32_t length = (int32_t)strlen(text);
    anycl_text_append(metadata, &length, sizeof length);
    anycl_text_append(metadata, text, (size_t)length);
}

void io_csv_describe(const csv_table *table, csv_column *column, anycl_error *err) {
    const csv_type *type = &column->type;
    anycl_error doubt = {0};
    if (type->doubt)
        anycl_fail(type->has_text ? &doubt : err, ANYCL_ERROR_FORMAT,
                   "%s, line %" PRIu64 ": '%s' in the column \"%.100s\" %s", io_csv_source_name(table->source),
                   io_csv_line_at(table->source, type->doubted->offset), type->doubted->text, column->name,
                   type->doubt);
    if (!type->has_text || !type->reading) return;
    char note[1 + sizeof doubt.message];
    int order = type->reading & DATES ? __builtin_ctz(type->reading / YEAR_FIRST) : 0;
    (void)snprintf(note, sizeof note, "%c%s", type->is_iso ? ANYCL_MEANING_ISO : '0' + order, doubt.message);
    column->metadata.length = 0;
    anycl_text_append(&column->metadata, &(int32_t){1}, sizeof(int32_t));
    append_sized(&column->metadata, ANYCL_MEANING_KEY);
    append_sized(&column->metadata, note);
    anycl_text_get(&column->metadata, err);
}

static void warn_of_text(const csv_table *table, const char *name, const csv_evidence *seen) {
    const char *file = io_csv_source_name(table->source);
    if (seen->typed > seen->filled / 2)
        io_warn(table->options.warnings,
                "%s: the column \"%.100s\" is read as text, because line %" PRIu64 " holds '%s'; if that "
                "is a missing value, name it with --null",
                file, name, io_csv_line_at(table->source, seen->misfit.offset), seen->misfit.text);
    if (seen->bare_null.found)
        io_warn(table->options.warnings,
                "%s: took %s in the text column \"%.100s\" as NULL, from line %" PRIu64
                "; to keep it as text, give --null ''",
                file, seen->bare_null.text, name, io_csv_line_at(table->source, seen->bare_null.offset));
}

void io_csv_warn(const csv_table *table, const csv_findings *findings) {
    const char *file = io_csv_source_name(table->source);
    uint64_t empty = findings->empty_rows;
    if (empty && table->count > 1)
        io_warn(table->options.warnings,
                "%s: took %" PRIu64 " line%s of nothing but separators, from line %" PRIu64 ", as rows of NULLs", file,
                empty, empty == 1 ? "" : "s", io_csv_line_at(table->source, findings->first_empty_row.offset));
    if (table->count == 1 && findings->first_blank_line.found && findings->first_blank_line.offset < findings->last_row)
        io_warn(table->options.warnings,
                "%s: skipped the blank line %" PRIu64
                ", which in a file of one column could be a NULL; write that as \"\"",
                file, io_csv_line_at(table->source, findings->first_blank_line.offset));
    for (size_t i = 0; i < table->count; i++)
        if (findings->columns[i].refuted == ALL_READINGS)
            warn_of_text(table, table->columns[i].name, &findings->columns[i]);
}
