/* Guard zones: known bytes just before and just after a buffer, in which a write out of bounds shows as a change.
 * These functions work on host bytes; the caller moves them to and from the device. */
#ifndef ANYCL_CHECK_GUARD_H
#define ANYCL_CHECK_GUARD_H

#include "base/error.h"

typedef enum check_side { CHECK_BEFORE, CHECK_AFTER } check_side;

/* A buffer that lies between two guards of `guard_bytes` each. */
typedef struct check_guarded {
    anycl_type type;     /* ANYCL_RECORD if it holds structs, or if its type is not known */
    size_t element_size; /* 1 if it is not known */
    uint64_t count;      /* of elements */
    size_t guard_bytes;
    uint64_t seed; /* must differ between buffers, or a copy from one's guard to another's would not show */
} check_guarded;

/* The size of one guard: whole elements, a multiple of the device's `alignment`, and at least 4 KiB. */
size_t check_guard_bytes(size_t element_size, uint32_t alignment);

/* Writes the `guard_bytes` bytes that one guard must hold. */
void check_guard_fill(const check_guarded *buffer, check_side side, void *guard);

/* Whether a guard that was read back has changed. If so, `index` is the changed element that is nearest to the buffer,
 * counted from the buffer's start: negative before it, and `count` or more after it. */
bool check_guard_find_write(const check_guarded *buffer, check_side side, const void *guard, int64_t *index);

/* Sets an ANYCL_ERROR_DEVICE that says where `writer` ("kernel blur") wrote outside the buffer `name`. Returns false.
 */
bool check_guard_describe(const check_guarded *buffer, int64_t index, const char *writer, const char *name,
                          anycl_error *outcome);

#endif
