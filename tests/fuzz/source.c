/* Following the includes of OpenCL C. The input is a source and then, after a NUL, the header "h". */
#include "fuzz.h"
#include "runtime/programs/include.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Includes stay within the folder that the fuzzer runs in. */
    if (memmem(data, size, "\"/", 2) || memmem(data, size, "</", 2) || memmem(data, size, "..", 2)) return 0;
    char *text = fuzz_text(data, size);
    size_t used = anycl_min(strlen(text) + 1, size);
    char *header = fuzz_text(data + used, size - used);
    anycl_program_options options = ANYCL_PROGRAM_OPTIONS_INIT;
    options.defines = (const char *const[]){"H=\"h\"", "N", NULL};
    anycl_text output = {0}, folders = {0};
    anycl_error err = {0};
    const anycl_source sources[] = {{"h", header, true}, {"k", text, false}};
    if (fuzz_outcome(anycl_expand_sources(&output, &folders, sources, 2, &options, &err), &err))
        REQUIRE(strlen(output.data) == output.length && output.length <= ANYCL_SOURCE_LIMIT);
    anycl_text_free(&output);
    anycl_text_free(&folders);
    free(header);
    free(text);
    return 0;
}
