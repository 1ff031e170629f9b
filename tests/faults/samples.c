/* The sample picture and table, and the answers to queries of it as plain loops. */
#include "faults/samples.h"

anycl_mandelbrot_options sample_picture(const fixture *run) {
    anycl_mandelbrot_options picture = ANYCL_MANDELBROT_OPTIONS_INIT;
    picture.columns = SAMPLE_COLUMNS;
    picture.rows = NUMBER_COUNT / SAMPLE_COLUMNS;
    picture.iterations = 8;
    picture.center_real = run->numbers[0] / -1000.0;
    return picture;
}

static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

void sample_batch(const fixture *run, struct ArrowSchema *schema, struct ArrowArray *batch) {
    static uint8_t valid[SAMPLE_ROWS / 8 + 1];
    static int32_t offsets[SAMPLE_ROWS + 1];
    static char letters[SAMPLE_ROWS];
    memset(valid, 0xFE, sizeof valid);
    for (int32_t row = 0; row < SAMPLE_ROWS; row++) {
        offsets[row + 1] = row + 1;
        letters[row] = "ab"[row % 2];
    }
    static const void *none[1], *numbers[2] = {valid}, *strings[] = {NULL, offsets, letters};
    numbers[1] = run->numbers;
    static struct ArrowSchema n = {.format = "i", .name = "n", .flags = ARROW_FLAG_NULLABLE, .release = release_schema},
                              s = {.format = "u", .name = "s", .release = release_schema}, *fields[] = {&n, &s};
    static struct ArrowArray n_values = {SAMPLE_ROWS, -1, 0, 2, .buffers = numbers, .release = release_array},
                             s_values = {SAMPLE_ROWS, 0, 0, 3, .buffers = strings, .release = release_array},
                             *columns[] = {&n_values, &s_values};
    *schema = (struct ArrowSchema){
        .format = "+s", .name = "", .n_children = 2, .children = fields, .release = release_schema};
    *batch = (struct ArrowArray){SAMPLE_ROWS, 0, 0, 1, 2, none, columns, .release = release_array};
}

static size_t filtered(const fixture *run, int64_t values[SAMPLE_ROWS]) {
    size_t count = 0;
    for (size_t row = 0; row < SAMPLE_ROWS; row += 2)
        if (row % 8 && run->numbers[row] < 500) values[count++] = 2 * (int64_t)run->numbers[row];
    return count;
}

const sample_query sample_filter = {"SELECT CAST(n AS BIGINT) * 2 AS twice, CASE WHEN n < 9 THEN 'few' ELSE s END "
                                    "FROM t WHERE n < $1 AND (s LIKE 'a%' OR s IN ('x', 'y'))",
                                    filtered};

static size_t grouped(const fixture *run, int64_t values[SAMPLE_ROWS]) {
    values[0] = values[1] = 500;
    for (size_t row = 0; row < SAMPLE_ROWS; row++)
        if (row % 8) values[1 - row % 2] += run->numbers[row];
    return 2;
}

const sample_query sample_groups = {"SELECT sum(n) + $1, s FROM t GROUP BY s ORDER BY s DESC", grouped};

anycl_query *sample_prepare(const fixture *run, const sample_query *sample) {
    anycl_query *query = anycl_query_new(sample->sql, run->err);
    anycl_query_bind_text(query, 1, "replaced", run->err);
    anycl_query_bind_real(query, 1, 0.5, run->err);
    anycl_query_bind_integer(query, 1, 500, run->err);
    return query;
}

void expect_stream(const fixture *run, const sample_query *sample, struct ArrowArrayStream *stream) {
    if (run->err->code) return;
    int64_t got[SAMPLE_ROWS], expected[SAMPLE_ROWS];
    size_t count = 0, expected_count = sample->answer(run, expected);
    struct ArrowSchema schema;
    if (stream->get_schema(stream, &schema) == 0) {
        expect_bytes(run, schema.children[0]->format, "l", 2);
        schema.release(&schema);
    } else {
        cr_assert_not_null(strstr(stream->get_last_error(stream), "memory"));
    }
    for (struct ArrowArray batch; stream->get_next(stream, &batch) == 0 && batch.release; batch.release(&batch)) {
        const struct ArrowArray *column = batch.children[0];
        cr_assert_leq(count + batch.length, SAMPLE_ROWS);
        for (int64_t row = 0; row < batch.length; row++)
            got[count++] = ((const int64_t *)column->buffers[1])[column->offset + row];
    }
    stream->release(stream);
    expect_bytes(run, &count, &expected_count, sizeof count);
    expect_bytes(run, got, expected, count * sizeof *got);
}

static struct ArrowSchema held_schema;
static struct ArrowArray held_batch;

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    (void)stream;
    *schema = held_schema;
    return 0;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    (void)stream;
    *batch = held_batch;
    held_batch.release = NULL;
    return 0;
}

static void release_stream(struct ArrowArrayStream *stream) { stream->release = NULL; }

struct ArrowArrayStream sample_stream(struct ArrowSchema schema, struct ArrowArray batch) {
    held_schema = schema;
    held_batch = batch;
    return (struct ArrowArrayStream){.get_schema = give_schema, .get_next = give_batch, .release = release_stream};
}
