/* .npy files, after their magic string. Numbers that are read must come back the same when written and read again. */
#include "cli/formats/array.h"
#include "fuzz.h"

enum { MAGIC_BYTES = 6 };

static bool read_array(cli_array *array, const uint8_t *data, size_t size) {
    anycl_error err = {0};
    FILE *stream = fuzz_stream(data, size);
    cli_reader reader = {.path = "the input", .stream = stream, .is_column = true};
    bool read = fuzz_outcome(cli_npy_open(&reader, false, &err), &err);
    *array = reader.array;
    fclose(stream);
    return read;
}

static void write_and_read_again(const cli_array *array) {
    char *written = NULL;
    size_t size = 0, bytes = array->count * anycl_type_size(array->type);
    FILE *stream = open_memstream(&written, &size);
    cli_npy_write_header(array, stream);
    fwrite(array->data, 1, bytes, stream);
    fclose(stream);
    cli_array again = {0};
    REQUIRE(read_array(&again, (const uint8_t *)written + MAGIC_BYTES, size - MAGIC_BYTES));
    REQUIRE(again.type == array->type && again.count == array->count && memcmp(again.data, array->data, bytes) == 0);
    cli_array_free(&again);
    free(written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cli_array array = {0};
    if (read_array(&array, data, size) && !array.characters) write_and_read_again(&array);
    cli_array_free(&array);
    return 0;
}
