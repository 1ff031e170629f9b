/* Buffers and images on the device, and the guards around buffers. */
#include "cli/run/resident.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_GUARD_BYTES = 4096 };

static size_t bytes_of(const anycl_buffer *buffer) {
    return anycl_buffer_count(buffer) * anycl_buffer_element_size(buffer);
}

/* Released with free(). The floats lie between 1 and 2: adding to a NaN or to a huge number would leave no trace. */
static unsigned char *guard_pattern(const run_resident *resident, size_t side, anycl_error *err) {
    const anycl_buffer *guard = resident->guards[side];
    size_t words = bytes_of(guard) / sizeof(uint64_t) + 1;
    uint64_t *pattern = cli_allocate(words, sizeof *pattern, err), state = 2 * resident->guard_seed + side;
    for (size_t i = 0; pattern && i < words; i++) {
        uint64_t bits = run_random(&state);
        if (anycl_buffer_type(guard) == ANYCL_F64)
            pattern[i] = bits >> 12 | UINT64_C(0x3FF0000000000000);
        else if (anycl_buffer_type(guard) == ANYCL_F32)
            pattern[i] = (bits & UINT64_C(0x007FFFFF007FFFFF)) | UINT64_C(0x3F8000003F800000);
        /* No byte is a small number, which is what a stray write most often holds. */
        else
            pattern[i] = (bits & UINT64_C(0xBFBFBFBFBFBFBFBF)) | UINT64_C(0x9090909090909090);
    }
    return (unsigned char *)pattern;
}

/* Whole elements, after which a kernel may be given a view. */
static uint64_t guard_count(size_t element_size, uint32_t alignment) {
    uint64_t count = 1;
    while (count * element_size < LEAST_GUARD_BYTES || count * element_size % alignment) count++;
    return count;
}

static void create_buffer(run_resident *resident, anycl_context *ctx, const run_value *value, bool guarded,
                          anycl_error *err) {
    anycl_buffer_options options = ANYCL_BUFFER_OPTIONS_INIT;
    options.record_size = value->record_size;
    options.uninitialized = true;
    uint64_t count = run_array_bytes(&value->array) / run_element_size(value);
    uint64_t guard = guarded ? guard_count(run_element_size(value), anycl_context_device(ctx)->traits->alignment) : 0;
    anycl_buffer *whole = anycl_buffer_create(ctx, run_element_type(value), count + 2 * guard, &options, err);
    resident->buffer = anycl_buffer_view(whole, guard, count, err);
    for (size_t side = 0; guarded && side < 2 && !err->code; side++) {
        resident->guards[side] = anycl_buffer_view(whole, side * (guard + count), guard, err);
        unsigned char *pattern = guard_pattern(resident, side, err);
        anycl_write(resident->guards[side], pattern, guard, err);
        free(pattern);
    }
    anycl_buffer_free(whole);
}

bool run_resident_create(run_resident *resident, anycl_context *ctx, const run_value *value, bool guarded,
                         uint64_t number, anycl_error *err) {
    resident->guard_seed = number;
    if (value->kind == RUN_BUFFER)
        create_buffer(resident, ctx, value, guarded, err);
    else
        resident->image = anycl_image_new(ctx, &value->image, NULL, err);
    return !err->code;
}

bool run_resident_write(const run_resident *resident, const void *data, anycl_error *err) {
    if (resident->image) return !anycl_image_write(resident->image, data, err);
    return !anycl_write(resident->buffer, data, anycl_buffer_count(resident->buffer), err);
}

bool run_resident_read(const run_resident *resident, void *data, anycl_error *err) {
    if (resident->image) return !anycl_image_read(resident->image, data, err);
    return !anycl_read(resident->buffer, data, anycl_buffer_count(resident->buffer), err);
}

/* Elements from the buffer to the nearest one that changed, which is 0 if they touch; UINT64_MAX if none did. */
static uint64_t nearest_change(const run_resident *resident, size_t side, anycl_error *err) {
    anycl_buffer *guard = resident->guards[side];
    size_t size = bytes_of(guard);
    uint64_t distance = UINT64_MAX;
    unsigned char *pattern = guard_pattern(resident, side, err), *found = cli_allocate(size, 1, err);
    anycl_read(guard, found, anycl_buffer_count(guard), err);
    for (size_t i = 0; !err->code && i < size && distance == UINT64_MAX; i++) {
        size_t at = side ? i : size - 1 - i;
        if (found[at] != pattern[at]) distance = i / anycl_buffer_element_size(guard);
    }
    free(found);
    free(pattern);
    return distance;
}

bool run_resident_check_guards(const run_resident *resident, const run_value *value, const char *culprit,
                               anycl_error *err) {
    for (size_t side = 0; resident->guards[0] && side < 2 && !err->code; side++) {
        uint64_t distance = nearest_change(resident, side, err), count = anycl_buffer_count(resident->buffer);
        if (distance == UINT64_MAX) continue;
        /* An empty buffer has no place of its own, so its kernel is given the start of the first guard. */
        int64_t index = side ? (int64_t)(count + distance) : -1 - (int64_t)distance;
        if (!count) cli_fail(err, ANYCL_ERROR_DEVICE, "%s wrote out of bounds: '%s' is empty", culprit, value->name);
        cli_fail(err, ANYCL_ERROR_DEVICE,
                 "%s wrote out of bounds, %s '%s': at index %" PRId64 " of %" PRIu64 " x %s; --check finds the line",
                 culprit, side ? "past the end of" : "before the start of", value->name, index, count,
                 anycl_type_name(run_element_type(value)));
    }
    return !err->code;
}
