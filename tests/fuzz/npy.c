/* .npy files, after their magic string. Numbers that are read must come back the same when written and read again. */
#include "fuzz.h"
#include "io/array.h"
#include "io/record.h"

enum { MAGIC_BYTES = 6 };

static bool read_array(io_array *array, const uint8_t *data, size_t size, bool is_argument) {
    anycl_error err = {0};
    FILE *stream = fuzz_stream(data, size);
    io_reader reader = {.path = "the input", .stream = stream, .is_column = !is_argument, .is_argument = is_argument};
    bool read = fuzz_outcome(io_npy_open(&reader, false, &err), &err);
    *array = reader.array;
    fclose(stream);
    return read;
}

static void write_and_read_again(const io_array *array) {
    char *written = NULL;
    size_t size = 0, bytes = array->count * anycl_type_size(array->type);
    FILE *stream = open_memstream(&written, &size);
    io_npy_write_header(array, stream);
    fwrite(array->data, 1, bytes, stream);
    fclose(stream);
    io_array again = {0};
    REQUIRE(read_array(&again, (const uint8_t *)written + MAGIC_BYTES, size - MAGIC_BYTES, true));
    REQUIRE(again.type == array->type && again.count == array->count && memcmp(again.data, array->data, bytes) == 0);
    io_array_free(&again);
    free(written);
}

/* The text that was kept describes records of the same size, to their last byte. */
static void check_fields(const io_array *array) {
    anycl_error err = {0};
    io_record record;
    REQUIRE(io_record_parse(&record, array->fields, "the input", &err) && record.items[0].size == array->record_size);
    REQUIRE(io_record_leaf(&record, array->record_size - 1, (char[IO_PATH_LENGTH]){0}).offset < array->record_size);
    free(record.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (int is_argument = 0; is_argument <= 1; is_argument++) {
        io_array array = {0};
        bool read = read_array(&array, data, size, is_argument);
        if (read && !array.characters) write_and_read_again(&array);
        if (read && array.fields) check_fields(&array);
        io_array_free(&array);
    }
    return 0;
}
