/* Text arrays, as each type. Every number that is read must print as text that reads as the same number. */
#include "fuzz.h"
#include "io/array.h"
#include "io/number.h"

static void print_and_parse(anycl_type type, const void *element) {
    char text[IO_NUMBER_LENGTH];
    uint64_t again = 0;
    REQUIRE(io_format_number(text, type, element) == strlen(text));
    REQUIRE(io_parse_number(text, type, &again) == IO_PARSED);
    REQUIRE(strcmp(text, "nan") == 0 || memcmp(&again, element, anycl_type_size(type)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t peeked = anycl_min(size, 6);
    for (anycl_type type = ANYCL_RECORD; type <= ANYCL_F64; type++) {
        anycl_error err = {0};
        io_array array = {0};
        FILE *rest = fuzz_stream(data + peeked, size - peeked);
        bool read =
            fuzz_outcome(io_lines_read(&array, (const char *)data, peeked, rest, "the input", type, NULL, &err), &err);
        for (uint64_t i = 0; read && i < array.count; i++)
            print_and_parse(array.type, (const char *)array.data + i * anycl_type_size(array.type));
        io_array_free(&array);
        fclose(rest);
    }
    return 0;
}
