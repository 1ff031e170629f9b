/* Checks of arguments for calls that have several outputs. */
#include "primitives/checks.h"
#include "base/types.h"
#include <inttypes.h>

bool anycl_check_outputs_apart(const anycl_named_buffer *buffers, size_t output_count, size_t count, anycl_error *err) {
    for (size_t output = 0; output < output_count; output++)
        for (size_t other = output + 1; other < count && !err->code; other++)
            if (buffers[output].buffer && buffers[other].buffer &&
                anycl_buffers_overlap(buffers[output].buffer, buffers[other].buffer))
                anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s and %s overlap, and must be disjoint", buffers[other].role,
                           buffers[output].role);
    return !err->code;
}

bool anycl_check_wide_integers(const anycl_context *ctx, const anycl_buffer *buffer, const char *role, uint64_t count,
                               uint64_t key_count, anycl_error *err) {
    anycl_type type = anycl_buffer_type(buffer);
    if (!anycl_buffer_expect(ctx, buffer, role, type, count, err)) return false;
    if (anycl_type_size(type) < 4 || anycl_type_is_float(type))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must be of 32- or 64-bit integers, not %s", role,
                          anycl_type_name(type));
    if (anycl_type_size(type) == 4 && key_count > (type == ANYCL_I32 ? INT32_MAX : UINT32_MAX))
        return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "%s must be of 64-bit integers, since there are %" PRIu64 " keys",
                          role, key_count);
    return true;
}
