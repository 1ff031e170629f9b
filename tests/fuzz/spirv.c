/* Reading the signatures of a SPIR-V module. The input is what follows the header and the memory model. */
#include "fuzz.h"
#include "runtime/programs/spirv_signature.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint32_t start[] = {0x07230203, 0x00010000, 0, 256, 0, 3 << 16 | 14, 2, 2};
    uint32_t *words = malloc(sizeof start + size);
    REQUIRE(words);
    memcpy(words, start, sizeof start);
    memcpy(words + ANYCL_COUNT_OF(start), data, size);
    size += sizeof start;
    anycl_signatures signatures = {0};
    anycl_error err = {0};
    if (fuzz_outcome(anycl_spirv_signatures(&signatures, words, size / sizeof *words, "the input", &err), &err))
        for (size_t i = 0; i < signatures.count; i++)
            for (size_t index = 0; index < signatures.kernels[i].signature.parameter_count; index++)
                REQUIRE(signatures.kernels[i].parameters[index].alignment > 0);
    anycl_signatures_free(&signatures);
    free(words);
    return 0;
}
