/* Filling and copying within the device. Neither needs a program, so a new buffer never waits for a compiler. */
#include "runtime/memory/buffer.h"
#include <string.h>

/* NVIDIA's driver hangs on a fill of tens of GiB, and misses its place in one that starts so far into a buffer. So its
 * fills are short and near the start, and copies do the rest. */
enum { MAX_FILL_BYTES = 16 << 20, MAX_COPY_BYTES = 1 << 30, MAX_PATTERN_BYTES = 128 };

static void copy_bytes(const char *name, const anycl_buffer *from, const anycl_buffer *to, anycl_error *err) {
    anycl_context *ctx = to->ctx;
    for (uint64_t done = 0, total = anycl_buffer_bytes(to); done < total && !err->code; done += MAX_COPY_BYTES) {
        size_t bytes = anycl_min(total - done, MAX_COPY_BYTES);
        cl_event *event =
            anycl_queue_begin(ctx->queue, &(anycl_operation){name, ANYCL_PHASE_COMPUTE, 2 * bytes, false});
        anycl_queue_end(ctx->queue,
                        clEnqueueCopyBuffer(ctx->queue->cl, from->storage->memory, to->storage->memory,
                                            anycl_buffer_offset(from) + done, anycl_buffer_offset(to) + done, bytes, 0,
                                            NULL, event),
                        err);
    }
}

anycl_code anycl_copy(anycl_buffer *input, anycl_buffer *output, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    anycl_context *ctx = anycl_enter_buffer(input, "the input", err);
    if (!ctx) return err->code;
    if (anycl_buffer_expect(ctx, output, "the output", input->type, input->count, err) &&
        input->element_size != output->element_size)
        anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the input's records are of %zu bytes, and the output's of %zu",
                   input->element_size, output->element_size);
    if (anycl_buffers_same_or_disjoint(input, output, err) && !anycl_buffers_overlap(input, output))
        copy_bytes("copy", input, output, err);
    return anycl_leave(ctx, err);
}

/* Sets the first elements, and returns how many. */
static uint64_t seed(anycl_buffer *buffer, const void *element, anycl_error *err) {
    anycl_context *ctx = buffer->ctx;
    size_t size = buffer->element_size;
    bool far = anycl_buffer_offset(buffer) > INT32_MAX - MAX_FILL_BYTES;
    if (far || size > MAX_PATTERN_BYTES || (size & (size - 1))) return anycl_write(buffer, element, 1, err), 1;
    uint64_t count = anycl_min(buffer->count, MAX_FILL_BYTES / size);
    /* Drivers write one pattern at a time, so the widest that fits is the fastest. */
    char pattern[16 + MAX_PATTERN_BYTES];
    size_t width = size < 16 && (anycl_buffer_offset(buffer) | count * size) % 16 == 0 ? 16 : size;
    for (size_t at = 0; at < width; at += size) memcpy(pattern + at, element, size);
    cl_event *event =
        anycl_queue_begin(ctx->queue, &(anycl_operation){"fill", ANYCL_PHASE_COMPUTE, count * size, false});
    anycl_queue_end(ctx->queue,
                    clEnqueueFillBuffer(ctx->queue->cl, buffer->storage->memory, pattern, width,
                                        anycl_buffer_offset(buffer), count * size, 0, NULL, event),
                    err);
    return count;
}

anycl_code anycl_fill(anycl_buffer *buffer, const void *element, anycl_error *err) {
    err = ANYCL_ERROR_OR_SPARE(err);
    if (!element) return anycl_fail(err, ANYCL_ERROR_ARGUMENT, "the element to fill with is NULL"), err->code;
    anycl_context *ctx = anycl_enter_buffer(buffer, "the buffer", err);
    if (!ctx) return err->code;
    /* What is filled doubles with each copy. */
    for (uint64_t done = buffer->count ? seed(buffer, element, err) : 0; done < buffer->count && !err->code;
         done *= 2) {
        anycl_buffer rest = anycl_buffer_range(buffer, done, anycl_min(done, buffer->count - done));
        copy_bytes("fill", buffer, &rest, err);
    }
    return anycl_leave(ctx, err);
}
