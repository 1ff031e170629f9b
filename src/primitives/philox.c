/* The reference for cl/random.cl. */
#include "primitives/philox.h"
#include <string.h>

void anycl_philox(uint32_t counter[4], uint64_t key) {
    enum { ROUNDS = 10 };
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint64_t left = counter[2] * UINT64_C(0xCD9E8D57), right = counter[0] * UINT64_C(0xD2511F53);
        counter[0] = (uint32_t)(left >> 32) ^ counter[1] ^ ((uint32_t)key + round * 0x9E3779B9U);
        counter[1] = (uint32_t)left;
        counter[2] = (uint32_t)(right >> 32) ^ counter[3] ^ ((uint32_t)(key >> 32) + round * 0xBB67AE85U);
        counter[3] = (uint32_t)right;
    }
}

void anycl_reference_random(anycl_type type, const anycl_random_options *options, void *output, uint64_t count) {
    uint32_t block[4];
    size_t size = anycl_type_size(type), per_block = sizeof block / size, part = options->first % per_block;
    uint64_t number = options->first / per_block;
    for (uint64_t i = 0; i < count; number++, part = 0) {
        memcpy(block, (uint64_t[]){number, options->stream}, sizeof block);
        anycl_philox(block, options->seed);
        for (; part < per_block && i < count; part++, i++) {
            uint64_t bits = 0;
            memcpy(&bits, (const char *)block + part * size, size);
            if (type == ANYCL_F32)
                ((float *)output)[i] = (float)(bits >> 8) * 0x1p-24F;
            else if (type == ANYCL_F64)
                ((double *)output)[i] = (double)(bits >> 11) * 0x1p-53;
            else
                memcpy((char *)output + i * size, &bits, size);
        }
    }
}
