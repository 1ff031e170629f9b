/* Seeded random data for checks and benchmarks: SplitMix64, whose whole state is one word. */
#ifndef ANYCL_BASE_RANDOM_H
#define ANYCL_BASE_RANDOM_H

#include <stdint.h>
#include <string.h>

static inline uint64_t anycl_random(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static inline void anycl_random_bytes(uint64_t *state, void *data, size_t bytes) {
    size_t whole = bytes / 8 * 8;
    for (size_t at = 0; at < whole; at += 8) memcpy((char *)data + at, &(uint64_t){anycl_random(state)}, 8);
    if (bytes > whole) memcpy((char *)data + whole, &(uint64_t){anycl_random(state)}, bytes - whole);
}

#endif
