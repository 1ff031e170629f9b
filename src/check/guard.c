/* The pattern in a guard zone, and finding and describing a change to it. */
#include "check/guard.h"
#include "base/random.h"
#include <inttypes.h>

enum { LEAST_GUARD_BYTES = 4096 };

size_t check_guard_bytes(size_t element_size, uint32_t alignment) {
    size_t bytes = element_size;
    while (bytes < LEAST_GUARD_BYTES || bytes % alignment) bytes += element_size;
    return bytes;
}

/* The next eight bytes of a pattern. Floats lie between 1 and 2, because adding to a NaN or to a huge number would
 * leave no trace. In other types no byte is a small number, which is what a stray write most often holds. */
static uint64_t next_pattern(anycl_type type, uint64_t *state) {
    uint64_t bits = anycl_random(state);
    if (type == ANYCL_F64) return bits >> 12 | UINT64_C(0x3FF0000000000000);
    if (type == ANYCL_F32) return (bits & UINT64_C(0x007FFFFF007FFFFF)) | UINT64_C(0x3F8000003F800000);
    if (type == ANYCL_F16) return (bits & UINT64_C(0x03FF03FF03FF03FF)) | UINT64_C(0x3C003C003C003C00);
    return (bits & UINT64_C(0xBFBFBFBFBFBFBFBF)) | UINT64_C(0x9090909090909090);
}

void check_guard_fill(const check_guarded *buffer, check_side side, void *guard) {
    uint64_t state = 2 * buffer->seed + side;
    for (size_t at = 0; at < buffer->guard_bytes; at += sizeof(uint64_t)) {
        uint64_t pattern = next_pattern(buffer->type, &state);
        memcpy((char *)guard + at, &pattern, anycl_min(sizeof pattern, buffer->guard_bytes - at));
    }
}

bool check_guard_find_write(const check_guarded *buffer, check_side side, const void *guard, int64_t *index) {
    uint64_t state = 2 * buffer->seed + side, pattern = 0;
    size_t nearest = SIZE_MAX; /* bytes between the buffer and a change */
    for (size_t at = 0; at < buffer->guard_bytes; at++) {
        if (at % sizeof pattern == 0) pattern = next_pattern(buffer->type, &state);
        if (((const unsigned char *)guard)[at] != ((const unsigned char *)&pattern)[at % sizeof pattern])
            nearest = anycl_min(nearest, side == CHECK_AFTER ? at : buffer->guard_bytes - 1 - at);
    }
    if (nearest == SIZE_MAX) return false;
    int64_t elements = (int64_t)(nearest / buffer->element_size);
    *index = side == CHECK_AFTER ? (int64_t)buffer->count + elements : -1 - elements;
    return true;
}

bool check_guard_describe(const check_guarded *buffer, int64_t index, const char *writer, const char *name,
                          anycl_error *outcome) {
    /* An empty buffer has no address of its own, so an index into it would mislead. */
    if (!buffer->count)
        return anycl_fail(outcome, ANYCL_ERROR_DEVICE, "%s wrote out of bounds: '%s' is empty", writer, name);
    return anycl_fail(outcome, ANYCL_ERROR_DEVICE,
                      "%s wrote out of bounds, %s '%s': at index %" PRId64 " of %" PRIu64
                      " x %s; --check finds the line",
                      writer, index < 0 ? "before the start of" : "past the end of", name, index, buffer->count,
                      anycl_type_name(buffer->type));
}
