/* CSV. The splitter must agree with libcsv wherever that, in its strict mode, takes the text. And the reader must give
 * the same rows or the same error however the file is cut into parts. */
#include "io/csv.h"
#include "../support/csv_oracle.h"
#include "fuzz.h"
#include <sys/mman.h>
#include <unistd.h>

static uint64_t count_rows(const char *path, const anycl_query *query, size_t part_bytes, anycl_error *err) {
    io_csv *csv = io_csv_open(path, query, &(io_csv_options){.part_bytes = part_bytes}, err);
    uint64_t rows = 0;
    do {
        struct ArrowArrayStream *stream = io_csv_start(csv, true, err);
        struct ArrowArray batch;
        for (rows = 0; stream && stream->get_next(stream, &batch) == 0 && batch.release; batch.release(&batch))
            rows += (uint64_t)batch.length;
    } while (io_csv_must_repeat(csv, err));
    io_csv_close(csv);
    return err->code ? 0 : rows;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    REQUIRE(csv_compare((const char *)data, size, ',') != CSV_DIFFERS);
    int file = memfd_create("csv", 0);
    REQUIRE(write(file, data, size) == (ssize_t)size);
    char path[40];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    anycl_query *query = anycl_query_new("SELECT * FROM t", NULL);
    anycl_error whole = {0}, cut = {0};
    REQUIRE(count_rows(path, query, 1 << 20, &whole) == count_rows(path, query, 1 + size / 5, &cut));
    REQUIRE(whole.code == cut.code);
    anycl_query_free(query);
    close(file);
    return 0;
}
