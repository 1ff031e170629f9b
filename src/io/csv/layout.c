/* Finding a CSV file's separator, and the row with which its table starts. */
#include "io/csv/cell.h"
#include "io/csv/scan.h"
#include <inttypes.h>
#include <string.h>

enum { SAMPLE_ROWS = 200, SAMPLE_BYTES = 1 << 18 };

/* The first rows, as one separator cuts them. */
typedef struct sample {
    struct sampled_row {
        size_t count, filled;
        uint64_t offset;
        uint64_t values; /* a bit for each cell that is a number or a date; the last bit stands for all that follow */
        bool starts_filled;
    } rows[SAMPLE_ROWS];
    size_t count;
    size_t width, agreeing; /* the commonest number of cells, and the rows that have it */
} sample;

static bool take_sample(csv_scanner *scanner, void *state, anycl_error *err) {
    (void)err;
    const csv_splitter *row = &scanner->splitter;
    if (csv_is_blank(row)) return true;
    sample *seen = state;
    struct sampled_row *kept = &seen->rows[seen->count++];
    *kept = (struct sampled_row){row->ends.count, 0, scanner->row, 0, csv_cell_at(row, 0).length > 0};
    for (size_t i = 0; i < row->ends.count; i++) {
        kept->filled += csv_cell_at(row, i).length > 0;
        kept->values |= (uint64_t)io_csv_is_value(csv_cell_at(row, i)) << anycl_min(i, 63);
    }
    return seen->count < SAMPLE_ROWS;
}

static sample sample_with(csv_source *source, uint64_t start, char delimiter) {
    sample seen = {0};
    csv_scanner scanner = {source, .splitter.delimiter = delimiter, .is_tentative = true};
    io_csv_scan(&scanner, start, SAMPLE_BYTES, take_sample, &seen, &(anycl_error){0});
    io_csv_scanner_free(&scanner);
    for (size_t i = 0; i < seen.count; i++) {
        size_t agreeing = 0;
        for (size_t other = 0; other < seen.count; other++) agreeing += seen.rows[other].count == seen.rows[i].count;
        if (agreeing < seen.agreeing || (agreeing == seen.agreeing && seen.rows[i].count < seen.width)) continue;
        seen.agreeing = agreeing;
        seen.width = seen.rows[i].count;
    }
    return seen;
}

/* A title is much narrower than the table, or is padded to its width with empty cells. */
static bool may_be_title(const struct sampled_row *row, size_t width) {
    if (row->filled == 0) return true;
    if (width < 2) return false;
    return row->count == width ? row->starts_filled && row->filled <= (width > 4 ? 2 : 1) : row->filled <= width / 2;
}

/* The separator on whose number of cells most rows agree. Commas lose a tie, since they also stand in numbers. Bars,
 * which also stand in lists, lose to all, and must part the first row. */
static char find_delimiter(csv_source *source, uint64_t start) {
    char best = ',';
    size_t most = 0;
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        sample seen = sample_with(source, start, *candidate);
        if (seen.width < 2 || seen.agreeing <= most || (*candidate == '|' && seen.rows[0].count != seen.width))
            continue;
        most = seen.agreeing;
        best = *candidate;
    }
    return best;
}

/* What follows a title must look like names. Otherwise the first row stands, and any raggedness is reported. */
static size_t skip_title(const sample *seen, size_t first) {
    size_t header = first;
    while (header < seen->count && may_be_title(&seen->rows[header], seen->width)) header++;
    return header == seen->count || seen->rows[header].values || seen->rows[header].count != seen->width ? first
                                                                                                         : header;
}

uint64_t io_csv_find_table(csv_source *source, io_csv_options *options) {
    char mark[3] = "";
    io_csv_source_read(source, 0, mark, sizeof mark, &(anycl_error){0});
    uint64_t start = memcmp(mark, "\xEF\xBB\xBF", sizeof mark) == 0 ? sizeof mark : 0;
    if (!options->delimiter) options->delimiter = find_delimiter(source, start);
    sample seen = sample_with(source, start, options->delimiter);
    size_t first = 0;
    while (first < seen.count && seen.rows[first].filled == 0) first++;
    if (first == seen.count || options->header == 'n') return start;
    const struct sampled_row *header = &seen.rows[skip_title(&seen, first)];
    const char *name = io_csv_source_name(source);
    if (header != &seen.rows[first])
        io_warn(options->warnings, "%s: took the text above line %" PRIu64 " as a title", name,
                io_csv_line_at(source, header->offset));
    if (!options->header && header->values &&
        (header + 1 == seen.rows + seen.count || header[1].values == header->values))
        io_warn(options->warnings,
                "%s: took line %" PRIu64 " as the header, though it looks like data; say which with --header yes or no",
                name, io_csv_line_at(source, header->offset));
    return header->offset;
}
